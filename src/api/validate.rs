//! The validator's verdict on any input.

use std::cell::LazyCell;

use serde::Serialize;

use super::flags::{Flag, Flags, Given};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::grammar::TargetEnv;
use crate::text::{Input, Salvage, Source};

/// Which rules to enforce. The default is `spirv-val` with no flags: the universal rules of SPIR-V 1.6.
#[derive(Clone, Debug, Default)]
pub struct ValidateOptions(pub(crate) crate::validate::Options);

/// The validator's verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
#[must_use]
pub struct Validation {
    /// Whether no diagnostic is an error.
    pub valid: bool,
    /// Everything that was found.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks a module as `spirv-val` does, but goes on after the first error. An input that cannot be read is
/// invalid.
///
/// ```
/// use spvlab::{ValidateOptions, validate};
///
/// let library = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
/// assert!(validate(library, &ValidateOptions::default()).valid);
///
/// let verdict = validate("OpCapability Shader\nOpMemoryModel Logical", &ValidateOptions::default());
/// assert!(!verdict.valid);
/// assert_eq!(verdict.diagnostics[0].place.line, Some(2));
/// ```
pub fn validate<'a>(input: impl Into<Input<'a>>, options: &ValidateOptions) -> Validation {
    let diagnostics = options
        .read(input.into())
        .and_then(|source| options.check(&source, &source.module()?))
        .unwrap_or_else(|error| error.diagnostics);
    Validation::new(diagnostics)
}

impl Validation {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { valid: diagnostics.iter().all(|found| found.severity != Severity::Error), diagnostics }
    }
}

impl ValidateOptions {
    /// The options that these flags of `spvlab val` stand for.
    ///
    /// ```
    /// let options = spvlab::ValidateOptions::from_flags(["--target-env", "vulkan1.3", "--scalar-block-layout"])?;
    /// # Ok::<(), spvlab::Error>(())
    /// ```
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Adds the rules of `env`.
    #[must_use]
    pub fn target_env(mut self, env: TargetEnv) -> Self {
        self.0.target_env = env;
        self
    }

    /// Reads an input that is to be validated. Assembly with errors fails with those, and with the errors in the rest.
    pub(crate) fn read<'i>(&self, input: Input<'i>) -> Result<Source<'i>, Error> {
        Source::read_for(input, self.0.target_env).map_err(|mut error| {
            if let Some(salvage) = Source::salvage(input, self.0.target_env) {
                error.diagnostics.extend(self.check_salvage(&salvage));
                error.diagnostics.sort_by_key(|found| found.place.line.unwrap_or(u32::MAX));
            }
            error
        })
    }

    fn check_salvage(&self, salvage: &Salvage) -> Vec<Diagnostic> {
        let source = &salvage.source;
        let mut diagnostics = match source.module() {
            Ok(module) => {
                let mut all = self.check(source, &module).unwrap_or_else(|error| error.diagnostics);
                all.retain(crate::validate::is_independent(&module, salvage));
                all
            }
            Err(error) => error.diagnostics.into_iter().filter(|found| found.code == "binary.duplicate-id").collect(),
        };
        // With instructions left out, an index would mislead.
        for Diagnostic { place, notes, .. } in &mut diagnostics {
            notes.iter_mut().map(|note| &mut note.place).chain([place]).for_each(|place| place.instruction = None);
        }
        diagnostics
    }

    /// Validates the module of `source`. A valid one gives its warnings.
    pub(crate) fn check(&self, source: &Source, module: &Module<'_>) -> Result<Vec<Diagnostic>, Error> {
        let names = LazyCell::new(|| source.names(module));
        let mut diagnostics = crate::validate::validate(module, &self.0, &|id| names.name(id));
        source.locate(&mut diagnostics);
        let Validation { valid, mut diagnostics } = Validation::new(diagnostics);
        if !valid && !source.is_assembly() {
            crate::validate::explain_cut(module, &mut diagnostics);
        }
        if valid { Ok(diagnostics) } else { Err(Error::input(diagnostics)) }
    }
}

impl Flags for ValidateOptions {
    fn flags() -> Vec<Flag> {
        let flags = crate::validate::FLAGS.iter();
        flags.map(|flag| Flag { name: flag.name, value: flag.value_hint(), help: flag.help }).collect()
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        self.0.apply_flag(&flag.name, flag.value.as_deref())
    }
}
