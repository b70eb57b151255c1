//! `spvlab dis`.

use super::batch::{Destination, Form, Format, OUT_DIR, OUTPUT, Product, THREADS, Traffic};
use super::console::STANDARD;
use super::{Command, Console, Status, Stream};
use crate::api::disassemble_bytes;
use crate::api::flags::{Arguments, Flags};
use crate::diagnostic::Error;
use crate::text::{DisassembleOptions, disassemble_up_to_fault};

pub(super) const COMMAND: Command = Command {
    name: "dis",
    summary: "Disassemble a binary into text",
    usage: "[FLAGS] IN [-o OUT]\n[FLAGS] --out-dir DIR IN...",
    details: "The text goes to standard output unless -o says otherwise. From a folder, the .spv files are read.",
    examples: &[
        ("Read a module", "spvlab dis shader.spv"),
        ("Read it as code", "spvlab dis --code shader.spv"),
        ("Follow its control flow", "spvlab dis --nested-indent --reorder-blocks --comment shader.spv"),
    ],
    flags: || [vec![OUTPUT, OUT_DIR, THREADS], DisassembleOptions::flags()].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let mut options = arguments.apply_to(DisassembleOptions::default())?;
    let traffic = Traffic { reads: &[Form::Binary], writes: Some(Form::Assembly), default_output: Some(STANDARD) };
    let plan = destination.plan(console, &arguments.operands, &traffic)?;
    let is_printed = plan.jobs.iter().all(|job| job.output.as_ref().is_some_and(|path| path.as_os_str() == STANDARD));
    options.color = is_printed && console.has_color(Stream::Output);
    plan.run(console, Format::Rendered, &|file| {
        let text = disassemble_bytes(file.input(), &options);
        // A file is written whole or not at all, but a reader wants to see what leads up to a fault.
        if text.is_err() && is_printed && !options.code {
            console.print(&disassemble_up_to_fault(file.input(), &options).unwrap_or_default())?;
        }
        Ok(Product { output: text?, ..Product::default() })
    })
}
