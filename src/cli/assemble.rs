//! `spvlab as`.

use super::batch::{Destination, Form, Format, OUT_DIR, OUTPUT, Product, THREADS, Traffic};
use super::{Command, Console, Status};
use crate::api::assemble;
use crate::api::flags::{Arguments, Flags};
use crate::diagnostic::Error;
use crate::text::AssembleOptions;

pub(super) const COMMAND: Command = Command {
    name: "as",
    summary: "Assemble text into a binary",
    usage: "[FLAGS] IN [-o OUT]\n[FLAGS] --out-dir DIR IN...",
    details: "The output goes to out.spv unless -o says otherwise. From a folder, the .spvasm files are read.",
    examples: &[
        ("Assemble for Vulkan 1.3", "spvlab as --target-env vulkan1.3 shader.spvasm -o shader.spv"),
        ("Keep the ids of a disassembly", "spvlab dis --raw-id shader.spv | spvlab as --preserve-numeric-ids -"),
    ],
    flags: || [vec![OUTPUT, OUT_DIR, THREADS], AssembleOptions::flags()].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let options = arguments.apply_to(AssembleOptions::default())?;
    let traffic = Traffic { reads: &[Form::Assembly], writes: Some(Form::Binary), default_output: Some("out.spv") };
    let plan = destination.plan(console, &arguments.operands, &traffic)?;
    plan.run(console, Format::Rendered, &|file| Ok(Product::binary(&assemble(file.input(), &options)?)))
}
