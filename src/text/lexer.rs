//! Splits assembly into words. It works on bytes, as comments and strings need not be UTF-8.

use std::borrow::Cow;
use std::ops::Range;

use super::vocabulary::opcode_without_prefix;

/// Text that is copied from a web page has these for spaces.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t [u8],
    pub start: usize,
}

impl<'t> Token<'t> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The word as text; empty if it is not UTF-8, which no name or number matches.
    pub fn as_str(self) -> &'t str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    /// The start of the word, to quote in a message.
    pub fn excerpt(self) -> String {
        const MOST: usize = 60;
        let length = self.text.iter().take(MOST).take_while(|&&byte| byte != b'\n').count();
        let ellipsis = if length < self.text.len() { "..." } else { "" };
        String::from_utf8_lossy(&self.text[..length]).replace(char::is_control, "\u{fffd}") + ellipsis
    }

    pub fn looks_like_opcode(self) -> bool {
        matches!(self.text, [b'O', b'p', b'A'..=b'Z', ..])
    }

    /// The contents of a quoted string, in which a backslash stands for the byte after it.
    pub fn unquoted(self) -> Option<Cow<'t, [u8]>> {
        let inner = self.text.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        if !inner.iter().any(|byte| matches!(byte, b'\\' | b'"')) {
            return Some(inner.into());
        }
        let (mut bytes, mut contents) = (inner.iter(), Vec::with_capacity(inner.len()));
        while let Some(&byte) = bytes.next() {
            contents.push(match byte {
                b'\\' => *bytes.next()?,
                b'"' => return None,
                _ => byte,
            });
        }
        Some(contents.into())
    }
}

#[derive(Clone)]
pub struct Lexer<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, at: 0 }
    }

    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        self.at += self.text[self.at..].iter().take_while(|&&byte| skips(byte)).count();
    }
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            match self.text[self.at..] {
                [] => return None,
                [b';', ..] => self.skip_while(|byte| byte != b'\n'),
                [0xC2, 0xA0, ..] => self.at += NO_BREAK_SPACE.len(),
                _ => break,
            }
        }
        let (start, mut quoted) = (self.at, false);
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b'"' => quoted = !quoted,
                b'\\' if quoted && self.at + 1 < self.text.len() => self.at += 1,
                _ if !quoted && (byte == b';' || byte.is_ascii_whitespace()) => break,
                0xC2 if !quoted && self.text[self.at..].starts_with(NO_BREAK_SPACE) => break,
                _ => {}
            }
            self.at += 1;
        }
        Some(Token { text: &self.text[start..self.at], start })
    }
}

/// The words of a text, with the look-ahead that finds where an instruction starts.
pub struct Tokens<'t> {
    lexer: Lexer<'t>,
    ahead: [Option<Token<'t>>; 2],
    /// Where the last word taken ends.
    pub end: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let mut lexer = Lexer::new(text);
        Self { ahead: [lexer.next(), lexer.next()], lexer, end: 0 }
    }

    pub fn peek(&self) -> Option<Token<'t>> {
        self.ahead[0]
    }

    pub fn take(&mut self) -> Option<Token<'t>> {
        let token = self.ahead[0]?;
        self.ahead = [self.ahead[1], self.lexer.next()];
        self.end = token.span().end;
        Some(token)
    }

    pub fn at_assignment(&self) -> bool {
        self.ahead[1].is_some_and(|token| token.text == b"=")
    }

    /// Whether a line starts here with `%x=`, `%x =OpLabel` or `%x OpLabel`, so that `%x` is no operand of the last.
    pub fn at_botched_assignment(&self) -> bool {
        let needs_result = |word: Token<'_>| {
            word.text.strip_prefix(b"Op").and_then(opcode_without_prefix).is_some_and(|it| it.has_result)
        };
        self.at_line_start()
            && (self.peek().is_some_and(|word| word.text[0] != b'"' && word.text.contains(&b'='))
                || self.ahead[1].is_some_and(|word| word.text[0] == b'=' || needs_result(word)))
    }

    /// The next word, unless it starts another instruction.
    pub fn peek_operand(&self) -> Option<Token<'t>> {
        self.peek().filter(|token| !token.looks_like_opcode() && !self.at_assignment())
    }

    pub fn take_operand(&mut self) -> Option<Token<'t>> {
        self.peek_operand().and_then(|_| self.take())
    }

    /// Whether the next word is the first of its line.
    pub fn at_line_start(&self) -> bool {
        self.peek().is_some_and(|token| self.lexer.text[self.end..token.start].contains(&b'\n'))
    }
}
