//! Where a pass's remarks point.

use rustc_hash::FxHashMap;

use super::stage::Stage;
use crate::ir::Remark;

/// The instructions of the stages around a pass: each as the pass found it, or else as it made it.
pub struct Places<'s>(FxHashMap<u32, (&'s Stage<'s>, usize)>);

impl<'s> Places<'s> {
    pub fn new(before: &'s Stage<'s>, after: &'s Stage<'s>) -> Self {
        let of = |stage: &'s Stage<'s>| {
            stage.identities.iter().enumerate().map(move |(at, &identity)| (identity, (stage, at)))
        };
        Self(of(after).chain(of(before)).collect())
    }

    /// The stage and the index of each of its instructions.
    pub fn of(&self, remark: &Remark) -> impl Iterator<Item = (&'s Stage<'s>, usize)> {
        remark.instructions.iter().filter_map(|identity| self.0.get(identity).copied())
    }

    /// Only the main instruction counts: the others may be anywhere.
    pub fn give_source_line(&self, remark: &mut Remark) {
        let line = self.of(remark).next().and_then(|(stage, index)| stage.origins().line(&stage.module, index));
        remark.source = line.map(Box::new);
    }
}
