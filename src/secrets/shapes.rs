//! The secrets that need no name: services' tokens, passwords in addresses, and long random
//! strings.

use super::values::{looks_like_password, without_placeholders};
use crate::base::text::Span;

/// How the tokens of well-known services start, and their least length. One in the code is surely a
/// mistake.
const PRIVATE_TOKENS: [(&str, usize); 11] = [
    ("AKIA", 20),
    ("ghp_", 40),
    ("gho_", 40),
    ("ghs_", 40),
    ("github_pat_", 60),
    ("glpat-", 26),
    ("sk_live_", 28),
    ("rk_live_", 28),
    ("sk-", 40),
    ("xoxb-", 30),
    ("xoxp-", 30),
];
/// How other tokens start. They are starred and not reported, since some are public and some starts
/// are common.
const OTHER_TOKENS: &str = "eyJ AIza ASIA ya29. GOCSPX- ghu_ ghr_ gldt- glrt- glptt- glsa_ glc_ \
    sk_ rk_ whsec_ xox xapp- SG. npm_ pypi- hf_ gsk_ xai- r8_ pplx- shpat_ shpss_ shpca_ dop_v1_ \
    doo_v1_ dckr_pat_ sq0atp- sq0csp- hvs. hvb. lin_api_ ntn_ sbp_ sntrys_ PMAK- NRAK- ATATT \
    dp.pt. dp.st. pscale_ tskey- xkeysib- figd_ rubygems_ AGE-SECRET-KEY-";
/// How password hashes start.
pub(super) const HASHES: [&str; 8] =
    ["$2a$", "$2b$", "$2y$", "$argon2", "$apr1$", "$5$", "$6$", "$P$"];
const VOWELS: [char; 10] = ['a', 'e', 'i', 'o', 'u', 'A', 'E', 'I', 'O', 'U'];
const MIN_TOKEN_BYTES: usize = 16;
const MIN_RANDOM_BYTES: usize = 20;
/// The longest part of a UUID.
const MIN_UNBROKEN_BYTES: usize = 12;
const MAX_LOGIN_BYTES: usize = 200;

pub(super) fn is_private_token(word: &str) -> bool {
    PRIVATE_TOKENS.iter().any(|&(start, length)| word.starts_with(start) && word.len() >= length)
}

pub(super) fn find(text: &str) -> Vec<Span> {
    let mut found: Vec<_> = memchr::memchr_iter(b'@', text.as_bytes())
        .filter_map(|at| password_before(text, at))
        .collect();
    found.extend(
        memchr::memmem::find_iter(text.as_bytes(), "Basic ")
            .filter_map(|at| basic_login(text, at + "Basic ".len())),
    );
    let mut start = 0;
    for run in
        text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"+/_-.$".contains(byte))
    {
        let end = start + run.len();
        if let Some(offset) =
            (run.len() >= MIN_TOKEN_BYTES).then(|| secret_start(&text[start..end])).flatten()
        {
            let padding = text[end..].bytes().take(2).take_while(|&byte| byte == b'=').count();
            found.push(
                start + offset..start + text[start..end].trim_end_matches('.').len() + padding,
            );
        }
        start = end + 1;
    }
    found
}

/// Where the secret starts in a run of a token's characters. It takes the rest, since its parts may
/// be short.
fn secret_start(run: &str) -> Option<usize> {
    if HASHES.iter().any(|start| run.starts_with(start)) {
        return Some(0);
    }
    // The words of a host or a path come before it.
    let is_word = |part: &&str| {
        part.len() != 2
            && part.bytes().all(|byte| byte.is_ascii_lowercase() || b"./".contains(&byte))
    };
    let words: usize = run.split_inclusive(['/', '.']).take_while(is_word).map(str::len).sum();
    if is_token(run) {
        return Some(0);
    }
    run[words..]
        .split(['.', '$'])
        .any(|part| is_random(part) || part.split('/').any(is_token))
        .then_some(words)
}

fn is_token(word: &str) -> bool {
    if word.len() < MIN_TOKEN_BYTES {
        return false;
    }
    let is_name = || {
        !word.contains(|c: char| c.is_ascii_digit())
            && word.split(['_', '-', '.']).all(|part| part.len() < 16)
    };
    let mut starts = PRIVATE_TOKENS.iter().map(|(start, _)| *start).chain(OTHER_TOKENS.split(' '));
    !is_name() && starts.any(|start| word.starts_with(start))
}

/// Names are made of words, which have vowels and seldom turn to digits and back.
fn is_random(run: &str) -> bool {
    const MIN_DIGIT_TURNS: usize = 4;
    const MAX_VOWEL_PERCENT: usize = 28;
    const MAX_SYLLABLE_PERCENT: usize = 40;
    let longest_part = run.split(['/', '_', '-', '+']).map(str::len).max().unwrap_or_default();
    if run.len() < MIN_RANDOM_BYTES || longest_part < MIN_UNBROKEN_BYTES {
        return false;
    }
    let (mut digit_turns, mut case_turns) = (0, 0);
    for pair in run.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
    {
        digit_turns += usize::from(pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        case_turns += usize::from(pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    }
    let letters = run.bytes().filter(u8::is_ascii_alphabetic).count();
    let lacks_vowels = run.matches(VOWELS).count() * 100 < letters * MAX_VOWEL_PERCENT;
    let turns_often = (digit_turns + case_turns) * 6 >= run.len();
    if digit_turns >= MIN_DIGIT_TURNS {
        return lacks_vowels || turns_often;
    }
    if case_turns == 0 {
        return lacks_vowels
            && longest_part == run.len()
            && letters * 2 > run.len()
            && has_variety(run);
    }
    let syllables = run
        .split(|c: char| !c.is_ascii_lowercase())
        .filter(|part| part.len() > 2 && part.contains(VOWELS));
    turns_often && syllables.map(str::len).sum::<usize>() * 100 < run.len() * MAX_SYLLABLE_PERCENT
}

/// Whether a run is more than a few characters repeated, or the alphabet.
fn has_variety(run: &str) -> bool {
    let is_step = |pair: &&[u8]| pair[0].abs_diff(pair[1]) <= 1;
    run.as_bytes().windows(2).filter(is_step).count() * 2 < run.len()
}

/// The encoded login after `Basic`, which has capitals inside as no word has.
fn basic_login(text: &str, start: usize) -> Option<Span> {
    let word =
        text[start..].split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)).next()?;
    let is_mixed =
        word.matches(char::is_uppercase).count() > 2 && word.contains(char::is_lowercase);
    (word.len() >= 8 && word.len().is_multiple_of(4) && is_mixed).then(|| start..start + word.len())
}

/// The password before an at sign, as in `scheme://user:password@host` and
/// `user:password@tcp(host)`.
fn password_before(text: &str, at: usize) -> Option<Span> {
    let from = text.ceil_char_boundary(at.saturating_sub(MAX_LOGIN_BYTES));
    let word = text[from..at].rsplit([' ', '\t', '\n', '"', '\'', '`']).next()?;
    let has_scheme = word.contains("://");
    let login = word.rsplit("://").next()?;
    let Some((user, password)) = login.split_once(':') else {
        // A token may stand in the user's place.
        let is_token =
            has_scheme && !login.contains('/') && looks_like_password(&without_placeholders(login));
        return is_token.then(|| at - login.len()..at);
    };
    // `host:8080/path/@name` has no password, and neither has `mailto:name@host`.
    let is_port = password
        .split_once('/')
        .is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    let is_login = if has_scheme {
        !user.contains('/') && !is_port
    } else {
        !user.is_empty()
            && !user.ends_with("mailto")
            && !user.contains(['(', '[', '{', '?'])
            && !is_port
    };
    let has_host =
        text[at + 1..].starts_with(|c: char| c.is_alphanumeric() || "[${%/(\"'".contains(c));
    let is_written_out = without_placeholders(password).contains(char::is_alphanumeric);
    (is_login && has_host && is_written_out).then(|| at - password.len()..at)
}
