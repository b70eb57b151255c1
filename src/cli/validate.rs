//! `spvlab val`.

use super::batch::{Destination, Form, Format, Product, THREADS, Traffic};
use super::{Command, Console, Status};
use crate::api::flags::{Arguments, Flag, Flags};
use crate::api::{ValidateOptions, Validation, validate};
use crate::diagnostic::Error;

const JSON: Flag = Flag::switch("--json", "Print one line of JSON a module: {\"valid\": ..., \"diagnostics\": [...]}");

pub(super) const COMMAND: Command = Command {
    name: "val",
    summary: "Validate modules",
    usage: "[FLAGS] IN...",
    details: "A valid module prints nothing. From a folder, the .spv and .spvasm files are read.",
    examples: &[
        ("Apply Vulkan's rules", "spvlab val --target-env vulkan1.3 shader.spv"),
        ("Validate a folder for another program", "spvlab val --json shaders"),
    ],
    flags: || [vec![JSON, THREADS], ValidateOptions::flags()].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let format = arguments.take(&[JSON.name]).map_or(Format::Rendered, |_| Format::Json);
    let options = arguments.apply_to(ValidateOptions::default())?;
    let traffic = Traffic { reads: &[Form::Binary, Form::Assembly], writes: None, default_output: None };
    destination.plan(console, &arguments.operands, &traffic)?.run(console, format, &|file| {
        let Validation { valid, diagnostics } = validate(file.input(), &options);
        if valid { Ok(Product { warnings: diagnostics, ..Product::default() }) } else { Err(Error::input(diagnostics)) }
    })
}
