//! Finds the end of a word, past its quotes and expansions.

use super::tokens::Kind;
use super::{Parsed, Parser};
use crate::base::text::Span;
use crate::syntax::formats::{end_of, is_word_byte, never_closed, run_end, string_end};

/// How far the end of a subscript or of a doubtful quote is looked for.
const MAX_LOOKAHEAD_BYTES: usize = 200;

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Parsed {
        let (bytes, start) = (self.bytes(), self.at);
        self.skip_assigned_element();
        loop {
            let last = bytes[start..self.at].last();
            match bytes[self.at..] {
                [b'<' | b'>', b'(', ..] => self.substitution()?,
                [b'(', ..] if last == Some(&b'=') => self.array()?,
                // An extended pattern, such as `@(a|b)`.
                [b'(', ..] if last.is_some_and(|last| b"?*+@!".contains(last)) => {
                    self.balanced(self.at..self.at + 1, b')')?;
                }
                [] => return Ok(()),
                [byte, ..] if b" \t\r\n;&|()<>".contains(&byte) => return Ok(()),
                _ => self.piece()?,
            }
        }
    }

    /// The regular expression after `=~`, in which `|` and parentheses are no operators.
    pub(super) fn regular_expression(&mut self) -> Parsed {
        self.skip_blanks();
        loop {
            match self.bytes().get(self.at) {
                Some(b'(') => self.balanced(self.at..self.at + 1, b')')?,
                None | Some(b' ' | b'\t' | b'\r' | b'\n' | b')' | b';' | b'&') => return Ok(()),
                _ => self.piece()?,
            }
        }
    }

    /// Goes from an opener that ends in a bracket past the bracket's partner.
    pub(super) fn balanced(&mut self, opener: Span, closer: u8) -> Parsed {
        let bracket = self.bytes()[opener.end - 1];
        let mut open = 1;
        self.at = opener.end;
        while open > 0 {
            match self.bytes().get(self.at) {
                None => return Err(self.never_closed(opener)),
                Some(&byte) if byte == closer => open -= 1,
                Some(&byte) if byte == bracket => open += 1,
                Some(_) => {}
            }
            self.nested(Self::piece)?;
        }
        Ok(())
    }

    pub(super) fn skip_escape(&mut self) {
        let length = if self.bytes()[self.at..].starts_with(b"\\\r\n") { 3 } else { 2 };
        self.at = self.bytes().len().min(self.at + length);
    }

    /// In `list[i + (1)]=x` the subscript may hold anything.
    fn skip_assigned_element(&mut self) {
        let bytes = self.bytes();
        let opener = run_end(bytes, self.at, is_word_byte);
        if !matches!(bytes[opener..], [b'[', next, ..] if next != b' ' || opener > self.at) {
            return;
        }
        let is_plain = |byte: &&u8| !b"]\n\"'`$".contains(byte);
        let ahead = bytes[opener..].iter().take(MAX_LOOKAHEAD_BYTES);
        let closer = opener + ahead.take_while(is_plain).count();
        if matches!(bytes[closer..], [b']', b'=', ..] | [b']', b'+', b'=', ..]) {
            self.at = closer;
        }
    }

    /// One string, expansion, escape or byte.
    fn piece(&mut self) -> Parsed {
        let (bytes, start) = (self.bytes(), self.at);
        match bytes[start..] {
            [b'\'', ..] => self.quoted(start, end_of("'", bytes, start + 1)),
            [b'$', b'\'', ..] => self.quoted(start + 1, string_end(bytes, start + 1)),
            [b'"', ..] => self.nested(Self::double_quoted),
            _ => self.expansion(false),
        }
    }

    /// The pieces that also count between double quotes.
    fn expansion(&mut self, is_quoted: bool) -> Parsed {
        let (bytes, start) = (self.bytes(), self.at);
        match bytes[start..] {
            [b'\\', ..] => self.skip_escape(),
            [b'`', ..] => self.quoted(start, string_end(bytes, start))?,
            [b'$', b'$', ..] => self.at += 2,
            [b'$', b'(', b'(', ..] => self.balanced(start..start + 2, b')')?,
            [b'$', b'(', ..] => self.substitution()?,
            [b'$', b'[', ..] if !is_quoted => self.balanced(start..start + 2, b']')?,
            [b'$', b'{', ..] => self.nested(|parser| parser.parameter(is_quoted))?,
            _ => self.at += 1,
        }
        Ok(())
    }

    /// Goes on after the string whose quote is at `start`.
    fn quoted(&mut self, start: usize, end: Option<usize>) -> Parsed {
        self.at = end.ok_or_else(|| self.never_closed(start..start + 1))?;
        // A string that runs over lines and into a word has likely taken the next one's opening.
        let runs_into_word =
            self.bytes().get(self.at).is_some_and(|next| is_word_byte(next) || *next == b'$');
        if runs_into_word && self.text.line_of(start) < self.text.line_of(self.at) {
            self.runaway.get_or_insert_with(|| never_closed(self.text, start..start + 1));
        }
        Ok(())
    }

    fn double_quoted(&mut self) -> Parsed {
        let start = self.at;
        self.at += 1;
        loop {
            match self.bytes().get(self.at) {
                None => return self.quoted(start, None),
                Some(b'"') => return self.quoted(start, Some(self.at + 1)),
                Some(_) => self.expansion(true)?,
            }
        }
    }

    /// `${…}`.
    fn parameter(&mut self, is_quoted: bool) -> Parsed {
        let opener = self.at..self.at + 2;
        self.at = opener.end;
        loop {
            match self.bytes().get(self.at) {
                None => return Err(self.never_closed(opener)),
                Some(b'}') => break,
                // To sh the apostrophe in `"${name:-it's}"` is a letter.
                Some(b'\'') if is_quoted && !self.has_apostrophe_ahead() => self.at += 1,
                Some(_) => self.piece()?,
            }
        }
        self.at += 1;
        Ok(())
    }

    fn has_apostrophe_ahead(&self) -> bool {
        let ahead = self.bytes()[self.at + 1..].iter().take(MAX_LOOKAHEAD_BYTES);
        ahead.take_while(|&&byte| byte != b'\n').any(|&byte| byte == b'\'')
    }

    /// `$(…)`, `<(…)` or `>(…)`.
    fn substitution(&mut self) -> Parsed {
        let opener = self.at..self.at + 2;
        self.at = opener.end;
        let outer = std::mem::take(&mut self.here_documents);
        self.nested(Self::list)?;
        self.close(opener, ")")?;
        self.here_documents = outer;
        Ok(())
    }

    fn array(&mut self) -> Parsed {
        let opener = self.at..self.at + 1;
        self.at = opener.end;
        loop {
            let token = self.nested(Self::take)?;
            match token.kind {
                Kind::Word | Kind::LineEnd => {}
                _ if self.spelling(&token) == b")" => return Ok(()),
                _ => return Err(self.never_closed(opener)),
            }
        }
    }
}
