//! Gives each `%name` its number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Span;
use crate::text::lexer::{Lexer, Token};
use crate::text::number::parse_word;

pub struct Ids<'t> {
    by_name: FxHashMap<&'t [u8], u32>,
    names: Vec<(u32, Span)>,
    /// The numbers that the text uses as names, where those are to be kept.
    preserved: FxHashSet<u32>,
    last_fresh: u32,
}

impl<'t> Ids<'t> {
    pub fn new(text: &'t [u8], preserve_numeric: bool) -> Self {
        let tokens = Lexer::new(if preserve_numeric { text } else { b"" });
        let preserved = tokens.filter_map(|token| numeric(token.text.strip_prefix(b"%")?)).collect();
        Self { by_name: FxHashMap::default(), names: Vec::new(), preserved, last_fresh: 0 }
    }

    /// The id that `token` names, unless it is not an id.
    pub fn get(&mut self, token: Token<'t>) -> Option<u32> {
        self.named(Token { text: token.text.strip_prefix(b"%")?, start: token.start + 1 })
    }

    /// The id of this name, which is without its `%`.
    pub fn named(&mut self, token: Token<'t>) -> Option<u32> {
        let name = token.text;
        if let Some(&id) = self.by_name.get(name) {
            return Some(id);
        }
        if name.is_empty() || !name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return None;
        }
        let id = match numeric(name).filter(|number| self.preserved.contains(number)) {
            Some(number) => number,
            None => {
                self.last_fresh = (self.last_fresh + 1..u32::MAX).find(|id| !self.preserved.contains(id))?;
                self.last_fresh
            }
        };
        self.by_name.insert(name, id);
        self.names.push((id, token.start as u32..token.span().end as u32));
        Some(id)
    }

    /// What `text` calls `id`, without the `%`.
    pub fn name(&self, text: &'t [u8], id: u32) -> &'t [u8] {
        let usual = self.names.get((id as usize).wrapping_sub(1)).filter(|(other, _)| *other == id);
        let found = usual.or_else(|| self.names.iter().find(|(other, _)| *other == id));
        found.map_or(&[], |(_, span)| &text[span.start as usize..span.end as usize])
    }

    pub fn bound(&self) -> u32 {
        self.names.iter().map(|&(id, _)| id).max().unwrap_or(0).saturating_add(1)
    }

    pub fn into_names(mut self) -> Vec<(u32, Span)> {
        self.names.sort_unstable_by_key(|&(id, _)| id);
        self.names
    }
}

fn numeric(name: &[u8]) -> Option<u32> {
    name.first()?.is_ascii_digit().then(|| parse_word(str::from_utf8(name).ok()?))?
}
