//! Assembling and disassembling.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spv_binary_to_text_options_t::*;
use spv_text_to_binary_options_t::*;

use super::boundary::{array, c_string, hand_out, hand_out_binary, spv_binary_t, take_back, words};
use super::diagnostics::{Subject, required, spv_diagnostic_t};
use super::environment::spv_context_t;
use super::results::spv_result_t;
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::Op;
use crate::text::{self, AssembleOptions, DisassembleOptions};

/// Bits for the `options` of `spvTextToBinaryWithOptions`.
#[repr(C)]
pub enum spv_text_to_binary_options_t {
    SPV_TEXT_TO_BINARY_OPTION_NONE = 1 << 0,
    /// Gives `%7` the id 7; named ids fill the gaps.
    SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS = 1 << 1,
}

/// Assembles `length` bytes of text, or those before a NUL. The module gets the newest version that the context's
/// environment takes, and is not validated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextToBinary(
    context: Option<&spv_context_t>,
    text: *const c_char,
    length: usize,
    binary: Option<&mut MaybeUninit<*mut spv_binary_t>>,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    let options = SPV_TEXT_TO_BINARY_OPTION_NONE as u32;
    unsafe { spvTextToBinaryWithOptions(context, text, length, options, binary, diagnostic) }
}

/// `spvTextToBinary`, with bits of `spv_text_to_binary_options_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextToBinaryWithOptions(
    context: Option<&spv_context_t>,
    text: *const c_char,
    length: usize,
    options: u32,
    binary: Option<&mut MaybeUninit<*mut spv_binary_t>>,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    let bytes = unsafe { array(text.cast::<u8>(), length) }.split(|&byte| byte == 0).next().unwrap_or_default();
    let bytes = text::as_utf8(bytes);
    Subject::Text(&bytes).report(diagnostic, || {
        if text.is_null() {
            return Err(Diagnostic::error("text.missing", "`text` is a null pointer").into());
        }
        let options = AssembleOptions::default()
            .target_env(required(context, "context")?.env)
            .preserve_numeric_ids(options & SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS as u32 != 0);
        required(binary, "binary")?.write(hand_out_binary(text::assemble_only(&bytes, &options)?));
        Ok(())
    })
}

/// Bits for the `options` of `spvBinaryToText`.
#[repr(C)]
pub enum spv_binary_to_text_options_t {
    #[allow(dead_code, reason = "it asks for nothing")]
    SPV_BINARY_TO_TEXT_OPTION_NONE = 1 << 0,
    /// Writes the text to standard output, and stores none.
    SPV_BINARY_TO_TEXT_OPTION_PRINT = 1 << 1,
    /// Adds a terminal's colour codes.
    SPV_BINARY_TO_TEXT_OPTION_COLOR = 1 << 2,
    /// Lines the opcodes up in a column.
    SPV_BINARY_TO_TEXT_OPTION_INDENT = 1 << 3,
    /// Adds each instruction's byte offset.
    SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET = 1 << 4,
    /// Leaves out the comments that describe the header.
    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER = 1 << 5,
    /// Writes `%float`, not `%6`.
    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES = 1 << 6,
    /// Adds section headings, and each id's decorations.
    SPV_BINARY_TO_TEXT_OPTION_COMMENT = 1 << 7,
    /// Indents each block by its depth in structured control flow.
    SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT = 1 << 8,
    /// Prints blocks in the order of structured control flow.
    SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS = 1 << 9,
    /// Prints an instruction that the grammar lacks as `OpUnknown`; otherwise it is an error.
    SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES = 1 << 10,
}

/// A disassembly. Free it with `spvTextDestroy`.
#[repr(C)]
pub struct spv_text_t {
    str: *const c_char,
    /// In bytes, without the NUL that follows.
    length: usize,
}

unsafe extern "C" {
    /// C's own buffer keeps the text in order with what the program prints.
    safe fn putchar(byte: c_int) -> c_int;
}

/// Disassembles a module of either byte order. `options` holds bits of `spv_binary_to_text_options_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryToText(
    context: Option<&spv_context_t>,
    binary: *const u32,
    word_count: usize,
    options: u32,
    text: Option<&mut MaybeUninit<*mut spv_text_t>>,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    let words = unsafe { words(binary, word_count) };
    Subject::binary(&words).report(diagnostic, || {
        required(context, "context")?;
        let mut listing = disassemble(&words, options)?;
        if options & SPV_BINARY_TO_TEXT_OPTION_PRINT as u32 != 0 {
            listing.into_iter().for_each(|byte| _ = putchar(byte.into()));
            return Ok(());
        }
        let length = listing.len();
        listing.push(0);
        required(text, "text")?.write(hand_out(listing, |start| spv_text_t { str: start.cast(), length }));
        Ok(())
    })
}

fn disassemble(words: &[u32], bits: u32) -> Result<Vec<u8>, Error> {
    let has = |option: spv_binary_to_text_options_t| bits & option as u32 != 0;
    let options = DisassembleOptions {
        header: !has(SPV_BINARY_TO_TEXT_OPTION_NO_HEADER),
        indent: has(SPV_BINARY_TO_TEXT_OPTION_INDENT),
        friendly_names: has(SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES),
        nested_indent: has(SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT),
        reorder_blocks: has(SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS),
        offsets: has(SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET),
        comments: has(SPV_BINARY_TO_TEXT_OPTION_COMMENT),
        color: has(SPV_BINARY_TO_TEXT_OPTION_COLOR),
        handle_unknown_opcodes: has(SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES),
        ..DisassembleOptions::default()
    };
    text::disassemble(&Module::parse(words)?, &options)
}

/// Frees a disassembly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextDestroy(text: *mut spv_text_t) {
    unsafe { take_back::<_, u8>(text) }
}

/// An instruction's name without its `Op`, or "unknown".
#[unsafe(no_mangle)]
pub extern "C" fn spvOpcodeString(opcode: u32) -> *const c_char {
    static NAMES: LazyLock<FxHashMap<u32, CString>> = LazyLock::new(|| {
        Op::all().iter().map(|spec| (spec.number.into(), c_string(&spec.name["Op".len()..]))).collect()
    });
    NAMES.get(&opcode).map_or(c"unknown", CString::as_c_str).as_ptr()
}
