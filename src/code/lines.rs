//! Lines of code, and filling forms into them.

use super::form::{Form, LOOSEST};
use super::{Role, View};
use crate::grammar::Op;

const INDENT: &str = "    ";

#[derive(Clone, Default)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    /// The indices of the instructions that it stands for. The first is the one whose statement it is.
    pub instructions: Vec<usize>,
    pub(super) kind: Kind,
    /// The local variables and the phis that it names.
    pub(super) mentions: Vec<usize>,
    /// The one of those that it assigns as a whole, and where in the text.
    pub(super) assigns: Option<(usize, usize)>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Other,
    /// An assignment or a call, which could stand in the head of a `for`.
    Simple,
    /// It stands one step to the left.
    Label,
    /// What leaves the block.
    Jump,
    /// A `break` unless this condition holds.
    Test(String),
    /// A later line of a statement, at its depth: an `else`, a `case`, or the closing brace.
    Continuation,
}

impl Line {
    pub(super) fn new(depth: usize, instruction: usize, text: &str) -> Self {
        Self { depth, text: text.into(), instructions: vec![instruction], ..Self::default() }
    }

    pub(super) fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Takes over what another line stands for.
    pub(super) fn take_in(&mut self, other: &Line) {
        self.instructions.extend(&other.instructions);
        self.mentions.extend(&other.mentions);
    }

    pub fn indented(&self) -> String {
        INDENT.repeat(self.depth - usize::from(self.kind == Kind::Label)) + &self.text
    }
}

impl View<'_> {
    /// Appends the form to the line.
    pub(super) fn fill(&self, form: &Form, line: &mut Line) {
        line.instructions.extend(&form.absorbed);
        let mut done = 0;
        for &hole in &form.holes {
            line.text += &form.text[done..hole.offset];
            done = hole.offset;
            let node = &self.nodes[hole.node];
            let is_wrapped = node.role == Role::Nested && form.needs_parentheses(hole, node.form.binding);
            line.text.extend(is_wrapped.then_some('('));
            self.fill_with(hole.node, line);
            line.text.extend(is_wrapped.then_some(')'));
        }
        line.text += &form.text[done..];
    }

    fn fill_with(&self, index: usize, line: &mut Line) {
        let (node, is_local) = (&self.nodes[index], index > self.code_start);
        if node.role == Role::Nested {
            line.instructions.extend(is_local.then_some(index));
            return self.fill(&node.form, line);
        }
        line.text += &node.name;
        line.mentions.extend((is_local && self.is_assignable(index)).then_some(index));
    }

    pub(super) fn is_assignable(&self, index: usize) -> bool {
        match self.module.instruction(index).op() {
            Op::Phi => self.nodes[index].form.text.is_empty(),
            op => matches!(op, Op::Variable | Op::UntypedVariableKHR),
        }
    }

    /// A form as a statement, which stands for the instruction `index`.
    pub(super) fn statement(&self, depth: usize, index: usize, form: &Form) -> Line {
        let mut line = Line::new(depth, index, "").of_kind(Kind::Simple);
        self.fill(form, &mut line);
        line.assigns = form.target.map(|target| (target, 0));
        if let Some(shorter) = self.compound_assignment(form, &line.text) {
            line.text = shorter;
        }
        line.text.push(';');
        line
    }

    /// `x += y`, if the text is `x = x + y`.
    fn compound_assignment(&self, form: &Form, text: &str) -> Option<String> {
        let value = &self.nodes[form.holes.last().filter(|hole| hole.least == LOOSEST)?.node];
        let operator = value.form.operator;
        let holes = Some(&value.form.holes).filter(|_| value.role == Role::Nested && !operator.is_empty())?;
        let side = |at: usize| {
            let mut line = Line::default();
            self.fill_with(holes.get(at)?.node, &mut line);
            Some(line.text)
        };
        let (left, right) = (side(0)?, side(1)?);
        text.starts_with(&format!("{left} = {left} {operator} ")).then(|| format!("{left} {operator}= {right}"))
    }
}
