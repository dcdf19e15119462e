//! Small models invent. A claim becomes a finding or a suggestion only if the code bears it out.

use super::excerpt::Line;
use super::request::STEMS;
use super::task::{
    Claim, MAX_DOCSTRING_CHARS, MAX_NAME_CHARS, MAX_SENTENCE_CHARS, Part, Task,
    max_translation_chars,
};
use crate::base::text::{Text, essence, is_word_char, plain, shorten, without_spaces};
use crate::prose::{self, HumanLanguage, SURELY_FOREIGN};
use crate::rules::Finding;
use crate::rules::{Fault, misleading_name, suspected_bug};
use crate::syntax::case::{self, Case};

/// A shorter quotation would match too many lines to show that the model read one.
const MIN_QUOTE_CHARS: usize = 6;

pub enum Verified {
    Finding(Finding),
    /// Completes the parser's finding of that index.
    Suggestion {
        finding: usize,
        text: String,
    },
}

pub struct Criteria<'a> {
    pub system: &'a str,
    pub threshold: f64,
    pub target_language: HumanLanguage,
}

pub fn verify(
    task: &Task,
    claim: &Claim,
    part: &Part,
    text: &Text,
    criteria: &Criteria,
) -> Option<Verified> {
    let from_model = |rule, fault, probability: f64| {
        let finding = Finding::new(rule, text, fault);
        (probability >= criteria.threshold)
            .then_some(Verified::Finding(Finding { probability: Some(probability), ..finding }))
    };
    match (task, claim) {
        (Task::Translate { finding, passage, .. }, Claim::Sentence(answer)) => {
            let translation =
                sentence(answer, max_translation_chars(&passage.text), part, criteria)?;
            (is_translation(&translation, &passage.text, criteria)
                && !is_about_another(&translation, &passage.text, part))
            .then_some(Verified::Suggestion { finding: *finding, text: translation })
        }
        (Task::Docstring { finding, name, .. }, Claim::Sentence(answer)) => {
            // A model that runs on into the limit has often finished one sentence.
            let first = answer
                .find(". ")
                .filter(|_| is_cut(answer, MAX_DOCSTRING_CHARS))
                .map_or(&**answer, |stop| &answer[..=stop]);
            let docstring = sentence(first, MAX_DOCSTRING_CHARS, part, criteria)
                .filter(|docstring| is_statement(docstring, part))?;
            (essence(&docstring) != essence(name))
                .then_some(Verified::Suggestion { finding: *finding, text: docstring })
        }
        (Task::Naming { name, span }, Claim::Misleading { probability, better }) => {
            let suggestion = Some(better_name(name, better, part, text, criteria)?);
            let fault =
                Fault::new(span.clone(), name, format!("`{name}` does not say what it does"));
            from_model(&misleading_name::RULE, Fault { suggestion, ..fault }, *probability)
        }
        (Task::Review, Claim::Bug { probability, quote, reason }) => {
            let line = quoted_line(quote, part)?;
            let reason = sentence(reason, MAX_SENTENCE_CHARS, part, criteria)
                .filter(|reason| is_statement(reason, part) && !denies_a_bug(reason))?;
            let message = format!("`{}`: {reason}", shorten(text.line(line.number).trim(), 50));
            let span = text.trim(text.line_span(line.number));
            let fault = Fault::new(span, &essence(&text.line(line.number)), message);
            from_model(&suspected_bug::RULE, fault, *probability)
        }
        _ => None,
    }
}

/// A quotation without its spacing and the marks that the prompt or Markdown puts around it.
fn bare(quote: &str) -> String {
    without_spaces(
        quote.trim_matches(['`', ' ']).trim_start_matches('+').lines().next().unwrap_or_default(),
    )
}

fn open_lines(part: &Part) -> impl Iterator<Item = (&Line, String)> {
    part.lines.iter().filter(|line| line.is_open).map(|line| (line, without_spaces(&line.text)))
}

/// Whether the start of a quotation can still turn out to be on a changed line.
pub fn could_be_quoted(start: &str, part: &Part) -> bool {
    let start = bare(start);
    start.len() < MIN_QUOTE_CHARS
        || open_lines(part).any(|(_, line)| line.contains(&start) || runs_on(&start, &line))
}

/// Whether a quotation takes in a whole line and goes on into the next.
fn runs_on(quote: &str, line: &str) -> bool {
    line.len() >= 2 * MIN_QUOTE_CHARS && quote.starts_with(line)
}

fn quoted_line<'a>(quote: &str, part: &'a Part) -> Option<&'a Line> {
    let quote = bare(quote);
    let whole = open_lines(part).find(|(_, line)| *line == quote);
    let shown = || part.lines.iter().map(|line| without_spaces(&line.text)).collect::<String>();
    let within = || {
        open_lines(part).find(|(_, line)| quote.len() >= MIN_QUOTE_CHARS && line.contains(&quote))
    };
    let longer =
        || open_lines(part).find(|(_, line)| runs_on(&quote, line) && shown().contains(&quote));
    whole.or_else(within).or_else(longer).map(|(line, _)| line)
}

/// The answer as one plain line, unless it ran into its limit, repeats the prompt or is in the
/// wrong language.
fn sentence(answer: &str, limit: usize, part: &Part, criteria: &Criteria) -> Option<String> {
    let line = plain(answer);

    let lower = essence(&line).to_lowercase();
    let names_a_slot = STEMS.iter().any(|stem| {
        lower
            .match_indices(stem)
            .any(|(at, _)| lower[at + stem.len()..].starts_with(|c: char| c.is_ascii_digit()))
    });
    let is_instruction = [" meaning of \"", "Describe `", "Judge the name `"]
        .iter()
        .any(|words| line.contains(words));
    let is_example =
        criteria.system.split('"').any(|quoted| essence(quoted).to_lowercase() == lower);
    let is_echo = names_a_slot
        || is_instruction
        || is_example
        || lower == essence(&format!("review{}", part.file_name)).to_lowercase()
        || (lower.len() > 30
            && essence(criteria.system.split("this team's rules").next().unwrap_or_default())
                .to_lowercase()
                .contains(&lower));
    let is_foreign = prose::foreignness(&line, criteria.target_language) >= SURELY_FOREIGN;
    let is_data = line.starts_with('{') && line.contains(':');
    (!lower.is_empty() && !is_data && !is_cut(answer, limit) && !is_echo && !is_foreign)
        .then_some(line)
}

fn is_cut(answer: &str, limit: usize) -> bool {
    answer.chars().count() >= limit && !answer.trim_end().ends_with(['.', '。'])
}

fn is_translation(translation: &str, original: &str, criteria: &Criteria) -> bool {
    let (length, original_length) = (translation.chars().count(), original.chars().count());
    let foreignness = |text| prose::foreignness(text, criteria.target_language);
    essence(translation).to_lowercase() != essence(original).to_lowercase()
        && length * 3 >= original_length
        && foreignness(translation) < foreignness(original).min(SURELY_FOREIGN) - 1.0
        && prose::code_words(original).all(|word| translation.contains(word))
}

/// Whether a translation has an identifier, acronym or number from another comment of the call, and
/// not from its own.
fn is_about_another(translation: &str, original: &str, part: &Part) -> bool {
    let is_acronym =
        |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let marks = |text: &str| -> Vec<String> {
        let acronyms = text.split(|c| !is_word_char(c)).filter(is_acronym);
        prose::code_words(text).chain(acronyms).map(str::to_lowercase).collect()
    };
    let own = original.to_lowercase();
    let added: Vec<_> = marks(translation).into_iter().filter(|mark| !own.contains(mark)).collect();
    part.tasks.iter().any(|task| {
        matches!(task, Task::Translate { passage, .. } if marks(&passage.text).iter().any(|mark| added.contains(mark)))
    })
}

/// Whether text says something in words, rather than asking or repeating code.
fn is_statement(text: &str, part: &Part) -> bool {
    let words = prose::prose_words(text);
    let has_words =
        words.len() >= 2 || words.iter().any(|word| !word.is_ascii() && word.chars().count() > 3);
    let bare_text = essence(text);
    has_words
        && !text.ends_with('?')
        && !part.lines.iter().any(|line| {
            essence(&line.text).contains(&bare_text) && !line.text.starts_with(['/', '#'])
        })
}

fn denies_a_bug(reason: &str) -> bool {
    let lower = reason.to_lowercase();
    [
        "no bug",
        "not a bug",
        "no definite bug",
        "no issue",
        "code is correct",
        "line is correct",
        "nothing wrong",
    ]
    .iter()
    .any(|denial| lower.contains(denial))
}

/// The proposed name in the old one's case, if it is a name that the file does not use yet.
fn better_name(
    name: &str,
    better: &str,
    part: &Part,
    text: &Text,
    criteria: &Criteria,
) -> Option<String> {
    let (_, core, _) = case::split(better.trim());
    let is_name = core.starts_with(char::is_alphabetic)
        && core.chars().all(is_word_char)
        && (3..MAX_NAME_CHARS).contains(&core.len());
    let source = String::from_utf8_lossy(text.bytes());
    let has_word = |text: &str| {
        text.split(|c| !is_word_char(c))
            .any(|word| essence(word).eq_ignore_ascii_case(&essence(core)))
    };
    if !is_name || has_word(&source) || has_word(criteria.system) || has_word(&part.file_name) {
        return None;
    }
    // One small word fits two cases, and the file's other names then decide.
    let leans_snake = source
        .split(|c| !is_word_char(c))
        .map(|word| i64::from(word.contains('_')) - i64::from(case::has_hump(word)))
        .sum::<i64>()
        > 0;
    let order = if leans_snake {
        [Case::Snake, Case::Pascal, Case::Camel]
    } else {
        [Case::Camel, Case::Pascal, Case::Snake]
    };
    let (head, _, tail) = case::split(name);
    Some(format!(
        "{head}{}{tail}",
        order
            .into_iter()
            .find(|case| case.fits(name))
            .map_or(core.to_owned(), |case| case.apply(core))
    ))
}
