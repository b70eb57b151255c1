//! Views of a trace. JavaScript holds the trace, and hands over the stages that each view needs.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::convert::data;
use crate::api::stage_of;
use crate::code::Hints;
use crate::diagnostic::Error;
use crate::passes;
use crate::text::Names;
use crate::trace::{self, DiffRow, Line, Stage};

#[wasm_bindgen]
extern "C" {
    pub type Selection;

    #[wasm_bindgen(method, getter)]
    fn names(this: &Selection) -> String;
    #[wasm_bindgen(method, getter)]
    fn snapshots(this: &Selection) -> Array;

    #[wasm_bindgen(method, getter)]
    fn passes(this: &Selection) -> Array;

    type Snapshot;

    #[wasm_bindgen(method, getter)]
    fn binary(this: &Snapshot) -> Vec<u32>;
    #[wasm_bindgen(method, getter)]
    fn identities(this: &Snapshot) -> Vec<u32>;
    #[wasm_bindgen(method, getter)]
    fn successors(this: &Snapshot) -> Option<Vec<u32>>;
}

impl Snapshot {
    fn copied(&self) -> passes::Snapshot {
        let successors = self.successors().unwrap_or_default();
        let successors = successors.as_chunks().0.iter().map(|&[old, new]| (old, new)).collect();
        passes::Snapshot { words: self.binary(), identities: self.identities(), successors, is_provisional: false }
    }
}

/// A [`Selection`], copied in.
struct Selected {
    names: Names,
    hints: Hints,
    snapshots: Vec<passes::Snapshot>,
}

impl Selected {
    fn new(selection: &Selection) -> Self {
        let snapshots = selection.snapshots().into_iter().map(Snapshot::unchecked_from_js);
        let packed = selection.names();
        let mut lines = packed.split('\n');
        Self {
            names: Names::given(unpack(&mut lines)),
            hints: unpack(&mut lines).map(|(id, name)| (id, name.into())).collect(),
            snapshots: snapshots.map(|snapshot| snapshot.copied()).collect(),
        }
    }

    fn stage(&self, position: usize) -> Result<Stage<'_>, Error> {
        stage_of(&self.snapshots[position], &self.names)
    }
}

/// One string crosses the boundary far faster than a hundred thousand. A line holds an id, a space and its name.
/// The hints follow, after an empty line.
pub fn pack_names(names: &Names, hints: &Hints) -> String {
    let names = names.iter().map(|(id, name)| format!("{id} {name}\n"));
    let hints = hints.iter().map(|(id, name)| format!("{id} {}\n", name.replace('\n', " ")));
    names.chain(["\n".into()]).chain(hints).collect()
}

/// The pairs up to the next empty line.
fn unpack<'p>(lines: impl Iterator<Item = &'p str>) -> impl Iterator<Item = (u32, &'p str)> {
    lines.map_while(|line| line.split_once(' ')).filter_map(|(id, name)| Some((id.parse().ok()?, name)))
}

#[wasm_bindgen]
pub fn listing(selection: &Selection, start: usize, end: usize, written: Option<Vec<u32>>) -> Result<JsValue, Error> {
    let selected = Selected::new(selection);
    let stage = selected.stage(0)?;
    Ok(data(&match written {
        Some(binary) => trace::written_lines(&stage, &binary, start..end)?,
        None => stage.lines(start..end),
    }))
}

#[wasm_bindgen]
pub fn assembly(selection: &Selection, written: &[u32]) -> Result<String, Error> {
    trace::written_text(&Selected::new(selection).stage(0)?, written)
}

#[wasm_bindgen]
pub fn diff(selection: &Selection, context: Option<usize>, as_code: bool) -> Result<JsValue, Error> {
    let selected = Selected::new(selection);
    let (before, after) = (selected.stage(0)?, selected.stage(1)?);
    let mut diff = match as_code {
        true => trace::code_diff(&before, &after, &selected.hints, context),
        false => trace::diff(&before, &after, context),
    };
    count_rows_marks_in_utf16(&mut diff.rows);
    Ok(data(&diff))
}

#[wasm_bindgen]
pub fn history(selection: &Selection, identity: u32) -> Result<JsValue, Error> {
    let selected = Selected::new(selection);
    let mut failure = None;
    let mut stages = (0..selected.snapshots.len())
        .map_while(|at| selected.stage(at).map_err(|why| failure = Some(why)).ok())
        .enumerate();
    // Only the pass that removed the instruction is copied in.
    let record = |at: usize| serde_wasm_bindgen::from_value(selection.passes().get(at as u32)).unwrap_or_default();
    let mut events = trace::history(&mut stages, identity, &record);
    events.iter_mut().for_each(|event| count_marks_in_utf16(&mut event.line));
    failure.map_or_else(|| Ok(data(&events)), Err)
}

#[wasm_bindgen(js_name = controlFlow)]
pub fn control_flow(selection: &Selection) -> Result<JsValue, Error> {
    Ok(data(&trace::graphs(&Selected::new(selection).stage(0)?)))
}

pub fn count_rows_marks_in_utf16(rows: &mut [DiffRow]) {
    for row in rows {
        match row {
            DiffRow::Changed { before, after } => [before, after].into_iter().for_each(count_marks_in_utf16),
            DiffRow::MovedFrom { before: line } | DiffRow::MovedTo { after: line } => count_marks_in_utf16(line),
            _ => {}
        }
    }
}

/// JavaScript indexes a string by UTF-16 units, not by bytes.
fn count_marks_in_utf16(Line { text, marks, .. }: &mut Line) {
    let (mut bytes, mut units) = (0, 0);
    for offset in marks.iter_mut().flat_map(|(start, end)| [start, end]) {
        units += text[bytes..*offset].encode_utf16().count();
        bytes = std::mem::replace(offset, units);
    }
}
