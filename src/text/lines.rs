//! Byte offsets to lines and columns.

use std::ops::Range;

use crate::diagnostic::Place;

/// Where each line of a text starts.
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    pub fn new(text: &[u8]) -> Self {
        let breaks = text.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').map(|(at, _)| at as u32 + 1);
        Self { starts: std::iter::once(0).chain(breaks).collect() }
    }

    /// The place of `span`, cut at the end of its first line.
    pub fn place(&self, text: &[u8], span: Range<usize>) -> Place {
        let line = self.starts.partition_point(|&start| start as usize <= span.start);
        let whole = self.span(text, line).unwrap_or_default();
        let characters = |span: Range<usize>| String::from_utf8_lossy(&text[span]).chars().count() as u32;
        Place {
            instruction: None,
            line: Some(line as u32),
            column: Some(characters(whole.start..span.start) + 1),
            length: Some(characters(span.start..span.end.min(whole.end))),
        }
    }

    /// The bytes of a line, counted from one, without its line feed.
    pub fn span(&self, text: &[u8], line: usize) -> Option<Range<usize>> {
        let start = *self.starts.get(line.checked_sub(1)?)? as usize;
        Some(start..self.starts.get(line).map_or(text.len(), |&next| next as usize - 1))
    }
}
