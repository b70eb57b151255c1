//! Optimizing.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use spv_message_level_t::*;

use super::boundary::{array, guarded, hand_out_binary, spv_binary_t, string, words};
use super::diagnostics::{Subject, required, spv_position_t};
use super::environment::{spv_target_env, target_env};
use super::results::spv_result_t;
use super::validator_options::spv_validator_options_t;
use crate::api::flags::Flags;
use crate::api::{OptimizeOptions, Optimized, ValidateOptions, optimize};
use crate::binary::{MAX_ID_BOUND, Module};
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::grammar::TargetEnv;
use crate::passes;

/// What holds for a run, whatever its passes.
#[derive(Clone)]
pub struct spv_optimizer_options_t {
    run_validator: bool,
    validator: spv_validator_options_t,
    max_id_bound: u32,
    preserve_bindings: bool,
    preserve_spec_constants: bool,
}

/// Makes options that validate, and preserve nothing that is unused.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsCreate() -> Box<spv_optimizer_options_t> {
    Box::new(spv_optimizer_options_t {
        run_validator: true,
        validator: spv_validator_options_t::default(),
        max_id_bound: MAX_ID_BOUND,
        preserve_bindings: false,
        preserve_spec_constants: false,
    })
}

/// Frees the options.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsDestroy(options: Option<Box<spv_optimizer_options_t>>) {
    drop(options);
}

/// Whether the input and the output are validated.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetRunValidator(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    if let Some(options) = options {
        options.run_validator = on;
    }
}

/// Validates with a copy of `validator`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetValidatorOptions(
    options: Option<&mut spv_optimizer_options_t>,
    validator: Option<&spv_validator_options_t>,
) {
    if let Some(options) = options {
        options.validator = validator.cloned().unwrap_or_default();
    }
}

/// A run fails if it would raise the module's id bound past `bound`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetMaxIdBound(options: Option<&mut spv_optimizer_options_t>, bound: u32) {
    if let Some(options) = options {
        options.max_id_bound = bound;
    }
}

/// Keeps unused variables that have a descriptor set or a binding.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetPreserveBindings(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    if let Some(options) = options {
        options.preserve_bindings = on;
    }
}

/// Keeps unused specialization constants.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetPreserveSpecConstants(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    if let Some(options) = options {
        options.preserve_spec_constants = on;
    }
}

/// How much a message matters. None ends the program.
#[repr(C)]
#[allow(dead_code, reason = "the numbers must be SPIRV-Tools'")]
pub enum spv_message_level_t {
    SPV_MSG_FATAL,
    /// A bug in spvlab.
    SPV_MSG_INTERNAL_ERROR,
    SPV_MSG_ERROR,
    SPV_MSG_WARNING,
    SPV_MSG_INFO,
    SPV_MSG_DEBUG,
}

/// Is given each error and warning, on the thread that made the call. `source` is empty, and the pointers last until it
/// returns.
pub type spv_message_consumer = Option<
    unsafe extern "C" fn(
        level: spv_message_level_t,
        source: *const c_char,
        position: &spv_position_t,
        message: *const c_char,
    ),
>;

/// A list of passes. It can be run any number of times, and on several threads at once.
pub struct spv_optimizer_t {
    env: TargetEnv,
    consumer: spv_message_consumer,
    flags: Vec<String>,
}

/// Makes an optimizer that has no passes; null if `env` is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerCreate(env: MaybeUninit<spv_target_env>) -> Option<Box<spv_optimizer_t>> {
    Some(Box::new(spv_optimizer_t { env: target_env(env)?, consumer: None, flags: Vec::new() }))
}

/// Frees an optimizer.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerDestroy(optimizer: Option<Box<spv_optimizer_t>>) {
    drop(optimizer);
}

/// Says where messages go. With no consumer, they go nowhere.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerSetMessageConsumer(
    optimizer: Option<&mut spv_optimizer_t>,
    consumer: spv_message_consumer,
) {
    if let Some(optimizer) = optimizer {
        optimizer.consumer = consumer;
    }
}

/// Adds the passes of `--legalize-hlsl`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterLegalizationPasses(optimizer: Option<&mut spv_optimizer_t>) {
    register(optimizer, &["--legalize-hlsl"]);
}

/// Adds the passes of `-O`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterPerformancePasses(optimizer: Option<&mut spv_optimizer_t>) {
    register(optimizer, &["-O"]);
}

/// Adds the passes of `-Os`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterSizePasses(optimizer: Option<&mut spv_optimizer_t>) {
    register(optimizer, &["-Os"]);
}

/// Adds what a flag of `spvlab opt` asks for: a pass as `--name` or `--name=value`, a level, `--fp`, `--goal` or
/// `--disable`. For any other flag it tells the consumer why not, and returns false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassFromFlag(
    optimizer: Option<&mut spv_optimizer_t>,
    flag: *const c_char,
) -> bool {
    register(optimizer, &[unsafe { string(flag) }.to_string_lossy()])
}

/// `spvOptimizerRegisterPassFromFlag` for each flag, up to the first that it refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassesFromFlags(
    optimizer: Option<&mut spv_optimizer_t>,
    flags: *mut *const c_char,
    flag_count: usize,
) -> bool {
    let flags = unsafe { array(flags, flag_count) }.iter().map(|&flag| unsafe { string(flag) }.to_string_lossy());
    register(optimizer, &flags.collect::<Vec<_>>())
}

/// `spvOptimizerRegisterPassesFromFlags`; and all of the optimizer's passes then keep the unused variables that an entry
/// point lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(
    optimizer: Option<&mut spv_optimizer_t>,
    flags: *mut *const c_char,
    flag_count: usize,
) -> bool {
    let Some(optimizer) = optimizer else { return false };
    optimizer.flags.push("--preserve-interface".into());
    unsafe { spvOptimizerRegisterPassesFromFlags(Some(optimizer), flags, flag_count) }
}

fn register(optimizer: Option<&mut spv_optimizer_t>, flags: &[impl AsRef<str>]) -> bool {
    let Some(optimizer) = optimizer else { return false };
    for flag in flags.iter().map(AsRef::as_ref) {
        if let Err(error) = guarded(|| check_flag(flag)).and_then(|checked| checked) {
            optimizer.tell(Subject::binary(&[]), &error.diagnostics);
            return false;
        }
        optimizer.flags.push(flag.into());
    }
    true
}

fn check_flag(flag: &str) -> Result<(), Error> {
    if flag.starts_with("--preserve-") || flag == "--" {
        return Err(Error::usage(format!("`{flag}` is not a pass")));
    }
    passes::Options::default().with_flags([flag]).map(drop)
}

/// Validates a module, and runs the passes on it. Null `options` are the default ones. Any failure gives
/// `SPV_ERROR_INTERNAL`, and the consumer is told why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRun(
    optimizer: Option<&spv_optimizer_t>,
    binary: *const u32,
    word_count: usize,
    optimized_binary: Option<&mut MaybeUninit<*mut spv_binary_t>>,
    options: Option<&spv_optimizer_options_t>,
) -> spv_result_t {
    let Some(optimizer) = optimizer else { return spv_result_t::SPV_ERROR_INTERNAL };
    let words = unsafe { words(binary, word_count) };
    let options = options.cloned().unwrap_or_else(|| *spvOptimizerOptionsCreate());
    let outcome = guarded(|| {
        let out = required(optimized_binary, "optimized_binary")?;
        let Optimized { binary, diagnostics, .. } = optimizer.run(&words, &options)?;
        out.write(hand_out_binary(binary));
        Ok(diagnostics)
    });
    let (result, diagnostics) = match outcome.and_then(|outcome| outcome) {
        Ok(warnings) => (spv_result_t::SPV_SUCCESS, warnings),
        Err(error) => (spv_result_t::SPV_ERROR_INTERNAL, error.diagnostics),
    };
    optimizer.tell(Subject::Binary { words: &words, friendly_names: options.validator.friendly_names }, &diagnostics);
    result
}

impl spv_optimizer_t {
    fn run(&self, words: &[u32], given: &spv_optimizer_options_t) -> Result<Optimized, Error> {
        let mut options = OptimizeOptions::no_passes().skip_validation(!given.run_validator);
        options.validation = ValidateOptions(given.validator.rules.clone());
        options.passes.preserve_bindings = given.preserve_bindings;
        options.passes.preserve_spec_constants = given.preserve_spec_constants;
        let optimized = optimize(words, &options.target_env(self.env).with_flags(&self.flags)?)?;
        let [before, after] = [words, &optimized.binary].map(|words| words[BOUND_WORD]);
        if after > before {
            Module::parse(&optimized.binary)?.check_id_bound(given.max_id_bound)?;
        }
        Ok(optimized)
    }

    fn tell(&self, subject: Subject<'_>, diagnostics: &[Diagnostic]) {
        let Some(consumer) = self.consumer else { return };
        for (found, (position, message)) in diagnostics.iter().zip(subject.describe(diagnostics)) {
            let level = match found.severity {
                Severity::Warning => SPV_MSG_WARNING,
                Severity::Error if found.code.starts_with("internal.") => SPV_MSG_INTERNAL_ERROR,
                Severity::Error => SPV_MSG_ERROR,
            };
            unsafe { consumer(level, c"".as_ptr(), &position, message.as_ptr()) };
        }
    }
}

/// Where the header has the id bound.
const BOUND_WORD: usize = 3;
