//! Follows a route through imports, parents and declared types, as far as it can be seen.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::locate::{self, Located};
use super::world::{Item, World};
use crate::syntax::facts::{Family, Route, Shape, Start, Step, word_of};

/// Ends the way round a circle of imports or parents.
const MAX_HOPS: usize = 200;

#[derive(Clone)]
pub enum Target {
    Module(PathBuf),
    Item(Item),
    /// An object of a class, or of one of its subclasses.
    Instance(Item),
    Member(Box<Member>),
}

#[derive(Clone)]
pub struct Member {
    pub item: Item,
    /// The class that defines it.
    pub owner: Item,
    pub receiver: Receiver,
}

/// The class that a member is asked of.
#[derive(Clone)]
pub struct Receiver {
    pub class: Item,
    pub is_instance: bool,
}

/// Why a route ends early.
pub enum End {
    Unknown,
    Gap(Box<Gap>),
}

/// What is not there.
pub enum Gap {
    Module { specifier: String, path: PathBuf, is_doubtful: bool },
    Export { module: PathBuf, name: String, is_doubtful: bool },
    Member { receiver: Receiver, name: String },
    Global { name: String, is_relative: bool },
    Unbound(String),
}

impl From<Gap> for End {
    fn from(gap: Gap) -> Self {
        Self::Gap(Box::new(gap))
    }
}

pub struct Resolver<'a> {
    world: &'a World<'a>,
    hops: Cell<usize>,
    /// Whether it has taken a comment's word for a type, or a list of names for the whole.
    pub has_guessed: Cell<bool>,
}

impl<'a> Resolver<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        Self { world, hops: Cell::new(0), has_guessed: Cell::new(false) }
    }

    /// Only a gap at the last step counts. An earlier one is at another use.
    pub fn resolve(&self, file: &Path, route: &Route) -> Result<Target, End> {
        self.hops.update(|hops| hops + 1);
        if self.hops.get() > MAX_HOPS {
            return Err(End::Unknown);
        }
        let mut target = self.start(file, &route.start);
        for step in &route.steps {
            let value = target.ok().and_then(|it| self.value(it)).ok_or(End::Unknown)?;
            self.has_guessed.update(|it| it || *step == Step::Documented);
            target = self.step(value, step);
        }
        target
    }

    /// What a target is, past all aliases.
    pub fn value(&self, target: Target) -> Option<Target> {
        let item = match target {
            Target::Item(item) => item,
            Target::Member(member) => member.item,
            Target::Module(_) | Target::Instance(_) => return Some(target),
        };
        match &item.definition.shape {
            Shape::Alias(route) => self.value(self.resolve(&item.file, route).ok()?),
            _ => Some(Target::Item(item)),
        }
    }

    fn start(&self, file: &Path, start: &Start) -> Result<Target, End> {
        match start {
            Start::Local(name) => self.defined_in(file, name).map(Target::Item).ok_or(End::Unknown),
            Start::Module(specifier) => match locate::module(self.world, file, specifier) {
                Located::File(module) => Ok(Target::Module(module)),
                Located::Missing { path, is_doubtful } => {
                    Err(Gap::Module { specifier: specifier.clone(), path, is_doubtful }.into())
                }
                Located::Unknown => Err(End::Unknown),
            },
            Start::Global { name, is_relative } => self.global(file, name, *is_relative),
            Start::Unbound(name) => Err(Gap::Unbound(name.clone()).into()),
            Start::Declared(_) => Err(End::Unknown),
        }
    }

    fn defined_in(&self, file: &Path, name: &str) -> Option<Item> {
        Some(Item::new(file, self.world.facts(file)?.definitions.get(name)?))
    }

    fn global(&self, file: &Path, name: &str, is_relative: bool) -> Result<Target, End> {
        let is_class = name.starts_with('\\');
        let loaded = if is_class { locate::php::paths_of(self.world, file, name) } else { vec![] };
        let mut items = match loaded.iter().find_map(|path| self.defined_in(path, name)) {
            Some(item) => vec![item],
            None => self.world.globals(name).ok_or(End::Unknown)?,
        };
        // A function or a constant that its namespace lacks is looked for outside.
        if items.is_empty()
            && is_relative
            && !is_class
            && let Some((_, outside)) = name.rsplit_once('\\')
        {
            items = self.world.globals(outside).ok_or(End::Unknown)?;
        }
        match &items[..] {
            [] => Err(Gap::Global { name: name.to_owned(), is_relative }.into()),
            [item] if item.definition.shape != Shape::Fallback => Ok(Target::Item(item.clone())),
            _ => Err(End::Unknown),
        }
    }

    fn step(&self, value: Target, step: &Step) -> Result<Target, End> {
        match (value, step) {
            (Target::Module(module), Step::Member(name)) => self.export(&module, name),
            (Target::Item(class), Step::Member(name)) => {
                self.member(Receiver { class, is_instance: false }, name)
            }
            (Target::Instance(class), Step::Member(name)) => {
                self.member(Receiver { class, is_instance: true }, name)
            }
            (Target::Item(item), step) => match (&item.definition.shape, step) {
                (Shape::Class(_), _) => Ok(Target::Instance(item)),
                (Shape::Function(signature), Step::Result) => {
                    let result = signature.result.as_ref().ok_or(End::Unknown)?;
                    self.resolve(&item.file, result).map_err(|_| End::Unknown)
                }
                _ => Err(End::Unknown),
            },
            _ => Err(End::Unknown),
        }
    }

    fn export(&self, module: &Path, name: &str) -> Result<Target, End> {
        let offer = self.offer(module, name);
        let mut is_doubtful = false;
        if module.ends_with("__init__.py") {
            match locate::module(self.world, module, &format!(".{name}")) {
                // A package often has a function under the name of the module that it comes from.
                Located::File(_) if matches!(offer, Ok(Some(_))) => return Err(End::Unknown),
                Located::File(submodule) => return Ok(Target::Module(submodule)),
                Located::Missing { is_doubtful: is_compiled, .. } => is_doubtful = is_compiled,
                Located::Unknown => is_doubtful = true,
            }
        }
        match offer? {
            Some(item) => Ok(Target::Item(item)),
            None if name.starts_with("__") => Err(End::Unknown),
            None => {
                Err(Gap::Export { module: module.into(), name: name.into(), is_doubtful }.into())
            }
        }
    }

    /// What a module has under a name, by itself or from those that it passes on.
    fn offer(&self, module: &Path, name: &str) -> Result<Option<Item>, End> {
        let (mut modules, mut is_open) = (vec![module.to_owned()], false);
        for index in 0.. {
            let Some(file) = modules.get(index).cloned() else { break };
            let Some(facts) = self.world.facts(&file) else {
                is_open |= self.world.has(&file);
                continue;
            };
            if let Some(found) = facts.offered().get(name)
                && !self.imports_itself(&file, name)
            {
                return Ok(Some(Item::new(&file, found)));
            }
            let mentions_it = || {
                let holders = self.world.disk.holders(Family::Python, name);
                holders.is_none_or(|holders| holders.contains(&file))
            };
            is_open |= facts.is_open || (facts.may_grow && mentions_it());
            self.has_guessed.update(|it| it || facts.may_grow);
            for star in &facts.stars {
                match locate::module(self.world, &file, star) {
                    Located::File(next) if modules.contains(&next) => {}
                    Located::File(next) => modules.push(next),
                    Located::Missing { .. } | Located::Unknown => is_open = true,
                }
            }
        }
        if is_open { Err(End::Unknown) } else { Ok(None) }
    }

    /// As `from . import cart` does in `__init__.py`, which defines nothing.
    fn imports_itself(&self, file: &Path, name: &str) -> bool {
        let Some(item) = self.defined_in(file, name) else { return false };
        let Shape::Alias(Route { start: Start::Module(module), .. }) = &item.definition.shape
        else {
            return false;
        };
        matches!(locate::module(self.world, file, module), Located::File(it) if it == file)
    }

    pub fn member(&self, receiver: Receiver, name: &str) -> Result<Target, End> {
        match self.inherited(&receiver.class, name, true)? {
            Some((item, owner)) => Ok(Target::Member(Box::new(Member { item, owner, receiver }))),
            None => Err(Gap::Member { receiver, name: name.to_owned() }.into()),
        }
    }

    /// A member and the class that defines it. Interfaces count while no class has been concrete.
    fn inherited(
        &self,
        owner: &Item,
        name: &str,
        is_abstract: bool,
    ) -> Result<Option<(Item, Item)>, End> {
        let class = owner.definition.class().ok_or(End::Unknown)?;
        if let Some(member) = class.members.get(name) {
            return Ok(Some((Item::new(&owner.file, member), owner.clone())));
        }
        let is_abstract = is_abstract && class.is_abstract;
        let is_constant = word_of(name) == name;
        let interfaces = class.interfaces.iter().filter(|_| is_abstract || is_constant).map(Some);
        let mut found: Option<(Item, Item)> = None;
        for route in class.parents.iter().map(Option::as_ref).chain(interfaces) {
            let parent = route.and_then(|route| self.class_at(&owner.file, route));
            let next = self.inherited(&parent.ok_or(End::Unknown)?, name, is_abstract)?;
            match (&found, next) {
                (None, next) => found = next,
                // Which of two Python takes depends on all the parents above them.
                (Some((_, first)), Some((_, second))) if !first.is(&second) => {
                    return Err(End::Unknown);
                }
                _ => {}
            }
            if found.is_some() && Family::of(&owner.file) != Some(Family::Python) {
                break;
            }
        }
        self.has_guessed.update(|it| it || (found.is_none() && class.may_grow));
        if found.is_none() && class.is_open { Err(End::Unknown) } else { Ok(found) }
    }

    fn class_at(&self, file: &Path, route: &Route) -> Option<Item> {
        match self.value(self.resolve(file, route).ok()?)? {
            Target::Item(item) => Some(item),
            _ => None,
        }
    }

    pub fn descends(&self, item: &Item, ancestor: &Item) -> bool {
        let Some(class) = item.definition.class() else { return false };
        let routes = class.parents.iter().flatten().chain(&class.interfaces);
        let mut parents = routes.filter_map(|route| self.class_at(&item.file, route));
        parents.any(|parent| parent.is(ancestor) || self.descends(&parent, ancestor))
    }
}
