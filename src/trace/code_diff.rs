//! What differs between two stages, as code. A line has the identity of the instruction whose statement it is.

use rustc_hash::FxHashMap;

use super::align::align;
use super::diff::{Diff, Sides, arrange};
use super::marks::differing_tokens;
use super::stage::{Line, Part, Stage};
use crate::code::{self, Hints};

/// As [`super::diff`], but what it counts and skips are lines of code.
pub fn code_diff(before: &Stage, after: &Stage, hints: &Hints, context: Option<usize>) -> Diff {
    let [old, new] = [before, after].map(|stage| Listing { stage, lines: code::lines(&stage.module, hints) });
    let unpaired = old.lines.len() as u32..;
    let keys: Vec<u32> =
        counterparts(&old, &new).into_iter().zip(unpaired).map(|(old, own)| old.unwrap_or(own)).collect();
    let steps = align(&Vec::from_iter(0..old.lines.len() as u32), &keys);
    arrange(&Listings(old, new), &steps, context)
}

/// For each new line, the number of the old one that it goes on from.
fn counterparts(old: &Listing, new: &Listing) -> Vec<Option<u32>> {
    // One instruction may have several lines, as an `if` has its `else`. They pair up in order.
    let mut by_statement = FxHashMap::<u32, Vec<u32>>::default();
    for (number, line) in old.lines.iter().enumerate().rev() {
        by_statement.entry(old.identity(line)).or_default().push(number as u32);
    }
    let mut paired: Vec<_> = new.lines.iter().map(|line| by_statement.get_mut(&new.identity(line))?.pop()).collect();

    // An assignment whose store has gone lives on as the statement of its value.
    let mut is_taken = vec![false; old.lines.len()];
    paired.iter().flatten().for_each(|&number| is_taken[number as usize] = true);
    let mut by_part = FxHashMap::<u32, u32>::default();
    for (number, line) in old.lines.iter().enumerate().filter(|&(number, _)| !is_taken[number]) {
        by_part.extend(old.identities(line).map(|identity| (identity, number as u32)));
    }
    for (line, counterpart) in new.lines.iter().zip(&mut paired).filter(|(_, counterpart)| counterpart.is_none()) {
        let mut sharing = new.identities(line).filter_map(|identity| by_part.get(&identity).copied());
        *counterpart = sharing.find(|&number| !std::mem::replace(&mut is_taken[number as usize], true));
    }
    paired
}

struct Listing<'s> {
    stage: &'s Stage<'s>,
    lines: Vec<code::Line>,
}

impl Listing<'_> {
    fn identity(&self, line: &code::Line) -> u32 {
        self.stage.identities[line.instructions[0]]
    }

    fn identities(&self, line: &code::Line) -> impl Iterator<Item = u32> {
        line.instructions.iter().map(|&index| self.stage.identities[index])
    }

    fn line(&self, number: usize) -> Line {
        let (stage, line) = (self.stage, &self.lines[number]);
        let part =
            |&index: &usize| Part { identity: stage.identities[index], line: stage.origins().line_number(index) };
        let parts = line.instructions[1..].iter().map(part).collect();
        Line { parts, ..stage.line_with_text(line.instructions[0], line.indented()) }
    }
}

struct Listings<'s>(Listing<'s>, Listing<'s>);

impl Sides for Listings<'_> {
    fn before(&self, old: usize) -> Line {
        self.0.line(old)
    }

    fn after(&self, new: usize) -> Line {
        self.1.line(new)
    }

    /// Another depth is no change: the lines that open and close the construct show it.
    fn is_unchanged(&self, old: usize, new: usize) -> bool {
        self.0.lines[old].text == self.1.lines[new].text
    }

    fn marked(&self, old: usize, new: usize) -> (Line, Line) {
        let (mut was, mut is) = (self.before(old), self.after(new));
        if !self.is_unchanged(old, new) {
            (was.marks, is.marks) = differing_tokens(&was.text, &is.text);
        }
        (was, is)
    }
}
