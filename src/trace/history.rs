//! The life of one instruction.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::align::{Step, align};
use super::removal::{PassRecord, Removal};
use super::stage::{Line, Stage, is_unchanged, marked_lines};

/// One step in the life of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct HistoryEvent {
    /// The first stage that shows the step.
    pub stage: usize,
    /// What happened.
    pub kind: HistoryKind,
    /// The instruction after the step; for a removal, before it.
    pub line: Line,
    /// In the first step, the text of the instruction's source line, if the module embeds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) quote: Option<String>,
    /// For a removal, why. The wording may change between releases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For a removal, the value or the copies that took its place, in this pass or an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub successors: Vec<Successor>,
}

/// An instruction that stands for a removed one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Successor {
    /// The first stage at which it does so.
    pub stage: usize,
    /// The instruction at that stage.
    pub line: Line,
}

/// What a [`HistoryEvent`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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

/// Follows one instruction through the stages, the input first. It needs only two at a time.
pub struct History {
    identity: u32,
    pub events: Vec<HistoryEvent>,
    /// Those so far, for when the instruction goes.
    successors: Vec<Successor>,
}

impl History {
    pub fn new(identity: u32) -> Self {
        Self { identity, events: Vec::new(), successors: Vec::new() }
    }

    /// `pass` gives the record of the pass that led from `before` to `after`, which is the stage numbered `stage`.
    pub fn step(&mut self, stage: usize, before: Option<&Stage>, after: &Stage, pass: &dyn Fn() -> PassRecord) {
        let position = |stage: &Stage| stage.identities.iter().position(|&other| other == self.identity);
        let (old, new) = (before.and_then(|before| Some((before, position(before)?))), position(after));
        let event = |kind, line| HistoryEvent { stage, kind, line, quote: None, reason: None, successors: Vec::new() };
        let successor = |index| Successor { stage, line: after.line(index) };
        let heirs = heirs(after, self.identity);
        self.successors.extend(heirs.iter().copied().map(successor));
        self.events.extend(match (old, new) {
            (None, None) => None,
            (None, Some(new)) => {
                let kind = if stage == 0 { HistoryKind::Input } else { HistoryKind::Added };
                Some(HistoryEvent { quote: after.origins().quote(&after.module, new), ..event(kind, after.line(new)) })
            }
            (Some((before, old)), None) => {
                let record = pass();
                let removal = Removal::new(before, old, after, &record);
                let mut successors = std::mem::take(&mut self.successors);
                if successors.is_empty() {
                    let named = removal.named_successors().iter().copied().collect();
                    successors.extend(positions(after, &named).map(successor));
                }
                let reason = removal.reason(heirs.len());
                Some(HistoryEvent { reason, successors, ..event(HistoryKind::Removed, before.line(old)) })
            }
            (Some((before, old)), Some(new)) => {
                change(before, old, after, new).map(|kind| event(kind, marked_lines(before, old, after, new).1))
            }
        });
    }
}

/// Where the instructions are that the latest pass made to stand for `identity`. One that the same pass replaced in
/// turn is followed to what stands for it.
fn heirs(stage: &Stage, identity: u32) -> Vec<usize> {
    if stage.successors.iter().all(|&(old, _)| old != identity) {
        return Vec::new();
    }
    let mut direct = FxHashMap::<u32, Vec<u32>>::default();
    stage.successors.iter().for_each(|&(old, new)| direct.entry(old).or_default().push(new));
    let present: FxHashSet<u32> = stage.identities.iter().copied().collect();
    let (mut pending, mut found) = (vec![identity], FxHashSet::default());
    while let Some(old) = pending.pop() {
        for new in direct.remove(&old).unwrap_or_default() {
            if present.contains(&new) { _ = found.insert(new) } else { pending.push(new) }
        }
    }
    found.remove(&identity);
    positions(stage, &found).collect()
}

fn positions<'a>(stage: &'a Stage, identities: &'a FxHashSet<u32>) -> impl Iterator<Item = usize> + 'a {
    (0..stage.identities.len()).filter(|&index| identities.contains(&stage.identities[index]))
}

fn change(before: &Stage, old: usize, after: &Stage, new: usize) -> Option<HistoryKind> {
    if !align(before.identities, after.identities).contains(&Step::Kept(old, new)) {
        return Some(HistoryKind::Moved);
    }
    (!is_unchanged(&before.module, old, &after.module, new)).then_some(HistoryKind::Changed)
}
