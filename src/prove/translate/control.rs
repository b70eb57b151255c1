//! Functions, blocks, branches and calls.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{Lane, Value, merge};
use super::walker::Walker;
use crate::binary::Instruction;
use crate::grammar::{FunctionParameterAttribute, Op};
use crate::prove::smt::{FALSE, TRUE, Term};

/// This bounds the recursion of the walk.
const MAX_CALL_DEPTH: usize = 64;

/// One call of a function.
#[derive(Default)]
struct Frame {
    /// For each label, the blocks that lead to it, each with where it does.
    arrivals: FxHashMap<u32, Vec<(u32, Term)>>,
    visited: FxHashSet<u32>,
    returns: Vec<(Term, Rc<[Lane]>)>,
}

impl<'s> Walker<'s, '_> {
    /// The instructions after the one that defines `id`.
    fn following(&self, id: u32) -> Option<impl Iterator<Item = Instruction<'s>> + use<'s>> {
        let module = self.subject.globals.module;
        Some((module.definition_index(id)? + 1..module.len()).map(|index| module.instruction(index)))
    }

    pub fn parameters(&mut self, function: u32) -> Option<Vec<Instruction<'s>>> {
        let head = self.following(function)?.take_while(|it| !matches!(it.op(), Op::Label | Op::FunctionEnd));
        let parameters: Vec<_> = head.filter(|it| it.op() == Op::FunctionParameter).collect();
        let notes = &self.subject.globals.notes;
        if parameters.iter().any(|it| notes.has_attribute(it.result_id(), FunctionParameterAttribute::ByVal.0)) {
            return self.refuse("a parameter is ByVal");
        }
        Some(parameters)
    }

    /// Walks a function under the current guard, and leaves that as where the function returns.
    pub fn call(&mut self, function: u32, arguments: Vec<Value>) -> Option<Rc<[Lane]>> {
        let first = self.following(function)?.find(|it| matches!(it.op(), Op::Label | Op::FunctionEnd))?;
        if first.op() != Op::Label {
            return self.refuse("an imported function is called");
        }
        if self.callers.contains(&function) || self.callers.len() == MAX_CALL_DEPTH {
            return self.refuse("calls recurse, or nest too deeply");
        }
        let parameters = self.parameters(function)?;
        self.values.extend(parameters.iter().map(|it| it.result_id()).zip(arguments));
        let mut frame = Frame::default();
        frame.arrivals.insert(first.result_id(), vec![(0, self.guard)]);
        self.callers.push(function);
        for label in self.reverse_postorder(first.result_id())? {
            self.block(label, &mut frame)?;
        }
        self.callers.pop();
        self.guard = self.t.any(frame.returns.iter().rev().map(|(guard, _)| *guard));
        match frame.returns.is_empty() {
            true => Some(self.undefined(self.type_of(function)?)?.into()),
            false => merge(self.t, &frame.returns),
        }
    }

    fn reverse_postorder(&self, first: u32) -> Option<Vec<u32>> {
        let (mut seen, mut finished, mut stack) = (FxHashSet::default(), Vec::new(), vec![(first, false)]);
        while let Some((label, is_finished)) = stack.pop() {
            if is_finished {
                finished.push(label);
            } else if seen.insert(label) {
                stack.push((label, true));
                let last = self.following(label)?.inspect(|_| self.t.charge(1)).find(|it| it.op().is_terminator())?;
                let targets = last.used_ids().skip(usize::from(last.op() != Op::Branch));
                stack.extend(targets.filter(|_| last.op().is_branch()).map(|target| (target, false)));
            }
        }
        finished.reverse();
        Some(finished)
    }

    fn block(&mut self, label: u32, frame: &mut Frame) -> Option<()> {
        frame.visited.insert(label);
        let Some(arrivals) = frame.arrivals.remove(&label) else { return Some(()) };
        self.guard = self.t.any(arrivals.iter().rev().map(|(_, guard)| *guard));
        for instruction in self.following(label)? {
            self.visit(instruction)?;
            match instruction.op() {
                Op::Phi => self.define(instruction, |walker, _| walker.phi(instruction, &arrivals))?,
                op if op.is_terminator() => return self.terminator(instruction, label, frame),
                _ => self.instruction(instruction)?,
            }
        }
        None
    }

    fn phi(&mut self, phi: Instruction<'_>, arrivals: &[(u32, Term)]) -> Option<Vec<Lane>> {
        let mut alternatives = Vec::new();
        self.t.charge((arrivals.len() * phi.args().len()) as u64);
        for &(from, guard) in arrivals {
            let source = phi.args().chunks(2).find(|pair| pair.last() == Some(&from))?[0];
            alternatives.push((guard, self.value(source)?.lanes));
        }
        Some(merge(self.t, &alternatives)?.to_vec())
    }

    fn terminator(&mut self, instruction: Instruction<'_>, label: u32, frame: &mut Frame) -> Option<()> {
        let t = self.t;
        match instruction.op() {
            Op::Return => frame.returns.push((self.guard, Rc::new([]))),
            Op::ReturnValue => frame.returns.push((self.guard, self.value(instruction.arg(0))?.lanes)),
            Op::Kill | Op::TerminateInvocation => self.discarded = t.or(self.discarded, self.guard),
            Op::Unreachable => self.fault(TRUE),
            _ => {
                for (target, condition) in self.edges(instruction)? {
                    match t.and(self.guard, condition) {
                        FALSE => {}
                        _ if frame.visited.contains(&target) => return self.refuse("there is a loop"),
                        guard => frame.arrivals.entry(target).or_default().push((label, guard)),
                    }
                }
            }
        }
        Some(())
    }

    /// The targets of a branch, each with the condition on which it is taken.
    fn edges(&mut self, branch: Instruction<'_>) -> Option<Vec<(u32, Term)>> {
        let t = self.t;
        if !matches!(branch.op(), Op::BranchConditional | Op::Switch) {
            return (branch.op() == Op::Branch).then(|| vec![(branch.arg(0), TRUE)]);
        }
        let selector = self.number(branch.arg(0))?;
        self.fault(selector.undefined);
        if branch.op() == Op::BranchConditional {
            return Some(vec![(branch.arg(1), selector.term), (branch.arg(2), t.not(selector.term))]);
        }
        let (mut edges, mut is_taken) = (Vec::new(), FALSE);
        for case in branch.args()[2..].chunks(1 + t.width(selector.term).div_ceil(32) as usize) {
            let (&target, words) = case.split_last()?;
            let matches = t.is(selector.term, words.iter().rev().fold(0, |value, &word| value << 32 | u64::from(word)));
            edges.push((target, matches));
            is_taken = t.or(is_taken, matches);
        }
        edges.push((branch.arg(1), t.not(is_taken)));
        Some(edges)
    }
}
