//! `spvlab link`.

use std::path::Path;

use super::batch::{Destination, Inputs, OUTPUT, Product};
use super::{Command, Console, Status};
use crate::api::flags::{Arguments, Flags};
use crate::diagnostic::Error;
use crate::interface::link::LinkOptions;

pub(super) const COMMAND: Command = Command {
    name: "link",
    summary: "Link modules into one",
    usage: "[FLAGS] IN... [-o OUT]",
    details: "Each imported function or variable gets the definition that another input exports. The output is\n\
              out.spv unless -o says otherwise. `spvlab opt -O` then removes what nothing calls.",
    examples: &[("Give a kernel the library that it calls", "spvlab link caller.spv library.spv -o linked.spv")],
    flags: || [vec![OUTPUT], LinkOptions::flags()].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let destination = Destination::take(&mut arguments)?;
    let options = arguments.apply_to(LinkOptions::default())?;
    let inputs = Inputs::read(console, arguments.operands.iter().map(Path::new))?;
    match options.run(&inputs.named()) {
        Ok(linked) => {
            console.eprint(&console.render(None, &linked.diagnostics));
            console.write(destination.file().unwrap_or("out.spv".as_ref()), &Product::binary(&linked.binary).output)?;
            Ok(Status::Success)
        }
        Err(blamed) => inputs.report(console, blamed),
    }
}
