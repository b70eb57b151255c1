//! Errors about the code as the passes have left it, in the terms of its source.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::ir::{Id, Module};
use crate::validate::note_source_lines;

/// Fails with each message, at its instruction, unless there is none. Copies of one line of source are reported once.
pub fn errors_at(m: &Module, code: &'static str, faults: Vec<(Id, String)>) -> Result<(), Error> {
    if faults.is_empty() {
        return Ok(());
    }
    let snapshot = m.snapshot()?;
    let mut faults: FxHashMap<usize, (Id, String)> = faults.into_iter().map(|fault| (fault.0.index(), fault)).collect();
    let (mut blamed, mut errors) = (Vec::new(), Vec::new());
    for (index, &identity) in snapshot.identities.iter().enumerate() {
        if let Some((id, message)) = faults.remove(&(identity as usize)) {
            blamed.push(id);
            errors.push(Diagnostic::error(code, message).at(Place::instruction(index)));
        }
    }
    note_source_lines(&binary::Module::parse(&snapshot.words)?, &mut errors);
    for (error, id) in errors.iter_mut().zip(blamed) {
        error.place = place_of(m, id);
    }
    // An instruction of the input goes before its copies, which have no place there.
    errors.sort_by_key(|error| error.place.instruction.unwrap_or(u32::MAX));
    let mut said = FxHashSet::default();
    errors.retain(|error| said.insert((error.message.clone(), error.notes.first().map(|note| note.message.clone()))));
    Err(Error::input(errors))
}

pub fn place_of(m: &Module, id: Id) -> Place {
    m.input_index(id).map(Place::instruction).unwrap_or_default()
}

pub fn quoted_name(m: &Module, id: Id) -> String {
    let unnamed =
        || if m.as_function(id).is_some() { "a function with no name" } else { "a variable with no name" }.into();
    m.name(id).filter(|name| !name.is_empty()).map_or_else(unnamed, |name| format!("`{name}`"))
}
