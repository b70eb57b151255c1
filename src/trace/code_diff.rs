//! What differs between two stages, as code. A line has the identity of the instruction whose statement it is.

use rustc_hash::FxHashMap;

use super::align::align;
use super::diff::{Diff, Sides, arrange};
use super::stage::{Line, Stage};
use crate::code;

/// As [`super::diff`], but what it counts and skips are lines of code.
pub fn code_diff(before: &Stage, after: &Stage, context: Option<usize>) -> Diff {
    let listings = Listings([before, after].map(|stage| (stage, code::lines(&stage.module))));
    // One instruction may have several lines, as an `if` has its `else`. They pair up in order.
    let mut keys: FxHashMap<(u32, u32), u32> = FxHashMap::default();
    let [old, new] = listings.0.each_ref().map(|(stage, lines)| {
        let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
        let key = |line: &code::Line| {
            let (identity, unused) = (stage.identities[line.instructions[0]], keys.len() as u32);
            let count = counts.entry(identity).and_modify(|count| *count += 1).or_default();
            *keys.entry((identity, *count)).or_insert(unused)
        };
        lines.iter().map(key).collect::<Vec<u32>>()
    });
    arrange(&listings, &align(&old, &new), context)
}

struct Listings<'s>([(&'s Stage<'s>, Vec<code::Line>); 2]);

impl Listings<'_> {
    fn line(&self, side: usize, number: usize) -> Line {
        let (stage, lines) = &self.0[side];
        stage.line_with_text(lines[number].instructions[0], lines[number].indented())
    }
}

impl Sides for Listings<'_> {
    fn before(&self, old: usize) -> Line {
        self.line(0, old)
    }

    fn after(&self, new: usize) -> Line {
        self.line(1, new)
    }

    /// Another depth is no change: the lines that open and close the construct show it.
    fn is_unchanged(&self, old: usize, new: usize) -> bool {
        self.0[0].1[old].text == self.0[1].1[new].text
    }

    fn marked(&self, old: usize, new: usize) -> (Line, Line) {
        (self.before(old), self.after(new))
    }
}
