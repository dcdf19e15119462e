//! Secrets among a command's arguments, in a script, in a string or in a list.

use super::bare::is_literal;
use super::lexer;
use super::names::{self, Mark};
use super::values::may_be_secret;
use crate::base::text::{Span, listed};

/// Programs, and the flags with which each takes a password.
const PASSWORD_FLAGS: [(&str, &str); 7] = [
    (
        "sshpass login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh 7z 7za \
         rar unrar",
        "-p",
    ),
    ("sqlcmd bcp osql isql zip unzip mosquitto_pub mosquitto_sub ipmitool", "-P"),
    ("redis-cli valkey-cli", "-a"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", "-w"),
    ("openssl", "-k -K"),
    ("ssh-keygen", "-N -P"),
    ("useradd usermod", "-p"),
];
/// These take `-pPASSWORD`. After a blank comes the database.
const MYSQL: &str = "mysql mysqldump mysqladmin mysqlimport mysqlcheck mariadb mariadb-dump";
/// Programs, the flags with which each takes a user and a password, and what stands between the
/// two.
const LOGIN_FLAGS: [(&str, &str, char); 4] = [
    ("curl", "-u -U --user --proxy-user", ':'),
    ("http https httpie xh", "-a", ':'),
    ("smbclient rpcclient", "-U --user", '%'),
    ("lftp", "-u", ','),
];
/// What is echoed into one of these is a password.
const READERS: [&str; 6] = ["-stdin", "--with-token", "passwd", "sudo -S", "kinit", "base64 -d"];
const MAX_ARGUMENTS: usize = 8;

pub(super) fn find(text: &str) -> Vec<Span> {
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        // A command goes on after a backslash, and a list of arguments after a comma.
        if line.trim_end().ends_with(['\\', ',']) && end < text.len() {
            continue;
        }
        if may_be_command(&text[start..end]) {
            found.extend(in_command(&text[..end], start));
        }
        start = end;
    }
    found
}

fn may_be_command(line: &str) -> bool {
    let mut dashes = memchr::memchr_iter(b'-', line.as_bytes());
    dashes.any(|at| at == 0 || line[..at].ends_with([' ', '\t', '\n', '"', '\'']))
        || line.contains("sqlplus")
        || (line.contains('|') && line.contains("echo"))
}

/// The secrets in the command that runs from here to the end of the text.
fn in_command(text: &str, start: usize) -> Vec<Span> {
    let words = words(text, start);
    let (mut found, mut program) = (Vec::new(), "");
    for (index, word) in words.iter().map(|span| &text[span.clone()]).enumerate() {
        if word.starts_with('-') {
            found.extend(flagged(text, program, &words[index..]));
            continue;
        }
        let name = word.rsplit('/').next().unwrap_or_default();
        if is_known(name) || listed("| || && ssh scp rsync", name) {
            program = name;
        }
        found.extend(positional(text, name, &words[index + 1..]));
    }
    if text[start..]
        .split_once('|')
        .is_some_and(|(_, reader)| READERS.iter().any(|it| reader.contains(it)))
    {
        found.extend(echoed(text, &words));
    }
    found
}

/// The secret that a flag, the first of some words, holds or announces.
fn flagged(text: &str, program: &str, words: &[Span]) -> Option<Span> {
    let flag = &text[words[0].clone()];
    if !flag.contains('=') && names_a_secret(flag) {
        return argument(text, words.get(1)?);
    }
    if listed(MYSQL, program) {
        return argument(text, &glued_value(text, words, "-p")?);
    }
    if let Some((_, flags)) = PASSWORD_FLAGS.iter().find(|(programs, _)| listed(programs, program))
    {
        return argument(text, &flag_value(text, words, flags)?);
    }
    if let Some(&(_, flags, separator)) =
        LOGIN_FLAGS.iter().find(|(programs, ..)| listed(programs, program))
    {
        return password_in(text, whole(text, &flag_value(text, words, flags)?), separator);
    }
    if !listed("-p -P -k --key", flag) {
        return None;
    }
    argument(text, words.get(1)?).filter(|value| may_be_secret(&text[value.clone()], Mark::Hint))
}

fn is_known(program: &str) -> bool {
    listed(MYSQL, program)
        || PASSWORD_FLAGS.iter().any(|(programs, _)| listed(programs, program))
        || LOGIN_FLAGS.iter().any(|(programs, ..)| listed(programs, program))
}

/// The word that starts the value of one of some flags, as in `-u value`, `-sSu value`, `-uvalue`
/// and `--user=value`.
fn flag_value(text: &str, words: &[Span], flags: &str) -> Option<Span> {
    let word = &text[words[0].clone()];
    let is_bundle = word.len() <= 6 && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
    let glued = flags.split(' ').find_map(|flag| glued_value(text, words, flag));
    if glued.is_none()
        && (listed(flags, word)
            || is_bundle && listed(flags, &format!("-{}", &word[word.len() - 1..])))
    {
        return words.get(1).cloned();
    }
    glued
}

fn glued_value(text: &str, words: &[Span], flag: &str) -> Option<Span> {
    let mut value = text[words[0].clone()].strip_prefix(flag)?;
    if flag.starts_with("--") {
        value = value.strip_prefix('=')?;
    }
    let end = words[0].end;
    if value.is_empty() {
        // As in `-p'value'`.
        return words
            .get(1)
            .filter(|next| matches!(&text[end..next.start], "'" | "\"" | "\\\""))
            .cloned();
    }
    Some(end - value.len()..end)
}

/// The arguments of `echo` or `printf`.
fn echoed(text: &str, words: &[Span]) -> Vec<Span> {
    let arguments =
        words.iter().skip_while(|word| !listed("echo printf", &text[(*word).clone()])).skip(1);
    let arguments =
        arguments.take_while(|word| !text[word.start..].starts_with('|')).take(MAX_ARGUMENTS);
    arguments.filter_map(|word| argument(text, word)).collect()
}

fn names_a_secret(flag: &str) -> bool {
    let takes_none =
        flag.starts_with("--no-") || flag.starts_with("--ask-") || flag.ends_with("-stdin");
    flag.len() > 3 && !takes_none && names::mark(flag).is_some_and(|mark| mark > Mark::Hint)
}

/// The password of a program that takes it with no flag.
fn positional(text: &str, program: &str, arguments: &[Span]) -> Option<Span> {
    let is_flag = |word: &&Span| text[word.start..].starts_with('-');
    let arguments = &arguments[..arguments.len().min(MAX_ARGUMENTS)];
    let mut plain = arguments.iter().filter(|word| !is_flag(word));
    match program {
        "sqlplus" => {
            let password = password_in(text, plain.next()?.clone(), '/')?;
            Some(password.start..password.start + text[password].split('@').next()?.len())
        }
        "htpasswd" => {
            let has = |letter| {
                arguments.iter().filter(is_flag).any(|flag| text[flag.clone()].contains(letter))
            };
            if !has('b') {
                return None;
            }
            argument(text, plain.nth(if has('n') { 1 } else { 2 })?)
        }
        _ => None,
    }
}

fn password_in(text: &str, login: Span, separator: char) -> Option<Span> {
    let (_, password) = text[login.clone()].split_once(separator)?;
    may_be_secret(password, Mark::Line).then(|| login.end - password.len()..login.end)
}

/// The argument that starts with a word, unless it is a variable or another flag.
fn argument(text: &str, word: &Span) -> Option<Span> {
    let span = whole(text, word);
    let value = &text[span.clone()];
    let is_quoted = text[..word.start].ends_with(['"', '\'']);
    // In a list of arguments, a word without quotes is a variable.
    let is_variable = !is_quoted && text[..word.start].trim_end().ends_with([',', '+']);
    let is_secret =
        if is_quoted { may_be_secret(value, Mark::Line) } else { is_literal(value, Mark::Line) };
    (is_secret && !is_variable && !value.starts_with('-')).then_some(span)
}

/// A word that opens a string stands for all of it.
fn whole(text: &str, word: &Span) -> Span {
    let quote = text[..word.start]
        .strip_suffix(['"', '\''])
        .map(|before| before.strip_suffix('\\').unwrap_or(before).len());
    let string = quote
        .and_then(|quote| lexer::quoted(text, quote))
        .filter(|string| string.span.start == word.start);
    string.map_or(word.clone(), |string| string.span)
}

/// What stands between blanks and quotes from here to the end, without the punctuation of a list.
fn words(text: &str, mut start: usize) -> Vec<Span> {
    let mut words = Vec::new();
    for piece in text[start..].split([' ', '\t', '\r', '\n', '"', '\'', '`']) {
        let word = piece.trim_end_matches([',', ')', ']', ';', '\\']);
        let inner = word.rsplit_once("$(").map_or(word, |(_, command)| command);
        if !inner.is_empty() {
            words.push(start + word.len() - inner.len()..start + word.len());
        }
        start += piece.len() + 1;
    }
    words
}
