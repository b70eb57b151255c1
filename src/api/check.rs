//! Comparing two modules by running both.

use super::flags::{Flag, Flags, Given};
use super::run::{SHARED_FLAGS, apply_shared};
use super::{OptimizeOptions, ValidateOptions};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::interpret::{self, CheckSettings, Comparison, Side};
use crate::ir::FpMode;
use crate::prove::{Proof, Prover};
use crate::text::Input;

/// What to compare, and how hard to try.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    settings: CheckSettings,
    validation: ValidateOptions,
    /// How the second module was made from the first.
    optimization: Option<OptimizeOptions>,
}

/// Runs both modules on the same generated inputs, and looks for one on which `after` does something that `before`
/// could not have done. Finding none is no proof. It fails if a module is invalid.
///
/// ```
/// let library = |op| format!(r#"
///     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     OpDecorate %f LinkageAttributes "f" Export
///     %int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int
///     %f = OpFunction %int None %signature  %x = OpFunctionParameter %int
///     %start = OpLabel  %y = {op} %int %x %x  OpReturnValue %y  OpFunctionEnd"#);
/// let verdict = |a, b| spvlab::check(&*library(a), &*library(b), &Default::default()).unwrap().verdict;
/// assert_eq!(verdict("OpBitwiseAnd", "OpBitwiseOr"), spvlab::Verdict::Same);
/// assert_eq!(verdict("OpBitwiseAnd", "OpBitwiseXor"), spvlab::Verdict::Different);
/// ```
pub fn check<'a>(
    before: impl Into<Input<'a>>,
    after: impl Into<Input<'a>>,
    options: &CheckOptions,
) -> Result<Comparison, Error> {
    options.compare([before.into(), after.into()]).map_err(|(side, mut error)| {
        let note = side.map(|side| if side == Side::Before { "in the first module" } else { "in the second module" });
        if let Some(note) = note {
            error.diagnostics = error.diagnostics.into_iter().map(|found| found.note(note, Place::default())).collect();
        }
        error
    })
}

impl CheckOptions {
    /// The options that these flags of `spvlab check` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Says that the second module is the first after an optimization with these options. Their target, validator
    /// flags and `--fp` replace what was set before, and the constants that they set or freeze are so in both modules.
    #[must_use]
    pub fn optimized_with(mut self, options: &OptimizeOptions) -> Self {
        (self.settings.fp, self.validation) = (options.passes.fp, options.validation.clone());
        Self { optimization: Some(options.clone()), ..self }
    }

    /// An error comes with the module that it is about, if it is about one.
    pub(crate) fn compare(&self, inputs: [Input<'_>; 2]) -> Result<Comparison, (Option<Side>, Error)> {
        self.examine(
            inputs,
            |[before, after], settings| interpret::check(before, after, settings),
            Comparison::diagnostics_of,
        )
    }

    pub(crate) fn prove(&self, inputs: [Input<'_>; 2], prover: &Prover<'_>) -> Result<Proof, (Option<Side>, Error)> {
        self.examine(inputs, |modules, settings| prover.prove(modules, settings), Proof::diagnostics_of)
    }

    /// Reads and validates both modules, and gives lines and columns to the diagnostics of what `work` reports.
    fn examine<Report>(
        &self,
        inputs: [Input<'_>; 2],
        work: impl FnOnce([&Module<'_>; 2], &CheckSettings) -> Result<Report, Error>,
        diagnostics_of: fn(&mut Report, Side) -> Vec<&mut Diagnostic>,
    ) -> Result<Report, (Option<Side>, Error)> {
        let read = |side: Side| {
            let source = self.validation.read(inputs[side as usize]);
            source.map_err(|error| (Some(side), error))
        };
        let sources = [read(Side::Before)?, read(Side::After)?];
        let valid = |side: Side| {
            let source = &sources[side as usize];
            let module = source.module().and_then(|module| self.validation.check(source, &module).map(|_| module));
            module.map_err(|error| (Some(side), error))
        };
        let (before, after) = (valid(Side::Before)?, valid(Side::After)?);
        let mut settings = self.settings.clone();
        if let Some(implied) = self.optimization.as_ref().map(|options| options.check_settings(&before)) {
            settings.default_spec |= implied.default_spec;
            settings.common.spec.splice(..0, implied.common.spec);
        }
        let mut report = work([&before, &after], &settings).map_err(|error| (None, error))?;
        for side in [Side::Before, Side::After] {
            for diagnostic in diagnostics_of(&mut report, side) {
                sources[side as usize].locate(std::slice::from_mut(diagnostic));
            }
        }
        Ok(report)
    }
}

impl Flags for CheckOptions {
    fn flags() -> Vec<Flag> {
        let own = [
            Flag::valued("--fp", "MODE", "What floats must keep: module (the default), strict or fast"),
            Flag::valued("--trials", "N", "Try N inputs, however long that takes; the default is up to 256"),
            Flag::switch("--sweep", "Step through all 8-bit integers and all edge floats instead of drawing inputs"),
            Flag::switch("--default-spec", "Try no other values of the specialization constants"),
        ];
        [&own[..], &SHARED_FLAGS, &ValidateOptions::flags()].concat()
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match (flag.name.as_str(), flag.value()) {
            ("--fp", "module") => self.settings.fp = FpMode::Module,
            ("--fp", "strict") => self.settings.fp = FpMode::Strict,
            ("--fp", "fast") => self.settings.fp = FpMode::Fast,
            ("--fp", _) => return Err(flag.expected("module, strict or fast")),
            ("--trials", _) => {
                let trials = Some(flag.number()?).filter(|trials| (1..=1 << 30).contains(trials));
                self.settings.trials = Some(trials.ok_or_else(|| flag.expected("a number from 1 to 2^30"))?);
            }
            ("--sweep", _) => self.settings.sweep = true,
            ("--default-spec", _) => self.settings.default_spec = true,
            _ => return apply_shared(flag, &mut self.settings.common, &mut self.validation),
        }
        Ok(true)
    }
}
