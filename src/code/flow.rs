//! Arranges a function's blocks as `if`, `switch` and loops. A branch that no construct explains is a `goto`.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::blocks::Move;
use super::lines::{Kind, Line};
use super::{Role, View};
use crate::binary::Instruction;
use crate::grammar::Op;

/// Constructs that are nested deeper are written with `goto`. This bounds the recursion and the indentation.
const DEEPEST: usize = 40;

/// Where some statements stand, and the blocks that they can reach without a label.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub depth: usize,
    /// Reached by running off their end.
    pub follow: Option<usize>,
    pub break_to: Option<usize>,
    pub continue_to: Option<usize>,
}

impl Scope {
    pub fn inner(self, follow: Option<usize>) -> Self {
        Self { depth: self.depth + 1, follow, ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub struct State {
    pub is_written: bool,
    /// An open construct will write it.
    pub is_reserved: bool,
    pub is_continued_to: bool,
    has_label: bool,
}

pub struct Flow<'v> {
    pub view: &'v View<'v>,
    /// The function's blocks.
    blocks: Range<usize>,
    states: Vec<State>,
    /// All the blocks before this one are written.
    first_unwritten: usize,
}

/// The statements of the function that has these blocks.
pub fn body(view: &View<'_>, blocks: Range<usize>) -> Vec<Line> {
    let mut flow = Flow { view, states: vec![State::default(); blocks.len()], first_unwritten: blocks.start, blocks };
    let lines = flow.function();
    if !flow.states.iter().any(|state| state.has_label) {
        return lines;
    }
    // Only now is it known which blocks need their labels.
    flow.states.iter_mut().for_each(|state| *state = State { has_label: state.has_label, ..State::default() });
    flow.first_unwritten = flow.blocks.start;
    flow.function()
}

impl<'v> Flow<'v> {
    fn function(&mut self) -> Vec<Line> {
        let mut lines = Vec::new();
        for block in self.blocks.clone() {
            if !self.state(block).is_written && !self.is_idle(block) {
                self.state(block).has_label |= block > self.blocks.start;
                self.sequence(Some(block), Scope { depth: 1, ..Scope::default() }, &mut lines);
            }
        }
        if !matches!(lines[..], [.., Line { kind: Kind::Label, .. }, _]) {
            lines.pop_if(|line| line.depth == 1 && line.text == "return;");
        }
        lines
    }

    pub fn state(&mut self, block: usize) -> &mut State {
        &mut self.states[block - self.blocks.start]
    }

    pub fn block_of(&self, label: u32) -> Option<usize> {
        self.view.block_of(label).filter(|block| self.blocks.contains(block))
    }

    pub fn terminator(&self, block: usize) -> Instruction<'v> {
        self.view.module.instruction(self.view.blocks[block].end)
    }

    pub fn statements(&self, block: usize) -> impl Iterator<Item = usize> + 'v {
        let (view, end) = (self.view, self.view.blocks[block].end);
        let (label, merge) = (view.blocks[block].label, view.blocks[block].merge);
        (label + 1..end).filter(move |&index| {
            view.nodes[index].role == Role::Statement && Some(index) != merge && !view.is_assignable(index)
        })
    }

    /// Whether it cannot be reached and does nothing, as the merge block after two returns.
    pub fn is_idle(&self, block: usize) -> bool {
        !self.view.blocks[block].is_reachable && self.statements(block).next().is_none()
    }

    /// The merge instruction of the block and the block that it names, if the construct can be written as one.
    fn construct(&mut self, block: usize, op: Op, scope: Scope) -> Option<(Instruction<'v>, usize)> {
        let merge = self.view.module.instruction(self.view.blocks[block].merge?);
        let end = self.block_of(merge.arg(0)).filter(|_| merge.op() == op && scope.depth < DEEPEST)?;
        self.reserve(end).then_some((merge, end))
    }

    /// Says whether the block was still free.
    pub fn reserve(&mut self, block: usize) -> bool {
        let state = self.state(block);
        !state.is_written && !std::mem::replace(&mut state.is_reserved, true)
    }

    /// Writes blocks for as long as one leads on to the next.
    pub fn sequence(&mut self, mut next: Option<usize>, scope: Scope, lines: &mut Vec<Line>) {
        while let Some(block) = next {
            self.state(block).is_written = true;
            if self.state(block).has_label {
                let label = self.view.blocks[block].label;
                let line = Line::new(scope.depth, label, &format!("{}:", self.view.nodes[label].name));
                lines.push(line.of_kind(Kind::Label));
            } else if self.is_idle(block) {
                break;
            }
            next = match self.construct(block, Op::LoopMerge, scope) {
                Some((merge, end)) => {
                    self.repetition(block, merge, end, scope, lines);
                    Some(end)
                }
                None => self.contents(block, scope, lines),
            };
        }
    }

    /// Writes the block, and the selection that it starts. Returns the block to write next, if there is one.
    pub fn contents(&mut self, block: usize, scope: Scope, lines: &mut Vec<Line>) -> Option<usize> {
        let (view, last) = (self.view, self.terminator(block));
        lines.extend(self.statements(block).map(|index| view.definition(scope.depth, index)));
        match last.op() {
            Op::Branch => self.follow_edge(block, last.arg(0), scope, lines),
            Op::BranchConditional => match self.construct(block, Op::SelectionMerge, scope) {
                Some((_, end)) => {
                    self.selection(block, end, scope, lines);
                    Some(end)
                }
                None => self.side_exit(block, scope, lines),
            },
            Op::Switch => {
                let end = self.construct(block, Op::SelectionMerge, scope).map(|(_, end)| end);
                self.switch(block, end, scope, lines);
                end
            }
            _ => {
                lines.push(view.definition(scope.depth, last.index()).of_kind(Kind::Jump));
                None
            }
        }
    }

    /// The phis of a block get their values at once, which shows only if one reads another that was just assigned.
    pub fn assign(&self, moves: &[Move], depth: usize, lines: &mut Vec<Line>) {
        let mut assignments: Vec<Line> =
            moves.iter().map(|step| self.view.statement(depth, step.phi, &step.form)).collect();
        let is_in_order = |assignments: &[Line]| {
            let mut assigned = FxHashSet::default();
            assignments.iter().all(|line| {
                !line.mentions.iter().any(|phi| assigned.contains(phi)) && assigned.insert(line.instructions[0])
            })
        };
        if !is_in_order(&assignments) {
            assignments.reverse();
        }
        if is_in_order(&assignments) {
            return lines.extend(assignments);
        }
        let mut line = Line { depth, kind: Kind::Simple, ..Line::default() };
        let (mut phis, mut values) = (Vec::new(), Vec::new());
        for step in moves {
            let (mut part, name) = (Line::new(depth, step.phi, ""), &*self.view.nodes[step.phi].name);
            self.view.fill(&step.form, &mut part);
            line.take_in(&part);
            phis.push(name);
            values.push(part.text.split_off(name.len() + " = ".len()));
        }
        line.text = format!("({}) = ({});", phis.join(", "), values.join(", "));
        lines.push(line);
    }

    pub fn assign_for(&self, from: usize, to: usize, depth: usize, lines: &mut Vec<Line>) {
        self.assign(self.view.blocks[from].moves_to(to..to + 1), depth, lines);
    }

    pub fn follow_edge(&mut self, from: usize, label: u32, scope: Scope, lines: &mut Vec<Line>) -> Option<usize> {
        let to = self.block_of(label)?;
        self.assign_for(from, to, scope.depth, lines);
        if self.can_enter(to, scope) {
            return Some(to);
        }
        if scope.follow != Some(to) {
            lines.push(self.jump(from, to, scope));
        }
        None
    }

    /// Whether the block belongs right here: nothing else leads to it, or it would come next anyway.
    pub fn can_enter(&mut self, block: usize, scope: Scope) -> bool {
        while self.first_unwritten < block && self.state(self.first_unwritten).is_written {
            self.first_unwritten += 1;
        }
        let (state, is_next) = (*self.state(block), scope.depth == 1 && block == self.first_unwritten);
        !state.is_written && !state.is_reserved && (is_next || self.view.blocks[block].arrivals <= 1)
    }

    pub fn jump(&mut self, from: usize, to: usize, scope: Scope) -> Line {
        let text = if scope.break_to == Some(to) {
            "break;".into()
        } else if scope.continue_to == Some(to) {
            self.state(to).is_continued_to = true;
            "continue;".into()
        } else {
            self.state(to).has_label = true;
            format!("goto {};", self.view.nodes[self.view.blocks[to].label].name)
        };
        Line::new(scope.depth, self.view.blocks[from].end, &text).of_kind(Kind::Jump)
    }
}
