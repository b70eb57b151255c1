//! `spvlab opt`.

use std::path::Path;

use super::batch::{Destination, Form, Format, OUT_DIR, OUTPUT, Product, THREADS, Traffic};
use super::console::File;
use super::pass_log::PassLog;
use super::{Command, Console, Status};
use crate::api::OptimizeOptions;
use crate::api::flags::{Arguments, Flag, Flags, Given};
use crate::diagnostic::Error;
use crate::passes::Observer;
use crate::text::as_utf8;

const CONFIG: Flag = Flag::valued("-Oconfig", "FILE", "Insert the flags in this file here");
const PRINT_ALL: Flag = Flag::switch("--print-all", "Print the module after each pass that changes it");
const TIME_REPORT: Flag = Flag::switch("--time-report", "Print each pass's time");

pub(super) const COMMAND: Command = Command {
    name: "opt",
    summary: "Optimize modules",
    usage: "-O|-Os|PASS... [FLAGS] IN -o OUT\n-O|-Os|PASS... [FLAGS] --out-dir DIR IN...",
    details: "The input is validated, and then the passes run in the order of their flags. A pass of spirv-opt\n\
              runs the one that does its job. From a folder, the .spv and .spvasm files are read.",
    examples: &[
        ("Optimize for Vulkan 1.3", "spvlab opt -O --target-env vulkan1.3 shader.spv -o optimized.spv"),
        ("Make a folder of modules as small as can be", "spvlab opt -Os --out-dir optimized shaders"),
    ],
    flags: || [vec![OUTPUT, OUT_DIR, THREADS, CONFIG, PRINT_ALL, TIME_REPORT], OptimizeOptions::flags()].concat(),
    run,
};

/// What to do with each file.
struct Task {
    options: OptimizeOptions,
    print_all: bool,
    time_report: bool,
}

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    insert_configs(console, &mut arguments)?;
    let destination = Destination::take(&mut arguments)?;
    let [print_all, time_report] = [PRINT_ALL, TIME_REPORT].map(|flag| arguments.take(&[flag.name]).is_some());
    let task = Task { options: arguments.apply_to(OptimizeOptions::no_passes())?, print_all, time_report };
    if !destination.is_given() && !task.has_report() {
        return Err(Error::usage("no output: give `-o FILE`, `-o -` or `--out-dir DIR`"));
    }
    let traffic = Traffic { reads: &[Form::Binary, Form::Assembly], writes: Some(Form::Binary), default_output: None };
    let plan = destination.plan(console, &arguments.operands, &traffic)?;
    plan.run(console, Format::Rendered, &|file| task.perform(console, file))
}

impl Task {
    fn has_report(&self) -> bool {
        self.print_all || self.time_report
    }

    fn perform(&self, console: &Console<'_>, file: &File) -> Result<Product, Error> {
        let source = self.options.read(file.input())?;
        let mut log = PassLog::new(console.host, &file.name, self.print_all);
        let observers: Vec<&mut dyn Observer> = if self.has_report() { vec![&mut log] } else { Vec::new() };
        let optimized = self.options.run(&source, observers)?;
        Ok(Product {
            warnings: optimized.diagnostics,
            log: log.finish(self.time_report),
            ..Product::binary(&optimized.binary)
        })
    }
}

/// Replaces each `-Oconfig` with the flags in its file.
fn insert_configs(console: &Console<'_>, arguments: &mut Arguments) -> Result<(), Error> {
    let is_config = |flag: &Given| flag.name == CONFIG.name;
    while let Some(at) = arguments.flags.iter().position(is_config) {
        let file = console.read(Path::new(arguments.flags[at].value()))?;
        let wrong = |fault: &str| Error::usage(format!("`{}` {fault}", file.name));
        let text = String::from_utf8_lossy(&as_utf8(&file.bytes)).replace('\r', "\n");
        let words = shlex::split(&text).ok_or_else(|| wrong("has a quote that is not closed"))?;
        let Arguments { flags, operands, .. } = Arguments::parse(&words, arguments.known.clone())?;
        if flags.iter().any(is_config) {
            return Err(wrong("names another -Oconfig file, which only the command line can"));
        }
        arguments.flags.splice(at..=at, flags);
        arguments.operands.extend(operands);
    }
    Ok(())
}
