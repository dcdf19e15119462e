//! The names that mark a secret, in any style, and in English, French, Spanish and German.

use std::sync::LazyLock;

use crate::base::text::listed;

/// How far a name's word is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// Such as `key`: its value is a secret if it looks like a password.
    Hint,
    /// Such as `token`: its value is a secret.
    Value,
    /// Such as `password`: so are the other strings beside it.
    Line,
}

/// These count inside a longer word too, as in `PGPASSWORD`.
const PASSWORDS: &str = "password passwd passwort passphrase passcode pswd psswd pwd kennwort \
    motdepasse mdp contrasena contrasenia contrasenya wachtwoord secret geheim";
/// These count at the end of a longer word too, as in `dbpass`.
const ENDINGS: &str = "pass token credential jeton zugangsdaten";
const WHOLE_WORDS: &str = "pw passw passe cred auth authorization bearer jwt pat psk pin otp totp \
    salt pepper mnemonic hmac cookie senha clave credenciale identifiant losung";
const KEYS: &str = "key cle clef llave schlussel schluessel";
const HINTS: &str = "session sid signature sig license licence webhook login";
const LOOKALIKES: &str = "bypass compass surpass trespass overpass underpass lowpass highpass \
    multipass secretary secretaries secretariat secretaire secretario secretaria secretion \
    secretly cmdpath";
/// What makes a key a secret one.
const KEY_QUALIFIERS: &str = "api secret secrete secreta private priv privee privada privat access \
    acces acceso zugangs encryption encrypt enc decryption crypt crypto cipher chiffrement cifrado \
    aes rsa ssh gpg pgp hmac jwt signing sign master license licence lizenz app application auth \
    client consumer account shared subscription service admin deploy live session security server \
    webhook aws azure stripe openai anthropic mailgun sendgrid twilio";
/// What makes even a constant's key an ordinary one.
const PLAIN_KEYS: &str = "cache primary foreign unique sort index partition meta option array row \
    map hash group lookup storage state context config setting query public pub hot short arrow \
    enter escape tab shift name id type";
/// After one of these, a name says something about a secret: `password_length`.
pub(super) const DESCRIPTORS: &str = "field label name type kind url uri path file filename dir \
    endpoint route header length len size count min max limit index id pattern regex format prefix \
    suffix separator error err message msg text title hint prompt placeholder description help \
    class style icon form input button page view template policy rule required reset strength \
    expiry expire expiration ttl timeout lifetime mode method provider algorithm enabled visible \
    valid changed protected status state env var param column attribute position pos start end \
    longueur champ fichier nom erreur campo nombre feld datei";

/// Other words of which the names of fields, headers, types and states are made.
const COMMON_WORDS: &str = "x user username email mail host port database db new old current \
    confirm confirmation repeat remember refresh csrf xsrf hashed hidden missing invalid expired \
    unknown default value data content request response string number boolean object function \
    undefined null none true false array integer basic create update delete change submit click \
    success failed failure active web guest role scope grant code identifier sometimes nullable";

/// The calls that take a password by position, and its index.
pub(super) const LOGINS: [(usize, &str); 2] = [
    (1, "login oci_connect HTTPBasicAuth HTTPDigestAuth SetBasicAuth basic_auth NetworkCredential"),
    (
        2,
        "PDO mysqli mysqli_connect mysql_connect odbc_connect ftp_login ldap_bind imap_open \
         getConnection",
    ),
];
/// The same for the calls whose names have other meanings too.
const LIKELY_LOGINS: [(usize, &str); 3] = [
    (0, "Fernet SecretKeySpec"),
    (
        1,
        "Login signIn sign_in logon authenticate simple_bind_s PasswordAuthentication sign \
         createHmac createCipheriv",
    ),
    (2, "connect Connect real_connect hash_hmac openssl_encrypt openssl_decrypt PlainAuth"),
];

/// The first argument of a call that may be a password.
pub(super) fn password_position(called: &str) -> Option<usize> {
    static CALLS: LazyLock<std::collections::HashMap<&str, usize>> = LazyLock::new(|| {
        let groups = LOGINS.iter().chain(&LIKELY_LOGINS);
        groups.flat_map(|&(index, calls)| calls.split(' ').map(move |call| (call, index))).collect()
    });
    CALLS.get(called).copied()
}

pub(super) fn mark(name: &str) -> Option<Mark> {
    if !may_mark(name) {
        return None;
    }
    let words = words(name);
    let is_constant = !name.contains(char::is_lowercase);
    let (index, mark) = (0..words.len())
        .filter_map(|index| Some((index, mark_of_word(&words, index, is_constant)?)))
        .max_by_key(|&(index, mark)| (mark, index))?;
    let later = &words[index + 1..];
    if later.iter().any(|word| is_among(DESCRIPTORS, word)) {
        return (mark == Mark::Line).then_some(Mark::Hint);
    }
    Some(mark)
}

fn mark_of_word(words: &[String], index: usize, is_constant: bool) -> Option<Mark> {
    let word = &*words[index];
    let singular = word.strip_suffix('s').filter(|rest| !rest.ends_with('s')).unwrap_or(word);
    let before = index.checked_sub(1).map_or("", |index| &*words[index]);
    if listed(LOOKALIKES, word) {
        return None;
    }
    if PASSWORDS.split(' ').any(|password| word.contains(password))
        || matches!(
            (before, word),
            ("de", "passe") | ("pass", "word" | "phrase") | ("secure", "string")
        )
    {
        return Some(Mark::Line);
    }
    if let Some(glued) = KEYS.split(' ').find_map(|key| singular.strip_suffix(key)) {
        let qualifier = if glued.is_empty() { before } else { glued };
        // French and Spanish put it second: `cle_api`.
        let after = match words.get(index + 1) {
            Some(word) if !singular.ends_with("key") => word,
            _ => "",
        };
        if listed(KEY_QUALIFIERS, qualifier) || listed(KEY_QUALIFIERS, after) {
            return Some(Mark::Line);
        }
        let is_service = is_constant && index + 1 == words.len() && !listed(PLAIN_KEYS, before);
        let is_key = glued.is_empty() || singular.ends_with("ssel");
        return is_key.then_some(if is_service || !singular.ends_with("key") {
            Mark::Value
        } else {
            Mark::Hint
        });
    }
    // A lexer's and a model's tokens are far more common than a list of secret ones.
    if word == "tokens" && !listed(KEY_QUALIFIERS, before) {
        return None;
    }
    if ENDINGS.split(' ').any(|ending| singular.ends_with(ending)) || listed(WHOLE_WORDS, singular)
    {
        return Some(Mark::Value);
    }
    listed(HINTS, word).then_some(Mark::Hint)
}

/// Whether a word is one that code uses when it handles secrets.
pub(super) fn is_common(word: &str) -> bool {
    let lists = [
        COMMON_WORDS,
        DESCRIPTORS,
        PASSWORDS,
        ENDINGS,
        WHOLE_WORDS,
        KEYS,
        HINTS,
        KEY_QUALIFIERS,
        PLAIN_KEYS,
    ];
    lists.iter().any(|list| is_among(list, word))
}

/// Whether a list holds a word or its singular.
pub(super) fn is_among(list: &str, word: &str) -> bool {
    listed(list, word) || word.strip_suffix('s').is_some_and(|singular| listed(list, singular))
}

/// The words of a name in small letters, without accents and digits.
pub(super) fn words(name: &str) -> Vec<String> {
    let words = heck::ToSnakeCase::to_snake_case(name);
    let words = words.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(|word| word.chars().map(unaccented).collect()).collect()
}

fn unaccented(letter: char) -> char {
    match letter {
        'é' | 'è' => 'e',
        'ñ' => 'n',
        'ü' => 'u',
        _ => letter,
    }
}

/// Spares most names the closer look: whether one has the first letters of any word above.
fn may_mark(name: &str) -> bool {
    const LETTERS: usize = 3;
    static STARTS: LazyLock<Vec<bool>> = LazyLock::new(|| {
        let mut starts = vec![false; 1 << (5 * LETTERS)];
        for word in
            [PASSWORDS, ENDINGS, WHOLE_WORDS, KEYS, HINTS].iter().flat_map(|list| list.split(' '))
        {
            starts[word.bytes().take(LETTERS).fold(0, shifted)] = true;
        }
        starts
    });
    fn shifted(recent: usize, byte: u8) -> usize {
        (recent << 5 | usize::from(byte & 31)) % (1 << (5 * LETTERS))
    }
    let (starts, mut recent) = (&*STARTS, 0);
    for byte in name.bytes() {
        recent = shifted(recent, byte);
        // A word of two letters has nothing in the third place.
        if starts[recent] || starts[recent % (1 << 10)] || !byte.is_ascii() {
            return true;
        }
    }
    false
}
