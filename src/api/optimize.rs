//! The optimizer, with validation before it and observers beside it.

use std::borrow::Cow;

use serde::Serialize;

use super::check_passes::CheckAfterAll;
use super::flags::{Flag, Flags, Given};
use super::observers::{Everyone, ValidateAfterAll};
use super::validate::{ValidateOptions, Validation};
use crate::binary::{Instruction, Module, instruction_offsets};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Capability, Op, TargetEnv};
use crate::ir::FpMode;
use crate::passes::{self, MovedBinding, Observer};
use crate::text::{Input, Source};

/// What the standard pipeline aims for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// Code that runs fast: `-O`.
    Speed,
    /// The smallest code: `-Os`.
    Size,
}

/// Which passes to run, and how. The default is [`Level::Speed`].
#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    pub(crate) passes: passes::Options,
    pub(crate) validation: ValidateOptions,
    pub(super) skip_validation: bool,
    pub(super) validate_after_all: bool,
    pub(super) check: bool,
}

/// An optimized module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Optimized {
    /// Its words.
    #[cfg_attr(test, ts(type = "Binary"))]
    pub binary: Vec<u32>,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// How much it shrank.
    pub stats: Stats,
    /// The descriptors that `--for-webgpu` or `--resolve-binding-conflicts` gave another binding.
    #[cfg_attr(test, ts(rename = "movedBindings", as = "Option<Vec<MovedBinding>>", optional))]
    pub moved_bindings: Vec<MovedBinding>,
}

/// A module's size before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Stats {
    /// The input's.
    pub before: Size,
    /// The output's.
    pub after: Size,
}

/// The size of a binary, and what it costs to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
#[serde(rename_all = "camelCase")]
pub struct Size {
    /// All its instructions, in functions or not.
    pub instructions: usize,
    /// Its length, with the header.
    pub bytes: usize,
    /// An estimate of the work of one invocation of each entry point, in scalar operations. It takes every loop to go
    /// round eight times, so it compares versions of one module, and is no time.
    pub estimated_cost: u64,
}

impl Size {
    pub(crate) fn of(words: &[u32], estimated_cost: u64) -> Self {
        Self { instructions: instruction_offsets(words).count(), bytes: size_of_val(words), estimated_cost }
    }
}

/// Validates a module, optimizes it, and validates the result. The error of an invalid module has the validator's
/// diagnostics.
///
/// ```
/// use spvlab::{OptimizeOptions, disassemble, optimize};
///
/// let shader = r#"
///             OpCapability Shader
///             OpMemoryModel Logical GLSL450
///             OpEntryPoint GLCompute %main "main"
///             OpExecutionMode %main LocalSize 1 1 1
///     %void = OpTypeVoid
///     %type = OpTypeFunction %void
///      %int = OpTypeInt 32 1
///      %one = OpConstant %int 1
///     %main = OpFunction %void None %type
///    %entry = OpLabel
///   %unused = OpIAdd %int %one %one
///             OpReturn
///             OpFunctionEnd"#;
/// let optimized = optimize(shader, &OptimizeOptions::default())?;
/// assert!(!disassemble(&optimized.binary, &Default::default())?.contains("OpIAdd"));
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn optimize<'a>(input: impl Into<Input<'a>>, options: &OptimizeOptions) -> Result<Optimized, Error> {
    options.run(&options.read(input.into())?, Vec::new())
}

impl OptimizeOptions {
    /// The standard pipeline.
    #[must_use]
    pub fn new(level: Level) -> Self {
        Self::from_flags([if level == Level::Speed { "-O" } else { "-Os" }]).expect("both are flags")
    }

    /// The options that these flags of `spvlab opt` stand for. As there, no flags means no passes.
    ///
    /// ```
    /// let options = spvlab::OptimizeOptions::from_flags(["-O", "--preserve-bindings", "--fp=strict"])?;
    /// # Ok::<(), spvlab::Error>(())
    /// ```
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::no_passes().with_flags(flags)
    }

    /// Validates the input for `env`, and keeps the output valid there.
    #[must_use]
    pub fn target_env(mut self, env: TargetEnv) -> Self {
        (self.passes.target_env, self.validation.0.target_env) = (env, env);
        self
    }

    /// Sets how freely float arithmetic may be rewritten.
    #[must_use]
    pub fn fp(mut self, mode: FpMode) -> Self {
        self.passes.fp = mode;
        self
    }

    /// Leaves out a rule, a family of rules or a pass, as `--disable` does.
    pub fn disable(self, name: &str) -> Result<Self, Error> {
        self.with_flags(["--disable", name])
    }

    /// Validates neither the input nor the output. An invalid input then gives a poorer error, or an invalid output.
    #[must_use]
    pub fn skip_validation(self, skip_validation: bool) -> Self {
        Self { skip_validation, ..self }
    }

    pub(crate) fn no_passes() -> Self {
        let (passes, validation) = Default::default();
        Self { passes, validation, skip_validation: false, validate_after_all: false, check: false }
    }

    pub(crate) fn read<'i>(&self, input: Input<'i>) -> Result<Source<'i>, Error> {
        if self.skip_validation { Source::read_for(input, self.passes.target_env) } else { self.validation.read(input) }
    }

    /// Optimizes `source`. `observers` see each pass, in their order, before the checks that the options ask for.
    pub(crate) fn run(&self, source: &Source, observers: Vec<&mut dyn Observer>) -> Result<Optimized, Error> {
        let module = source.module()?;
        module.check_id_bound(self.validation.0.limits.id_bound)?;
        // No pass can be blamed for a module that was invalid to begin with.
        let is_trusted = self.skip_validation && !self.validate_after_all && !self.check;
        let (mut validation, mut unless_unlinked) = (Cow::Borrowed(&self.validation), None);
        if self.passes.legalizes() {
            validation.to_mut().0.before_hlsl_legalization = true;
        }
        let mut diagnostics = match if is_trusted { Ok(Vec::new()) } else { validation.check(source, &module) } {
            // Vulkan forbids the Linkage that LLVM declares for its intrinsics, but legalizing may remove it.
            Err(error) if error.diagnostics.iter().all(|found| is_about_linkage(&module, found)) => {
                validation.to_mut().0.allow.push(error.diagnostics[0].code.into());
                unless_unlinked = Some(error);
                validation.check(source, &module)?
            }
            verdict => verdict?,
        };

        let mut validator = self.validate_after_all.then(|| ValidateAfterAll::new(&validation, source.names(&module)));
        let mut checker = self.check.then(|| CheckAfterAll::new(self, module.words()));
        let mut everyone = Everyone::new(observers);
        everyone.add(validator.as_mut());
        everyone.add(checker.as_mut());
        let is_valid = !is_trusted && self.validation.0.allow.is_empty();
        let verifies = is_valid && (self.validate_after_all || cfg!(debug_assertions));
        let mut output =
            passes::optimize(&module, &self.passes, verifies, everyone.observer()).map_err(|e| source.located(e))?;
        if !is_trusted && !self.passes.requests.is_empty() {
            self.validate_output(source, &module, Cow::Borrowed(&validation), &output.words)?;
        }
        output.diagnostics.extend(checker.map(CheckAfterAll::finish).transpose()?.unwrap_or_default());
        if let Some(error) = unless_unlinked
            && Module::parse(&output.words)?.instructions().any(declares_linkage)
        {
            return Err(error);
        }

        source.locate(&mut output.diagnostics);
        diagnostics.append(&mut output.diagnostics);
        let (before, after) = (Size::of(module.words(), output.costs[0]), Size::of(&output.words, output.costs[1]));
        Ok(Optimized {
            stats: Stats { before, after },
            binary: output.words,
            diagnostics,
            moved_bindings: output.moved_bindings,
        })
    }

    fn validate_output(
        &self,
        source: &Source,
        module: &Module<'_>,
        mut validation: Cow<'_, ValidateOptions>,
        output: &[u32],
    ) -> Result<(), Error> {
        if self.passes.legalizes() {
            validation.to_mut().0.before_hlsl_legalization = false;
        }
        if is_valid_output(output, &validation) {
            Ok(())
        } else if self.passes.legalizes() && !is_valid_output(module.words(), &validation) {
            Err(ValidateAfterAll::new(&validation, source.names(module)).blame_input(output))
        } else {
            Err(self.explain_invalid_output(source, module, &validation, output))
        }
    }

    /// Runs the passes again, to find the one to blame.
    fn explain_invalid_output(
        &self,
        source: &Source,
        module: &Module<'_>,
        validation: &ValidateOptions,
        output: &[u32],
    ) -> Error {
        let mut validator = ValidateAfterAll::new(validation, source.names(module));
        passes::optimize(module, &self.passes, false, Some(&mut validator))
            .err()
            .unwrap_or_else(|| validator.blame_writer(output))
    }
}

fn is_valid_output(words: &[u32], options: &ValidateOptions) -> bool {
    let verdict = |module| Validation::new(crate::validate::validate(&module, &options.0, &|id| id.to_string()));
    Module::parse(words).is_ok_and(|module| verdict(module).valid)
}

fn declares_linkage(instruction: Instruction<'_>) -> bool {
    instruction.op() == Op::Capability && instruction.arg(0) == Capability::Linkage.0
}

fn is_about_linkage(module: &Module<'_>, diagnostic: &Diagnostic) -> bool {
    let blamed = diagnostic.place.instruction.map(|index| module.instruction(index as usize));
    diagnostic.code == "environment.capability" && blamed.is_some_and(declares_linkage)
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self::new(Level::Speed)
    }
}

const SKIP_VALIDATION: Flag = Flag::switch("--skip-validation", "Validate neither the input nor the output");
const VALIDATE_AFTER_ALL: Flag =
    Flag::switch("--validate-after-all", "Validate after each pass, and name the one that breaks the module");
const CHECK: Flag =
    Flag::switch("--check", "Run the module after each pass, and name the one that changes its results");

impl Flags for OptimizeOptions {
    fn flags() -> Vec<Flag> {
        let own = vec![SKIP_VALIDATION, VALIDATE_AFTER_ALL, CHECK];
        [own, passes::Options::flags(), ValidateOptions::flags()].concat()
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--skip-validation" => self.skip_validation = true,
            "--validate-after-all" => self.validate_after_all = true,
            "--check" => self.check = true,
            "-Oconfig" => {
                return Err(Error::usage("only a command line can have -Oconfig: give the file's flags instead"));
            }
            _ if self.validation.apply(flag)? => {
                self.passes.target_env = self.validation.0.target_env;
                self.passes.allow_varying_offsets = self.validation.0.allow_offset_texture_operand;
            }
            _ => return self.passes.apply(flag),
        }
        Ok(true)
    }
}
