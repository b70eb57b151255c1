//! A binary written out as numbers: a C array of words or bytes, or a bare stream of either.

use std::ops::Range;

use super::input::starts_with_magic;
use super::lexer::{Lexer, Token};
use super::lines::Lines;
use super::number::strip_hex_prefix;
use crate::diagnostic::{Diagnostic, Error};

/// How an array spells its elements. The magic number at its start tells which.
#[derive(Clone, Copy)]
struct Spelling {
    bytes: usize,
    /// The base of a number that has no prefix.
    radix: u32,
}

/// Source code comes first: where the magic number has a `0x`, a later `10` is ten.
const SPELLINGS: [Spelling; 4] = [
    Spelling { bytes: 4, radix: 10 },
    Spelling { bytes: 1, radix: 10 },
    Spelling { bytes: 4, radix: 16 },
    Spelling { bytes: 1, radix: 16 },
];

/// The bytes of the first run of numbers that starts with SPIR-V's magic number, if there is one.
pub fn read(text: &[u8]) -> Option<Result<Vec<u8>, Error>> {
    let mut pieces = Pieces { text, at: 0 };
    loop {
        let here = pieces.clone();
        // Every spelling of the magic number, or of its first byte in either order, has one of these digits.
        if pieces.next()?.text.iter().any(|digit| b"37".contains(digit))
            && let Some(spelling) = SPELLINGS.iter().find(|each| each.starts(here.clone()))
        {
            return Some(spelling.read_all(here));
        }
    }
}

impl Spelling {
    /// It takes more than the magic number, which alone may be a constant that is defined above the array.
    fn starts(self, pieces: Pieces<'_>) -> bool {
        let mut elements = Elements::new(pieces, self);
        let magic: Vec<u8> = elements.by_ref().take(4 / self.bytes).map_while(Result::ok).flatten().collect();
        let is_listed = elements.pieces.clone().next().is_some_and(|piece| piece.text == b",");
        starts_with_magic(&magic)
            && elements.next().is_some_and(|next| match next {
                Ok(_) => true,
                Err(bad) => bad.text[0].is_ascii_digit() || is_listed && elements.next().is_some_and(|it| it.is_ok()),
            })
    }

    fn read_all(self, pieces: Pieces<'_>) -> Result<Vec<u8>, Error> {
        let (text, mut bytes) = (pieces.text, Vec::new());
        for element in Elements::new(pieces, self) {
            bytes.extend(element.map_err(|bad| {
                let what = if self.bytes == 1 { "a byte" } else { "a 32-bit word" };
                let message = format!("`{}` is not {what}, as the array's other elements are", bad.excerpt());
                Diagnostic::error("input.array", message).at(Lines::new(text).place(text, bad.span()))
            })?);
        }
        Ok(bytes)
    }
}

/// The little-endian bytes of each element up to the array's end, or the text that is no element.
struct Elements<'t> {
    pieces: Pieces<'t>,
    spelling: Spelling,
    /// Whether a leading zero means octal, as in C. It does not where the first element is padded with one.
    has_octal: bool,
    is_after_comma: bool,
}

type ElementBytes = std::iter::Take<std::array::IntoIter<u8, 4>>;

impl<'t> Iterator for Elements<'t> {
    type Item = Result<ElementBytes, Token<'t>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let piece = self.pieces.next()?;
            let is_bare_hex = self.spelling.radix == 16;
            let (first, digits) = match piece.text {
                b"}" | b"]" | b")" | b";" => return None,
                b"," => {
                    self.is_after_comma = true;
                    continue;
                }
                // As in `03-02-23-07`.
                b"-" if is_bare_hex && self.follows_a_word(piece) => continue,
                b"(" if self.skip_cast() => continue,
                b"-" | b"+" if self.is_sign(piece) => (piece, self.pieces.next().unwrap_or(piece)),
                _ => (piece, piece),
            };
            self.is_after_comma = false;
            let bytes = self.value(digits.as_str(), first.text == b"-").map(u32::to_le_bytes);
            let whole = self.pieces.token(first.start..digits.span().end);
            return Some(bytes.map(|bytes| bytes.into_iter().take(self.spelling.bytes)).ok_or(whole));
        }
    }
}

impl<'t> Elements<'t> {
    fn new(pieces: Pieces<'t>, spelling: Spelling) -> Self {
        let is_padded = matches!(pieces.clone().next().map(|first| first.text), Some([b'0', b'0'..=b'9', ..]));
        Self { pieces, spelling, has_octal: spelling.radix == 10 && !is_padded, is_after_comma: false }
    }

    fn follows_a_word(&self, piece: Token<'_>) -> bool {
        self.pieces.text[..piece.start].last().is_some_and(is_word_byte)
    }

    /// A sign opens an element; in `1-2` and `1 - 2` it does not.
    fn is_sign(&self, piece: Token<'_>) -> bool {
        self.is_after_comma
            || !self.follows_a_word(piece) && self.pieces.text.get(piece.span().end).is_some_and(is_word_byte)
    }

    /// Passes the rest of `(byte)` or `(unsigned char)`, if that is what comes.
    fn skip_cast(&mut self) -> bool {
        let mut ahead = self.pieces.clone();
        let is_cast = ahead.find(|piece| !piece.text[0].is_ascii_alphabetic()).is_some_and(|end| end.text == b")");
        if is_cast {
            self.pieces = ahead;
        }
        is_cast
    }

    /// A negative number stands for its two's complement.
    fn value(&self, word: &str, is_negative: bool) -> Option<u32> {
        let word = ["u8", "i8", "u32", "i32"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word);
        let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
        let (digits, radix) = match strip_hex_prefix(word).or_else(|| word.strip_prefix(['x', 'X'])) {
            Some(digits) => (digits, 16),
            None if self.has_octal && word.starts_with('0') => (word, 8),
            None => (word, self.spelling.radix),
        };
        let magnitude = u32::from_str_radix(&digits.replace('_', ""), radix).ok()?;
        let unsigned_max = u32::MAX >> (32 - 8 * self.spelling.bytes);
        if is_negative {
            (magnitude <= unsigned_max / 2 + 1).then(|| magnitude.wrapping_neg())
        } else {
            (magnitude <= unsigned_max).then_some(magnitude)
        }
    }
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The identifiers, numbers and punctuation of C source, without its comments, directives and quotes.
#[derive(Clone)]
struct Pieces<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Pieces<'t> {
    fn token(&self, span: Range<usize>) -> Token<'t> {
        Token { start: span.start, text: &self.text[span] }
    }

    fn at_line_start(&self) -> bool {
        self.text[..self.at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
    }
}

impl<'t> Iterator for Pieces<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let until =
                |end: &[u8]| rest.windows(end.len()).position(|at| at == end).map_or(rest.len(), |at| at + end.len());
            let run = |belongs: fn(&u8) -> bool| rest.iter().take_while(|byte| belongs(byte)).count();
            let (length, is_skipped) = match rest {
                [] => return None,
                _ if rest.starts_with(b"#if 0") => (disabled_length(rest), true),
                [b'/', b'/', ..] | [b'#', ..] => (until(b"\n"), true),
                [b';', ..] if self.at_line_start() => (until(b"\n"), true),
                [b'/', b'*', ..] => (until(b"*/"), true),
                // A no-break space.
                [0xC2, 0xA0, ..] => (2, true),
                [first, ..] if is_word_byte(first) => (run(is_word_byte), false),
                [first, ..] if !first.is_ascii() => (run(|byte| !byte.is_ascii()), false),
                [first, ..] => (1, first.is_ascii_whitespace() || b"\"'\\:".contains(first)),
            };
            self.at += length;
            if !is_skipped {
                return Some(self.token(start..self.at));
            }
        }
    }
}

/// The length of an `#if 0` block. `dxc -Fh` puts assembly there, whose strings may hold any source.
fn disabled_length(text: &[u8]) -> usize {
    let end = Lexer::new(text).find(|word| matches!(word.text, b"#endif" | b"#else"));
    end.map_or(text.len(), |word| word.span().end)
}
