//! What is known about an instruction that could not be encoded.

use std::ops::Range;

use super::Assembler;
use crate::grammar::Op;
use crate::text::lexer::Token;
use crate::text::vocabulary::opcode_without_prefix;

/// Text that is left out of a module because it has an error.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// How many of the text's instructions before it were encoded.
    pub position: usize,
    /// `None` if the text may have been meant as any instruction, or as several.
    pub op: Option<Op>,
    /// Whether it is one line that starts with the name of its result.
    pub has_result: bool,
    /// Whether it may have been meant to define an id that it does not name.
    pub hides_definition: bool,
}

impl<'t> Assembler<'t> {
    /// Describes the text of a failed instruction, and marks what it would have defined as broken.
    #[cold]
    pub(super) fn gap(&mut self, span: Range<usize>, position: usize) -> Gap {
        let text = &self.text[span.clone()];
        // Whatever is wrong around the `=`, the names tell what was meant: `x OpFoo` or `%x=OpFoo` as `%x = OpFoo`.
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut names = text.split(|byte| !is_name(byte)).filter(|name| !name.is_empty());
        let start = span.start + usize::from(text[0] == b'%');
        let first = names.next().map(|text| Token { text, start });
        let is_result = |first: &Token<'_>| {
            let rest = self.text[first.span().end..].trim_ascii_start();
            self.text[start..].starts_with(first.text) && (text[0] == b'%' || rest.starts_with(b"="))
        };
        let result = first.filter(is_result).and_then(|name| self.ids.named(name));
        self.broken.extend(result);
        let opcode = if result.is_some() { names.next() } else { first.map(|first| first.text) };
        let spec = opcode.and_then(|word| word.strip_prefix(b"Op")).and_then(opcode_without_prefix);
        // An open quote, or a slip around an `=`, takes later instructions along.
        let is_several = text.trim_ascii().contains(&b'\n');
        let assignments = text.iter().filter(|&&byte| byte == b'=').count();
        let lacks_result = result.is_none() && spec.is_some_and(|spec| spec.has_result);
        Gap {
            position,
            op: spec.filter(|_| !is_several).map(|spec| Op(spec.number)),
            has_result: result.is_some() && !is_several,
            hides_definition: lacks_result || assignments > usize::from(result.is_some()),
        }
    }
}
