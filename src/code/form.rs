//! An instruction's notation, with holes for its operands.

use super::View;
use crate::binary::Instruction;

/// How tightly a notation binds, as in C.
pub type Binding = u8;
pub const LOOSEST: Binding = 0;
pub const CHOICE: Binding = 1;
pub const OR: Binding = 2;
pub const AND: Binding = 3;
pub const BIT_OR: Binding = 4;
pub const BIT_XOR: Binding = 5;
pub const BIT_AND: Binding = 6;
pub const COMPARISON: Binding = 7;
pub const SHIFT: Binding = 8;
pub const SUM: Binding = 9;
pub const PRODUCT: Binding = 10;
pub const PREFIX: Binding = 11;
pub const POSTFIX: Binding = 12;

#[derive(Clone, Copy)]
pub struct Hole {
    /// Its place in the text.
    pub offset: usize,
    pub node: usize,
    /// What binds less tightly than this needs parentheses here.
    pub least: Binding,
}

#[derive(Default)]
pub struct Form {
    pub text: String,
    /// Each holds an earlier instruction, so that filling them comes to an end.
    pub holes: Vec<Hole>,
    pub binding: Binding,
    /// The other instructions that the text stands for.
    pub absorbed: Vec<usize>,
    /// The symbol between the two holes, if `x = x op y` can be written `x op= y`.
    pub operator: &'static str,
    /// The variable or the phi that is assigned as a whole.
    pub target: Option<usize>,
}

impl Form {
    /// Besides those that C needs, there are those that a reader does: around bit operations, and `&&` within `||`.
    pub fn needs_parentheses(&self, hole: Hole, inner: Binding) -> bool {
        let is_unclear = match self.binding {
            OR => inner == AND,
            BIT_OR..=BIT_AND | SHIFT => inner != self.binding && inner < PREFIX,
            _ => false,
        };
        inner < hole.least || (is_unclear && hole.least > LOOSEST)
    }
}

/// Writes the form of one instruction, from left to right.
pub struct Pen<'v> {
    pub view: &'v View<'v>,
    pub inst: Instruction<'v>,
    pub form: Form,
}

impl<'v> Pen<'v> {
    pub fn new(view: &'v View<'v>, inst: Instruction<'v>) -> Self {
        Self { view, inst, form: Form { binding: POSTFIX, ..Form::default() } }
    }

    pub fn binds(&mut self, binding: Binding) -> &mut Self {
        self.form.binding = binding;
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.form.text.push_str(text);
        self
    }

    pub fn name(&mut self, id: u32) -> &mut Self {
        self.text(&self.view.name(id))
    }

    pub fn hole(&mut self, id: u32, least: Binding) -> &mut Self {
        match self.view.module.definition_index(id).filter(|&node| node < self.inst.index()) {
            Some(node) => self.hole_for(node, least),
            None => self.name(id),
        }
    }

    pub fn hole_for(&mut self, node: usize, least: Binding) -> &mut Self {
        self.form.holes.push(Hole { offset: self.form.text.len(), node, least });
        self
    }

    /// Goes before each item of a list that is in parentheses.
    pub fn comma(&mut self) -> &mut Self {
        let is_first = self.form.text.ends_with('(')
            && self.form.holes.last().is_none_or(|hole| hole.offset < self.form.text.len());
        self.text(if is_first { "" } else { ", " })
    }

    pub fn absorb(&mut self, inst: Instruction<'_>) {
        self.form.absorbed.push(inst.index());
    }
}
