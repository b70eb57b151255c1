//! The flag that tells `run` and `check` how a module was optimized.

use crate::api::OptimizeOptions;
use crate::api::flags::{Arguments, Flag};
use crate::diagnostic::Error;

pub const OPTIMIZED_WITH: Flag =
    Flag::valued("--optimized-with", "FLAGS", "Allow for these flags of opt, such as set or frozen constants");

pub fn take(arguments: &mut Arguments) -> Result<Option<OptimizeOptions>, Error> {
    let Some(flag) = arguments.take(&[OPTIMIZED_WITH.name]) else { return Ok(None) };
    let words = shlex::split(flag.value()).ok_or_else(|| flag.expected("flags whose quotes are closed"))?;
    OptimizeOptions::from_flags(words).map(Some)
}
