//! What is wrong with one use of a name, going by the definition that it leads to.

use std::path::Path;

use super::locate;
use super::resolve::{End, Gap, Member, Receiver, Resolver, Target};
use super::world::{Item, World};
use crate::base::text::count;
use crate::rules::{Rule, references, unawaited_call};
use crate::syntax::facts::{Access, Call, Family, Shape, Signature, Start, Use, word_of};

pub enum Verdict {
    Fine,
    Unknown,
    Broken(Breach),
    /// It is broken if a guess on the way was right.
    Suspect(Breach),
}

pub enum Breach {
    Gap(Gap),
    Hidden(Box<Member>),
    Arguments {
        callee: Callee,
        problem: String,
        is_tolerated: bool,
    },
    /// Whether that matters depends on what becomes of the result.
    Unawaited(Callee),
    Unloadable {
        class: String,
        expected: String,
    },
}

pub struct Callee {
    function: Item,
    pub member: Option<Box<Member>>,
}

impl Callee {
    fn symbol(&self) -> String {
        let name = &self.function.definition.name;
        self.member.as_ref().map_or_else(|| word_of(name).into(), |it| qualified(&it.owner, name))
    }
}

pub fn judge(world: &World, file: &Path, used: &Use) -> Verdict {
    if let Start::Declared(class) = &used.route.start {
        let expected = locate::php::expected_instead(world, file, class);
        let unloadable = |expected| Breach::Unloadable { class: class.clone(), expected };
        return expected.map_or(Verdict::Fine, |expected| Verdict::Broken(unloadable(expected)));
    }
    let resolver = Resolver::new(world);
    let broken = |breach| match resolver.has_guessed.get() {
        true => Verdict::Suspect(breach),
        false => Verdict::Broken(breach),
    };
    let target = match resolver.resolve(file, &used.route) {
        // A folder that is no package may only share its name with one.
        Ok(Target::Module(module)) if !world.has(&module) => return Verdict::Unknown,
        Ok(target) => target,
        Err(End::Gap(gap)) => return broken(Breach::Gap(*gap)),
        Err(End::Unknown) => return Verdict::Unknown,
    };
    misuse(&resolver, file, used, target).map_or(Verdict::Fine, broken)
}

fn misuse(resolver: &Resolver, file: &Path, used: &Use, target: Target) -> Option<Breach> {
    let member = match &target {
        Target::Member(member) if is_hidden(resolver, member, used) => {
            return Some(Breach::Hidden(member.clone()));
        }
        Target::Member(member) => Some(member.clone()),
        _ => None,
    };
    let call = used.call.as_ref()?;
    let Target::Item(function) = resolver.value(target)? else { return None };
    let constructor = Family::of(file)?.constructor();
    let signature = match &function.definition.shape {
        Shape::Function(signature) => signature,
        Shape::Class(_) => {
            let object = Receiver { class: function, is_instance: true };
            return misuse(resolver, file, used, resolver.member(object, constructor).ok()?);
        }
        _ => return None,
    };
    if signature.takes_self && member.as_ref().is_none_or(|it| !it.receiver.is_instance) {
        return None;
    }
    let callee = Callee { function: function.clone(), member };
    if let Some(problem) = missing_argument(signature, call) {
        return Some(Breach::Arguments { callee, problem, is_tolerated: false });
    }
    if let Some(problem) = surplus(signature, call) {
        return Some(Breach::Arguments {
            callee,
            problem,
            is_tolerated: signature.ignores_surplus,
        });
    }
    (signature.is_async && !call.is_awaited && function.file != file)
        .then_some(Breach::Unawaited(callee))
}

fn is_hidden(resolver: &Resolver, member: &Member, used: &Use) -> bool {
    let owner = &member.owner.definition;
    let is_outside = match (member.item.definition.access, used.within.as_deref()) {
        (Access::Public, _) | (Access::Protected, Some(_)) | (_, Some("")) => false,
        (Access::Private, Some(class)) => {
            class != owner.name && owner.class().is_some_and(|it| !it.is_mixin)
        }
        (_, None) => true,
    };
    // A class that takes any call takes this one too.
    is_outside && matches!(resolver.member(member.receiver.clone(), "()"), Err(End::Gap(_)))
}

fn missing_argument(signature: &Signature, call: &Call) -> Option<String> {
    let parameters = &signature.parameters;
    let is_known = |name: &&String| parameters.iter().any(|it| it.name == **name);
    if let Some(name) = call.named.iter().find(|name| !is_known(name) && !signature.takes_any_name)
    {
        return Some(format!("has no parameter `{name}`"));
    }
    let (_, missing) = parameters.iter().enumerate().find(|(index, it)| {
        let is_given =
            (it.is_positional && *index < call.positional) || call.named.contains(&it.name);
        it.is_required && !is_given && !call.has_spread
    })?;
    Some(format!("is called without `{}`", missing.name))
}

fn surplus(signature: &Signature, call: &Call) -> Option<String> {
    let most = signature.parameters.iter().filter(|it| it.is_positional).count();
    (call.positional > most && !signature.takes_more).then(|| {
        format!("takes {} and is called with {}", count(most, "argument"), call.positional)
    })
}

impl Breach {
    pub fn rule(&self) -> &'static Rule {
        match self {
            Self::Gap(Gap::Unbound(_)) => &references::UNDEFINED_NAME,
            Self::Gap(Gap::Module { .. }) => &references::MISSING_MODULE,
            Self::Gap(_) | Self::Hidden(_) => &references::MISSING_DEFINITION,
            Self::Arguments { .. } => &references::WRONG_ARGUMENTS,
            Self::Unawaited(_) => &unawaited_call::RULE,
            Self::Unloadable { .. } => &references::UNLOADABLE_CLASS,
        }
    }

    /// What it is about. Breaches with one rule and one subject make one finding.
    pub fn subject(&self) -> String {
        match self {
            Self::Gap(Gap::Module { path, .. }) => path.display().to_string(),
            Self::Gap(Gap::Export { module, name, .. }) => format!("{} {name}", module.display()),
            Self::Gap(Gap::Member { receiver, name }) => qualified(&receiver.class, name),
            Self::Gap(Gap::Global { name, .. }) if name.starts_with('\\') => name.clone(),
            Self::Gap(Gap::Global { name, .. }) => word_of(name).to_owned(),
            Self::Gap(Gap::Unbound(name)) | Self::Unloadable { class: name, .. } => name.clone(),
            Self::Hidden(member) => qualified(&member.owner, &member.item.definition.name),
            Self::Arguments { callee, .. } | Self::Unawaited(callee) => callee.symbol(),
        }
    }

    /// `is_gone` if the change took away a definition that the use led to.
    pub fn message(&self, root: &Path, is_gone: bool) -> String {
        let subject = self.subject();
        let lacking = if is_gone { "no longer exists" } else { "does not exist" };
        match self {
            Self::Gap(Gap::Module { specifier, .. }) => format!("`{specifier}` {lacking}"),
            Self::Gap(Gap::Export { module, name, .. }) => {
                let module = module.strip_prefix(root).unwrap_or(module).display();
                let verb = if is_gone { "no longer offers" } else { "does not offer" };
                format!("{module} {verb} `{name}`")
            }
            Self::Gap(Gap::Global { name, is_relative: true }) if !is_gone => {
                format!("`{}` is neither defined nor imported", word_of(name))
            }
            Self::Gap(Gap::Unbound(name)) => match name.split_once(' ') {
                Some((_, variable)) => format!("`{variable}` is not defined"),
                None => format!("`{name}` is neither defined nor imported"),
            },
            Self::Gap(_) => format!("`{}` {lacking}", subject.trim_start_matches('\\')),
            Self::Hidden(member) if member.item.definition.access == Access::Private => {
                format!("`{subject}` is private")
            }
            Self::Hidden(_) => format!("`{subject}` is protected"),
            Self::Arguments { problem, .. } => format!("`{subject}` {problem}"),
            Self::Unawaited(_) => format!("`{subject}` is async and not awaited"),
            Self::Unloadable { class, expected } => format!(
                "`{}` cannot be autoloaded: PSR-4 expects `{expected}` in this file",
                class.trim_start_matches('\\')
            ),
        }
    }
}

fn qualified(class: &Item, member: &str) -> String {
    let separator = if Family::of(&class.file) == Some(Family::Php) { "::" } else { "." };
    format!("{}{separator}{}", word_of(&class.definition.name), member.trim_end_matches("()"))
}
