//! Declares each local variable and each phi near its first use, as an author would.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lines::{Kind, Line};
use super::{Role, View};
use crate::grammar::Op;

/// Where a line stands among the others.
#[derive(Clone, Copy)]
struct Position {
    /// The first line of its statement: for an `else`, the `if`.
    statement: usize,
    /// The line that opens the block that it is in.
    opener: Option<usize>,
    /// The last line of the block that it opens, or itself.
    last: usize,
}

fn positions(lines: &[Line]) -> Vec<Position> {
    let (mut positions, mut open) = (Vec::<Position>::new(), Vec::<usize>::new());
    for (at, line) in lines.iter().enumerate() {
        let mut statement = at;
        while let Some(closed) = open.pop_if(|&mut other| lines[other].depth >= line.depth) {
            positions[closed].last = at - 1;
            if line.kind == Kind::Continuation {
                statement = positions[closed].statement;
            }
        }
        positions.push(Position { statement, opener: open.last().copied(), last: lines.len() });
        open.push(at);
    }
    positions
}

impl View<'_> {
    /// Adds to a function's body the declarations of the variables and phis among these instructions.
    pub(super) fn declare_locals(&self, mut lines: Vec<Line>, instructions: Range<usize>) -> Vec<Line> {
        let (positions, mut spans) = (positions(&lines), FxHashMap::<usize, (usize, usize)>::default());
        for (at, line) in lines.iter().enumerate() {
            line.mentions.iter().for_each(|&local| spans.entry(local).or_insert((at, at)).1 = at);
        }
        // Each local that needs a line of its own, after the number of the line that it goes before.
        let mut apart: Vec<(usize, usize)> = Vec::new();
        for local in instructions.filter(|&index| self.is_assignable(index) && self.nodes[index].role != Role::Hidden) {
            let has_initializer = !self.nodes[local].form.holes.is_empty();
            let Some(&(first, last)) = spans.get(&local).filter(|_| !has_initializer) else {
                apart.push((0, local));
                continue;
            };
            let is_too_early = |opener: &usize| positions[*opener].last < last;
            let is_in_scope = match lines[first].kind {
                Kind::Simple => positions[first].opener.filter(is_too_early).is_none(),
                _ => !is_too_early(&first),
            };
            let line = &mut lines[first];
            let is_only_set =
                || line.kind != Kind::Simple || line.mentions.iter().filter(|&&other| other == local).count() == 1;
            if let Some((_, offset)) =
                line.assigns.filter(|assigned| assigned.0 == local && is_in_scope && is_only_set())
            {
                line.text.insert_str(offset, &self.declared_type(local));
                line.instructions.push(local);
                continue;
            }
            // A variable may keep its value from one trip of a loop to the next, so it goes outside them all.
            let is_phi = self.module.instruction(local).op() == Op::Phi;
            let mut at = first;
            while let Some(opener) = positions[at].opener.filter(|opener| !is_phi || is_too_early(opener)) {
                at = opener;
            }
            apart.push((positions[at].statement, local));
        }
        apart.sort_unstable();
        let (mut apart, mut all) = (apart.into_iter().peekable(), Vec::new());
        for (at, line) in lines.into_iter().enumerate() {
            while let Some((_, local)) = apart.next_if(|entry| entry.0 == at) {
                all.push(self.definition(line.depth, local));
            }
            all.push(line);
        }
        all.extend(apart.map(|(_, local)| self.definition(1, local)));
        all
    }
}
