//! The sections of Google's and NumPy's docstrings, in which a line's column says whether it holds
//! a type.

use super::verbatim::column;
use crate::base::text::{Text, listed};
use crate::syntax::comments::Comment;

/// The last words of the headings over names and types, in lower case.
const HEADINGS: &str = "args arguments parameters params attributes returns return yields yield \
    receives raises warns methods paramètres parametres attributs retourne retour renvoie lève \
    exceptions parámetros devuelve retorna parameter rückgabe";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Free,
    /// It may open with a name or a type, up to a colon.
    Entry,
    /// It holds nothing but a name and a type.
    Declaration,
}

enum Section {
    /// The column of its heading, and that of its entries once there is one.
    Google {
        heading: usize,
        entries: Option<usize>,
    },
    NumPy {
        heading: usize,
    },
}

/// The place of each of a comment's lines.
pub(super) fn places(text: &Text, comment: &Comment) -> Vec<Place> {
    let content = |index: usize| comment.lines.get(index).map(|span| text.trim(span.clone()));
    let mut section = None;
    let mut places = vec![Place::Free; comment.lines.len()];
    for (index, place) in places.iter_mut().enumerate() {
        let Some(span) = content(index).filter(|span| !span.is_empty()) else { continue };
        let (line, column) = (text.slice(span.clone()), column(text.before_on_line(span.start)));
        if content(index + 1).is_some_and(|below| is_underline(&text.bytes()[below])) {
            section = is_heading(&line).then_some(Section::NumPy { heading: column });
            continue;
        }
        let opens = line.strip_suffix(':').is_some_and(is_heading);
        // Entries may stand in their heading's own column, up to a blank line.
        let goes_on =
            !opens && index.checked_sub(1).and_then(content).is_some_and(|above| !above.is_empty());
        match &mut section {
            Some(Section::NumPy { heading }) if column <= *heading => *place = Place::Declaration,
            Some(Section::NumPy { .. }) => {}
            Some(Section::Google { heading, entries })
                if column > *heading || (goes_on && entries.is_none_or(|it| it == column)) =>
            {
                if column <= *entries.get_or_insert(column) {
                    *place = Place::Entry;
                }
            }
            _ => section = opens.then_some(Section::Google { heading: column, entries: None }),
        }
    }
    places
}

fn is_heading(line: &str) -> bool {
    let mut words = line.split_whitespace().rev();
    words.next().is_some_and(|last| listed(HEADINGS, &last.to_lowercase())) && words.count() <= 1
}

fn is_underline(line: &[u8]) -> bool {
    line.len() >= 3 && line.iter().all(|&byte| byte == b'-')
}
