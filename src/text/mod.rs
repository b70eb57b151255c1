//! SPIR-V as text: the assembler, the disassembler, and inputs in every form that people have them.

mod array;
mod assemble;
mod blocks;
mod disassemble;
mod dump;
mod float;
mod foreign;
mod glsl_types;
mod input;
mod lexer;
mod lines;
mod names;
mod number;
mod print;
mod render;
mod source;
mod vocabulary;

pub use assemble::{AssembleOptions, Gap};
pub use disassemble::{DisassembleOptions, disassemble, disassemble_up_to_fault};
pub use glsl_types::GlslScalar;
#[cfg(feature = "wasm")]
pub use input::{Form, plain_text};
pub use input::{Input, MAX_TEXT_BYTES, as_utf8};
pub use names::Names;
pub use number::{NumberType, parse_word};
pub use print::{Part, Role, instruction_parts, instruction_text, literal_type, operand_text};
pub use render::render;
pub use source::{Salvage, Source};
pub use vocabulary::closest;

/// Takes `text` for assembly, whatever it looks like.
#[cfg(any(feature = "c", all(test, not(target_arch = "wasm32"))))]
pub fn assemble_only(text: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, crate::diagnostic::Error> {
    input::check_size(text.len(), MAX_TEXT_BYTES, "text")?;
    let assemble::Assembled { words, errors, .. } = assemble::assemble(text, options)?;
    if errors.is_empty() { Ok(words) } else { Err(crate::diagnostic::Error::input(errors)) }
}

/// Assembles `text` as `spirv-as` does with no flags.
#[cfg(test)]
pub fn assemble(text: &str) -> Result<Vec<u32>, crate::diagnostic::Error> {
    Source::read(text.into(), &AssembleOptions::default()).map(Source::into_words)
}
