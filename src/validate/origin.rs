//! Gives each diagnostic the line of the original source that its instruction was compiled from.

use crate::binary::{Module, Origins};
use crate::diagnostic::{Diagnostic, Note, Place};

pub fn annotate(module: &Module, diagnostics: &mut [Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let origins = Origins::new(module);
    for diagnostic in diagnostics {
        let Some(index) = diagnostic.place.instruction.map(|index| index as usize) else { continue };
        let Some(source) = origins.line(module, index) else { continue };
        let quote = origins.quote(module, index).map(|text| format!(": {text}")).unwrap_or_default();
        diagnostic.notes.push(Note { message: format!("compiled from {source}{quote}"), place: Place::default() });
        diagnostic.source = Some(Box::new(source));
    }
}
