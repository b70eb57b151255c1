//! `spvlab reflect`.

use super::batch::{Destination, Form, Format, Product, THREADS, Traffic};
use super::{Command, Console, Status};
use crate::api::flags::{Arguments, Flag};
use crate::diagnostic::Error;
use crate::interface::reflect::Reflection;

const JSON: Flag = Flag::switch("--json", "Print one line of JSON a module");

pub(super) const COMMAND: Command = Command {
    name: "reflect",
    summary: "Describe the entry points, and what the application must give them",
    usage: "[--json] IN...",
    details: "Prints stage variables, descriptors with their layouts, push constants and specialization constants,\n\
              and which entry points use each. From a folder, the .spv and .spvasm files are read.",
    examples: &[
        ("See what a shader binds", "spvlab reflect shader.spv"),
        ("Describe a folder of shaders to a build script", "spvlab reflect --json shaders"),
    ],
    flags: || vec![JSON, THREADS],
    run,
};

#[derive(serde::Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    reflection: &'a Reflection,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
}

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let as_json = arguments.take(&[JSON.name]).is_some();
    if let Some(flag) = arguments.flags.first() {
        return Err(arguments.unknown(&flag.name));
    }
    let traffic = Traffic { reads: &[Form::Binary, Form::Assembly], writes: None, default_output: None };
    let plan = destination.plan(console, &arguments.operands, &traffic)?;
    plan.run(console, Format::Rendered, &|file| {
        let (reflection, file) = (&crate::api::reflect(file.input())?, plan.is_batch.then_some(&*file.name));
        let report = match file {
            _ if as_json => serde_json::to_string(&Line { reflection, file }).expect("it is plain data") + "\n",
            Some(name) => format!("== {name}\n{reflection}"),
            None => reflection.to_string(),
        };
        Ok(Product { report, ..Product::default() })
    })
}
