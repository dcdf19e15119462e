//! The review: the model proposes a correction, and must then prefer it without knowing whose it is.
//!
//! Asked whether code has a bug, a small model says no. Told that it has one, it copies a correct
//! line as it stands or rewrites it, and often mends a faulty one. Only a small correction gets
//! further calls.

use serde_json::Value;

use super::correction::{self, is_same};
use super::excerpt::{self, Line};
use super::task::{Claim, Part};
use super::verify::{Evidence, Rejection};
use super::{CHOICE_KEY, Caller, Failure};
use crate::base::text::{Text, essence, plain, shorten, without_spaces};
use crate::llm::answer::Answer;
use crate::llm::{one_of, string};
use crate::rules::{Fault, Finding, suspected_bug};
use crate::syntax::changes::Changes;
use crate::syntax::outline::Outline;

/// Of a longer line, only the start can be corrected.
const MAX_QUOTE_CHARS: usize = 120;
/// How much longer than the line its correction may be.
const MAX_ADDED_CHARS: usize = 50;
const MAX_SHOWN_CHARS: usize = 60;
pub const ANSWER_TOKENS: usize = 170;
const BLANK: &str = "???";
const CHARS_ABOVE_BLANK: usize = 1_000;
const CHARS_BELOW_BLANK: usize = 300;

/// Reading a line costs less than writing it, so the model is told which it is if there is only one.
pub fn instruction(number: usize, part: &Part) -> String {
    match quotes(part)[..] {
        [line] => {
            format!("The bug is in this line: {line}\nWrite the corrected line (fix{number}).")
        }
        _ => format!(
            "This code has one bug. Copy the faulty line (bug{number}), then write the corrected \
             line (fix{number})."
        ),
    }
}

/// The schema lets the model quote only lines that may be reported, and only to the letter.
pub fn fields(number: usize, part: &Part) -> Vec<(String, Value)> {
    let quotes = quotes(part);
    let longest = quotes.iter().map(|quote| quote.len()).max().unwrap_or_default();
    let mut fields = Vec::new();
    if quotes.len() > 1 {
        fields.push((format!("bug{number}"), one_of(&quotes)));
    }
    fields.push((format!("fix{number}"), string(longest + MAX_ADDED_CHARS)));
    fields
}

fn quotes(part: &Part) -> Vec<&str> {
    let mut quotes = Vec::new();
    for quote in open_lines(part).map(quote_of) {
        if !quotes.contains(&quote) {
            quotes.push(quote);
        }
    }
    quotes
}

fn open_lines(part: &Part) -> impl Iterator<Item = &Line> {
    part.lines.iter().filter(|line| line.is_open)
}

fn quote_of(line: &Line) -> &str {
    &line.text[..line.text.floor_char_boundary(MAX_QUOTE_CHARS)]
}

/// The line and its correction, as far as they are written.
fn proposal(number: usize, part: &Part, answer: &Answer) -> Option<(String, String)> {
    let quote = match quotes(part)[..] {
        [line] => line.to_owned(),
        _ => answer.string_so_far(&format!("bug{number}"))?,
    };
    let fix = answer.string_so_far(&format!("fix{number}"))?;
    Some((quote.trim().to_owned(), fix.trim().to_owned()))
}

/// Whether the rest of the correction cannot save it.
pub fn is_hopeless(number: usize, part: &Part, answer: &Answer) -> bool {
    proposal(number, part, answer)
        .is_some_and(|(quote, fix)| is_copy(&quote, &fix) || correction::has_strayed(&quote, &fix))
}

/// What follows a line that is plainly over is the next line, and what follows a part is the rest.
fn is_copy(quote: &str, fix: &str) -> bool {
    let is_over = quote.ends_with(['{', '(', '[', ':', ';', ',']);
    let is_part = quote.len() + char::MAX_LEN_UTF8 > MAX_QUOTE_CHARS;
    (is_over || is_part) && without_spaces(fix).starts_with(&without_spaces(quote))
}

pub fn claim(number: usize, part: &Part, answer: &Answer) -> Option<Claim> {
    let (quote, fix) = proposal(number, part, answer)?;
    let fix = correction::with_line_end(&quote, &fix);
    Some(if answer.tokens().all(|token| token.probability.is_none()) {
        Claim::Unrated
    } else if is_copy(&quote, &fix) || is_same(&quote, &fix) {
        Claim::Nothing
    } else {
        Claim::Bug { quote, fix, probability: 0.0 }
    })
}

/// Shows the code without the line. The model must be sure of the correction both when it writes
/// one of the two lines there, and when it reads both: by the first alone, it would have its own
/// style.
pub async fn confirm(claim: Claim, part: &Part, caller: &mut Caller<'_>) -> Result<Claim, Failure> {
    let Claim::Bug { quote, fix, .. } = &claim else { return Ok(claim) };
    let Ok(line) = candidate(quote, fix, part) else { return Ok(claim) };
    let code = blanked(line, part);
    let question = format!("{code}\n\nWrite the line that belongs at {BLANK}.");
    let mut probability = caller.choose(&question, "line", fix, quote).await?;
    if let Some(written) = probability.filter(|it| *it >= caller.model.threshold) {
        probability = compare(&code, quote, fix, caller).await?.map(|read| read.min(written));
    }
    let (quote, fix) = (quote.clone(), fix.clone());
    Ok(probability.map_or(Claim::Unrated, |probability| Claim::Bug { quote, fix, probability }))
}

/// A liking for one letter multiplies the odds, so it cancels in their geometric mean over both
/// orders.
async fn compare(
    code: &str,
    quote: &str,
    fix: &str,
    caller: &mut Caller<'_>,
) -> Result<Option<f64>, Failure> {
    let (mut for_fix, mut for_line) = (1.0, 1.0);
    for (a, b, wanted, other) in [(quote, fix, "B", "A"), (fix, quote, "A", "B")] {
        let question = format!(
            "{code}\n\nWhich line belongs at {BLANK} to make the code correct?\nA: {a}\nB: {b}"
        );
        let Some(preference) = caller.choose(&question, CHOICE_KEY, wanted, other).await? else {
            return Ok(None);
        };
        for_fix *= preference.sqrt();
        for_line *= (1.0 - preference).sqrt();
    }
    Ok(Some(for_fix / (for_fix + for_line).max(f64::MIN_POSITIVE)))
}

fn blanked(line: &Line, part: &Part) -> String {
    let mut lines = around(line, &part.lines).to_vec();
    for other in &mut lines {
        other.removed_above.clear();
        if other.number == line.number {
            other.text = other.text.replacen(quote_of(line), BLANK, 1);
        }
    }
    excerpt::render(&part.path, &lines)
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
fn candidate<'a>(quote: &str, fix: &str, part: &'a Part) -> Result<&'a Line, Rejection> {
    let is_quoted = |line: &Line| line.is_open && is_same(quote_of(line), quote);
    let index = part.lines.iter().position(is_quoted).ok_or("it quotes no changed line")?;
    correction::check(quote, fix)?;
    let mut neighbours = part.lines.iter().take(index + 2).skip(index.saturating_sub(1));
    if neighbours.any(|other| is_same(&other.text, fix)) {
        return Err("the correction is the line above or below");
    }
    Ok(&part.lines[index])
}

pub fn verify(
    quote: &str,
    fix: &str,
    probability: f64,
    evidence: &Evidence,
) -> Result<Finding, Rejection> {
    let text = evidence.text;
    let line = candidate(quote, fix, evidence.part)?;
    if probability < evidence.threshold {
        return Err("the model is not sure enough");
    }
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
