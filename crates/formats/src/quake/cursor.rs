//! A tokeniser for `.map` text that tracks line numbers.

use crate::error::{Error, Result, excerpt};

pub struct Cursor<'a> {
    file: &'a str,
    rest: &'a str,
    pub line: usize,
}

fn is_space(character: char) -> bool {
    // Concatenated files can have a byte-order mark in the middle.
    character.is_whitespace() || character == '\u{feff}'
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, rest: text, line: 1 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    /// The first character after any space and comments.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            self.take_until(|character| !is_space(character));
            if self.rest.starts_with("//") || self.rest.starts_with(';') {
                self.take_until(|character| character == '\n');
            } else if self.rest.starts_with("/*") {
                self.take(self.rest.find("*/").map_or(self.rest.len(), |end| end + 2));
            } else {
                return self.rest.chars().next();
            }
        }
    }

    pub fn skip(&mut self, mark: char) -> bool {
        let found = self.peek() == Some(mark);
        if found {
            self.take(mark.len_utf8());
        }
        found
    }

    pub fn expect(&mut self, mark: char, purpose: &str) -> Result<()> {
        if self.skip(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}` {purpose}"))) }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.file, self.line, cause)
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        if self.peek().is_none() {
            return self
                .error(format!("expected {wanted}, but the file ends"))
                .with_remedy("the file may be cut short; save it again from the editor");
        }
        let found = excerpt(self.rest.split(is_space).next().unwrap_or_default());
        self.error(format!("expected {wanted}, but found `{found}`"))
            .with_remedy("mend this line, or save the map again from the editor")
    }

    /// Letters or digits, up to a space, a bracket or a comment. Empty at a bracket.
    pub fn word(&mut self) -> &'a str {
        self.peek();
        self.take_until(|it| is_space(it) || matches!(it, '(' | ')' | '[' | ']' | '{' | '}' | '"' | '/' | ';'))
    }

    pub fn number(&mut self, what: &str) -> Result<f64> {
        self.peek();
        let (rest, line) = (self.rest, self.line);
        let word = self.word();
        // Editors under some locales write a decimal comma.
        let number = word.parse().or_else(|_| word.replace(',', ".").parse::<f64>());
        number.ok().filter(|number| number.is_finite()).ok_or_else(|| {
            (self.rest, self.line) = (rest, line);
            self.unexpected(what)
        })
    }

    /// A texture name: quoted, or everything up to a space.
    pub fn name(&mut self) -> Result<&'a str> {
        match self.peek() {
            Some('"') => self.quoted(),
            Some(_) => Ok(self.take_until(is_space)),
            None => Err(self.unexpected("a texture name")),
        }
    }

    /// Text between quotes. `\"` stays inside it, except at the end of a line, where it ends a Windows path.
    pub fn quoted(&mut self) -> Result<&'a str> {
        self.expect('"', "to open a key or its value")?;
        let closes = |&(at, _): &(usize, &str)| {
            let after = self.rest[at + 1..].trim_start_matches([' ', '\t']);
            !self.rest[..at].ends_with('\\')
                || after.is_empty()
                || after.starts_with(['\n', '}'])
                || after.starts_with("//")
        };
        let Some((end, _)) = self.rest.match_indices('"').find(closes) else {
            return Err(self.error("this quotation mark is never closed").with_remedy("add the closing `\"`"));
        };
        let text = self.take(end);
        self.take(1);
        Ok(text)
    }
}
