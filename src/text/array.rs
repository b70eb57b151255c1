//! A binary written out as numbers: a C array of words or bytes, or a bare stream of either.

use std::ops::Range;

use super::input::starts_with_magic;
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

const SPELLINGS: [Spelling; 4] = [
    Spelling { bytes: 4, radix: 16 },
    Spelling { bytes: 1, radix: 16 },
    Spelling { bytes: 4, radix: 10 },
    Spelling { bytes: 1, radix: 10 },
];

/// The bytes of the first run of numbers that starts with SPIR-V's magic number, if there is one.
pub fn read(text: &[u8]) -> Option<Result<Vec<u8>, Error>> {
    let mut words = Words { text, at: 0 };
    let spelling = loop {
        let here = words.clone();
        // Every spelling of the magic number, or of its first byte in either order, has one of these digits.
        if text[words.next()?].iter().any(|digit| b"37".contains(digit))
            && let Some(found) = SPELLINGS.iter().find(|each| each.starts(here.clone()))
        {
            words = here;
            break found;
        }
    };
    let mut bytes = Vec::new();
    for span in words.take_while(|span| !is_closer(text[span.start])) {
        let Some(element) = spelling.read(&text[span.clone()]) else {
            let what = if spelling.bytes == 1 { "byte" } else { "word" };
            let error = Diagnostic::error("input.array", format!("this is not a {what}, as the array's others are"));
            return Some(Err(error.at(Lines::new(text).place(text, span)).into()));
        };
        bytes.extend(element);
    }
    Some(Ok(bytes))
}

fn is_closer(byte: u8) -> bool {
    matches!(byte, b'}' | b']' | b')' | b';')
}

impl Spelling {
    fn read(self, word: &[u8]) -> Option<impl Iterator<Item = u8> + use<>> {
        let word = str::from_utf8(word).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
        let prefixed = strip_hex_prefix(word).or_else(|| word.strip_prefix(['x', 'X']));
        let value = u32::from_str_radix(prefixed.unwrap_or(word), prefixed.map_or(self.radix, |_| 16)).ok()?;
        (self.bytes == 4 || value <= 0xFF).then(|| value.to_le_bytes().into_iter().take(self.bytes))
    }

    /// It takes more than the magic number, which alone may be a constant that is defined above the array.
    fn starts(self, words: Words<'_>) -> bool {
        let text = words.text;
        let bytes: Vec<u8> = words.map_while(|span| self.read(&text[span])).flatten().take(5).collect();
        bytes.len() == 5 && starts_with_magic(&bytes)
    }
}

/// The identifiers, numbers and closing brackets of C source.
#[derive(Clone)]
struct Words<'t> {
    text: &'t [u8],
    at: usize,
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let until =
                |end: &[u8]| rest.windows(end.len()).position(|at| at == end).map_or(rest.len(), |at| at + end.len());
            let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
            let (length, is_skipped) = match rest {
                [] => return None,
                [b'/', b'/', ..] | [b'#', ..] => (until(b"\n"), true),
                [b'/', b'*', ..] => (until(b"*/"), true),
                [first, ..] if is_word(&first) => (rest.iter().take_while(is_word).count(), false),
                [first, ..] => (1, !is_closer(*first)),
            };
            self.at += length;
            if !is_skipped {
                return Some(start..self.at);
            }
        }
    }
}
