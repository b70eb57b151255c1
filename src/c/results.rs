//! What a function returns.

use spv_result_t::*;

/// How a call ended. Errors are negative.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "callbacks return the others")]
pub enum spv_result_t {
    SPV_SUCCESS = 0,
    SPV_UNSUPPORTED = 1,
    SPV_END_OF_STREAM = 2,
    SPV_WARNING = 3,
    SPV_FAILED_MATCH = 4,
    /// For a callback of `spvBinaryParse` that has seen enough.
    SPV_REQUESTED_TERMINATION = 5,
    SPV_ERROR_INTERNAL = -1,
    SPV_ERROR_OUT_OF_MEMORY = -2,
    SPV_ERROR_INVALID_POINTER = -3,
    SPV_ERROR_INVALID_BINARY = -4,
    SPV_ERROR_INVALID_TEXT = -5,
    SPV_ERROR_INVALID_TABLE = -6,
    SPV_ERROR_INVALID_VALUE = -7,
    SPV_ERROR_INVALID_DIAGNOSTIC = -8,
    SPV_ERROR_INVALID_LOOKUP = -9,
    SPV_ERROR_INVALID_ID = -10,
    SPV_ERROR_INVALID_CFG = -11,
    SPV_ERROR_INVALID_LAYOUT = -12,
    SPV_ERROR_INVALID_CAPABILITY = -13,
    SPV_ERROR_INVALID_DATA = -14,
    SPV_ERROR_MISSING_EXTENSION = -15,
    SPV_ERROR_WRONG_VERSION = -16,
    SPV_ERROR_FNVAR = -17,
}

/// The result that stands for a diagnostic's code: that of the code itself, or else of its family.
pub fn result_of(code: &str) -> spv_result_t {
    let family = code.split('.').next().unwrap_or_default();
    listed(code).or_else(|| listed(family)).unwrap_or(SPV_ERROR_INVALID_DATA)
}

/// SPIRV-Tools sorts faults by no stated rule. These are the results that it gives most often for each sort.
#[rustfmt::skip]
fn listed(name: &str) -> Option<spv_result_t> {
    Some(match name {
        "internal" => SPV_ERROR_INTERNAL,
        "usage" => SPV_ERROR_INVALID_POINTER,
        "text.unknown-opcode" => SPV_ERROR_INVALID_LOOKUP,
        "text" => SPV_ERROR_INVALID_TEXT,
        "binary" | "input" | "limit" => SPV_ERROR_INVALID_BINARY,
        "constant.literal" => SPV_ERROR_INVALID_VALUE,
        "flow" | "structure" => SPV_ERROR_INVALID_CFG,
        "layout" | "variable.storage-class" => SPV_ERROR_INVALID_LAYOUT,
        "capability" | "environment" => SPV_ERROR_INVALID_CAPABILITY,
        "extension.missing" => SPV_ERROR_MISSING_EXTENSION,
        "extension" | "version" | "environment.version" => SPV_ERROR_WRONG_VERSION,
        "binary.duplicate-id" | "binary.zero-id" | "block-layout" | "branch" | "call" | "chain" | "clspv" | "component"
        | "constant" | "cooperative-matrix" | "cooperative-memory" | "cooperative-vector" | "decoration" | "extended"
        | "function" | "heap" | "id" | "interface" | "load" | "logical-pointer" | "memory" | "misc" | "name" | "phi"
        | "pointer" | "resource" | "small-type" | "ssa" | "tensor-layout" | "type" | "variable" => SPV_ERROR_INVALID_ID,
        _ => return None,
    })
}
