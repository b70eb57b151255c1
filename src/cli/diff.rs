//! `spvlab diff`.

use std::path::Path;

use super::batch::Inputs;
use super::trace_report::{BOLD, CONTEXT, GREEN, Page, RED, counted};
use super::{Command, Console, Status, Stream};
use crate::api::flags::{Arguments, Flag, Flags};
use crate::api::{DiffOptions, ModuleDiff};
use crate::diagnostic::Error;

const JSON: Flag = Flag::switch("--json", "Print the result as one line of JSON");
const EXIT_CODE: Flag = Flag::switch("--exit-code", "Exit with 1 if the modules differ");
const NO_HEADER: Flag = Flag::switch("--no-header", "Leave out the files' names and the summary");
const NO_INDENT: Flag = Flag::switch("--no-indent", "Do not line the opcodes up, as is the default");
const WITH_ID_MAP: Flag = Flag::switch("--with-id-map", "Also print which id of B stands for each of A");

pub(super) const COMMAND: Command = Command {
    name: "diff",
    summary: "Show how two modules differ, whatever their ids",
    usage: "[FLAGS] A B",
    details: "Pairs the instructions of the two, and prints those removed (-), added (+) and moved (< to >) in\n\
              A's names. The order of declarations and of functions is no difference.",
    examples: &[("Compare two builds of a shader", "spvlab diff before.spv after.spv")],
    flags: || [DiffOptions::flags(), vec![JSON, EXIT_CODE, NO_HEADER, NO_INDENT, WITH_ID_MAP]].concat(),
    run,
};

fn run(console: &Console<'_>, mut arguments: Arguments) -> Result<Status, Error> {
    let [as_json, has_exit_code, is_bare, _, has_id_map] =
        [JSON, EXIT_CODE, NO_HEADER, NO_INDENT, WITH_ID_MAP].map(|flag| arguments.take(&[flag.name]).is_some());
    let options = arguments.apply_to(DiffOptions::default().context(Some(CONTEXT)))?;
    let [a, b] = &arguments.operands[..] else { return Err(Error::usage("name two modules to compare")) };
    let inputs = Inputs::read(console, [a, b].into_iter().map(Path::new))?;
    let named = inputs.named();
    let diff = match options.run(&named) {
        Ok(diff) => diff,
        Err(blamed) => return inputs.report(console, blamed),
    };
    let mut page = Page { text: String::new(), color: console.has_color(Stream::Output) };
    if as_json {
        page.text = serde_json::to_string(&diff).expect("a diff is plain data") + "\n";
    } else {
        write(&mut page, &diff, (!is_bare).then_some([named[0].0, named[1].0]));
        page.text.extend(diff.ids.iter().filter(|_| has_id_map).map(|(a, b)| format!("%{a} -> %{b}\n")));
    }
    console.print(page.text.as_bytes())?;
    Ok(if has_exit_code && !diff.same { Status::Failure } else { Status::Success })
}

/// With `names`, the rows get a header and a summary.
fn write(page: &mut Page, diff: &ModuleDiff, names: Option<[&str; 2]>) {
    if let Some([a, b]) = names.filter(|_| !diff.same) {
        page.line(BOLD, &format!("--- {a}"));
        page.line(BOLD, &format!("+++ {b}"));
    }
    let (before, after) = &diff.versions;
    if before != after {
        page.line(RED, &format!("- ; Version: {before}"));
        page.line(GREEN, &format!("+ ; Version: {after}"));
    }
    page.rows(&diff.rows, &|next| diff.function_at(next));
    if names.is_some() {
        let counts = counted(diff.counts).collect::<Vec<_>>().join(", ");
        page.line(BOLD, if counts.is_empty() { "no instruction differs" } else { &counts });
    }
}
