//! `spvlab run`.

use std::path::Path;

use super::optimized_with::{self, OPTIMIZED_WITH};
use super::{Command, Console, Status};
use crate::api::RunOptions;
use crate::api::flags::{Arguments, Flag, Flags};
use crate::diagnostic::Error;
use crate::text::as_utf8;

const INPUTS: Flag = Flag::valued("--inputs", "FILE", "Read inputs and settings from a JSON file; flags override it");
const INPUTS_OF: Flag =
    Flag::valued("--inputs-of", "ORIGINAL", "Name and generate inputs as the module that IN was made from does");
const JSON: Flag = Flag::switch("--json", "Print the result as one line of JSON");

pub(super) const COMMAND: Command = Command {
    name: "run",
    summary: "Execute a shader, a kernel or an exported function",
    usage: "[FLAGS] IN",
    details: "Prints the outputs, and each buffer or image that was written, by name. An undefined value is null.\n\
              What is not given is generated from the seed.",
    examples: &[
        ("Shade one quad", "spvlab run shader.spv --set color=[1,0.5,0,1]"),
        ("Run a kernel on four items", "spvlab run kernels.spv --entry scale --groups 4 --set data=[1,2,3,4]"),
    ],
    flags: || [vec![INPUTS, INPUTS_OF, OPTIMIZED_WITH, JSON], RunOptions::flags()].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let as_json = arguments.take(&[JSON.name]).is_some();
    let mut options = RunOptions::default();
    if let Some(flag) = arguments.take(&[INPUTS.name]) {
        options =
            options.with_json(&String::from_utf8_lossy(&as_utf8(&console.read(Path::new(flag.value()))?.bytes)))?;
    }
    if let Some(optimization) = optimized_with::take(&mut arguments)? {
        options = options.optimized_with(&optimization);
    }
    let original = arguments.take(&[INPUTS_OF.name]).map(|flag| console.read(Path::new(flag.value()))).transpose()?;
    let options = arguments.apply_to(options)?;
    let [path] = &arguments.operands[..] else { return Err(Error::usage("name one module to run")) };
    let file = console.read(Path::new(path))?;
    let (status, diagnostics) = match options.execute(file.input(), original.as_ref().map(|original| original.input()))
    {
        Ok(execution) => {
            let json = || serde_json::to_string(&execution).expect("an execution is plain data") + "\n";
            console.print(if as_json { json() } else { execution.to_string() }.as_bytes())?;
            (if execution.diagnostics.is_empty() { Status::Success } else { Status::Failure }, execution.diagnostics)
        }
        Err(error) => (error.kind.into(), error.diagnostics),
    };
    console.eprint(&console.render(Some(&file), &diagnostics));
    Ok(status)
}
