//! Keeps one entry point, with its execution modes. Exports stay.

use crate::diagnostic::{Diagnostic, Error, Place};
use crate::ir::{Id, Module};
use crate::passes::{Argument, Context};

pub fn keep(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Argument::Entry(wanted) = cx.argument else { return Ok(()) };
    let kept = find(m, wanted)?;
    let others = m.entry_points().filter(|&entry| entry != kept);
    let modes = m.execution_modes().filter(|&mode| m.mode_function(mode) != m.entry_function(kept));
    for id in others.chain(modes).collect::<Vec<_>>() {
        cx.remarks.fired("entry.other", &[id], "it is of another entry point");
        m.remove(id);
    }
    Ok(())
}

/// `wanted` is a name, or a name and a stage as in `main:Fragment`, since stages may share a name.
fn find(m: &Module, wanted: &str) -> Result<Id, Error> {
    let stage = |entry: Id| m.stage(entry).to_string();
    let is_wanted = |&entry: &Id| {
        let rest = wanted.strip_prefix(&m.string(entry, 2));
        rest.is_some_and(|rest| rest.is_empty() || rest.eq_ignore_ascii_case(&format!(":{}", stage(entry))))
    };
    let (code, message) = match m.entry_points().filter(is_wanted).collect::<Vec<_>>()[..] {
        [entry] => return Ok(entry),
        [] => ("entry.unknown", format!("the module has no entry point called `{wanted}`")),
        _ => ("entry.ambiguous", format!("several entry points are called `{wanted}`, so give the stage too")),
    };
    let all: Vec<String> = m.entry_points().map(|entry| format!("`{}:{}`", m.string(entry, 2), stage(entry))).collect();
    let note = if all.is_empty() { "it has none at all".into() } else { format!("it has {}", all.join(", ")) };
    Err(Diagnostic::error(code, message).note(note, Place::default()).into())
}
