//! The life of one instruction.

use serde::Serialize;

use super::align::{Step, align};
use super::stage::{Line, Stage, is_unchanged, marked_lines};

/// One step in the life of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HistoryEvent {
    /// The first stage that shows the step.
    pub stage: usize,
    /// What happened.
    pub kind: HistoryKind,
    /// The instruction after the step; for a removal, before it.
    pub line: Line,
}

/// What a [`HistoryEvent`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HistoryKind {
    /// The input has the instruction.
    Input,
    /// A pass made it.
    Added,
    /// A pass gave it another opcode or other operands.
    Changed,
    /// A pass put it elsewhere.
    Moved,
    /// A pass removed it.
    Removed,
}

/// Follows `identity` through numbered stages, the input first. Only two are held at a time.
pub fn history(stages: &mut dyn Iterator<Item = (usize, Stage)>, identity: u32) -> Vec<HistoryEvent> {
    let mut events = Vec::new();
    let mut previous: Option<(Stage, usize)> = None;
    for (stage, after) in stages {
        let position = after.identities.iter().position(|&other| other == identity);
        let event = match (&previous, position) {
            (None, None) => None,
            (None, Some(new)) => {
                Some((if stage == 0 { HistoryKind::Input } else { HistoryKind::Added }, after.line(new)))
            }
            (Some((before, old)), None) => Some((HistoryKind::Removed, before.line(*old))),
            (Some((before, old)), Some(new)) => {
                change(before, *old, &after, new).map(|kind| (kind, marked_lines(before, *old, &after, new).1))
            }
        };
        events.extend(event.map(|(kind, line)| HistoryEvent { stage, kind, line }));
        previous = position.map(|index| (after, index));
    }
    events
}

fn change(before: &Stage, old: usize, after: &Stage, new: usize) -> Option<HistoryKind> {
    if !align(before.identities, after.identities).contains(&Step::Kept(old, new)) {
        return Some(HistoryKind::Moved);
    }
    (!is_unchanged(&before.module, old, &after.module, new)).then_some(HistoryKind::Changed)
}
