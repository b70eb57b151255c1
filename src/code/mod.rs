//! A module as code to read: structured statements, nested expressions, and the module's own names.
//!
//! Each instruction gets a [`Form`], which is its notation with holes for its operands. `nesting` decides which
//! operands are written out in their holes and which get a statement and a name, and `flow` arranges the statements.
//! The module need not be valid. Blocks and expressions nest to a fixed depth at most, so time and text are linear.

mod access;
mod blocks;
mod declarations;
mod flow;
mod form;
mod gestures;
mod lines;
mod locals;
mod loops;
mod matrices;
mod names;
mod nesting;
mod notation;
mod operators;
mod places;
mod selections;
#[cfg(test)]
mod tests;
mod types;

use rustc_hash::FxHashMap;

use crate::binary::{Instruction, Module};
use crate::grammar::{Capability, Op};
use access::{Access, Memory};
use blocks::Block;
use form::Form;
pub use lines::Line;

/// The name of the variable that a value was assigned to.
#[derive(Clone)]
pub struct Hint {
    pub name: String,
    /// The id of the variable, or of the value, that it has the name from. The hint holds once that is gone.
    pub predecessor: u32,
}

/// By the value's id.
pub type Hints = FxHashMap<u32, Hint>;

/// The whole module: its declarations, and then each function after an empty line.
pub fn lines(module: &Module<'_>, hints: &Hints) -> Vec<Line> {
    let mut view = View::new(module);
    view.name_everything(hints);
    view.classify_accesses();
    view.write_forms();
    view.split_blocks();
    view.nest_values();
    view.declarations()
}

pub fn text(module: &Module<'_>) -> String {
    lines(module, &Hints::default()).iter().map(|line| line.indented() + "\n").collect()
}

/// Where an instruction shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Statement,
    /// Within each instruction that uses it.
    Nested,
    /// Nowhere: it is debug information, or another instruction's form says what it does.
    Hidden,
}

/// What is known of one instruction.
#[derive(Default)]
struct Node {
    /// What stands for its result. For a type or a scalar constant, that is its notation.
    name: String,
    /// Whether the module or a hint gives the name.
    is_named: bool,
    /// Whether it is worth a statement only if it needs one: a phi takes it, and has the same name.
    is_passing: bool,
    /// Whether it is a block variable with an empty name, whose members go by their own.
    is_anonymous: bool,
    form: Form,
    role: Role,
    access: Access,
    memory: Memory,
    /// Of a pointer, the variable or the parameter that it points into, if that is known.
    root: Option<usize>,
    /// Of a variable or a parameter: a pointer into it is used for more than loading.
    may_be_written: bool,
    /// How many operands of the functions' instructions name it.
    uses: u32,
    /// Of a variable, the latest store so far.
    last_store: usize,
}

/// An id and the number of one of its members, or [`WHOLE`].
type Subject = (u32, u32);
const WHOLE: u32 = u32::MAX;

struct View<'m> {
    module: &'m Module<'m>,
    is_kernel: bool,
    /// One for each instruction. Everything here refers to an instruction by its index.
    nodes: Vec<Node>,
    /// The index of the first function, or the module's length.
    code_start: usize,
    /// While the forms are written, the label of the block that they have got to.
    last_label: usize,
    member_names: FxHashMap<Subject, String>,
    /// The decorations, entry points and execution modes of each subject.
    attributes: FxHashMap<Subject, Vec<usize>>,
    /// Those of all the functions, in order.
    blocks: Vec<Block>,
}

impl<'m> View<'m> {
    fn new(module: &'m Module<'m>) -> Self {
        let mut all = module.instructions();
        Self {
            module,
            is_kernel: all
                .clone()
                .any(|inst| inst.op() == Op::Capability && Capability(inst.arg(0)) == Capability::Kernel),
            nodes: all.clone().map(|_| Node::default()).collect(),
            code_start: all.position(|inst| inst.op() == Op::Function).unwrap_or(module.len()),
            last_label: 0,
            member_names: FxHashMap::default(),
            attributes: FxHashMap::default(),
            blocks: Vec::new(),
        }
    }

    fn node(&self, id: u32) -> Option<&Node> {
        self.nodes.get(self.module.definition_index(id)?)
    }

    /// The instruction that defines `id`, if it has this opcode.
    fn defined_by(&self, id: u32, op: Op) -> Option<Instruction<'m>> {
        self.module.definition(id).filter(|inst| inst.op() == op)
    }

    fn type_of(&self, id: u32) -> Option<Instruction<'m>> {
        self.module.definition(self.module.definition(id)?.type_id())
    }

    /// The low word of a constant.
    fn number(&self, id: u32) -> Option<u32> {
        self.defined_by(id, Op::Constant).map(|constant| constant.arg(0))
    }

    /// Zero for what is not a vector.
    fn lanes(&self, id: u32) -> u32 {
        self.type_of(id).filter(|ty| ty.op() == Op::TypeVector).map_or(0, |ty| ty.arg(1))
    }
}
