//! The playground's second wasm: naga, to read WGSL and to write four shading languages.

mod compile;
mod translate;

use std::error::Error;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

fn validate(module: &Module, capabilities: Capabilities) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(Box::new)
}

/// Only WGSL can be written with its overrides left open. One that is not `given` takes its default.
fn settle_overrides(
    module: &Module,
    info: &ModuleInfo,
    given: &PipelineConstants,
) -> Result<(Module, ModuleInfo), String> {
    let (module, info) = process_overrides(module, info, None, given).map_err(reason)?;
    Ok((module.into_owned(), info.into_owned()))
}

/// An error with its causes: the outermost alone says little more than "invalid".
fn reason(error: impl Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
