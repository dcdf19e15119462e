//! The grammar of lists, pipelines and compound commands.

use super::tokens::{HereDocument, Kind, Token};
use super::{Parsed, Parser, Stop};
use crate::base::text::{Span, shorten};
use crate::syntax::formats::indentation_at;

/// What ends a list of commands, where a command could start.
const LIST_ENDS: &str = "then elif else fi do done esac } ) ;; ;& ;;&";
const COMPOUND_OPENERS: &str = "if while until for select case { ( [[";
/// As in `a == b`; more cannot stand side by side in `[[ ]]`.
const MAX_TEST_WORDS: usize = 3;
const MAX_TOKEN_CHARS: usize = 30;

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Parsed {
        self.list()?;
        let token = self.take()?;
        if token.kind == Kind::End { Ok(()) } else { Err(self.unexpected(&token)) }
    }

    /// Reads commands up to a token that starts none, and returns whether there were any.
    pub(super) fn list(&mut self) -> Parsed<bool> {
        let mut has_command = false;
        loop {
            self.skip_line_ends()?;
            let first = self.peek()?;
            if first.kind == Kind::End || self.is_among(&first, LIST_ENDS) {
                return Ok(has_command);
            }
            has_command = true;
            self.chain()?;
            if !self.accept("; & \n")? {
                return Ok(true);
            }
            if self.depth == 0 && self.leaves_the_script(&first) {
                return Err(Stop::Left);
            }
        }
    }

    /// Whether the command that was just read is `exit`, or hands the file to another program.
    fn leaves_the_script(&self, first: &Token) -> bool {
        let command = self.text.slice(first.span.start..self.at).replace(['"', '\''], "");
        let mut words = command.split([' ', '\t', '\r', '\n', ';']).filter(|word| !word.is_empty());
        match words.next() {
            Some("exit") => true,
            Some("exec") => words.next().is_some_and(|word| !word.contains(['<', '>'])),
            Some("eval") => words.any(|word| word == "exec") && command.contains("$0"),
            _ => false,
        }
    }

    /// Commands that `&&`, `||` and pipes join.
    fn chain(&mut self) -> Parsed {
        loop {
            self.command()?;
            let joint = self.peek()?;
            if !self.accept("&& || | |&")? {
                return Ok(());
            }
            self.skip_line_ends()?;
            let next = self.peek()?;
            if next.kind == Kind::End || self.is_among(&next, LIST_ENDS) {
                return Err(self.fault(joint.span, "has no command after it"));
            }
        }
    }

    fn command(&mut self) -> Parsed {
        let mut has_prefix = false;
        while self.accept(if has_prefix { "! time -p" } else { "! time" })? {
            has_prefix = true;
        }
        let first = self.peek()?;
        if self.is_among(&first, COMPOUND_OPENERS) {
            self.nested(Self::compound)?;
            return self.redirections();
        }
        match first.kind {
            Kind::Word if self.is_among(&first, "function coproc") => self.nested(Self::named),
            Kind::Word if self.is_among(&first, "in ]]") => Err(self.unexpected(&first)),
            Kind::Word | Kind::Redirection => self.simple_command(),
            _ if has_prefix => Ok(()),
            _ => Err(self.unexpected(&first)),
        }
    }

    fn simple_command(&mut self) -> Parsed {
        let mut words = 0;
        loop {
            let token = self.peek()?;
            match token.kind {
                Kind::Word => _ = self.take()?,
                Kind::Redirection => self.redirection()?,
                _ if self.spelling(&token) != b"(" => return Ok(()),
                _ if words == 1 => return self.nested(Self::function_body),
                _ => return Err(self.unexpected(&token)),
            }
            words += 1;
        }
    }

    /// What follows `function` or `coproc`.
    fn named(&mut self) -> Parsed {
        let keyword = self.take()?;
        if self.spelling(&keyword) == b"function" {
            self.expect_word(&keyword)?;
            return self.function_body();
        }
        // Its first word is a name if a compound command follows, and else a program.
        let first = self.peek()?;
        if !self.is_among(&first, COMPOUND_OPENERS) {
            self.expect_word(&keyword)?;
        }
        let next = self.peek()?;
        if self.is_among(&next, COMPOUND_OPENERS) { self.command() } else { self.simple_command() }
    }

    fn function_body(&mut self) -> Parsed {
        let opener = self.peek()?;
        if self.spelling(&opener) == b"(" {
            self.take()?;
            if !self.accept(")")? {
                return self.subshell_of_function(&opener);
            }
        }
        self.skip_line_ends()?;
        let body = self.peek()?;
        if !self.is_among(&body, COMPOUND_OPENERS) {
            return Err(self.fault(opener.span, "is not followed by a function's body"));
        }
        self.command()
    }

    /// Only `function name ( … )` has commands in these parentheses.
    fn subshell_of_function(&mut self, opener: &Token) -> Parsed {
        if !self.text.before_on_line(opener.span.start).trim_ascii_start().starts_with(b"function")
        {
            return Err(self.unexpected(opener));
        }
        self.block(opener, ")")
    }

    fn redirections(&mut self) -> Parsed {
        loop {
            let token = self.peek()?;
            let is_descriptor = matches!(self.bytes().get(token.span.end), Some(b'<' | b'>'));
            match token.kind {
                Kind::Redirection => self.redirection()?,
                Kind::Word if is_descriptor => _ = self.take()?,
                _ => return Ok(()),
            }
        }
    }

    fn redirection(&mut self) -> Parsed {
        let operator = self.take()?;
        let target = self.expect_word(&operator)?;
        if self.is_among(&operator, "<< <<-") {
            let mut delimiter = self.spelling(&target).to_vec();
            delimiter.retain(|byte| !b"\"'\\".contains(byte));
            let strips_tabs = self.spelling(&operator) == b"<<-";
            let opener = operator.span.start..target.span.end;
            self.here_documents.push(HereDocument { opener, delimiter, strips_tabs });
        }
        Ok(())
    }

    fn compound(&mut self) -> Parsed {
        let opener = self.take()?;
        match self.spelling(&opener) {
            b"if" => self.conditional(&opener),
            b"while" | b"until" => {
                self.condition(&opener, "do")?;
                self.block(&opener, "done")
            }
            b"for" | b"select" => self.for_loop(&opener),
            b"case" => self.case(&opener),
            b"[[" => self.test(&opener),
            b"{" => self.block(&opener, "}"),
            // Arithmetic.
            _ if self.bytes().get(self.at) == Some(&b'(') => self.balanced(opener.span, b')'),
            _ => self.block(&opener, ")"),
        }
    }

    fn conditional(&mut self, opener: &Token) -> Parsed {
        let mut branch = opener.clone();
        loop {
            self.condition(&branch, "then")?;
            self.body(&branch)?;
            branch = self.peek()?;
            if !self.accept("elif")? {
                break;
            }
        }
        if self.accept("else")? {
            self.body(&branch)?;
        }
        self.close(opener.span.clone(), "fi")
    }

    fn for_loop(&mut self, opener: &Token) -> Parsed {
        let first = self.peek()?;
        if self.accept("(")? {
            self.balanced(first.span, b')')?;
        } else {
            self.expect_word(opener)?;
            self.skip_line_ends()?;
            if self.accept("in")? {
                while self.peek()?.kind == Kind::Word {
                    self.take()?;
                }
            }
        }
        self.accept(";")?;
        self.skip_line_ends()?;
        if self.accept("{")? {
            return self.block(opener, "}");
        }
        self.expect(opener, "do")?;
        self.block(opener, "done")
    }

    fn case(&mut self, opener: &Token) -> Parsed {
        self.expect_word(opener)?;
        self.skip_line_ends()?;
        self.expect(opener, "in")?;
        loop {
            self.skip_line_ends()?;
            let first = self.peek()?;
            if first.kind == Kind::End || self.spelling(&first) == b"esac" {
                break;
            }
            self.patterns(opener)?;
            self.list()?;
            if !self.accept(";; ;& ;;&")? {
                break;
            }
        }
        let next = self.peek()?;
        if self.spelling(&next) == b")" {
            return Err(self.fault(next.span, "is unexpected; is a `;;` missing above?"));
        }
        self.close(opener.span.clone(), "esac")
    }

    /// Up to and including the parenthesis after them.
    fn patterns(&mut self, case: &Token) -> Parsed {
        self.accept("(")?;
        loop {
            let pattern = self.take()?;
            if pattern.kind != Kind::Word {
                return Err(self.unexpected(&pattern));
            }
            if self.accept(")")? {
                return Ok(());
            }
            if self.accept("|")? {
                continue;
            }
            if self.indentation(&pattern.span) <= self.indentation(&case.span) {
                return Err(self.never_closed(case.span.clone()));
            }
            return Err(self.fault(pattern.span, "has no `)` after it"));
        }
    }

    /// `[[ … ]]`.
    fn test(&mut self, opener: &Token) -> Parsed {
        let mut words = 0;
        loop {
            let token = self.take()?;
            match (token.kind, self.spelling(&token)) {
                (_, b"]]") => return Ok(()),
                (_, b"=~") => self.regular_expression()?,
                (_, b"&&" | b"||" | b"(" | b")" | b"<" | b">") => words = 0,
                (Kind::LineEnd, _) | (_, b"!") => {}
                (Kind::Word, _) if words < MAX_TEST_WORDS => words += 1,
                _ => return Err(self.never_closed(opener.span.clone())),
            }
        }
    }

    fn condition(&mut self, opener: &Token, keyword: &str) -> Parsed {
        self.body(opener)?;
        self.expect(opener, keyword)
    }

    fn block(&mut self, opener: &Token, closer: &str) -> Parsed {
        self.body(opener)?;
        self.close(opener.span.clone(), closer)
    }

    fn body(&mut self, opener: &Token) -> Parsed {
        if self.list()? || self.peek()?.kind == Kind::End {
            return Ok(());
        }
        Err(self.fault(opener.span.clone(), "has no command in it"))
    }

    fn expect(&mut self, opener: &Token, keyword: &str) -> Parsed {
        if self.accept(keyword)? {
            return Ok(());
        }
        Err(self.fault(opener.span.clone(), &format!("has no `{keyword}`")))
    }

    fn expect_word(&mut self, after: &Token) -> Parsed<Token> {
        let token = self.take()?;
        if token.kind != Kind::Word {
            return Err(self.fault(after.span.clone(), "has no word after it"));
        }
        Ok(token)
    }

    /// Takes a block's end. Without it, indentation tells whether the block or the token is wrong.
    pub(super) fn close(&mut self, opener: Span, closer: &str) -> Parsed {
        let token = self.take()?;
        let (inner, outer) = (self.indentation(&token.span), self.indentation(&opener));
        if self.is_among(&token, closer) {
            if inner < outer {
                self.suspects.push(opener);
            }
            return Ok(());
        }
        if token.kind != Kind::End && (inner > outer || !self.is_among(&token, LIST_ENDS)) {
            return Err(self.unexpected(&token));
        }
        let has_taken_its_end = |suspect: &&Span| {
            suspect.start > opener.start
                && self.bytes()[(*suspect).clone()] == self.bytes()[opener.clone()]
        };
        let suspect = self.suspects.iter().find(has_taken_its_end).cloned();
        Err(self.never_closed(suspect.unwrap_or(opener)))
    }

    fn indentation(&self, span: &Span) -> usize {
        indentation_at(self.text, span.start)
    }

    fn unexpected(&self, token: &Token) -> Stop {
        self.fault(token.span.clone(), "is unexpected here")
    }

    fn fault(&self, span: Span, what: &str) -> Stop {
        let written = crate::secrets::masked(self.text, span.clone());
        let message = match written.trim() {
            "" => format!("the line's end {what}"),
            written => format!("`{}` {what}", shorten(written, MAX_TOKEN_CHARS)),
        };
        Stop::Error((span, message))
    }
}
