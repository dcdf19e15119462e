//! The review: the model proposes a correction, and must then prefer it without knowing whose it is.
//!
//! Asked whether code has a bug, a small model says no. Told that it has one, it copies a correct
//! line as it stands, and often mends a faulty one. How sure it was where its line first left the
//! real one sorts out most of the rest, at no cost; only what remains gets a second call.

use serde_json::Value;

use super::excerpt::{self, Line};
use super::task::{Claim, Part};
use super::verify::{Evidence, Rejection};
use super::{Caller, Failure};
use crate::base::text::{Text, essence, plain, shorten, without_spaces};
use crate::llm::answer::Answer;
use crate::llm::{one_of, string};
use crate::rules::{Fault, Finding, suspected_bug};
use crate::syntax::changes::Changes;
use crate::syntax::outline::Outline;

/// Of a longer line, only the start can be corrected.
const MAX_QUOTE_CHARS: usize = 160;
/// How much longer than the line its correction may be.
const MAX_ADDED_CHARS: usize = 50;
const MAX_SHOWN_CHARS: usize = 60;
pub const ANSWER_TOKENS: usize = 170;
const LINE_ENDS: [char; 6] = ['{', '(', '[', ':', ';', ','];
const BLANK: &str = "???";
const CHARS_ABOVE_BLANK: usize = 1_000;
const CHARS_BELOW_BLANK: usize = 300;

pub fn instruction(number: usize) -> String {
    format!(
        "This code has one bug. Copy the faulty line (bug{number}), then write the corrected line \
         (fix{number})."
    )
}

/// The schema lets the model quote only lines that may be reported, and only to the letter.
pub fn fields(number: usize, part: &Part) -> Vec<(String, Value)> {
    let mut quotes = Vec::new();
    for quote in open_lines(part).map(quote_of) {
        if !quotes.contains(&quote) {
            quotes.push(quote);
        }
    }
    let longest = quotes.iter().map(|quote| quote.len()).max().unwrap_or_default();
    vec![
        (format!("bug{number}"), one_of(&quotes)),
        (format!("fix{number}"), string(longest + MAX_ADDED_CHARS)),
    ]
}

fn open_lines(part: &Part) -> impl Iterator<Item = &Line> {
    part.lines.iter().filter(|line| line.is_open)
}

fn quote_of(line: &Line) -> &str {
    &line.text[..line.text.floor_char_boundary(MAX_QUOTE_CHARS)]
}

fn quoted_line<'a>(quote: &str, part: &'a Part) -> Option<&'a Line> {
    open_lines(part).find(|line| without_spaces(quote_of(line)) == without_spaces(quote))
}

/// Whether the correction so far has copied the line, or left it without conviction.
pub fn is_hopeless(number: usize, answer: &Answer, threshold: f64) -> bool {
    match departure(number, answer) {
        Departure::Copied => true,
        Departure::Rated(chance) => chance < threshold,
        Departure::None | Departure::Unrated => false,
    }
}

enum Departure {
    /// None so far.
    None,
    Copied,
    Unrated,
    /// The chance that the model would not have gone on copying.
    Rated(f64),
}

/// Where the correction first differs from the quoted line by more than blanks.
fn departure(number: usize, answer: &Answer) -> Departure {
    let (Some((_, quote)), Some((start, fix))) = (
        answer.written_from(&format!("bug{number}")),
        answer.written_from(&format!("fix{number}")),
    ) else {
        return Departure::None;
    };
    let quote = without_spaces(first_string(quote));
    let line = quote.strip_suffix('"').unwrap_or(&quote);
    // What follows a line that is plainly over is the next line, and no correction.
    let mut rest = if line.ends_with(LINE_ENDS) { line } else { &quote };
    for (offset, c) in fix.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        if rest.is_empty() {
            break;
        }
        if let Some(shorter) = rest.strip_prefix(c) {
            rest = shorter;
            continue;
        }
        let chance = answer.token_at(start + offset).and_then(|(token, agreed)| {
            let copy = without_spaces(agreed) + rest;
            token.chance_of(|text| {
                let text = without_spaces(text);
                !text.is_empty() && (copy.starts_with(&text) || text.starts_with(&copy))
            })
        });
        return chance.map_or(Departure::Unrated, |copying| Departure::Rated(1.0 - copying));
    }
    if rest.is_empty() { Departure::Copied } else { Departure::None }
}

/// The string that some JSON starts with, as it is written.
fn first_string(json: &str) -> &str {
    let mut strings = serde_json::Deserializer::from_str(json).into_iter::<String>();
    strings.next();
    &json[..strings.byte_offset()]
}

pub fn claim(number: usize, value: &Value, answer: &Answer) -> Option<Claim> {
    let text = |stem| Some(value[format!("{stem}{number}")].as_str()?.trim().to_owned());
    let (quote, fix) = (text("bug")?, text("fix")?);
    let is_rated = answer.tokens().any(|token| token.probability.is_some());
    Some(match departure(number, answer) {
        Departure::Rated(probability) => Claim::Bug { quote, fix, probability },
        Departure::None | Departure::Copied if is_rated => Claim::Nothing,
        _ => Claim::Unrated,
    })
}

/// Shows the code without the line, and has the model choose between the line and its correction.
/// A model that always takes the first choice is found out by asking in both orders.
pub async fn confirm(claim: Claim, part: &Part, caller: &mut Caller<'_>) -> Result<Claim, Failure> {
    let Claim::Bug { quote, fix, probability: proposed } = &claim else { return Ok(claim) };
    let threshold = caller.model.threshold;
    let Ok(line) = candidate(quote, fix, *proposed, part, threshold) else { return Ok(claim) };
    let mut blanked = around(line, &part.lines).to_vec();
    for other in &mut blanked {
        other.removed_above.clear();
        if other.number == line.number {
            other.text = other.text.replacen(quote_of(line), BLANK, 1);
        }
    }
    let code = excerpt::render(&part.path, &blanked);
    let mut doubt = 0.0;
    for (a, b, for_fix, for_line) in [(quote, fix, "B", "A"), (fix, quote, "A", "B")] {
        let question = format!(
            "{code}\n\nWhich line belongs at {BLANK} to make the code correct?\nA: {a}\nB: {b}"
        );
        let Some(preference) = caller.choose(&question, for_fix, for_line).await? else {
            return Ok(Claim::Unrated);
        };
        doubt += (1.0 - preference) / 2.0;
        if proposed * (1.0 - doubt) < threshold {
            break;
        }
    }
    Ok(Claim::Bug { quote: quote.clone(), fix: fix.clone(), probability: proposed * (1.0 - doubt) })
}

/// The server must read the blanked code anew, so it gets no more than a short function's worth.
fn around<'a>(line: &Line, lines: &'a [Line]) -> &'a [Line] {
    let index = lines.partition_point(|other| other.number < line.number);
    let above = fitting(lines[..index].iter().rev(), CHARS_ABOVE_BLANK);
    let below = fitting(lines[index + 1..].iter(), CHARS_BELOW_BLANK);
    &lines[index - above..=index + below]
}

/// How many of some lines, from the first, fit into a number of characters.
fn fitting<'a>(lines: impl Iterator<Item = &'a Line>, max_chars: usize) -> usize {
    let mut chars = 0;
    let fits = |line: &&Line| {
        chars += line.text.len();
        chars <= max_chars
    };
    lines.take_while(fits).count()
}

/// The line that a claim is about, unless its words alone show it to be worthless.
fn candidate<'a>(
    quote: &str,
    fix: &str,
    probability: f64,
    part: &'a Part,
    threshold: f64,
) -> Result<&'a Line, Rejection> {
    let line = quoted_line(quote, part).ok_or("it quotes no changed line")?;
    if probability < threshold {
        return Err("the model is not sure enough");
    }
    if essence(fix).is_empty() || fix.contains("***") || fix.contains('…') {
        return Err("the correction is no code");
    }
    let loosely = |code: &str| without_spaces(code).replace("===", "==").replace("!==", "!=");
    if loosely(fix) == loosely(quote) {
        return Err("the correction is the same, or only changes how strict a comparison is");
    }
    if part.lines.iter().any(|other| without_spaces(&other.text) == without_spaces(fix)) {
        return Err("the correction is another line of the code");
    }
    Ok(line)
}

pub fn verify(
    quote: &str,
    fix: &str,
    probability: f64,
    evidence: &Evidence,
) -> Result<Finding, Rejection> {
    let text = evidence.text;
    let line = candidate(quote, fix, probability, evidence.part, evidence.threshold)?;
    let span = text.trim(text.line_span(line.number));
    let corrected = format!("{fix}{}", &line.text[quote_of(line).len()..]);
    let patched = [&text.bytes()[..span.start], corrected.as_bytes(), &text.bytes()[span.end..]];
    try_out(Text::new(patched.concat()), evidence)?;

    let message = format!("`{}` looks wrong; the model suggests", shorten(quote, MAX_SHOWN_CHARS));
    let suggestion = Some(plain(fix) + if corrected == fix { "" } else { "…" });
    let fault =
        Fault { suggestion, ..Fault::new(span, &essence(&text.line(line.number)), message) };
    let finding = Finding::new(&suspected_bug::RULE, text, fault);
    Ok(Finding { probability: Some(probability), ..finding })
}

/// Parses the file with the correction in it.
fn try_out(patched: Text, evidence: &Evidence) -> Result<(), Rejection> {
    const UNPARSED: Rejection = "the correction does not parse";
    let outline = |text| Outline::new(evidence.path, text, evidence.language).map_err(|_| UNPARSED);
    let (before, after) = (outline(evidence.text.clone())?, outline(patched)?);
    let errors = |outline| (evidence.language.syntax_errors)(outline).len();
    if errors(&after) > errors(&before) {
        return Err(UNPARSED);
    }
    if Changes::between(Some(&before), &after).code.is_empty() {
        return Err("the correction changes only the layout or a comment");
    }
    Ok(())
}
