//! What a module asks of the application.

use crate::binary;
use crate::diagnostic::Error;
use crate::grammar::{Op, TargetEnv};
use crate::interface::reflect::Reflection;
use crate::text::{Input, Source};
use crate::{interface, ir};

/// Describes a module's entry points, stage variables, descriptors, push constants and specialization constants.
/// The module is not validated. The result prints as `spvlab reflect` does.
///
/// ```
/// let shader = std::fs::read("tests/fixtures/shader.spvasm")?;
/// let reflection = spvlab::reflect(&shader)?;
/// let main = &reflection.entry_points[0];
/// assert_eq!((&*main.inputs[0].name, main.inputs[0].location), ("color", Some(0)));
/// assert_eq!(reflection.spec_constants[main.spec_constants[0]].name, "steps");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reflect<'a>(input: impl Into<Input<'a>>) -> Result<Reflection, Error> {
    Ok(interface::reflect::reflect(&load_without_groups(&Source::read_for(input.into(), TargetEnv::default())?)?))
}

/// The module as it was given, unless it has decoration groups, which normalizing takes apart.
pub(super) fn load_without_groups(source: &Source) -> Result<ir::Module, Error> {
    let module = source.module()?;
    let loaded = if module.instructions().any(|found| found.op() == Op::DecorationGroup) {
        let flattening = super::OptimizeOptions::from_flags(["--skip-validation", "--normalize"])?;
        ir::Module::load(&binary::Module::parse(&flattening.run(source, Vec::new())?.binary)?)
    } else {
        ir::Module::load(&module)
    };
    loaded.map_err(|error| source.located(error))
}
