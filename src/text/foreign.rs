//! Names what an input is when it is not SPIR-V, and how to get SPIR-V from it.

use super::dump;
use super::lexer::{Lexer, Token};
use super::vocabulary::{closest, opcode_without_prefix};
use crate::binary::MAGIC;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::Op;

/// How much of a text is searched for the marks of another language.
const SAMPLE_BYTES: usize = 64 << 10;

const FROM_HLSL: &str = "compile the HLSL source with `dxc -spirv`";
const FROM_LLVM: &str = "translate it with `llc -mtriple=spirv64 -filetype=obj` or `llvm-spirv`";

/// First bytes, format and remedy.
const BINARIES: [(&[u8], &str, &str); 7] = [
    (b"DXBC", "a DXIL or DXBC container", FROM_HLSL),
    (b"DXIL", "DXIL", FROM_HLSL),
    (b"BC\xC0\xDE", "LLVM bitcode or bare DXIL", FROM_LLVM),
    (b"MTLB", "a Metal library", "compile the shader's source to SPIR-V"),
    (b"\x7FELF", "an ELF file", "extract the module from it"),
    (b"\x1F\x8B", "a gzip archive", "unpack it first"),
    (b"PK\x03\x04", "a zip archive", "unpack it first"),
];

/// Marks, language and remedy. The first language with a mark in the text is named.
const SOURCES: [(&[&str], &str, &str); 8] = [
    (&["version https://git-lfs"], "a Git LFS pointer", "fetch the file with `git lfs pull`"),
    (&["dxil-ms-dx", "@dx.op.", "!dx."], "DXIL", FROM_HLSL),
    (&["target triple", "target datalayout", "; ModuleID"], "LLVM IR", FROM_LLVM),
    (&["#version"], "GLSL", "compile it with `glslang -V` or `glslc`"),
    (
        &["@vertex", "@fragment", "@compute", "@group(", "@location(", "var<", "<f32>", "-> f32", "-> vec"],
        "WGSL",
        "compile it with `naga` or `tint`",
    ),
    (&["__kernel", "kernel void", "get_global_id"], "OpenCL C", "compile it with `clang --target=spirv64`"),
    (
        &["SV_", "cbuffer", "numthreads", "register(", "float4", "float3", "Texture2D", "StructuredBuffer"],
        "HLSL",
        "compile it with `dxc -spirv` or `slangc`",
    ),
    (&["gl_", "layout(", "layout (", "vec4", "vec3", "void main"], "GLSL", "compile it with `glslang -V` or `glslc`"),
];

fn refusal(what: &str, remedy: &str) -> Result<(), Error> {
    let error = Diagnostic::error("input.not-spirv", format!("the input looks like {what}, not SPIR-V"));
    Err(error.note(remedy, Place::default()).into())
}

pub fn refuse_binary(bytes: &[u8]) -> Result<(), Error> {
    let found = BINARIES.iter().find(|(start, ..)| bytes.starts_with(start));
    found.map_or(Ok(()), |(_, what, remedy)| refusal(what, remedy))
}

pub fn refuse_non_text(text: &[u8]) -> Result<(), Error> {
    if text.starts_with(&MAGIC.to_le_bytes()[..3]) {
        return refusal("a binary that was cut short or re-encoded as text", "write it with `-o`, not a shell's `>`");
    }
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let first_word = Lexer::new(text).next().map_or(&[][..], |word| word.text);
    if text.iter().take(256).any(|&byte| byte == 0) || first_word.iter().take(4).any(is_binary) {
        let message = format!(
            "the input holds bytes that no text has, and does not start with SPIR-V's magic number {MAGIC:#010x}"
        );
        return Err(Diagnostic::error("binary.magic", message).into());
    }
    Ok(())
}

/// For a text that [`dump::read`] does not take. Its offsets must not pass for an array's elements.
pub fn refuse_dump(text: &[u8]) -> Result<(), Error> {
    if dump::has_first_offset(text) {
        return refusal(
            "a hex dump of some other file, or a dump in another base",
            "`xxd` shows SPIR-V as `0302 2307 ...`",
        );
    }
    Ok(())
}

pub fn is_opcode(word: Token<'_>) -> bool {
    word.text.strip_prefix(b"Op").and_then(opcode_without_prefix).is_some()
}

/// Passes any text in which a line is an instruction, and text of no known language that tries to be assembly.
pub fn refuse_source(text: &[u8]) -> Result<(), Error> {
    let sample = String::from_utf8_lossy(&text[..text.len().min(SAMPLE_BYTES)]);
    if sample.lines().any(is_instruction) {
        return Ok(());
    }
    match SOURCES.iter().find(|(marks, ..)| marks.iter().any(|mark| sample.contains(mark))) {
        Some((_, what, remedy)) => refusal(what, remedy),
        None if resembles_assembly(text) => Ok(()),
        None => refusal("plain text", "give a binary, its assembly, or its words as an array or a hex dump"),
    }
}

/// `OpImage picture;` is a declaration in a language of C's family.
fn is_instruction(line: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default().trim_end();
    !code.ends_with([';', ',', '{', '}', ')']) && Lexer::new(code.as_bytes()).take(3).any(is_opcode)
}

/// Whether the assembler's errors would help: some word is spelt as assembly is, or the first is nearly an opcode.
fn resembles_assembly(text: &[u8]) -> bool {
    let is_nearly_opcode = |word: Token<'_>| {
        opcode_without_prefix(word.text).is_some()
            || closest(word.as_str(), &mut Op::all().iter().map(|spec| spec.name)).is_some()
    };
    Lexer::new(text).any(|word| word.looks_like_opcode() || word.text[0] == b'%')
        || Lexer::new(text).next().is_some_and(is_nearly_opcode)
}
