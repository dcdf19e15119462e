//! Recognises an English word in any of its forms.

/// A word is known by this many of its first letters.
pub(super) const STEM_CHARS: usize = 4;

/// The words whose forms do not all start alike.
const IRREGULAR: &str = "pay paid,lay laid,say said,buy bought,sell sold,send sent,spend \
    spent,lend lent,bend bent,bind bound,find found,wind wound,hold held,keep kept,leave left,lose \
    lost,make made,take took,give gave,get got,go went gone,do did done,have has had,be is are was \
    were,come came,run ran,win won,see saw,meet met,lead led,feed fed,tell told,bring \
    brought,think thought,seek sought,catch caught,teach taught,fight fought,write wrote,draw \
    drew,throw threw,grow grew,know knew,blow blew,fly flew flown,break broke,speak spoke,steal \
    stole,wake woke,choose chose,freeze froze,rise rose,drive drove,ride rode,hide hid,fall \
    fell,feel felt,sleep slept,sweep swept,stand stood,strike struck,stick stuck,hang hung,dig \
    dug,spin spun,sit sat,shoot shot,slide slid,light lit,begin began begun,ring rang rung,sink \
    sank sunk,shrink shrank shrunk,bear bore borne,tear tore torn,wear wore worn,swear swore \
    sworn,eat ate,lie lying,tie tying,die dying,man men,person people,foot feet,tooth teeth,mouse \
    mice,half halves,life lives,leaf leaves,axis axes,datum data";

/// Whether a text has a form of a word. Both are in lower case.
pub(super) fn has_form_of(text: &str, word: &str) -> bool {
    let singular = word
        .strip_suffix("es")
        .or(word.strip_suffix('s'))
        .filter(|rest| rest.len() >= 3)
        .unwrap_or(word);
    if text.contains(&singular.chars().take(STEM_CHARS).collect::<String>()) {
        return true;
    }
    // A prefix changes nothing, as in "unpaid".
    other_forms(word).iter().any(|form| text.split(' ').any(|other| other.ends_with(form)))
}

fn other_forms(word: &str) -> Vec<String> {
    let mut forms = Vec::new();
    if let Some(stem) = word.strip_suffix('y') {
        forms.extend([format!("{stem}ies"), format!("{stem}ied")]);
    }
    if let Some(stem) = word.strip_suffix('e') {
        forms.push(format!("{stem}ing"));
    }
    for family in IRREGULAR.split(',') {
        let Some(prefix) = family.split(' ').find_map(|form| word.strip_suffix(form)) else {
            continue;
        };
        if ["", "re", "un", "pre", "over", "under", "out", "up", "mis"].contains(&prefix) {
            forms.extend(family.split(' ').map(|form| format!("{prefix}{form}")));
        }
    }
    forms
}
