//! Which case a name should have, going by the config, the file, its neighbours and the language.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;

use crate::syntax::case::{self, Case};
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::{Declaration, Outline};

/// Fewer names than this make no style.
const QUORUM: usize = 3;

/// The cases that the config asks for.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Naming {
    pub types: Option<Case>,
    pub functions: Option<Case>,
    pub methods: Option<Case>,
    pub variables: Option<Case>,
}

impl Naming {
    pub fn of(&self, kind: Kind) -> Option<Case> {
        match kind {
            Kind::Type | Kind::Group => self.types,
            Kind::Function => self.functions,
            Kind::Method => self.methods,
            Kind::Variable => self.variables,
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            types: self.types.or(other.types),
            functions: self.functions.or(other.functions),
            methods: self.methods.or(other.methods),
            variables: self.variables.or(other.variables),
        }
    }
}

/// The distinct names of each kind that some code declares.
#[derive(Debug, Default)]
pub struct Tally {
    names: HashMap<Kind, HashSet<String>>,
    /// How many names of a kind fit each of [`Case::ALL`], leaving out those that fit several.
    /// Names that open with an underscore are counted apart, since many projects style them apart.
    votes: HashMap<(Kind, bool), [usize; 4]>,
    /// The cases that the types with the same bases are named in.
    families: HashSet<(String, Case)>,
}

fn family(outline: &Outline, declaration: &Declaration) -> String {
    crate::base::text::essence(outline.header(declaration).lines().next().unwrap_or_default())
}

impl Tally {
    pub fn of(outline: &Outline) -> Self {
        let mut tally = Self::default();
        for declaration in outline.declarations.iter().filter(|declaration| is_judged(declaration))
        {
            if let Some(case) = tally
                .count(declaration.kind, &declaration.name)
                .filter(|_| declaration.kind == Kind::Type)
            {
                tally.families.insert((family(outline, declaration), case));
            }
        }
        tally
    }

    fn joined(mut self, other: Arc<Self>) -> Self {
        for (kind, name) in
            other.names.iter().flat_map(|(kind, names)| names.iter().map(move |name| (*kind, name)))
        {
            self.count(kind, name);
        }
        self.families.extend(other.families.iter().cloned());
        self
    }

    /// Adds a name, and returns its vote if it is new.
    fn count(&mut self, kind: Kind, name: &str) -> Option<Case> {
        let is_new = self.names.entry(kind).or_default().insert(name.to_owned());
        let case = vote(kind, name).filter(|_| is_new)?;
        self.votes.entry((kind, name.starts_with('_'))).or_default()[case as usize] += 1;
        Some(case)
    }

    fn has(&self, declaration: &Declaration) -> bool {
        self.names.get(&declaration.kind).is_some_and(|names| names.contains(&declaration.name))
    }

    fn votes_of(&self, kind: Kind, is_underscored: bool) -> Votes {
        let class = |is_underscored| {
            Votes(self.votes.get(&(kind, is_underscored)).copied().unwrap_or_default())
        };
        let own = class(is_underscored);
        if own.0.iter().sum::<usize>() > QUORUM { own } else { own.plus(class(!is_underscored)) }
    }

    /// The votes of all names but the declaration's own.
    fn votes_beside(&self, declaration: &Declaration) -> Votes {
        let mut votes = self.votes_of(declaration.kind, declaration.name.starts_with('_')).0;
        if let Some(own) =
            vote(declaration.kind, &declaration.name).filter(|_| self.has(declaration))
        {
            votes[own as usize] -= 1;
        }
        Votes(votes)
    }
}

/// The one case that a name shows. A single word shows none, unless it goes against the usual first
/// letter.
fn vote(kind: Kind, name: &str) -> Option<Case> {
    let fitting: Vec<_> = Case::ALL.into_iter().filter(|case| case.fits(name)).collect();
    match fitting[..] {
        [only] => Some(only),
        [_, Case::Snake] if kind == Kind::Type => Some(Case::Snake),
        [Case::Pascal, _] => Some(Case::Pascal),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Votes([usize; 4]);

impl Votes {
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    /// The cases that at least a quorum and `percent` of the names are in, the commonest first.
    fn holding(self, percent: usize) -> Vec<Case> {
        let total: usize = self.0.iter().sum();
        let votes = |case: &Case| self.0[*case as usize];
        let mut cases: Vec<_> = Case::ALL
            .into_iter()
            .filter(|case| votes(case) >= QUORUM && votes(case) * 100 >= total * percent)
            .collect();
        cases.sort_by_key(|case| std::cmp::Reverse(votes(case)));
        cases
    }
}

/// The names of the nearby file of an index, or `None` past the last. Each costs a parse, so few
/// are asked for.
pub type Neighbours<'a> = &'a dyn Fn(usize) -> Option<Arc<Tally>>;

/// Where the expected cases come from: config, then the file, its neighbours and the language.
pub struct HouseStyle<'a> {
    configured: Naming,
    file: Tally,
    neighbours: Neighbours<'a>,
    all_neighbours: OnceCell<Tally>,
}

impl<'a> HouseStyle<'a> {
    /// `file` is as it was before the edit, so that new names cannot vouch for each other.
    pub fn new(configured: Naming, file: &Outline, neighbours: Neighbours<'a>) -> Self {
        Self { configured, file: Tally::of(file), neighbours, all_neighbours: OnceCell::new() }
    }

    fn all_neighbours(&self) -> &Tally {
        self.all_neighbours
            .get_or_init(|| (0..).map_while(self.neighbours).fold(Tally::default(), Tally::joined))
    }

    /// Whether the first neighbours to have a say all bear a name out, which spares parsing the
    /// others.
    fn is_borne_out(&self, declaration: &Declaration, mut votes: Votes) -> bool {
        let mut tallies = (0..).map_while(self.neighbours).map(|tally| {
            votes = votes.plus(tally.votes_beside(declaration));
            votes
        });
        let first_quorum = tallies.find(|votes| !votes.holding(0).is_empty());
        first_quorum
            .is_some_and(|votes| votes.holding(100).iter().any(|case| case.fits(&declaration.name)))
    }
    /// The case that a name should have had and whose rule that is; `None` if the name is fine.
    pub(super) fn objection(
        &self,
        declaration: &Declaration,
        outline: &Outline,
    ) -> Option<(Case, String)> {
        let (name, language) = (&declaration.name, outline.language);
        let fits = |cases: &[Case]| cases.iter().any(|case| case.fits(name));
        if let Some(case) = self.configured.of(declaration.kind) {
            return (!fits(&[case])).then(|| (case, "the configured".to_owned()));
        }
        let usual = language.cases.of(declaration.kind);
        // Where the first letter means something, such as "exported", both spellings are one style.
        let capital_is_free = usual.contains(&Case::Camel) && usual.contains(&Case::Pascal);
        let spelled = |case| match case {
            Case::Camel | Case::Pascal
                if capital_is_free
                    && name.starts_with(char::is_uppercase)
                    && language.capital_exports =>
            {
                Case::Pascal
            }
            Case::Camel | Case::Pascal if capital_is_free => Case::Camel,
            other => other,
        };
        let in_file = self.file.votes_beside(declaration);
        let shows_no_style = vote(declaration.kind, name).is_none()
            || (capital_is_free && name.starts_with(char::is_uppercase));
        if (shows_no_style && fits(usual)) || fits(&in_file.holding(30)) {
            return None;
        }
        // Where the methods depart from the language, the variables may follow them.
        let departures: Vec<_> = self
            .file
            .votes_of(Kind::Method, false)
            .holding(50)
            .into_iter()
            .filter(|case| !language.cases.methods.contains(case))
            .collect();
        if declaration.kind == Kind::Variable && fits(&departures) {
            return None;
        }
        let file_rule = in_file.holding(85).first().copied();
        let (case, owner) = match file_rule {
            Some(case) if in_file.0[case as usize] >= 2 * QUORUM => {
                (case, "this file's".to_owned())
            }
            None if fits(usual) && self.is_borne_out(declaration, in_file) => return None,
            _ => {
                let together = in_file.plus(self.all_neighbours().votes_beside(declaration));
                // It takes more to overrule the language than to excuse a departure from it.
                let (excusing, ruling) = if fits(usual) { (15, 85) } else { (25, 66) };
                match (file_rule, together.holding(ruling).first()) {
                    _ if fits(&together.holding(if file_rule.is_some() {
                        50
                    } else {
                        excusing
                    })) =>
                    {
                        return None;
                    }
                    (Some(case), _) => (case, "this file's".to_owned()),
                    (None, Some(&case)) => (case, "the nearby files'".to_owned()),
                    (None, None) if fits(usual) => return None,
                    (None, None) => (usual[0], format!("{}'s", language.name)),
                }
            }
        };
        // A house style for types may hold for one family only, and leave the others to the
        // language.
        let is_apart = || {
            let family = (family(outline, declaration), case);
            declaration.kind == Kind::Type
                && fits(usual)
                && !self.file.families.contains(&family)
                && !self.all_neighbours().families.contains(&family)
        };
        (!fits(&[spelled(case)]) && !is_apart() && !follows_a_lead(declaration, outline))
            .then(|| (spelled(case), owner))
    }
}

/// Whether a variable is named after a key that the file quotes, or a type like the types that it
/// uses.
fn follows_a_lead(declaration: &Declaration, outline: &Outline) -> bool {
    const REACH: usize = 20_000;
    let (bytes, (_, name, _)) = (outline.text().bytes(), case::split(&declaration.name));
    let near = &bytes[declaration.span.start.saturating_sub(REACH)
        ..bytes.len().min(declaration.span.start + REACH)];
    let is_underscored = |word: &str| {
        Case::PascalSnake.fits(word)
            && !Case::Pascal.fits(word)
            && word.contains(char::is_lowercase)
    };
    match declaration.kind {
        Kind::Variable => ['"', '\''].iter().any(|quote| {
            memchr::memmem::find(near, format!("{quote}{name}{quote}").as_bytes()).is_some()
        }),
        Kind::Type if is_underscored(name) => {
            String::from_utf8_lossy(near).split(|c| !crate::base::text::is_word_char(c)).any(
                |word| word != name && word.starts_with(char::is_uppercase) && is_underscored(word),
            )
        }
        _ => false,
    }
}

pub(super) fn is_judged(declaration: &Declaration) -> bool {
    let (_, core, _) = case::split(&declaration.name);
    // Capitals alone make a constant or an acronym, and other scripts have no case.
    let has_a_case = core.is_ascii() && core.contains(char::is_lowercase) && core.len() > 1;
    match declaration.kind {
        _ if declaration.purpose != Purpose::Ordinary
            || declaration.is_name_fixed
            || !has_a_case =>
        {
            false
        }
        Kind::Group => false,
        // Outside a function it may be a field or a setting that something else reads. With a
        // capital it holds a type.
        Kind::Variable => declaration.local && !Case::Pascal.fits(core) && !has_acronym_word(core),
        _ => declaration.kind == Kind::Type || !has_acronym_word(core),
    }
}

/// As in `to_JSON`: snake case but for whole words in capitals.
fn has_acronym_word(name: &str) -> bool {
    let mixed = |word: &str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    name.contains(char::is_uppercase) && !name.split('_').any(mixed)
}
