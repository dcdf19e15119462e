//! Which case a name should have, going by the config, the file, its neighbours and the language.

mod exempt;
mod naming;
mod tally;
mod votes;

use std::cell::OnceCell;
use std::sync::Arc;

use crate::syntax::case::Case;
use crate::syntax::language::{Kind, Language};
use crate::syntax::outline::{Declaration, Outline};
pub(super) use exempt::is_judged;
pub use naming::Naming;
pub use tally::Tally;
use votes::{QUORUM, Votes, vote};

/// A case that this many percent of a file's names are in is nobody's mistake.
const MIXED_IN_FILE_PERCENT: usize = 30;
/// This many percent make a case the file's style.
const FILE_STYLE_PERCENT: usize = 85;
/// With this many names in its style, a file needs no word from its neighbours.
const SETTLED_FILE_NAMES: usize = 2 * QUORUM;
const HALF_PERCENT: usize = 50;
const ALL_PERCENT: usize = 100;

/// How many percent of the names in and around a file it takes to decide on one.
struct Majority {
    to_excuse: usize,
    to_object: usize,
}

/// It takes more to overrule the language than to excuse a departure from it.
const FOR_A_USUAL_NAME: Majority = Majority { to_excuse: 15, to_object: 85 };
const FOR_AN_UNUSUAL_NAME: Majority = Majority { to_excuse: 25, to_object: 66 };

/// The names of the nearby file of an index, or `None` past the last. Each costs a parse, so few
/// are asked for.
pub type Neighbours<'a> = &'a dyn Fn(usize) -> Option<Arc<Tally>>;

/// Whose style a case is.
pub(super) enum Authority {
    Config,
    File,
    Neighbours,
    Language,
}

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

    /// The case that a name should have had and whose rule that is; `None` if the name is fine.
    pub(super) fn objection(
        &self,
        declaration: &Declaration,
        outline: &Outline,
    ) -> Option<(Case, Authority)> {
        let (name, language) = (&declaration.name, outline.language);
        if let Some(case) = self.configured.of(declaration.kind) {
            if case.fits(name) {
                return None;
            }
            return Some((case, Authority::Config));
        }
        if is_usual(declaration, language) && !shows_a_style(declaration, language) {
            return None;
        }
        let in_file = self.file.votes_beside(declaration);
        if in_file.back(name, MIXED_IN_FILE_PERCENT) {
            return None;
        }
        if self.follows_the_methods(declaration, language) {
            return None;
        }
        let (case, authority) = self.ruling_case(declaration, language, in_file)?;
        let expected = with_first_letter(case, declaration, language);
        if expected.fits(name) {
            return None;
        }
        if self.is_of_another_family(case, declaration, outline) {
            return None;
        }
        if exempt::follows_a_lead(declaration, outline) {
            return None;
        }
        Some((expected, authority))
    }

    /// The case that holds where a name is; `None` if enough names around it are like it.
    fn ruling_case(
        &self,
        declaration: &Declaration,
        language: &Language,
        in_file: Votes,
    ) -> Option<(Case, Authority)> {
        let name = &declaration.name;
        let with_neighbours = || in_file.plus(self.all_neighbours().votes_beside(declaration));
        if let Some(case) = in_file.leader(FILE_STYLE_PERCENT) {
            let is_settled = in_file.count(case) >= SETTLED_FILE_NAMES;
            if !is_settled && with_neighbours().back(name, HALF_PERCENT) {
                return None;
            }
            return Some((case, Authority::File));
        }
        let is_usual = is_usual(declaration, language);
        if is_usual && self.is_borne_out(declaration, in_file) {
            return None;
        }
        let majority = if is_usual { FOR_A_USUAL_NAME } else { FOR_AN_UNUSUAL_NAME };
        let around = with_neighbours();
        if around.back(name, majority.to_excuse) {
            return None;
        }
        if let Some(case) = around.leader(majority.to_object) {
            return Some((case, Authority::Neighbours));
        }
        if is_usual {
            return None;
        }
        Some((language.cases.of(declaration.kind)[0], Authority::Language))
    }

    /// Where the methods depart from the language, the variables may follow them.
    fn follows_the_methods(&self, declaration: &Declaration, language: &Language) -> bool {
        if declaration.kind != Kind::Variable {
            return false;
        }
        let mut cases = self.file.votes_of(Kind::Method, false).holding(HALF_PERCENT);
        cases.any(|case| !language.cases.methods.contains(&case) && case.fits(&declaration.name))
    }

    /// A house style for types may hold for one family only, and leave the others to the language.
    fn is_of_another_family(
        &self,
        case: Case,
        declaration: &Declaration,
        outline: &Outline,
    ) -> bool {
        declaration.kind == Kind::Type
            && is_usual(declaration, outline.language)
            && !self.file.has_kin_in(case, declaration, outline)
            && !self.all_neighbours().has_kin_in(case, declaration, outline)
    }

    /// Whether the first neighbours to have a say all bear a name out, which spares parsing the
    /// others.
    fn is_borne_out(&self, declaration: &Declaration, mut votes: Votes) -> bool {
        for tally in (0..).map_while(self.neighbours) {
            votes = votes.plus(tally.votes_beside(declaration));
            if votes.has_quorum() {
                return votes.back(&declaration.name, ALL_PERCENT);
            }
        }
        false
    }

    fn all_neighbours(&self) -> &Tally {
        self.all_neighbours.get_or_init(|| {
            let mut all = Tally::default();
            for tally in (0..).map_while(self.neighbours) {
                all.absorb(&tally);
            }
            all
        })
    }
}

/// Whether a name is in a case that its language accepts.
fn is_usual(declaration: &Declaration, language: &Language) -> bool {
    language.cases.of(declaration.kind).iter().any(|case| case.fits(&declaration.name))
}

fn shows_a_style(declaration: &Declaration, language: &Language) -> bool {
    if capital_has_meaning(declaration, language)
        && declaration.name.starts_with(char::is_uppercase)
    {
        return false;
    }
    vote(declaration.kind, &declaration.name).is_some()
}

/// Where the first letter means something, such as "exported", both spellings are one style.
fn capital_has_meaning(declaration: &Declaration, language: &Language) -> bool {
    let usual = language.cases.of(declaration.kind);
    usual.contains(&Case::Camel) && usual.contains(&Case::Pascal)
}

/// Of two spellings that are one style, the one that a correction must have.
fn with_first_letter(case: Case, declaration: &Declaration, language: &Language) -> Case {
    if !matches!(case, Case::Camel | Case::Pascal) || !capital_has_meaning(declaration, language) {
        return case;
    }
    let is_exported = language.capital_exports && declaration.name.starts_with(char::is_uppercase);
    if is_exported { Case::Pascal } else { Case::Camel }
}
