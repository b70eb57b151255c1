//! What differs between two stages.

use serde::Serialize;

use super::align::{Step, align};
use super::stage::{Line, Stage, is_unchanged, marked_lines};

/// How many instructions differ between two stages. One that both moved and changed counts as moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Counts {
    /// Only the later stage has these.
    pub added: usize,
    /// Only the earlier stage has these.
    pub removed: usize,
    /// These have another opcode or other operands.
    pub changed: usize,
    /// These stand elsewhere.
    pub moved: usize,
}

/// Two stages, aligned by the identity of their instructions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Diff {
    /// In the order of both modules.
    pub rows: Vec<DiffRow>,
    /// The rows, summed up.
    pub counts: Counts,
}

/// A row of a [`Diff`]. A moved instruction has two, with the same identity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names say all")]
pub enum DiffRow {
    /// An instruction that is as it was.
    Same { before: Line, after: Line },
    /// One that stayed in place, with another opcode or other operands.
    Changed { before: Line, after: Line },
    /// One that went.
    Removed { before: Line },
    /// One that is new.
    Added { after: Line },
    /// Where a moved one was.
    MovedFrom { before: Line },
    /// Where it is now.
    MovedTo { after: Line },
    /// `count` unchanged instructions, which start at these indices, outside the context that was asked for.
    Skipped { before_index: usize, after_index: usize, count: usize },
}

pub fn counts(before: &Stage, after: &Stage) -> Counts {
    tally(&Instructions(before, after), &align(before.identities, after.identities))
}

/// With a `context`, only that many unchanged instructions around each change are printed.
pub fn diff(before: &Stage, after: &Stage, context: Option<usize>) -> Diff {
    arrange(&Instructions(before, after), &align(before.identities, after.identities), context)
}

/// The rows of [`diff`] at these positions, of those that it has.
#[cfg(feature = "wasm")]
pub fn diff_rows(before: &Stage, after: &Stage, positions: &[u32]) -> Vec<DiffRow> {
    let steps = align(before.identities, after.identities);
    let chosen: Vec<Step> = positions.iter().filter_map(|&position| steps.get(position as usize).copied()).collect();
    arrange(&Instructions(before, after), &chosen, None).rows
}

/// A [`diff`] without its text. Each list has one item for each row.
#[cfg(feature = "wasm")]
#[derive(Default)]
pub struct Outline {
    pub signs: String,
    pub identities: Vec<u32>,
    /// The position of the first row of the function that is open after the row, or -1.
    pub functions: Vec<i32>,
    pub counts: Counts,
}

#[cfg(feature = "wasm")]
pub fn outline(before: &Stage, after: &Stage) -> Outline {
    use crate::grammar::Op;

    let (sides, steps) = (Instructions(before, after), align(before.identities, after.identities));
    let (mut outline, mut open) = (Outline { counts: tally(&sides, &steps), ..Outline::default() }, -1);
    for (position, &step) in (0..).zip(&steps) {
        let (sign, stage, index) = match step {
            Step::Kept(old, new) => (if sides.is_unchanged(old, new) { ' ' } else { '~' }, after, new),
            Step::Removed(old) => ('-', before, old),
            Step::Added(new) => ('+', after, new),
            Step::MovedFrom(old, _) => ('<', before, old),
            Step::MovedTo(_, new) => ('>', after, new),
        };
        open = match stage.module.instruction(index).op() {
            Op::Function => position,
            Op::FunctionEnd => -1,
            _ => open,
        };
        outline.signs.push(sign);
        outline.identities.push(stage.identities[index]);
        outline.functions.push(open);
    }
    outline
}

/// Two listings, whose lines are given by their numbers.
pub(super) trait Sides {
    fn before(&self, old: usize) -> Line;
    fn after(&self, new: usize) -> Line;
    fn is_unchanged(&self, old: usize, new: usize) -> bool;
    /// The same line in both, each marked where it differs from the other.
    fn marked(&self, old: usize, new: usize) -> (Line, Line);
}

pub(super) struct Instructions<'s>(pub &'s Stage<'s>, pub &'s Stage<'s>);

impl Sides for Instructions<'_> {
    fn before(&self, old: usize) -> Line {
        self.0.line(old)
    }

    fn after(&self, new: usize) -> Line {
        self.1.line(new)
    }

    fn is_unchanged(&self, old: usize, new: usize) -> bool {
        is_unchanged(&self.0.module, old, &self.1.module, new)
    }

    fn marked(&self, old: usize, new: usize) -> (Line, Line) {
        marked_lines(self.0, old, self.1, new)
    }
}

pub(super) fn arrange(sides: &dyn Sides, steps: &[Step], context: Option<usize>) -> Diff {
    let is_same = |step: &Step| matches!(*step, Step::Kept(old, new) if sides.is_unchanged(old, new));
    let row = |step: &Step| match *step {
        Step::Kept(old, new) => match sides.marked(old, new) {
            (before, after) if is_same(step) => DiffRow::Same { before, after },
            (before, after) => DiffRow::Changed { before, after },
        },
        Step::Removed(old) => DiffRow::Removed { before: sides.before(old) },
        Step::Added(new) => DiffRow::Added { after: sides.after(new) },
        Step::MovedFrom(old, new) => DiffRow::MovedFrom { before: sides.marked(old, new).0 },
        Step::MovedTo(old, new) => DiffRow::MovedTo { after: sides.marked(old, new).1 },
    };

    let (mut rows, mut done) = (Vec::new(), 0);
    for run in steps.chunk_by(|a, b| is_same(a) && is_same(b)) {
        let (is_first, is_last) = (done == 0, done + run.len() == steps.len());
        done += run.len();
        let shown = |is_at_edge| if is_at_edge { 0 } else { context.unwrap_or(0) };
        let hidden = shown(is_first)..run.len().saturating_sub(shown(is_last));
        match run.get(hidden.clone()) {
            Some([first @ Step::Kept(old, new), ..]) if context.is_some() && is_same(first) => {
                rows.extend(run[..hidden.start].iter().map(row));
                rows.push(DiffRow::Skipped { before_index: *old, after_index: *new, count: hidden.len() });
                rows.extend(run[hidden.end..].iter().map(row));
            }
            _ => rows.extend(run.iter().map(row)),
        }
    }
    Diff { rows, counts: tally(sides, steps) }
}

fn tally(sides: &dyn Sides, steps: &[Step]) -> Counts {
    let mut counts = Counts::default();
    for &step in steps {
        match step {
            Step::Kept(old, new) => counts.changed += usize::from(!sides.is_unchanged(old, new)),
            Step::Removed(_) => counts.removed += 1,
            Step::Added(_) => counts.added += 1,
            Step::MovedTo(..) => counts.moved += 1,
            Step::MovedFrom(..) => {}
        }
    }
    counts
}
