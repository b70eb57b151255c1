//! `spvlab opt`.

use std::path::Path;

use super::batch::{Destination, Form, Format, OUT_DIR, OUTPUT, Product, THREADS, Traffic};
use super::console::{File, STANDARD};
use super::pass_log::PassLog;
use super::reduce::{OwnFailure, REDUCE_TO};
use super::trace_report::Report;
use super::{Command, Console, Status, Stream};
use crate::api::flags::{Arguments, Flag, Flags, Given};
use crate::api::{OptimizeOptions, Recorder};
use crate::diagnostic::Error;
use crate::passes::Observer;
use crate::text::as_utf8;

const CONFIG: Flag = Flag::valued("-Oconfig", "FILE", "Insert the flags in this file here");
const DIFF: Flag = Flag::switch("--diff", "Print what each pass removed (-), added (+) and moved (< to >)");
const CODE: Flag = Flag::switch("--code", "Print the diff as structured code, in place of assembly");
const REMARKS: Flag = Flag::switch("--remarks", "Print why each rule fired, and why each near miss did not");
const PRINT_ALL: Flag = Flag::switch("--print-all", "Print the module after each pass that changes it");
const PIPELINE: Flag =
    Flag::switch("--pipeline", "Take the inputs as the stages of one pipeline, and remove what the next does not read");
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
        ("Optimize two stages together", "spvlab opt -O --pipeline --out-dir optimized lit.vert.spv lit.frag.spv"),
        ("See what each pass did, and why", "spvlab opt -O --diff --remarks shader.spv"),
    ],
    flags: || {
        [
            vec![OUTPUT, OUT_DIR, THREADS, PIPELINE, CONFIG, DIFF, CODE, REMARKS, PRINT_ALL, TIME_REPORT, REDUCE_TO],
            OptimizeOptions::flags(),
        ]
        .concat()
    },
    run,
};

/// What to do with each file.
struct Task {
    options: OptimizeOptions,
    print_all: bool,
    time_report: bool,
    diff: bool,
    code: bool,
    remarks: bool,
}

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    insert_configs(console, &mut arguments)?;
    let destination = Destination::take(&mut arguments)?;
    let reduce_to = arguments.take(&[REDUCE_TO.name]);
    let is_pipeline = arguments.take(&[PIPELINE.name]).is_some();
    let [print_all, time_report, diff, code, remarks] =
        [PRINT_ALL, TIME_REPORT, DIFF, CODE, REMARKS].map(|flag| arguments.take(&[flag.name]).is_some());
    let task = Task {
        options: arguments.apply_to(OptimizeOptions::no_passes())?,
        print_all,
        time_report,
        diff,
        code,
        remarks,
    };
    if code && !diff {
        return Err(Error::usage("`--code` is a form of `--diff`; `spvlab dis --code` prints a whole module"));
    }
    if is_pipeline && (task.has_log() || task.has_trace() || reduce_to.is_some()) {
        return Err(Error::usage("--pipeline has no report of each pass; `spvlab diff` shows what it did to a stage"));
    }
    if !destination.is_given() && !task.has_log() && !task.has_trace() && reduce_to.is_none() {
        return Err(Error::usage("no output: give `-o FILE`, `-o -` or `--out-dir DIR`"));
    }
    let traffic = Traffic { reads: &[Form::Binary, Form::Assembly], writes: Some(Form::Binary), default_output: None };
    let plan = destination.plan(console, &arguments.operands, &traffic)?;
    if is_pipeline {
        return plan.run_together(console, &|stages| task.options.run_pipeline(stages));
    }
    // The trace gives way to a binary that goes to standard output.
    let is_piped = plan.jobs.iter().any(|job| job.output.as_deref() == Some(Path::new(STANDARD)));
    let trace_stream = if is_piped { Stream::Error } else { Stream::Output };
    let on_failure = reduce_to.map(|flag| OwnFailure::new(console, &flag, &arguments, &plan)).transpose()?;
    let status = plan.run(console, Format::Rendered, &|file| task.perform(console, file, trace_stream))?;
    on_failure.map_or(Ok(status), |failure| failure.reduce(status))
}

impl Task {
    fn has_log(&self) -> bool {
        self.print_all || self.time_report
    }

    fn has_trace(&self) -> bool {
        self.diff || self.remarks
    }

    fn perform(&self, console: &Console<'_>, file: &File, trace_stream: Stream) -> Result<Product, Error> {
        let source = self.options.read(file.input())?;
        let clock = || console.host.now();
        let mut log = PassLog::new(console.host, &file.name, self.print_all);
        let mut recorder = self.has_trace().then(|| Recorder::new(&source, &clock)).transpose()?;
        let mut observers: Vec<&mut dyn Observer> = Vec::new();
        observers.extend(self.has_log().then_some(&mut log as &mut dyn Observer));
        observers.extend(recorder.as_mut().map(|recorder| recorder as &mut dyn Observer));
        let optimized = self.options.run(&source, observers)?;
        let (warnings, mut log) = (optimized.diagnostics.clone(), log.finish(self.time_report));
        log += &Product::moves(file, &optimized);
        let mut product = Product { warnings, log, ..Product::binary(&optimized.binary) };
        if let Some(recorder) = recorder {
            let report = Report {
                diff: self.diff,
                code: self.code,
                remarks: self.remarks,
                color: console.has_color(trace_stream),
            };
            let text = if trace_stream == Stream::Output { &mut product.report } else { &mut product.log };
            *text += &report.text(&file.name, &recorder.finish(optimized));
        }
        Ok(product)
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
