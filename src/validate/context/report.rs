//! Collects the diagnostics, and remembers what is already known to be wrong.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::Context;
use crate::binary::Instruction;
use crate::diagnostic::Diagnostic;
use crate::validate::message::{Arg, compose};
use crate::validate::rule::{Check, Rule, Stop};

/// More would help nobody, and composing them would be the slowest part of the run.
const MOST_DIAGNOSTICS: usize = 500;

pub struct Findings<'m> {
    names: &'m dyn Fn(u32) -> String,
    diagnostics: RefCell<Vec<Diagnostic>>,
    omitted: Cell<usize>,
    /// The indices of the instructions that cannot be trusted.
    faulty: RefCell<FxHashSet<u32>>,
    has_faulty: Cell<bool>,
    causes: RefCell<FxHashSet<(&'static str, u32)>>,
}

impl<'m> Findings<'m> {
    pub fn new(names: &'m dyn Fn(u32) -> String) -> Self {
        let (diagnostics, faulty, causes) = Default::default();
        Self { names, diagnostics, omitted: Cell::new(0), faulty, has_faulty: Cell::new(false), causes }
    }
}

impl Context<'_> {
    /// The user's name for `id`, with its `%`.
    pub fn name(&self, id: u32) -> String {
        ["%", &(self.findings.names)(id)].concat()
    }

    /// Use [`fail!`](crate::validate::rule::fail) and its kin. An index past the module's end means the whole module.
    #[cold]
    #[inline(never)]
    pub fn report(&self, index: usize, rule: &Rule, template: &str, args: &[Arg]) -> Check {
        let given = args.iter().find_map(|arg| if let Arg::Vuid(vuid) = *arg { Some(vuid.into()) } else { None });
        let vuid = given.or_else(|| rule.vuid());
        if self.options.allow.iter().any(|allowed| allowed == rule.code || Some(allowed) == vuid.as_ref()) {
            return Ok(());
        }
        if self.findings.diagnostics.borrow().len() == MOST_DIAGNOSTICS {
            self.findings.omitted.update(|count| count + 1);
        } else {
            let diagnostic = compose(self, (index < self.module.len()).then(|| self.at(index)), rule, template, args);
            self.findings.diagnostics.borrow_mut().push(diagnostic);
        }
        Err(Stop)
    }

    /// True the first time that it is asked about this rule and cause, such as a missing capability or a
    /// function: one cause gets one error.
    #[cold]
    pub fn is_first(&self, rule: &Rule, cause: u32) -> bool {
        self.findings.causes.borrow_mut().insert((rule.code, cause))
    }

    pub fn has_errors(&self) -> bool {
        !self.findings.diagnostics.borrow().is_empty()
    }

    /// Says that the instruction has been refused, so that what depends on it is left unchecked.
    #[cold]
    pub fn mark_faulty(&self, inst: Instruction) {
        self.findings.faulty.borrow_mut().insert(inst.index() as u32);
        self.findings.has_faulty.set(true);
    }

    #[inline]
    pub fn is_faulty_at(&self, index: usize) -> bool {
        self.findings.has_faulty.get() && self.findings.faulty.borrow().contains(&(index as u32))
    }

    /// Whether `id`'s definition has been refused.
    #[inline]
    pub fn is_faulty(&self, id: u32) -> bool {
        self.findings.has_faulty.get() && self.module.definition_index(id).is_some_and(|at| self.is_faulty_at(at))
    }

    /// Whether the instruction, its result type or an operand is faulty.
    #[inline]
    pub fn touches_faulty(&self, inst: Instruction) -> bool {
        self.findings.has_faulty.get() && self.is_or_uses_faulty(inst.index())
    }

    #[cold]
    fn is_or_uses_faulty(&self, index: usize) -> bool {
        let inst = self.at(index);
        self.is_faulty_at(index) || inst.used_ids().chain([inst.type_id()]).any(|id| self.is_faulty(id))
    }

    /// The diagnostics, in module order.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut diagnostics = self.findings.diagnostics.into_inner();
        diagnostics.sort_by_key(|diagnostic| diagnostic.place.instruction);
        diagnostics.dedup();
        crate::validate::origin::annotate(self.module, &mut diagnostics);
        let omitted = self.findings.omitted.get();
        if let Some(last) = diagnostics.pop_if(|_| omitted > 0) {
            diagnostics.push(last.note(format!("{omitted} more errors are not shown"), Default::default()));
        }
        diagnostics
    }
}
