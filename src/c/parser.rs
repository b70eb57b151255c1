//! A binary, one instruction at a time.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use spv_fp_encoding_t::*;
use spv_number_kind_t::*;

use super::boundary::{array, number, words};
use super::diagnostics::{Subject, required, spv_diagnostic_t};
use super::environment::spv_context_t;
use super::operand_types::{operand_type, set_type, spv_ext_inst_type_t, spv_operand_type_t};
use super::results::spv_result_t;
use crate::binary::{HEADER_WORDS, Instruction, MAGIC, Module, instruction_offsets};
use crate::diagnostic::Error;
use crate::grammar::{ExtSet, FPEncoding, Op, OperandKind};

/// The encoding that a float type names. One that names none is IEEE 754, and has `SPV_FP_ENCODING_UNKNOWN`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "the numbers must be SPIRV-Tools'")]
pub enum spv_fp_encoding_t {
    SPV_FP_ENCODING_UNKNOWN,
    SPV_FP_ENCODING_IEEE754_BINARY16,
    SPV_FP_ENCODING_IEEE754_BINARY32,
    SPV_FP_ENCODING_IEEE754_BINARY64,
    SPV_FP_ENCODING_BFLOAT16,
    SPV_FP_ENCODING_FLOAT8_E4M3,
    SPV_FP_ENCODING_FLOAT8_E5M2,
    SPV_FP_ENCODING_FLOAT6_E2M3,
    SPV_FP_ENCODING_FLOAT6_E3M2,
    SPV_FP_ENCODING_FLOAT4_E2M1,
    SPV_FP_ENCODING_FLOAT8_UNSIGNED_E8M0,
    SPV_FP_ENCODING_MXINT8,
}

/// The byte order that a binary is stored in.
#[repr(C)]
pub enum spv_endianness_t {
    SPV_ENDIANNESS_LITTLE,
    SPV_ENDIANNESS_BIG,
}

/// What sort of number a literal is.
#[repr(C)]
pub enum spv_number_kind_t {
    SPV_NUMBER_NONE,
    SPV_NUMBER_UNSIGNED_INT,
    SPV_NUMBER_SIGNED_INT,
    SPV_NUMBER_FLOATING,
}

/// Where an operand is among its instruction's words, and what it is.
#[repr(C)]
pub struct spv_parsed_operand_t {
    offset: u16,
    num_words: u16,
    r#type: spv_operand_type_t,
    number_kind: spv_number_kind_t,
    /// Zero unless it is a number.
    number_bit_width: u32,
    fp_encoding: spv_fp_encoding_t,
}

/// An instruction. It and its arrays last until the callback returns.
#[repr(C)]
pub struct spv_parsed_instruction_t {
    /// From the opcode on, in native byte order.
    words: *const u32,
    num_words: u16,
    opcode: u16,
    /// The set, if this is an extended instruction.
    ext_inst_type: spv_ext_inst_type_t,
    /// Zero if it has no result type.
    type_id: u32,
    /// Zero if it has no result.
    result_id: u32,
    /// The result type and the result are among them.
    operands: *const spv_parsed_operand_t,
    num_operands: u16,
}

/// The five words of a module's header.
#[repr(C)]
pub struct spv_parsed_header_t {
    magic: u32,
    version: u32,
    generator: u32,
    bound: u32,
    reserved: u32,
}

/// Is given a module's header.
pub type spv_parsed_header_fn_t = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        endianness: spv_endianness_t,
        magic: u32,
        version: u32,
        generator: u32,
        id_bound: u32,
        reserved: u32,
    ) -> MaybeUninit<spv_result_t>,
>;

/// Is given one instruction.
pub type spv_parsed_instruction_fn_t = Option<
    unsafe extern "C" fn(user_data: *mut c_void, instruction: &spv_parsed_instruction_t) -> MaybeUninit<spv_result_t>,
>;

/// Gives the header to `on_header`, and then each instruction to `on_instruction`, up to the first that is malformed.
/// Either may be null. One that returns anything but `SPV_SUCCESS` ends the parse with that result, and no diagnostic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryParse(
    context: Option<&spv_context_t>,
    user_data: *mut c_void,
    binary: *const u32,
    word_count: usize,
    on_header: spv_parsed_header_fn_t,
    on_instruction: spv_parsed_instruction_fn_t,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> MaybeUninit<spv_result_t> {
    let is_big = unsafe { array(binary, word_count) }.first() == Some(&MAGIC.to_be());
    let endianness =
        if is_big { spv_endianness_t::SPV_ENDIANNESS_BIG } else { spv_endianness_t::SPV_ENDIANNESS_LITTLE };
    let words = unsafe { words(binary, word_count) };
    let mut stopped_with = None;
    let result = Subject::binary(&words).report(diagnostic, || {
        required(context, "context")?;
        let (module, fault) = parse_up_to_fault(&words)?;
        let header = on_header.map(|callback| {
            let spv_parsed_header_t { magic, version, generator, bound, reserved } = header(&module);
            unsafe { callback(user_data, endianness, magic, version, generator, bound, reserved) }
        });
        let mut operands = Vec::new();
        let instructions = module.instructions().map_while(|instruction| {
            Some(unsafe { on_instruction?(user_data, &parsed(&module, instruction, &mut operands)) })
        });
        let mut answers = header.into_iter().chain(instructions);
        stopped_with = answers.find(|&answer| number(answer) != spv_result_t::SPV_SUCCESS as c_int);
        fault.filter(|_| stopped_with.is_none()).map_or(Ok(()), Err)
    });
    stopped_with.unwrap_or(MaybeUninit::new(result))
}

/// The instructions before the first that is malformed or unknown, and its error. Fails if the header is at fault.
fn parse_up_to_fault(mut words: &[u32]) -> Result<(Module<'_>, Option<Error>), Error> {
    let mut fault = None;
    // A malformed instruction is found first, and then an unknown one before it.
    loop {
        let error = match Module::parse(words) {
            Ok(module) => match module.first_unknown() {
                Some(unknown) => unknown.clone().into(),
                None => return Ok((module, fault)),
            },
            Err(error) => error,
        };
        let blamed = error.diagnostics[0].place.instruction;
        let Some(end) = blamed.and_then(|index| instruction_offsets(words).nth(index as usize)) else {
            return Err(error);
        };
        (words, fault) = (&words[..end as usize], Some(error));
    }
}

fn header(module: &Module<'_>) -> spv_parsed_header_t {
    let &[magic, version, generator, bound, reserved] =
        module.words().first_chunk::<HEADER_WORDS>().expect("a module has a header");
    spv_parsed_header_t { magic, version, generator, bound, reserved }
}

/// The result points into `operands`.
fn parsed(
    module: &Module<'_>,
    instruction: Instruction<'_>,
    operands: &mut Vec<spv_parsed_operand_t>,
) -> spv_parsed_instruction_t {
    let (type_id, result_id) = (instruction.type_id(), instruction.result_id());
    let results = [(OperandKind::IdResultType, type_id), (OperandKind::IdResult, result_id)];
    let results = results.into_iter().filter(|&(_, id)| id != 0).map(|(kind, _)| (kind, 1));
    let mut offset = 1;
    operands.clear();
    for (kind, num_words) in results.chain(instruction.operands().map(|it| (it.kind, it.words.len() as u16))) {
        let (number_kind, number_bit_width, fp_encoding) = number_form(module, instruction, kind);
        let r#type = operand_type(kind);
        operands.push(spv_parsed_operand_t { offset, num_words, r#type, number_kind, number_bit_width, fp_encoding });
        offset += num_words;
    }
    let set = instruction.ext_set().filter(|_| instruction.op().is_ext_inst());
    spv_parsed_instruction_t {
        words: instruction.words().as_ptr(),
        num_words: offset,
        opcode: instruction.op().0,
        ext_inst_type: set_type(set.unwrap_or(ExtSet::Unknown)),
        type_id,
        result_id,
        operands: operands.as_ptr(),
        num_operands: operands.len() as u16,
    }
}

/// The sort, the width and the encoding of an operand's number.
fn number_form(
    module: &Module<'_>,
    instruction: Instruction<'_>,
    kind: OperandKind,
) -> (spv_number_kind_t, u32, spv_fp_encoding_t) {
    let declaration = match kind {
        OperandKind::LiteralInteger => return (SPV_NUMBER_UNSIGNED_INT, 32, SPV_FP_ENCODING_UNKNOWN),
        OperandKind::LiteralFloat => return (SPV_NUMBER_FLOATING, 32, SPV_FP_ENCODING_UNKNOWN),
        OperandKind::LiteralContextDependentNumber => module.literal_declaration(instruction),
        _ => None,
    };
    match declaration.map(|ty| (ty.op(), ty.args())) {
        Some((Op::TypeInt, &[width, 0])) => (SPV_NUMBER_UNSIGNED_INT, width, SPV_FP_ENCODING_UNKNOWN),
        Some((Op::TypeInt, &[width, _])) => (SPV_NUMBER_SIGNED_INT, width, SPV_FP_ENCODING_UNKNOWN),
        Some((Op::TypeFloat, &[width])) => (SPV_NUMBER_FLOATING, width, SPV_FP_ENCODING_UNKNOWN),
        Some((Op::TypeFloat, &[width, named])) => (SPV_NUMBER_FLOATING, width, encoding(FPEncoding(named))),
        _ => (SPV_NUMBER_NONE, 0, SPV_FP_ENCODING_UNKNOWN),
    }
}

fn encoding(named: FPEncoding) -> spv_fp_encoding_t {
    match named {
        FPEncoding::BFloat16KHR => SPV_FP_ENCODING_BFLOAT16,
        FPEncoding::Float8E4M3EXT => SPV_FP_ENCODING_FLOAT8_E4M3,
        FPEncoding::Float8E5M2EXT => SPV_FP_ENCODING_FLOAT8_E5M2,
        FPEncoding::Float6E2M3EXT => SPV_FP_ENCODING_FLOAT6_E2M3,
        FPEncoding::Float6E3M2EXT => SPV_FP_ENCODING_FLOAT6_E3M2,
        FPEncoding::Float4E2M1EXT => SPV_FP_ENCODING_FLOAT4_E2M1,
        FPEncoding::Float8UnsignedE8M0EXT => SPV_FP_ENCODING_FLOAT8_UNSIGNED_E8M0,
        FPEncoding::MXInt8EXT => SPV_FP_ENCODING_MXINT8,
        _ => SPV_FP_ENCODING_UNKNOWN,
    }
}
