//! Names that a framework dictates, and documents, in certain places.

use std::path::Path;

use super::inheritance::unqualified;
use super::language::{Kind, Purpose};
use super::outline::Declaration;
use crate::base::text::{Text, listed};

/// Where a framework looks, and the names that it looks for. `default` is a default export.
pub struct Convention(pub Place, pub &'static str);

/// Each list is blank-separated, and read by [`matches`].
pub enum Place {
    /// The members of a type with one of these parents.
    Parent(&'static str),
    /// What is public in a file with one of these names, or below such a folder.
    Path(&'static str),
    /// What is public in a file that holds this text, as it does where it imports the framework.
    Mention(&'static str),
    /// What is public at the top of any file.
    TopLevel,
}

/// Whether a blank-separated list has a name. An entry may start or end with `*`, for anything.
pub(super) fn matches(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| {
        if let Some(start) = entry.strip_suffix('*') {
            return name.starts_with(start);
        }
        entry.strip_prefix('*').map_or(entry == name, |end| name.ends_with(end))
    })
}

pub(super) fn mark_dictated(
    conventions: &[Convention],
    path: &Path,
    text: &Text,
    declarations: &mut [Declaration],
) {
    let possible = conventions.iter().filter(|Convention(place, _)| place.admits_file(path, text));
    for Convention(place, names) in possible {
        for index in 0..declarations.len() {
            let declaration = &declarations[index];
            let owner = declaration.parent.map(|owner| &declarations[owner]);
            if declaration.purpose == Purpose::Ordinary
                && declaration.kind != Kind::Variable
                && place.holds(declaration, owner)
                && is_named(names, declaration, text)
            {
                declarations[index].purpose = Purpose::Dictated;
            }
        }
    }
}

impl Place {
    fn admits_file(&self, path: &Path, text: &Text) -> bool {
        match self {
            Self::Path(names) => path.iter().any(|part| matches(names, &part.to_string_lossy())),
            Self::Mention(word) => memchr::memmem::find(text.bytes(), word.as_bytes()).is_some(),
            Self::Parent(_) | Self::TopLevel => true,
        }
    }

    fn holds(&self, declaration: &Declaration, owner: Option<&Declaration>) -> bool {
        match self {
            Self::Parent(names) => {
                let mut parents = owner.iter().flat_map(|owner| &owner.parents);
                parents.any(|parent| matches(names, unqualified(parent)))
            }
            Self::Path(_) | Self::Mention(_) => declaration.public,
            Self::TopLevel => declaration.public && owner.is_none(),
        }
    }
}

fn is_named(names: &str, declaration: &Declaration, text: &Text) -> bool {
    let is_default = text.bytes()[declaration.span.clone()].starts_with(b"export default");
    matches(names, &declaration.name) || (is_default && listed(names, "default"))
}
