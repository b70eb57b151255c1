//! A binary written out in hexadecimal: a C array of words or bytes, or a bare stream of either.

use std::ops::Range;

use super::input::starts_with_magic;
use super::lines::Lines;
use super::number::strip_hex_prefix;
use crate::diagnostic::{Diagnostic, Error};

/// The bytes of the first run of numbers that starts with SPIR-V's magic number, if there is one.
pub fn read_array(text: &[u8]) -> Option<Result<Vec<u8>, Error>> {
    let mut words = Words { text, at: 0 };
    let size = loop {
        if let Some(size) = [4, 1].into_iter().find(|&size| words.clone().starts_module(size)) {
            break size;
        }
        words.next()?;
    };
    let mut bytes = Vec::new();
    for span in words.take_while(|span| !is_closer(text[span.start])) {
        let Some(value) = element(&text[span.clone()], size) else {
            let what = if size == 1 { "byte" } else { "word" };
            let error = Diagnostic::error("input.hex", format!("this is not a hexadecimal {what}, as the others are"));
            return Some(Err(error.at(Lines::new(text).place(text, span)).into()));
        };
        bytes.extend_from_slice(&value.to_le_bytes()[..size]);
    }
    Some(Ok(bytes))
}

fn is_closer(byte: u8) -> bool {
    matches!(byte, b'}' | b']' | b')' | b';')
}

fn element(word: &[u8], size: usize) -> Option<u32> {
    let word = str::from_utf8(word).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
    let digits = strip_hex_prefix(word).or_else(|| word.strip_prefix(['x', 'X'])).unwrap_or(word);
    u32::from_str_radix(digits, 16).ok().filter(|&value| size == 4 || value <= 0xFF)
}

/// The identifiers, numbers and closing brackets of C source.
#[derive(Clone)]
struct Words<'t> {
    text: &'t [u8],
    at: usize,
}

impl Words<'_> {
    fn starts_module(self, size: usize) -> bool {
        let text = self.text;
        // Six elements, as a lone magic number may be a constant that is defined above the array.
        let values: Vec<u32> = self.map_while(|span| element(&text[span], size)).take(6).collect();
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect();
        values.len() > 1 && starts_with_magic(&bytes)
    }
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
