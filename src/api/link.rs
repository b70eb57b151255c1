//! Several modules to one.

use super::flags::{Flag, Flags, Given};
use super::named::{Blamed, Named, each};
use crate::diagnostic::{Diagnostic, Error, Place, Severity};
use crate::interface::link::{LinkOptions, Linked, Unit};
use crate::text::{Input, Source};

/// Links modules as `spirv-link` does. Each comes with the name that messages call it by. As there, the inputs are
/// not validated, but an invalid result has a warning.
///
/// ```
/// let module = |linkage, body| format!(r#"
///     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     OpDecorate %f LinkageAttributes "f" {linkage}
///     %void = OpTypeVoid  %type = OpTypeFunction %void  %f = OpFunction %void None %type {body} OpFunctionEnd"#);
/// let (user, library) = (module("Import", ""), module("Export", "%start = OpLabel OpReturn"));
/// let options = spvlab::LinkOptions::default().create_library(true);
/// assert!(spvlab::link(&[("user", (&user).into()), ("library", (&library).into())], &options).is_ok());
///
/// let error = spvlab::link(&[("user", (&user).into())], &options).unwrap_err();
/// assert_eq!(error.diagnostics[0].code, "link.missing");
/// ```
pub fn link(modules: &[(&str, Input<'_>)], options: &LinkOptions) -> Result<Linked, Error> {
    options.run(modules).map_err(|blamed| blamed.named(modules))
}

impl LinkOptions {
    /// The options that these flags of `spvlab link` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Whether the result keeps its exports, so that it can be linked again. Off by default.
    #[must_use]
    pub fn create_library(self, create_library: bool) -> Self {
        Self { create_library, ..self }
    }

    /// Whether an import that no module exports stays an import, and is no error. Off by default.
    #[must_use]
    pub fn allow_partial_linkage(self, allow_partial_linkage: bool) -> Self {
        Self { allow_partial_linkage, ..self }
    }

    pub(crate) fn run(&self, modules: &[Named<'_>]) -> Result<Linked, Blamed> {
        if modules.is_empty() {
            return Err(Error::usage("name the modules to link").into());
        }
        let sources = each(modules, |&(_, input)| Source::read_for(input, self.target_env))?;
        let units = each(modules.iter().zip(&sources), |(&(name, _), source)| {
            Unit::new(name, source.module()?).map_err(|error| source.located(error))
        })?;
        let mut linked = crate::interface::link::link(&units, self)?;
        linked.diagnostics.extend(invalidity(&linked.binary));
        Ok(linked)
    }
}

/// Held to the universal rules alone, since the target's may forbid what a further link or `opt` will remove.
fn invalidity(binary: &[u32]) -> Option<Diagnostic> {
    let verdict = super::validate(binary, &Default::default());
    let first = verdict.diagnostics.into_iter().find(|found| found.severity == Severity::Error)?;
    let warning = Diagnostic::warning("link.invalid", format!("the linked module is not valid: {}", first.message));
    Some(warning.note("`spvlab val` shows all that is wrong with it", Place::default()))
}

impl Flags for LinkOptions {
    fn flags() -> Vec<Flag> {
        vec![
            Flag::switch("--create-library", "Keep the exports, so that the result can be linked again"),
            Flag::switch("--allow-partial-linkage", "Keep the imports that no module exports"),
            Flag::switch("--allow-pointer-mismatch", "Cast a pointer argument to the type that the definition takes"),
            Flag::switch("--use-highest-version", "Take inputs of several versions, and write the newest of them"),
            Flag::switch("--verify-ids", "Check that no id of the result is defined twice, as is always done"),
            Flag::valued("--target-env", "ENV", "Give assembly that states no version the newest that this takes"),
        ]
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--create-library" => self.create_library = true,
            "--allow-partial-linkage" => self.allow_partial_linkage = true,
            "--allow-pointer-mismatch" => self.allow_pointer_mismatch = true,
            "--use-highest-version" => self.use_highest_version = true,
            "--verify-ids" => {}
            "--target-env" => self.target_env = flag.value().parse()?,
            "--fnvar-targets" | "--fnvar-architectures" | "--fnvar-capabilities" => {
                return Err(Error::usage(format!(
                    "spvlab does not make the function variants that {} asks for",
                    flag.name
                )));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
