//! A loop as a `for` or a `while` where it has that shape, and otherwise as `loop`.

use super::flow::{Flow, Scope};
use super::lines::{Kind, Line};
use crate::binary::Instruction;
use crate::grammar::Op;

/// The most statements that a `for` has in its step.
const LONGEST_STEP: usize = 3;

fn expression(line: &Line) -> &str {
    line.text.trim_end_matches(';')
}

impl Flow<'_> {
    pub fn repetition(
        &mut self,
        header: usize,
        merge: Instruction<'_>,
        end: usize,
        scope: Scope,
        lines: &mut Vec<Line>,
    ) {
        let target = self.block_of(merge.arg(1)).filter(|&target| self.reserve(target));
        let again = Some(target.unwrap_or(header));
        let inner = Scope { break_to: Some(end), continue_to: again, ..scope.inner(again) };
        let (mut body, mut step) = (Vec::new(), Vec::new());
        let next = self.contents(header, inner, &mut body);
        self.sequence(next, inner, &mut body);
        self.sequence(target, Scope { follow: Some(header), continue_to: None, ..inner }, &mut step);
        let is_continued = target.is_some_and(|target| self.state(target).is_continued_to);

        let mut head = Line::new(scope.depth, merge.index(), &self.view.hint(merge, 2));
        if let Some(test @ Line { kind: Kind::Test(condition), .. }) = body.first() {
            head.take_in(test);
            // With no `continue`, the end of the body and the start of the step are the same place.
            let counter = step.iter().rposition(|line| !is_continued && is_tested(test, line));
            let kept = counter.map_or(0, |counter| self.postpone(counter, &mut step));
            if is_step_of(test, &step[kept..]) {
                write_for(&mut head, condition, &step.split_off(kept), lines);
            } else {
                head.text += &format!("while ({condition}) {{");
            }
            body.remove(0);
        } else {
            head.text += "loop {";
        }
        lines.push(head);
        lines.extend(body);
        if is_continued && !step.is_empty() {
            step.iter_mut().for_each(|line| line.depth += 1);
            step.insert(0, Line::new(inner.depth, merge.index(), "continuing {"));
            step.push(self.continuation(header, inner, "}"));
        }
        lines.extend(step);
        lines.push(self.continuation(header, scope, "}"));
    }

    /// Moves the assignment of a phi past those of others that have nothing to do with it. Returns its new place.
    fn postpone(&self, mut at: usize, step: &mut [Line]) -> usize {
        let phi = |line: &Line| {
            let (target, _) = line.assigns.filter(|_| line.kind == Kind::Simple)?;
            Some(target).filter(|&target| self.view.module.instruction(target).op() == Op::Phi)
        };
        let is_unknown_to = |line: &Line, other: &Line| phi(line).is_some_and(|phi| !other.mentions.contains(&phi));
        while matches!(&step[at..], [own, next, ..] if is_unknown_to(own, next) && is_unknown_to(next, own)) {
            step.swap(at, at + 1);
            at += 1;
        }
        at
    }
}

fn is_tested(test: &Line, line: &Line) -> bool {
    line.kind == Kind::Simple && line.assigns.is_some_and(|(variable, _)| test.mentions.contains(&variable))
}

fn is_step_of(test: &Line, step: &[Line]) -> bool {
    step.len() <= LONGEST_STEP
        && step.iter().all(|line| line.kind == Kind::Simple)
        && step.iter().any(|line| is_tested(test, line))
}

/// Takes a statement from just before the loop as its start, if that sets what is tested and stepped. Only the
/// assignment of a constant may pass the others there.
fn write_for(head: &mut Line, condition: &str, step: &[Line], before: &mut Vec<Line>) {
    head.text += "for (";
    let is_start = |line: &Line| is_tested(head, line) && step.iter().any(|other| other.assigns == line.assigns);
    let near =
        before.iter().rev().take(LONGEST_STEP).take_while(|line| line.kind == Kind::Simple && line.depth == head.depth);
    let at = near.clone().position(is_start).filter(|&passed| {
        let start = &before[before.len() - 1 - passed];
        let is_constant = start.instructions.len() == 1 && start.mentions.len() == 1;
        near.take(passed).all(|line| is_constant && !line.mentions.contains(&start.mentions[0]))
    });
    if let Some(start) = at.map(|passed| before.remove(before.len() - 1 - passed)) {
        head.assigns = start.assigns.map(|(variable, _)| (variable, head.text.len()));
        head.text += expression(&start);
        head.take_in(&start);
    }
    step.iter().for_each(|line| head.take_in(line));
    head.text += &format!("; {condition}; {}) {{", step.iter().map(expression).collect::<Vec<_>>().join(", "));
}
