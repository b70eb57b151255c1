//! Views of a trace. JavaScript holds the trace, and hands over the stages that each view needs.

use js_sys::{Array, Int32Array};
use wasm_bindgen::prelude::*;

use super::convert::{data, object, words};
use crate::api::stage_of;
use crate::code::{Hint, Hints};
use crate::diagnostic::Error;
use crate::passes;
use crate::text::Names;
use crate::trace::{self, DiffRow, History, Line, Stage};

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

impl Selection {
    /// Copies a snapshot in.
    fn snapshot(&self, position: u32) -> passes::Snapshot {
        Snapshot::unchecked_from_js(self.snapshots().get(position)).copied()
    }

    fn unpacked_names(&self) -> (Names, Hints) {
        let packed = self.names();
        let mut lines = packed.split('\n');
        let hint = |(id, rest): (u32, &str)| {
            let (predecessor, name) = unpack(std::iter::once(rest)).next()?;
            Some((id, Hint { name: name.into(), predecessor }))
        };
        (Names::given(unpack(&mut lines)), unpack(&mut lines).filter_map(hint).collect())
    }

    fn with_stage<T>(&self, view: impl FnOnce(&Stage) -> Result<T, Error>) -> Result<T, Error> {
        view(&stage_of(&self.snapshot(0), &self.unpacked_names().0)?)
    }

    fn with_stages(&self, view: &dyn Fn(&Stage, &Stage, &Hints) -> JsValue) -> Result<JsValue, Error> {
        let ((names, hints), before, after) = (self.unpacked_names(), self.snapshot(0), self.snapshot(1));
        Ok(view(&stage_of(&before, &names)?, &stage_of(&after, &names)?, &hints))
    }
}

/// One string crosses the boundary far faster than a hundred thousand. A line holds an id, a space and its name.
/// The hints follow, after an empty line, each with its predecessor between the two.
pub fn pack_names(names: &Names, hints: &Hints) -> String {
    let names = names.iter().map(|(id, name)| format!("{id} {name}\n"));
    let hints = hints.iter().map(|(id, hint)| format!("{id} {} {}\n", hint.predecessor, hint.name.replace('\n', " ")));
    names.chain(["\n".into()]).chain(hints).collect()
}

/// The pairs up to the next empty line.
fn unpack<'p>(lines: impl Iterator<Item = &'p str>) -> impl Iterator<Item = (u32, &'p str)> {
    lines.map_while(|line| line.split_once(' ')).filter_map(|(id, name)| Some((id.parse().ok()?, name)))
}

#[wasm_bindgen]
pub fn listing(selection: &Selection, start: usize, end: usize, written: Option<Vec<u32>>) -> Result<JsValue, Error> {
    let lines = selection.with_stage(|stage| match written {
        Some(binary) => trace::written_lines(stage, &binary, start..end),
        None => Ok(stage.lines(start..end)),
    });
    Ok(data(&lines?))
}

#[wasm_bindgen]
pub fn assembly(selection: &Selection, written: &[u32]) -> Result<String, Error> {
    selection.with_stage(|stage| trace::written_text(stage, written))
}

#[wasm_bindgen]
pub fn diff(selection: &Selection, context: Option<usize>, as_code: bool) -> Result<JsValue, Error> {
    selection.with_stages(&|before, after, hints| {
        let mut diff = match as_code {
            true => trace::code_diff(before, after, hints, context),
            false => trace::diff(before, after, context),
        };
        count_rows_marks_in_utf16(&mut diff.rows);
        data(&diff)
    })
}

#[wasm_bindgen(js_name = diffOutline)]
pub fn diff_outline(selection: &Selection) -> Result<JsValue, Error> {
    selection.with_stages(&|before, after, _| {
        let outline = trace::outline(before, after);
        object(&[
            ("signs", outline.signs.into()),
            ("identities", words(&outline.identities)),
            ("functions", Int32Array::from(&outline.functions[..]).into()),
            ("counts", data(&outline.counts)),
        ])
    })
}

#[wasm_bindgen(js_name = diffRows)]
pub fn diff_rows(selection: &Selection, positions: &[u32]) -> Result<JsValue, Error> {
    selection.with_stages(&|before, after, _| {
        let mut rows = trace::diff_rows(before, after, positions);
        count_rows_marks_in_utf16(&mut rows);
        data(&rows)
    })
}

/// Only two snapshots are copied in at a time, and only the pass that removed the instruction.
#[wasm_bindgen]
pub fn history(selection: &Selection, identity: u32) -> Result<JsValue, Error> {
    let (names, mut history, mut previous) = (selection.unpacked_names().0, History::new(identity), None);
    for position in 0..selection.snapshots().length() {
        let snapshot = selection.snapshot(position);
        let before = previous.as_ref().map(|previous| stage_of(previous, &names)).transpose()?;
        let record = || serde_wasm_bindgen::from_value(selection.passes().get(position)).unwrap_or_default();
        history.step(position as usize, before.as_ref(), &stage_of(&snapshot, &names)?, &record);
        drop(before);
        previous = Some(snapshot).filter(|snapshot| snapshot.identities.contains(&identity));
    }
    history.events.iter_mut().for_each(|event| count_marks_in_utf16(&mut event.line));
    Ok(data(&history.events))
}

#[wasm_bindgen(js_name = controlFlow)]
pub fn control_flow(selection: &Selection) -> Result<JsValue, Error> {
    selection.with_stage(|stage| Ok(data(&trace::graphs(stage))))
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
