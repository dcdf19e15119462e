//! Cuts a script into words, operators and line ends, past comments and here-documents.

use super::{Parsed, Parser};
use crate::base::text::Span;
use crate::syntax::formats::{line_end, never_closed, run_end};

/// The longer of two alike first.
const REDIRECTIONS: [&str; 12] =
    ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
const OPERATORS: [&str; 11] = [";;&", ";;", ";&", ";", "&&", "&", "||", "|&", "|", "(", ")"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    Operator,
    Redirection,
    LineEnd,
    End,
}

#[derive(Clone)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub(super) struct HereDocument {
    /// From `<<` to the end of the delimiter.
    pub opener: Span,
    pub delimiter: Vec<u8>,
    pub strips_tabs: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn peek(&mut self) -> Parsed<Token> {
        let token = self.take()?;
        self.peeked = Some(token.clone());
        Ok(token)
    }

    pub(super) fn take(&mut self) -> Parsed<Token> {
        if let Some(token) = self.peeked.take() {
            return Ok(token);
        }
        self.skip_blanks();
        let start = self.at;
        let kind = self.read_token()?;
        let span = start..self.at;
        if kind == Kind::LineEnd {
            for document in std::mem::take(&mut self.here_documents) {
                self.skip_here_document(document);
            }
        }
        Ok(Token { kind, span })
    }

    pub(super) fn spelling(&self, token: &Token) -> &'a [u8] {
        &self.bytes()[token.span.clone()]
    }

    /// Whether a token is one of the blank-separated words or operators.
    pub(super) fn is_among(&self, token: &Token, list: &str) -> bool {
        list.split(' ').any(|entry| entry.as_bytes() == self.spelling(token))
    }

    /// Takes the next token if it is in the list.
    pub(super) fn accept(&mut self, list: &str) -> Parsed<bool> {
        let token = self.peek()?;
        let is_accepted = self.is_among(&token, list);
        if is_accepted {
            self.take()?;
        }
        Ok(is_accepted)
    }

    pub(super) fn skip_line_ends(&mut self) -> Parsed {
        while self.accept("\n")? {}
        Ok(())
    }

    /// A carriage return is a blank here: git may have added it, and takes it out again.
    pub(super) fn skip_blanks(&mut self) {
        loop {
            match self.bytes()[self.at..] {
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => self.skip_escape(),
                [b'#', ..] => {
                    let end = line_end(self.bytes(), self.at);
                    self.comments.push(self.at..end);
                    self.at = end;
                }
                _ => return,
            }
        }
    }

    fn read_token(&mut self) -> Parsed<Kind> {
        let rest = &self.bytes()[self.at..];
        let length = |marks: &[&str]| {
            marks.iter().find(|mark| rest.starts_with(mark.as_bytes())).map(|mark| mark.len())
        };
        let (kind, length) = match (rest, length(&REDIRECTIONS), length(&OPERATORS)) {
            ([], ..) => (Kind::End, 0),
            ([b'\n', ..], ..) => (Kind::LineEnd, 1),
            ([b'<' | b'>', b'(', ..], ..) | (_, None, None) => {
                self.word()?;
                (Kind::Word, 0)
            }
            (_, Some(length), _) => (Kind::Redirection, length),
            (_, _, Some(length)) => (Kind::Operator, length),
        };
        self.at += length;
        Ok(kind)
    }

    fn skip_here_document(&mut self, document: HereDocument) {
        let bytes = self.bytes();
        while self.at < bytes.len() {
            let start = run_end(bytes, self.at, |byte| document.strips_tabs && *byte == b'\t');
            let end = line_end(bytes, start);
            self.at = bytes.len().min(end + 1);
            match bytes[start..end].strip_prefix(&*document.delimiter) {
                Some([] | [b'\r']) => return,
                // Bash lets the parenthesis of `$(` follow it.
                Some([b')', ..]) if self.depth > 0 => {
                    self.at = start + document.delimiter.len();
                    return;
                }
                _ => {}
            }
        }
        // By itself this gets only a warning from Bash.
        self.runaway.get_or_insert_with(|| never_closed(self.text, document.opener));
    }
}
