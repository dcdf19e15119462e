//! The values of a secret's name that look random and are no secret.

use super::names::words;
use super::shapes::HASHES;
use crate::base::text::{essence, listed};

/// How the keys start that are made to be shipped to browsers: Stripe's publishable key, Mapbox's
/// and PostHog's.
const PUBLIC_KEYS: [&str; 4] = ["pk_live_", "pk_test_", "pk.eyJ", "phc_"];
/// Google's keys for Firebase and Maps are public too. Those for its models look the same.
const GOOGLE_KEY: &str = "AIza";
const MODEL_WORDS: &str = "gemini genai generative vertex palm ai";
/// A name with one of these says that its value may be seen.
const HARMLESS_WORDS: &str = "public publishable hashed encrypted sealed example dummy fake";
/// How digests, ciphertexts and the addresses of secrets in a vault start.
const STAND_INS: &str = "sha1- sha256- sha384- sha512- sha1: sha256: sha512: md5: pbkdf2 scrypt: \
    {SHA {SSHA {bcrypt} {cipher} $1$ $y$ $pbkdf2 ENC[ ENC( encrypted: vault: arn: projects/";
/// As `k8s` and `v1` are.
const MAX_ABBREVIATION_BYTES: usize = 4;

pub(super) fn is_spared(name: &str, value: &str) -> bool {
    let has_word = |list| words(name).iter().any(|word| listed(list, word));
    let starts_with = |start: &str| value.starts_with(start);
    is_label(name, value)
        || has_word(HARMLESS_WORDS)
        || PUBLIC_KEYS.into_iter().any(starts_with)
        || (starts_with(GOOGLE_KEY) && !has_word(MODEL_WORDS))
        || STAND_INS.split_ascii_whitespace().chain(HASHES).any(starts_with)
        || is_version(value)
        || is_name_or_path(value)
}

/// Whether a value only repeats the name that it is given to.
fn is_label(name: &str, value: &str) -> bool {
    value.to_lowercase().contains(&essence(name).to_lowercase())
}

/// As a package with a secret's name has among the dependencies.
fn is_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~', '>', '=', 'v']).split('.').take(2);
    numbers.filter(|part| part.parse::<u16>().is_ok()).count() == 2
}

/// As `k8s-webhook-s3-cert` and `/api/v1/auth/resetPass` are: words, with a few abbreviations.
pub(super) fn is_name_or_path(value: &str) -> bool {
    let is_path = value.contains('/');
    let parts: Vec<_> = value.split(['-', '_', '.', '/', ':', '~']).collect();
    // People build passwords from words too, but give them capitals.
    let has_one_case = !value.contains(char::is_uppercase) || !value.contains(char::is_lowercase);
    if parts.len() < 2 || !(is_path || has_one_case || value.matches('.').count() > 1) {
        return false;
    }
    let (whole, others): (Vec<&str>, Vec<&str>) = parts.iter().partition(|part| is_word(part));
    let bytes = |parts: &[&str]| parts.iter().map(|part| part.len()).sum::<usize>();
    others.iter().all(|part| part.len() <= MAX_ABBREVIATION_BYTES) && bytes(&whole) > bytes(&others)
}

/// Letters with a vowel and no two capitals in a row, or capitals alone; a number may end them.
fn is_word(part: &str) -> bool {
    let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_capital_pair =
        letters.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    letters.chars().all(|c| c.is_ascii_alphabetic())
        && letters.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()))
        && !(has_capital_pair && letters.contains(char::is_lowercase))
}
