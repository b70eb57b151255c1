//! Builds a module's words, one instruction at a time.

use super::{HEADER_WORDS, Header, MAGIC, MAX_INSTRUCTION_WORDS};
use crate::grammar::Op;

pub struct Writer {
    words: Vec<u32>,
    instruction_start: usize,
}

impl Writer {
    pub fn with_capacity(words: usize) -> Self {
        let mut all = Vec::with_capacity(HEADER_WORDS + words);
        all.resize(HEADER_WORDS, 0);
        Self { words: all, instruction_start: HEADER_WORDS }
    }

    #[inline]
    pub fn begin(&mut self, op: Op) {
        self.instruction_start = self.words.len();
        self.words.push(op.0.into());
    }

    #[inline]
    pub fn word(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Ends the instruction. Returns false if it has too many words to be encoded.
    #[inline]
    #[must_use]
    pub fn end(&mut self) -> bool {
        let count = self.words.len() - self.instruction_start;
        self.words[self.instruction_start] |= (count as u32) << 16;
        count <= MAX_INSTRUCTION_WORDS
    }

    pub fn finish(mut self, header: Header) -> Vec<u32> {
        let Header { version, generator, bound, schema } = header;
        self.words[..HEADER_WORDS].copy_from_slice(&[MAGIC, version.word(), generator, bound, schema]);
        self.words
    }
}
