//! What a value's own text says of it.

use super::names::{self, Mark};
use crate::base::text::{is_word_char, listed};

/// What stands before the credential in an `Authorization` header.
pub(super) const SCHEMES: &str =
    "bearer basic token digest negotiate ntlm oauth apikey api-key bot key jwt ssws";
const ALGORITHMS: &str = "md sha hs rs es aes rsa ed base utf iso latin ascii hex argon pbkdf \
    bcrypt scrypt blake crc oauth pkcs x u i int uint float ipv tls cp gcm cbc ecb hmac id url \
    binary";
const FILE_ENDINGS: &str =
    "html htm php js ts py rb json yml yaml toml xml txt css pem key env ini conf twig svg png";
const SYMBOLS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '+'];
const MIN_PASSWORD_BYTES: usize = 6;

/// Whether a value that is given to a name is worth starring.
pub(super) fn may_be_secret(value: &str, mark: Mark) -> bool {
    let own = without_placeholders(value);
    let mut words = own.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let has_placeholder = own.len() < value.len();
    let is_frame = |word: &str| {
        listed(SCHEMES, &word.to_lowercase()) && (has_placeholder || value.ends_with(' '))
    };
    if words.all(is_frame) {
        return mark == Mark::Line && only_looks_empty(value);
    }
    if is_path(value) {
        return false;
    }
    match mark {
        Mark::Hint => looks_like_password(&own) && !is_numbered_name(&own),
        Mark::Value => own.trim().len() >= 4,
        Mark::Line => true,
    }
}

/// Whether a value that seems to hold nothing of its own may be a password still: `$ecret`, or
/// symbols alone.
fn only_looks_empty(value: &str) -> bool {
    let word = value.trim_start_matches(['$', '{', '<']).trim_end_matches(['}', '>']);
    let is_word = word.len() + 2 >= value.len() && word.chars().all(|c| c.is_ascii_lowercase());
    let is_symbols = value.chars().all(|c| SYMBOLS.contains(&c)) && value.contains(|c| c != '*');
    word.len() >= MIN_PASSWORD_BYTES && (is_symbols || (is_word && names::mark(word).is_none()))
}

/// Whether a word mixes letters with digits or symbols, and is not an algorithm or a name such as
/// `password2`.
pub(super) fn looks_like_password(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let has_symbol = word.trim_start_matches(SYMBOLS).trim_end_matches('!').contains(SYMBOLS);
    let has_entity = word.contains("&#") || word.contains("quo;") || word.contains("&nbsp");
    word.len() >= MIN_PASSWORD_BYTES
        && (has_digit || has_symbol)
        && !has_entity
        && word.chars().filter(|c| c.is_alphabetic()).count() >= 3
        && !word.contains(char::is_whitespace)
        && !is_technical(word)
        && !(is_numbered_name(word) && names::mark(word).is_some())
}

/// Whether a string looks like a password with no name beside it, which asks more than
/// [`looks_like_password`].
pub(super) fn is_password_shaped(value: &str) -> bool {
    const LENGTHS: std::ops::RangeInclusive<usize> = 7..=64;
    let is_typed = |c: char| c.is_alphanumeric() || SYMBOLS.contains(&c) || "_-.?~".contains(c);
    if !LENGTHS.contains(&value.len())
        || !value.chars().all(is_typed)
        || !value.contains(char::is_lowercase)
    {
        return false;
    }
    let is_colour =
        value.strip_prefix('#').is_some_and(|rest| rest.chars().all(|c| c.is_ascii_hexdigit()));
    let is_address = value.split_once('@').is_some_and(|(_, domain)| domain.contains('.'))
        || ["%20", "%2F", "%3A"].iter().any(|escape| value.contains(escape));
    if is_colour || is_address || !looks_like_password(value) {
        return false;
    }
    let (has_digit, has_capital) =
        (value.contains(|c: char| c.is_ascii_digit()), value.contains(char::is_uppercase));
    if value[value.ceil_char_boundary(1)..].contains(SYMBOLS) {
        return has_digit
            || (has_capital && value.starts_with(char::is_alphabetic) && !value.contains('%'));
    }
    has_digit && !is_name_with_number(value)
}

/// As `Uint8Array`, `Vector3`, `col-md-6` and `base64_encode` are, and `Summer2024` and `s3cretly`
/// are not.
fn is_name_with_number(value: &str) -> bool {
    let has_capital = value.contains(char::is_uppercase);
    if value.starts_with(SYMBOLS)
        || value.contains('.')
        || (!has_capital && value.contains(['_', '-']))
    {
        return true;
    }
    let mut after_numbers = value
        .split(|c: char| c.is_ascii_digit())
        .skip(1)
        .filter(|part| !part.is_empty())
        .peekable();
    if after_numbers.peek().is_none() {
        let digits = value.matches(|c: char| c.is_ascii_digit()).count();
        return digits == 1
            || ["16", "32", "64", "128", "256", "512"].iter().any(|size| value.ends_with(size));
    }
    after_numbers.all(|part| {
        part.starts_with(['_', '-']) || (part.len() > 2 && part.starts_with(char::is_uppercase))
    })
}

/// As `item_2` and `pass1` are.
fn is_numbered_name(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    word.len() - stem.len() <= 1 && stem.chars().all(|c| c.is_alphabetic() || "_-.:".contains(c))
}

/// Whether a value is an algorithm, an encoding, a file or an address.
pub(super) fn is_technical(value: &str) -> bool {
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| listed(FILE_ENDINGS, ending));
    let words = names::words(value);
    let is_algorithm = !words.is_empty() && words.iter().all(|word| listed(ALGORITHMS, word));
    is_file || is_algorithm || is_path(value) || value.contains("://")
}

fn is_path(value: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root));
    is_rooted
        && value[1..].contains(['/', '.', '-'])
        && value.chars().all(|c| c.is_ascii_lowercase() || "/._-~".contains(c))
}

/// Whether a string is the name of a variable, as `HOME_DIR` is.
pub(super) fn is_constant_name(value: &str) -> bool {
    value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

/// The text without `$name`, `${name}`, `{name}`, `{{ name }}`, `$(command)`, `<name>`, `%s` and
/// escapes.
pub(super) fn without_placeholders(value: &str) -> String {
    let mut own = String::new();
    let mut rest = value;
    while let Some(first) = rest.chars().next() {
        let length = placeholder_length(rest);
        if length.is_none() {
            own.push(first);
        }
        rest = &rest[length.unwrap_or(first.len_utf8())..];
    }
    own
}

fn placeholder_length(text: &str) -> Option<usize> {
    const BRACKETS: [(&str, &str); 6] =
        [("${", "}"), ("#{", "}"), ("{", "}"), ("$(", ")"), ("%(", ")s"), ("<", ">")];
    const MAX_BYTES: usize = 80;
    if !text.starts_with(['$', '#', '{', '%', '<', '\\']) {
        return None;
    }
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    if ["%s", "%d", "%v", "%q", "\\n", "\\r", "\\t"].iter().any(|mark| text.starts_with(mark)) {
        return Some(2);
    }
    let (inside, length) = match BRACKETS.iter().find(|(opener, _)| text.starts_with(opener)) {
        Some((opener, closer)) => {
            let end = text.find(closer).filter(|&end| end >= opener.len())?;
            (&text[opener.len()..end], end + closer.len())
        }
        None => {
            let name = text.strip_prefix('$')?.split(|c| !is_word_char(c)).next()?;
            (name, 1 + name.len())
        }
    };
    let has_default = inside.split_once(':').is_some_and(|(_, default)| {
        let default = default.trim_start_matches(['-', '=']);
        default.len() > 3 && !default.starts_with(['$', '?', ':'])
    });
    let is_value = inside.chars().all(is_word_char)
        && looks_like_password(inside)
        && inside.contains(char::is_lowercase);
    (!has_default && !is_value).then_some(length)
}
