//! What a script imports and exports, as an ES module or in CommonJS.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentExpression, CallExpression, Expression, ObjectPropertyKind, Statement,
};
use oxc_semantic::NodeId;
use oxc_syntax::module_record::{
    ExportEntry, ExportExportName, ExportImportName, ImportImportName, ModuleRecord,
};

use super::{Reader, span_of};
use crate::base::text::{Span, is_word_char};
use crate::syntax::facts::{Definition, Definitions, Facts, Route, Shape, Start, Use};

const DEFAULT: &str = "default";

pub(super) fn add(reader: &Reader, record: &ModuleRecord, facts: &mut Facts, uses: &mut Vec<Use>) {
    add_imports(record, facts, uses);
    add_requires(reader, uses);
    let is_common_js = ["module", "exports", "require"].iter().any(|it| facts.free.contains(*it));
    let is_for_a_page =
        !record.has_module_syntax && (!is_common_js || reader.code.contains("typeof module"));
    if is_for_a_page || reader.semantic.source_type().is_typescript_definition() {
        let is_imported =
            |name: &str| record.import_entries.iter().any(|it| it.local_name.name == name);
        let names = facts.definitions.iter().map(|it| it.name.clone());
        facts.globals.extend(names.filter(|name| !is_imported(name)));
        // The scripts of a page see each other's names.
        for used in uses.iter_mut().filter(|it| matches!(it.route.start, Start::Unbound(_))) {
            used.is_doubtful = true;
        }
    }
    let exports = match record.has_module_syntax {
        true => module_exports(reader, record, facts, uses),
        false => common_js_exports(reader),
    };
    facts.is_open = exports.is_none();
    facts.exports = Some(exports.unwrap_or_default());
}

fn add_imports(record: &ModuleRecord, facts: &mut Facts, uses: &mut Vec<Use>) {
    for (module, requests) in &record.requested_modules {
        for request in requests {
            uses.push(module_use(module, span_of(&request.span)));
        }
    }
    for entry in &record.import_entries {
        let module = entry.module_request.name.as_str();
        let route = match &entry.import_name {
            ImportImportName::Name(it) => Route::import(module, &it.name),
            ImportImportName::Default(_) => Route::import(module, DEFAULT),
            ImportImportName::NamespaceObject => Route::new(Start::Module(module.to_owned())),
            ImportImportName::Source(_) => continue,
        };
        if !route.steps.is_empty() {
            uses.push(Use::new(route.clone(), span_of(&entry.local_name.span)));
        }
        facts.definitions.replace(Definition::new(&entry.local_name.name, Shape::Alias(route)));
    }
}

fn add_requires(reader: &Reader, uses: &mut Vec<Use>) {
    let nodes = reader.semantic.nodes();
    // A module may be asked for on the chance that it is there.
    let is_tried = |id: NodeId| nodes.ancestor_kinds(id).any(|it| it.as_try_statement().is_some());
    for node in nodes.iter() {
        match node.kind() {
            AstKind::ImportExpression(it) if !is_tried(node.id()) => {
                if let Expression::StringLiteral(module) = &it.source {
                    uses.extend(module.value.as_str().map(|name| module_use(name, span_of(it))));
                }
            }
            AstKind::CallExpression(call) => {
                let Some(module) = required(reader, call).filter(|_| !is_tried(node.id())) else {
                    continue;
                };
                uses.push(module_use(module, span_of(call)));
            }
            _ => {}
        }
    }
}

/// The module that a call requires.
pub(super) fn required<'a>(reader: &Reader, call: &CallExpression<'a>) -> Option<&'a str> {
    let Expression::Identifier(callee) = &call.callee else { return None };
    let [Argument::StringLiteral(module)] = &call.arguments[..] else { return None };
    module.value.as_str().filter(|_| callee.name == "require" && reader.is_free(callee))
}

fn module_use(module: &str, span: Span) -> Use {
    Use::new(Route::new(Start::Module(module.to_owned())), span)
}

/// `None` if it has exports that are not listed.
fn module_exports(
    reader: &Reader,
    record: &ModuleRecord,
    facts: &mut Facts,
    uses: &mut Vec<Use>,
) -> Option<Definitions> {
    let mut exports = Definitions::default();
    for entry in record.local_export_entries.iter().chain(&record.indirect_export_entries) {
        let (name, span) = match &entry.export_name {
            ExportExportName::Name(it) => (it.name.as_str(), it.span),
            ExportExportName::Default(span) => (DEFAULT, *span),
            ExportExportName::Null => continue,
        };
        let route = route_of(entry);
        if entry.module_request.is_some() {
            let imported = route.clone().filter(|route| !route.steps.is_empty());
            uses.extend(imported.map(|route| Use::new(route, span_of(&span))));
        }
        exports.replace(Definition::new(name, route.map_or(Shape::Value, Shape::Alias)));
    }
    let stars = record.star_export_entries.iter().flat_map(|it| &it.module_request);
    facts.stars = stars.map(|module| module.name.to_string()).collect();
    let (dialect, program) = (reader.semantic.source_type(), reader.semantic.nodes().program());
    let has_more = dialect.is_typescript_definition()
        || (dialect.is_javascript() && reader.code.contains("@typedef"))
        || facts.free.contains("exports")
        || reader.code.contains("module.exports")
        || program.body.iter().any(|it| matches!(it, Statement::TSExportAssignment(_)));
    (!has_more).then_some(exports)
}

fn route_of(entry: &ExportEntry) -> Option<Route> {
    let Some(module) = &entry.module_request else {
        return Some(Route::new(Start::Local(entry.local_name.name()?.to_string())));
    };
    match &entry.import_name {
        ExportImportName::Name(it) => Some(Route::import(&module.name, &it.name)),
        ExportImportName::All => Some(Route::new(Start::Module(module.name.to_string()))),
        _ => None,
    }
}

/// `None` unless every mention of `module` and `exports` is a plain statement that exports names.
fn common_js_exports(reader: &Reader) -> Option<Definitions> {
    let mut exports = Definitions::default();
    let mut plain_mentions = 0;
    for statement in &reader.semantic.nodes().program().body {
        if let Statement::ExpressionStatement(it) = statement
            && let Expression::AssignmentExpression(assignment) = &it.expression
            && let Some(names) = exported_by(reader, assignment)
        {
            plain_mentions += 1;
            for (name, value) in names {
                let route =
                    value.and_then(|it| reader.top_level_route(it.get_identifier_reference()?));
                exports.add(Definition::new(name, route.map_or(Shape::Value, Shape::Alias)));
            }
        }
    }
    let free = reader.semantic.scoping().root_unresolved_references().iter();
    let mentions = free.filter(|(name, _)| **name == "module" || **name == "exports");
    exports.add(Definition::new(DEFAULT, Shape::Value));
    let mentions: usize = mentions.map(|(_, references)| references.len()).sum();
    (mentions > 0 && mentions == plain_mentions).then_some(exports)
}

fn exported_by<'r, 'a>(
    reader: &'r Reader,
    assignment: &'r AssignmentExpression<'a>,
) -> Option<Vec<(&'r str, Option<&'r Expression<'a>>)>> {
    let target = reader.text(&assignment.left);
    let plain = |name: &'r str| name.chars().all(is_word_char).then_some(name);
    if let Some(name) = target.trim_start_matches("module.").strip_prefix("exports.") {
        return Some(vec![(plain(name)?, Some(&assignment.right))]);
    }
    let ("module.exports", Expression::ObjectExpression(object)) = (target, &assignment.right)
    else {
        return None;
    };
    let named = |property: &'r ObjectPropertyKind<'a>| match property {
        ObjectPropertyKind::ObjectProperty(it) if it.key.is_identifier() => {
            Some((reader.text(&it.key), Some(&it.value)))
        }
        ObjectPropertyKind::MethodProperty(it) if it.key.is_identifier() => {
            Some((reader.text(&it.key), None))
        }
        _ => None,
    };
    object.properties.iter().map(named).collect()
}
