//! A binary as a hex dump: what `xxd`, `xxd -p`, `hexdump` and `od -t x` print.

use super::input::starts_with_magic;
use super::lexer::Token;
use super::lines::Lines;
use crate::binary::MAX_BINARY_BYTES;
use crate::diagnostic::{Diagnostic, Error};

/// How many lines may come before a dump, such as the command that made it.
const MOST_LEADING_LINES: usize = 4;
/// A shorter run of zeros is a number, not the first line's offset.
const LEAST_OFFSET_DIGITS: usize = 6;

/// The bytes of a dump that starts with SPIR-V's magic number, if the text is one.
pub fn read(text: &[u8]) -> Option<Result<Vec<u8>, Error>> {
    let mut starts = lines(text).take(MOST_LEADING_LINES + 1).enumerate();
    let (skipped, layout) = starts.find_map(|(index, line)| Some((index, Layout::of(line)?)))?;
    let mut reader = Reader { layout, bytes: Vec::new(), line_length: 0, offset_radix: None, is_repeating: false };
    let outcome = lines(text).skip(skipped).try_for_each(|line| reader.line(line));
    Some(outcome.map(|()| reader.bytes).map_err(|(word, fault)| {
        let error = Diagnostic::error("input.dump", format!("`{}` in the hex dump {fault}", word.excerpt()));
        error.at(Lines::new(text).place(text, word.span())).into()
    }))
}

/// Whether the text starts as a dump with offsets does, whatever it is a dump of.
pub fn has_first_offset(text: &[u8]) -> bool {
    lines(text).next().and_then(|line| words(line).next()).is_some_and(is_zero_offset)
}

fn is_zero_offset(word: Token<'_>) -> bool {
    let digits = word.text.strip_suffix(b":").unwrap_or(word.text);
    digits.len() >= LEAST_OFFSET_DIGITS && digits.iter().all(|&digit| digit == b'0')
}

#[derive(Clone, Copy)]
struct Layout {
    has_offsets: bool,
    /// Whether each group of digits is a little-endian number, as with `xxd -e`.
    is_reversed: bool,
    /// The column at which the first line's digits end. A last group that is short may be padded up to it.
    width: usize,
}

impl Layout {
    /// That which makes this line start with the magic number.
    fn of(line: Token<'_>) -> Option<Self> {
        let first = words(line).next()?;
        let has_offsets = is_zero_offset(first);
        // Separate words or bytes with no offsets are an array.
        if !has_offsets && matches!(first.text.len(), 2 | 8) {
            return None;
        }
        let layouts = [false, true].map(|is_reversed| Self { has_offsets, is_reversed, width: 0 });
        let layout = layouts.into_iter().find(|layout| {
            let groups = layout.groups(line).take(4).map_while(|group| layout.decode(group));
            starts_with_magic(&groups.flatten().collect::<Vec<u8>>())
        })?;
        Some(Self { width: layout.groups(line).last()?.span().end - line.start, ..layout })
    }

    /// The words of a line between its offset and the column that shows the bytes as characters.
    fn groups(self, line: Token<'_>) -> impl Iterator<Item = Token<'_>> {
        let mut words = words(line);
        let offset = if self.has_offsets { words.next() } else { None };
        // `xxd` sets that column off by two spaces, and the others by a mark.
        let is_xxd = offset.is_some_and(|offset| offset.text.ends_with(b":"));
        let mut end = None;
        words.take_while(move |word| {
            let is_set_off = end.replace(word.span().end).is_some_and(|end| word.start > end + 1);
            if is_xxd {
                !is_set_off || word.span().end <= line.start + self.width
            } else {
                !matches!(word.text[0], b'|' | b'>')
            }
        })
    }

    fn decode(self, group: Token<'_>) -> Option<Vec<u8>> {
        let (pairs, []) = group.text.as_chunks::<2>() else { return None };
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let bytes = pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8));
        if self.is_reversed { bytes.rev().collect() } else { bytes.collect() }
    }
}

/// A word, and what is wrong with it.
type Fault<'t> = (Token<'t>, &'static str);

struct Reader {
    layout: Layout,
    bytes: Vec<u8>,
    /// How many bytes the latest line had.
    line_length: usize,
    offset_radix: Option<u32>,
    /// Set by a line of `*`, which stands for copies of the line before it.
    is_repeating: bool,
}

impl Reader {
    fn line<'t>(&mut self, line: Token<'t>) -> Result<(), Fault<'t>> {
        let Some(first) = words(line).next() else { return Ok(()) };
        if self.layout.has_offsets && first.text == b"*" {
            self.is_repeating = true;
            return Ok(());
        }
        if self.layout.has_offsets && !self.bytes.is_empty() {
            self.move_to(first).ok_or((first, "is not the offset that the lines before it lead to"))?;
        }
        let start = self.bytes.len();
        for group in self.layout.groups(line) {
            self.bytes.extend(self.layout.decode(group).ok_or((group, "is not pairs of hexadecimal digits"))?);
        }
        self.line_length = self.bytes.len() - start;
        Ok(())
    }

    /// `None` unless the bytes so far, with any repeats, end at this offset: no line is missing.
    fn move_to(&mut self, offset: Token<'_>) -> Option<()> {
        let number = |radix| usize::from_str_radix(offset.as_str().trim_end_matches(':'), radix).ok();
        let fits = |&radix: &u32| number(radix) == Some(self.bytes.len());
        self.offset_radix = self.offset_radix.or_else(|| [16, 10, 8].into_iter().find(fits));
        let offset = number(self.offset_radix?).filter(|&offset| offset <= MAX_BINARY_BYTES)?;
        while self.is_repeating && self.line_length > 0 && self.bytes.len() < offset {
            self.bytes.extend_from_within(self.bytes.len() - self.line_length..);
        }
        self.is_repeating = false;
        (self.bytes.len() == offset).then_some(())
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    split(Token { text, start: 0 }, |byte| *byte == b'\n')
}

fn words(line: Token<'_>) -> impl Iterator<Item = Token<'_>> {
    split(line, u8::is_ascii_whitespace)
}

/// The parts between separators that are not empty.
fn split(whole: Token<'_>, is_separator: fn(&u8) -> bool) -> impl Iterator<Item = Token<'_>> {
    let parts = whole.text.split(is_separator).scan(whole.start, |next, text| {
        let start = std::mem::replace(next, *next + text.len() + 1);
        Some(Token { text, start })
    });
    parts.filter(|part| !part.text.is_empty())
}
