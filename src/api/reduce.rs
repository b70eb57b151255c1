//! Shrinks a module while a test passes.

use super::ValidateOptions;
use crate::diagnostic::{Diagnostic, Error};
use crate::reduce::Answer;
use crate::text::{Input, Source};

/// Shrinks a valid module while `test` still says `true` of it, and returns the smallest that passed. Every module
/// that `test` sees is valid under `options`; the first is the input. It is an error if that one does not pass.
///
/// ```
/// let library = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     %int = OpTypeInt 32 1  %float = OpTypeFloat 32  %pair = OpTypeVector %float 2";
/// let text = |words: &[u32]| spvlab::disassemble(words, &Default::default()).unwrap();
/// let small = spvlab::reduce(library, &Default::default(), |words| text(words).contains("OpTypeInt"))?;
/// assert!(!text(&small).contains("OpTypeFloat"));
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn reduce<'a>(
    input: impl Into<Input<'a>>,
    options: &ValidateOptions,
    mut test: impl FnMut(&[u32]) -> bool,
) -> Result<Vec<u32>, Error> {
    let source = Source::read_for(input.into(), options.0.target_env)?;
    let module = source.module()?;
    options.check(&source, &module)?;
    if !test(module.words()) {
        return Err(Diagnostic::error("reduce.original", "the test does not pass on the module as it is").into());
    }
    let mut answer = |words: &[u32]| if test(words) { Answer::Keep } else { Answer::Reject };
    Ok(crate::reduce::reduce(&module, &options.0, &mut answer))
}
