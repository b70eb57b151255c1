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
    tally(before, after, &align(before.identities, after.identities))
}

/// With a `context`, only that many unchanged instructions around each change are printed.
pub fn diff(before: &Stage, after: &Stage, context: Option<usize>) -> Diff {
    diff_along(before, after, &align(before.identities, after.identities), context)
}

pub(super) fn diff_along(before: &Stage, after: &Stage, steps: &[Step], context: Option<usize>) -> Diff {
    let is_same =
        |step: &Step| matches!(*step, Step::Kept(old, new) if is_unchanged(&before.module, old, &after.module, new));
    let row = |step: &Step| match *step {
        Step::Kept(old, new) => match marked_lines(before, old, after, new) {
            (before, after) if is_same(step) => DiffRow::Same { before, after },
            (before, after) => DiffRow::Changed { before, after },
        },
        Step::Removed(old) => DiffRow::Removed { before: before.line(old) },
        Step::Added(new) => DiffRow::Added { after: after.line(new) },
        Step::MovedFrom(old, new) => DiffRow::MovedFrom { before: marked_lines(before, old, after, new).0 },
        Step::MovedTo(old, new) => DiffRow::MovedTo { after: marked_lines(before, old, after, new).1 },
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
    Diff { rows, counts: tally(before, after, steps) }
}

fn tally(before: &Stage, after: &Stage, steps: &[Step]) -> Counts {
    let mut counts = Counts::default();
    for &step in steps {
        match step {
            Step::Kept(old, new) => {
                counts.changed += usize::from(!is_unchanged(&before.module, old, &after.module, new))
            }
            Step::Removed(_) => counts.removed += 1,
            Step::Added(_) => counts.added += 1,
            Step::MovedTo(..) => counts.moved += 1,
            Step::MovedFrom(..) => {}
        }
    }
    counts
}
