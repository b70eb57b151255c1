//! `if` and `switch`.

use rustc_hash::FxHashMap;

use super::Role;
use super::flow::{Flow, Scope};
use super::form::{LOOSEST, POSTFIX, PREFIX, Pen};
use super::lines::{Kind, Line};
use super::operators::opposite;
use crate::grammar::Op;

impl Flow<'_> {
    /// A conditional branch with no merge: one way leaves, and the other goes on.
    pub fn side_exit(&mut self, block: usize, scope: Scope, lines: &mut Vec<Line>) -> Option<usize> {
        let branch = self.terminator(block);
        let (yes, no) = (self.block_of(branch.arg(1))?, self.block_of(branch.arg(2))?);
        let mut rank = |to| (!self.can_enter(to, scope), scope.follow != Some(to), to);
        let leaves_if = rank(no) <= rank(yes);
        let (exit, onward) = if leaves_if { (yes, branch.arg(2)) } else { (no, branch.arg(1)) };
        let (mut arm, inner) = (Vec::new(), scope.inner(None));
        self.assign_for(block, exit, inner.depth, &mut arm);
        arm.push(self.jump(block, exit, inner));
        self.guard(block, leaves_if, arm, scope, lines);
        self.follow_edge(block, onward, scope, lines)
    }

    /// An `if` with no `else`, whose arm runs when the block's condition is `wanted`.
    fn guard(&self, block: usize, wanted: bool, arm: Vec<Line>, scope: Scope, lines: &mut Vec<Line>) {
        let mut head = self.condition(block, wanted, scope.depth);
        if let [jump @ Line { kind: Kind::Jump, .. }] = &arm[..] {
            head.text = format!("{}if ({}) {}", self.hint(block), head.text, jump.text);
            head.take_in(jump);
            if jump.text == "break;" {
                head.kind = Kind::Test(self.condition(block, !wanted, 0).text);
            }
            return lines.push(head);
        }
        head.text = format!("{}if ({}) {{", self.hint(block), head.text);
        lines.push(head);
        lines.extend(arm);
        lines.push(self.continuation(block, scope, "}"));
    }

    /// The condition or the selector of the block's branch, or with `wanted` false, its opposite.
    fn condition(&self, block: usize, wanted: bool, depth: usize) -> Line {
        let (view, branch) = (self.view, self.terminator(block));
        let (mut pen, mut line) = (Pen::new(view, branch), Line::new(depth, branch.index(), ""));
        let nested = view.module.definition(branch.arg(0)).filter(|test| view.nodes[test.index()].role == Role::Nested);
        match nested.map(|test| (test, opposite(test.op()))) {
            _ if wanted => _ = pen.hole(branch.arg(0), LOOSEST),
            Some((not, _)) if not.op() == Op::LogicalNot => pen.hole(not.arg(0), LOOSEST).absorb(not),
            Some((test, Some(op))) => {
                pen = Pen::new(view, test);
                pen.operation(op, test.args()).absorb(test);
            }
            _ => _ = pen.binds(PREFIX).text("!").hole(branch.arg(0), POSTFIX),
        }
        line.instructions.extend(view.blocks[block].merge);
        view.fill(&pen.form, &mut line);
        line
    }

    fn hint(&self, block: usize) -> String {
        let merge = self.view.blocks[block].merge.map(|index| self.view.module.instruction(index));
        merge.filter(|merge| merge.op() == Op::SelectionMerge).map(|merge| self.view.hint(merge, 1)).unwrap_or_default()
    }

    pub fn continuation(&self, block: usize, scope: Scope, text: &str) -> Line {
        let block = &self.view.blocks[block];
        Line::new(scope.depth, block.merge.unwrap_or(block.end), text).of_kind(Kind::Continuation)
    }

    /// An `if` and its chain of `else if`, which may be of any length.
    pub fn selection(&mut self, first: usize, mut end: usize, scope: Scope, lines: &mut Vec<Line>) {
        let mut block = first;
        loop {
            let branch = self.terminator(block);
            // What the phis get if no arm runs reads best as their value beforehand.
            let skips = |label| block == first && self.block_of(label) == Some(end);
            let (skips_yes, skips_no) = (skips(branch.arg(1)), skips(branch.arg(2)));
            if skips_yes || skips_no {
                self.assign_for(block, end, scope.depth, lines);
            }
            let yes = if skips_yes { Vec::new() } else { self.arm(block, branch.arg(1), scope.inner(Some(end))) };
            let next = self.else_if(block, end, scope).filter(|_| !yes.is_empty());
            let no = if skips_no || next.is_some() {
                Vec::new()
            } else {
                self.arm(block, branch.arg(2), scope.inner(Some(end)))
            };
            if block == first && next.is_none() && (yes.is_empty() || no.is_empty()) {
                let wanted = no.is_empty();
                return self.guard(block, wanted, if wanted { yes } else { no }, scope, lines);
            }
            let mut head = self.condition(block, true, scope.depth);
            head.text =
                format!("{}{}if ({}) {{", if block == first { "" } else { "} else " }, self.hint(block), head.text);
            lines.push(head.of_kind(if block == first { Kind::Other } else { Kind::Continuation }));
            lines.extend(yes);
            let Some(next) = next else {
                lines.extend((!no.is_empty()).then(|| self.continuation(block, scope, "} else {")));
                lines.extend(no);
                return lines.push(self.continuation(first, scope, "}"));
            };
            (block, end) = next;
            (self.state(block).is_written, self.state(end).is_written) = (true, true);
        }
    }

    fn arm(&mut self, from: usize, label: u32, scope: Scope) -> Vec<Line> {
        let mut lines = Vec::new();
        let next = self.follow_edge(from, label, scope, &mut lines);
        self.sequence(next, scope, &mut lines);
        lines
    }

    /// If the false arm is just another `if`, the block of that and its merge block.
    fn else_if(&mut self, block: usize, end: usize, scope: Scope) -> Option<(usize, usize)> {
        let (view, next) = (self.view, self.block_of(self.terminator(block).arg(2))?);
        let merge = view.module.instruction(view.blocks[next].merge?);
        let inner_end = self.block_of(merge.arg(0))?;
        let leave = self.terminator(inner_end);
        let only_leaves = leave.op() == Op::Branch && self.block_of(leave.arg(0)) == Some(end);
        let is_chained = merge.op() == Op::SelectionMerge
            && self.terminator(next).op() == Op::BranchConditional
            && self.can_enter(next, scope.inner(None))
            && view.blocks[block].moves_to(next..next + 1).is_empty()
            && (self.is_idle(inner_end) || (only_leaves && view.blocks[inner_end].moves.is_empty()))
            && self.statements(next).chain(self.statements(inner_end)).next().is_none()
            && !self.state(inner_end).is_reserved
            && !self.state(inner_end).is_written;
        is_chained.then_some((next, inner_end))
    }

    /// Compilers put the default's block first. It goes between the cases that fall into it and out of it, or last.
    fn place_default(&self, default: usize, targets: &mut Vec<usize>, end: Option<usize>) {
        let fallen_from = |target: usize| {
            let source = self.view.blocks[target].last_source;
            targets[..targets.partition_point(|&case| case <= source)].last().copied().filter(|&case| case != target)
        };
        let earlier = fallen_from(default);
        let later = targets.iter().copied().find(|&case| Some(case) != end && fallen_from(case) == Some(default));
        targets.retain(|&case| case != default);
        let place = |wanted| targets.iter().position(|&case| Some(case) == wanted);
        targets.insert(place(earlier).map(|at| at + 1).or(place(later)).unwrap_or(targets.len()), default);
    }

    pub fn switch(&mut self, block: usize, end: Option<usize>, scope: Scope, lines: &mut Vec<Line>) {
        let (view, switch) = (self.view, self.terminator(block));
        // A case that another falls into must not seem to assign its phis again.
        self.assign(view.blocks[block].moves_to(block + 1..usize::MAX), scope.depth, lines);
        let mut head = self.condition(block, true, scope.depth);
        head.text = format!("{}switch ({}) {{", self.hint(block), head.text);
        lines.push(head);

        let (mut cases, mut label) = (FxHashMap::<usize, String>::default(), "default: ".to_owned());
        for operand in switch.operands().skip(1) {
            if !operand.kind.is_id_use() {
                label = format!("case {}: ", view.word(switch, operand));
            } else if let Some(target) = self.block_of(operand.words[0]) {
                *cases.entry(target).or_default() += &label;
            }
        }
        cases.retain(|&target, _| Some(target) != end || self.block_of(switch.arg(1)) != end);
        let mut targets: Vec<usize> = cases.keys().copied().collect();
        targets.sort_unstable();
        if let Some(default) = self.block_of(switch.arg(1)).filter(|&default| Some(default) != end) {
            self.place_default(default, &mut targets, end);
        }
        let bodies: Vec<Option<usize>> =
            targets.iter().map(|&target| Some(target).filter(|_| end.is_some() && self.reserve(target))).collect();
        for (at, &target) in targets.iter().enumerate() {
            let inner = Scope { break_to: end, ..scope.inner(bodies.get(at + 1).copied().flatten()) };
            lines.push(self.continuation(block, scope, cases[&target].trim_end()));
            if bodies[at].is_some() {
                self.sequence(bodies[at], inner, lines);
                continue;
            }
            if target <= block {
                self.assign_for(block, target, inner.depth, lines);
            }
            lines.push(self.jump(block, target, inner));
        }
        lines.push(self.continuation(block, scope, "}"));
    }
}
