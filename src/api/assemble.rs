//! Text to words.

use super::flags::{Flag, Flags, Given};
use crate::diagnostic::Error;
use crate::grammar::TargetEnv;
use crate::text::{AssembleOptions, Input, Source};

/// Assembles SPIR-V text to the words that `spirv-as` gives. An input that is already a binary is returned in
/// native byte order. The module need not be valid; the error lists every line that cannot be encoded.
///
/// ```
/// use spvlab::{AssembleOptions, assemble};
///
/// let options = AssembleOptions::default().target_env("vulkan1.1".parse()?);
/// let words = assemble("OpCapability Shader", &options)?;
/// assert_eq!(words[1], 0x0001_0300); // SPIR-V 1.3
/// assert_eq!(words[5..], [0x0002_0011, 1]);
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn assemble<'a>(input: impl Into<Input<'a>>, options: &AssembleOptions) -> Result<Vec<u32>, Error> {
    let source = Source::read(input.into(), options)?;
    if !source.is_assembly() {
        source.module()?;
    }
    Ok(source.into_words())
}

impl AssembleOptions {
    /// The options that these flags of `spvlab as` stand for.
    pub fn from_flags(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Gives the module the newest version that `env` takes. Without this, a leading `; Version: 1.3` comment
    /// sets the version, and failing that it is 1.6.
    #[must_use]
    pub fn target_env(self, env: TargetEnv) -> Self {
        Self { target_env: Some(env), ..self }
    }

    /// Gives `%7` the id 7, and lets named ids fill the gaps. Otherwise ids count up in order of appearance.
    #[must_use]
    pub fn preserve_numeric_ids(self, preserve: bool) -> Self {
        Self { preserve_numeric_ids: preserve, ..self }
    }
}

impl Flags for AssembleOptions {
    fn flags() -> Vec<Flag> {
        vec![
            Flag::valued("--target-env", "ENV", "Write the newest version that this environment takes"),
            Flag::switch("--preserve-numeric-ids", "Give %7 the id 7; named ids fill the gaps"),
        ]
    }

    fn apply(&mut self, flag: &Given) -> Result<bool, Error> {
        match flag.name.as_str() {
            "--target-env" => self.target_env = Some(flag.value().parse()?),
            "--preserve-numeric-ids" => self.preserve_numeric_ids = true,
            _ => return Ok(false),
        }
        Ok(true)
    }
}
