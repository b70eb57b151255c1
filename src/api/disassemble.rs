//! Words to text.

use super::flags::{Flag, Flags, Given};
use crate::code;
use crate::diagnostic::Error;
use crate::grammar::TargetEnv;
use crate::text::{self, DisassembleOptions, Input, Source};

/// Disassembles a module to the text that `spirv-dis` gives. Bytes of a string that are not UTF-8 become U+FFFD.
///
/// ```
/// use spvlab::{DisassembleOptions, assemble, disassemble};
///
/// let words = assemble("%1 = OpTypeFloat 32  %2 = OpConstant %1 0.5", &Default::default())?;
/// let text = disassemble(&words, &DisassembleOptions::default().header(false).indent(false))?;
/// assert_eq!(text, "%float = OpTypeFloat 32\n%float_0_5 = OpConstant %float 0.5\n");
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn disassemble<'a>(input: impl Into<Input<'a>>, options: &DisassembleOptions) -> Result<String, Error> {
    disassemble_bytes(input.into(), options).map(|text| String::from_utf8_lossy(&text).into_owned())
}

/// Keeps the bytes of every string as they are.
pub fn disassemble_bytes(input: Input<'_>, options: &DisassembleOptions) -> Result<Vec<u8>, Error> {
    let source = Source::read_for(input, TargetEnv::default())?;
    let module = source.module()?;
    let text = match options.code {
        true => module.check_id_bound(options.max_id_bound).map(|()| code::text(&module).into_bytes()),
        false => text::disassemble(&module, options),
    };
    text.map_err(|error| source.located(error))
}

impl DisassembleOptions {
    /// The options that these flags of `spvlab dis` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Whether to print structured code for reading, in place of assembly. The options of layout then have no effect.
    #[must_use]
    pub fn code(self, code: bool) -> Self {
        Self { code, ..self }
    }

    /// Whether to write `%float` and not `%6`. On by default.
    #[must_use]
    pub fn friendly_names(self, friendly_names: bool) -> Self {
        Self { friendly_names, ..self }
    }

    /// Whether to start with the header, as comments. On by default.
    #[must_use]
    pub fn header(self, header: bool) -> Self {
        Self { header, ..self }
    }

    /// Whether to line the opcodes up in a column. On by default.
    #[must_use]
    pub fn indent(self, indent: bool) -> Self {
        Self { indent, ..self }
    }
}

pub const COLOR: Flag = Flag::switch("--color", "Use colour, even in a pipe or with NO_COLOR set");
pub const NO_COLOR: Flag = Flag::switch("--no-color", "Use no colour, even on a terminal");

impl Flags for DisassembleOptions {
    fn flags() -> Vec<Flag> {
        vec![
            Flag::switch("--code", "Print structured code for reading, in place of assembly"),
            Flag::switch("--raw-id", "Print ids as numbers, not as friendly names"),
            Flag::switch("--no-header", "Leave out the comments that describe the header"),
            Flag::switch("--no-indent", "Do not line the opcodes up"),
            Flag::switch("--nested-indent", "Indent each block by its depth in structured control flow"),
            Flag::switch("--reorder-blocks", "Print blocks in the order of structured control flow"),
            Flag::switch("--offsets", "Add each instruction's byte offset"),
            Flag::switch("--comment", "Add section headings, and each id's decorations"),
            Flag::switch("--handle-unknown-opcodes", "Print unknown instructions as OpUnknown instead of failing"),
            Flag::valued("--max-id-bound", "N", "Largest id bound"),
            COLOR,
            NO_COLOR,
        ]
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--code" => self.code = true,
            "--raw-id" => self.friendly_names = false,
            "--no-header" => self.header = false,
            "--no-indent" => self.indent = false,
            "--nested-indent" => self.nested_indent = true,
            "--reorder-blocks" => self.reorder_blocks = true,
            "--offsets" => self.offsets = true,
            "--comment" => self.comments = true,
            "--handle-unknown-opcodes" => self.handle_unknown_opcodes = true,
            "--max-id-bound" => self.max_id_bound = flag.number()?,
            "--color" => self.color = true,
            "--no-color" => self.color = false,
            _ => return Ok(false),
        }
        Ok(true)
    }
}
