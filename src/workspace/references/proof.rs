//! Whether a breach is certain, or something out of sight could explain it.

use std::collections::HashSet;
use std::path::Path;

use super::breach::{Breach, Callee};
use super::locate;
use super::resolve::{End, Gap, Member, Receiver, Resolver, Target};
use super::world::{Item, World};
use crate::base::text::listed;
use crate::syntax::facts::{Facts, Family, Use, word_of};

/// What every object or class has, and what a mock adds to the class that it stands for.
const UNIVERSAL_MEMBERS: &str = "toString toLocaleString valueOf hasOwnProperty isPrototypeOf \
    constructor prototype call apply bind mro register expects method allows";
/// With one of these packages, a name needs no import.
const IMPORTING_PACKAGES: &str = "nuxt @nuxt/kit nitro nitropack unplugin-auto-import unimport wxt \
    astro-auto-import";
const DEPENDENCY_LISTS: [&str; 2] = ["dependencies", "devDependencies"];

pub struct Case<'a> {
    pub world: &'a World<'a>,
    pub file: &'a Path,
    pub family: Family,
    pub used: &'a Use,
    /// Whether the same use was seen to be right before the change.
    pub was_fine: bool,
}

impl Case<'_> {
    pub fn proves(&self, breach: &Breach) -> bool {
        match breach {
            Breach::Gap(gap) => self.proves_gap(gap).unwrap_or(false),
            Breach::Arguments { is_tolerated: true, .. } if self.world.changed.is_empty() => false,
            Breach::Hidden(member)
            | Breach::Arguments { callee: Callee { member: Some(member), .. }, .. } => {
                self.was_fine || self.is_overridden(member) == Some(false)
            }
            Breach::Arguments { .. } | Breach::Unawaited(_) | Breach::Unloadable { .. } => true,
        }
    }

    /// `None` if the project cannot be searched.
    fn proves_gap(&self, gap: &Gap) -> Option<bool> {
        Some(match gap {
            Gap::Module { path, is_doubtful, .. } => {
                (self.was_fine || !is_doubtful)
                    && !locate::may_be_made(self.world, path, self.family)
            }
            Gap::Export { module, name, is_doubtful } if self.family == Family::Python => {
                let is_made = module.ends_with("__init__.py")
                    && locate::may_be_made(self.world, &module.with_file_name(name), self.family);
                !is_made
                    && (self.was_fine
                        || !(*is_doubtful || self.is_in(name, |facts| &facts.assigned)?))
            }
            Gap::Export { .. } => true,
            Gap::Member { receiver, name } => !self.may_be_supplied(receiver, name)?,
            Gap::Global { name, is_relative } if name.starts_with('\\') => {
                let is_own = || locate::php::is_own(self.world, self.file, name, *is_relative);
                (self.was_fine || is_own()) && !self.may_be_aliased(name)?
            }
            // It could be PHP's own, or a library's.
            Gap::Global { .. } => self.was_fine,
            Gap::Unbound(name) => self.family != Family::Script || self.is_no_global(name)?,
        })
    }

    fn may_be_aliased(&self, class: &str) -> Option<bool> {
        let aliasing = self.world.disk.holders(Family::Php, "class_alias")?;
        let holders = || self.world.disk.holders(Family::Php, class);
        Some(!aliasing.is_empty() && holders()?.iter().any(|file| aliasing.contains(file)))
    }

    /// Whether some file has a name in one of its sets.
    fn is_in(&self, name: &str, set: fn(&Facts) -> &HashSet<String>) -> Option<bool> {
        let holders = self.world.disk.holders(self.family, name)?;
        Some(holders.iter().flat_map(|it| self.world.facts(it)).any(|it| set(&it).contains(name)))
    }

    fn may_be_supplied(&self, receiver: &Receiver, name: &str) -> Option<bool> {
        let is_dynamic = self.family != Family::Php;
        let is_read = is_dynamic && self.used.call.is_none();
        if !self.was_fine {
            let word = word_of(name);
            let is_universal = listed(UNIVERSAL_MEMBERS, word)
                || (word.starts_with("__") && is_dynamic)
                || (word.starts_with("should") && word.contains("Receive"));
            if is_read || is_universal || receiver.class.definition.class()?.is_mixin {
                return Some(true);
            }
        }
        if is_dynamic && (is_read || !self.was_fine) && self.is_in(name, |facts| &facts.assigned)? {
            return Some(true);
        }
        // A test of its type may have shown the object to be of any class.
        if is_dynamic && !self.was_fine && self.is_in(name, |facts| &facts.members)? {
            return Some(true);
        }
        self.differs_below(receiver, name, None)
    }

    fn is_overridden(&self, member: &Member) -> Option<bool> {
        let name = &member.item.definition.name;
        if name == self.family.constructor() {
            return Some(false);
        }
        self.differs_below(&member.receiver, name, Some(&member.owner))
    }

    /// Whether the object may be of a subclass, which has a member from another class than `owner`.
    fn differs_below(&self, receiver: &Receiver, name: &str, owner: Option<&Item>) -> Option<bool> {
        if !receiver.is_instance {
            return Some(false);
        }
        let mut classes = self.items_beside(name)?;
        classes.extend(self.items_beside(&receiver.class.definition.name)?);
        classes.retain(|class| Resolver::new(self.world).descends(class, &receiver.class));
        Some(classes.into_iter().any(|class| {
            match Resolver::new(self.world).member(Receiver { class, is_instance: true }, name) {
                Ok(Target::Member(found)) => owner.is_none_or(|owner| !owner.is(&found.owner)),
                Err(End::Gap(_)) => false,
                _ => !self.was_fine,
            }
        }))
    }

    /// All that is defined in the files that hold a name.
    fn items_beside(&self, name: &str) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        for file in self.world.disk.holders(self.family, name)?.iter() {
            if let Some(facts) = self.world.facts(file) {
                items.extend(facts.definitions.iter().map(|it| Item::new(file, it)));
            }
        }
        Some(items)
    }

    /// A script's free name may come from a page, a bundler or a framework.
    fn is_no_global(&self, name: &str) -> Option<bool> {
        if self.imports_by_itself() {
            return Some(false);
        }
        let mut is_bound_elsewhere = false;
        for file in self.world.disk.holders(self.family, name)?.iter().filter(|it| *it != self.file)
        {
            let facts = self.world.facts(file);
            if facts.as_ref().is_some_and(|facts| facts.globals.contains(name)) {
                return Some(false);
            }
            let is_config = file.file_name()?.to_string_lossy().contains(".config.");
            let is_old = !self.world.changed.contains_key(file);
            let takes_it_as_global = facts.as_ref().is_none_or(|it| it.free.contains(name));
            if !self.was_fine && (is_config || (is_old && takes_it_as_global)) {
                return Some(false);
            }
            is_bound_elsewhere |= facts.is_some_and(|it| it.definitions.get(name).is_some());
        }
        // The globals of libraries are mostly capitalised or short, as `Stripe` and `gtag` are.
        let is_own_style =
            name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
        let is_component = self.file.extension()? == "svelte"
            && name.starts_with(char::is_uppercase)
            && self.world.facts(self.file).is_some_and(|it| !it.free.contains(name));
        Some(self.was_fine || is_bound_elsewhere || is_own_style || is_component)
    }

    fn imports_by_itself(&self) -> bool {
        let folders = self.world.disk.project.folders_above(self.file);
        let mut manifests =
            folders.flat_map(|it| self.world.disk.manifest(it.join("package.json")));
        manifests.any(|manifest| {
            let lists = DEPENDENCY_LISTS.iter().flat_map(|list| manifest[list].as_object());
            lists.flatten().any(|(package, _)| listed(IMPORTING_PACKAGES, package))
        })
    }
}
