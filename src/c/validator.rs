//! Validating.

use std::cell::LazyCell;
use std::mem::MaybeUninit;

use super::boundary::{spv_const_binary_t, words};
use super::diagnostics::{Subject, required, spv_diagnostic_t};
use super::environment::spv_context_t;
use super::results::spv_result_t;
use super::validator_options::spv_validator_options_t;
use crate::api::Validation;
use crate::binary::Module;
use crate::diagnostic::Error;
use crate::text::Names;
use crate::validate::{Options, validate};

/// Checks a module against the specification, and against the context's environment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidate(
    context: Option<&spv_context_t>,
    binary: Option<&spv_const_binary_t>,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    unsafe { spvValidateWithOptions(context, None, binary, diagnostic) }
}

/// `spvValidate`, for an array of words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateBinary(
    context: Option<&spv_context_t>,
    binary: *const u32,
    word_count: usize,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    unsafe { spvValidate(context, Some(&spv_const_binary_t { code: binary, wordCount: word_count }), diagnostic) }
}

/// `spvValidate`, with options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateWithOptions(
    context: Option<&spv_context_t>,
    options: Option<&spv_validator_options_t>,
    binary: Option<&spv_const_binary_t>,
    diagnostic: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
) -> spv_result_t {
    let words = binary.map(|binary| unsafe { words(binary.code, binary.wordCount) }).unwrap_or_default();
    let spv_validator_options_t { rules, friendly_names } = options.cloned().unwrap_or_default();
    Subject::Binary { words: &words, friendly_names }.report(diagnostic, || {
        let rules = Options { target_env: required(context, "context")?.env, ..rules };
        let module = Module::parse(&words)?;
        let names = LazyCell::new(|| if friendly_names { Names::friendly(&module) } else { Names::default() });
        let verdict = Validation::new(validate(&module, &rules, &|id| names.name(id)));
        if verdict.valid { Ok(()) } else { Err(Error::input(verdict.diagnostics)) }
    })
}
