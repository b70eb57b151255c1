//! The mutable form of a module.
//!
//! Every instruction is a slot in one arena, and its [`Id`] is both its identity and the value that it defines.
//! There are no use lists: [`Module::replace`] leaves a forwarding address, which operand reads follow.
//!
//! Accessors are total. A missing operand reads as [`Id::NONE`] or zero, and `Id::NONE` is an `OpNop` with no
//! operands, so a pattern simply fails to match on a module that was never validated.

mod accessors;
mod blocks;
mod changes;
mod constants;
mod debug;
mod decoration_table;
mod decorations;
mod edit;
mod features;
mod id_map;
mod load;
mod op_set;
mod order;
mod remarks;
mod struct_parts;
mod types;
mod walk;
mod write;

use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::binary::{Header, MAX_ID_BOUND, decode_string};
use crate::grammar::{ExtSet, GlslOp, Op, OpenClOp};
pub use constants::Lanes;
use debug::Location;
pub use decoration_table::Edit;
pub use features::FpMode;
pub use id_map::IdMap;
pub use op_set::OpSet;
pub use remarks::{Remark, Remarks};
pub use struct_parts::StructPart;
pub use types::{Scalar, VectorShape};
pub use write::Snapshot;

/// An instruction, and the value, type or block that it defines. Instruction `i` of the input is `Id(i + 1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    pub const NONE: Id = Id(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_none(self) -> bool {
        self == Id::NONE
    }

    pub fn some(self) -> Option<Id> {
        (!self.is_none()).then_some(self)
    }
}

/// One word after an instruction's result type and result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Id(Id),
    Lit(u32),
    /// A word that the grammar does not explain, equal to this id's number. It counts as a use, and is written
    /// back unchanged.
    MaybeId(Id),
}

impl From<Id> for Operand {
    fn from(id: Id) -> Self {
        Operand::Id(id)
    }
}

pub type Operands = SmallVec<[Operand; 8]>;
pub type Ids = SmallVec<[Id; 8]>;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const DEAD = 1;
        const HAS_RESULT = 1 << 1;
        /// Debug information inside a block. Walks skip it, and it keeps nothing alive.
        const NOTE = 1 << 2;
        /// Has words that the grammar does not explain.
        const OPAQUE = 1 << 3;
        /// An opaque instruction may name this one, so it keeps its id.
        const PINNED = 1 << 4;
        /// A float operation that must run as written, whatever `--fp` says.
        const EXACT = 1 << 5;
        /// Has, or had, a decoration of any sort. The rest say which.
        const DECORATED = 1 << 6;
        const NO_CONTRACTION = 1 << 7;
        const RELAXED_PRECISION = 1 << 8;
        const NON_UNIFORM = 1 << 9;
        /// A decoration that may change what the instruction computes, such as a rounding mode or saturation.
        const ALTERED = 1 << 10;
        /// Volatile, on a variable or a parameter, or on a member anywhere inside a type.
        const VOLATILE = 1 << 11;
        /// Coherent likewise, or a built-in that changes while the shader runs.
        const COHERENT = 1 << 12;
        /// Another variable has this one's descriptor set and binding.
        const SHARES_BINDING = 1 << 13;
        /// A decoration that `decoration_table.rs` does not list.
        const UNKNOWN_DECORATION = 1 << 14;
        /// A label or [`Id::NONE`], where a walk of a block ends.
        const BOUNDARY = 1 << 15;
    }
}

#[derive(Clone, Copy)]
struct Inst {
    op: Op,
    flags: Flags,
    ty: Id,
    /// The operands are `pool[start..start + len]`.
    start: u32,
    len: u32,
    /// The block of a body instruction, the function of a label or a parameter, the target of an annotation.
    parent: Id,
    /// A block is a ring through its label. An annotation's `next` is its target's next annotation.
    prev: Id,
    next: Id,
    replacement: Id,
    annotations: Id,
    /// An index into `Module::locations`.
    location: u32,
    /// A label's merge instruction.
    merge: Id,
    /// A label's place in its function; a function's place in the module; a type's in `Module::shapes`.
    position: u32,
}

/// A function's place in [`Module::functions`]. It never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Func(u32);

impl Func {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Function {
    /// The `OpFunction`.
    pub def: Id,
    pub params: Vec<Id>,
    /// Labels. Empty for an import. See [`Module::order_blocks`] for their order.
    pub blocks: Vec<Id>,
    version: u64,
    /// All that its blocks hold or have held.
    opcodes: OpSet,
    /// An edge or a block has changed since the blocks were last ordered.
    is_disordered: bool,
    /// Holds an instruction with unexplained words, which cannot be copied.
    pub has_opaque: bool,
    /// Has control flow that the grammar does not explain, or too few parameters. No pass touches it.
    pub frozen: bool,
    /// Non-semantic instructions between the previous function and this one.
    leading: Vec<Id>,
    end: Id,
}

/// The parts of a module outside its functions, in their binary order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    /// The memory model, entry points and execution modes.
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    /// Types, constants, variables and module-level extended instructions.
    Globals,
    /// What follows the last function: graphs and non-semantic instructions.
    Trailer,
}

/// An extended instruction, by set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ext {
    Glsl(GlslOp),
    OpenCl(OpenClOp),
    Other(ExtSet, u32),
}

pub struct Module {
    pub header: Header,
    /// The id bound is reassigned densely when the module is written.
    pub compact_ids: bool,
    /// Otherwise these numbers, by [`Id::index`], take the place of the input's. Zero stands for any free one.
    pub chosen_ids: Option<Vec<u32>>,
    insts: Vec<Inst>,
    pool: Vec<Operand>,
    /// The input's id for each loaded instruction.
    numbers: Vec<u32>,
    sections: [Vec<Id>; Section::Trailer as usize + 1],
    functions: Vec<Function>,
    interned: HashTable<Id>,
    shapes: Vec<Option<VectorShape>>,
    part_index: std::cell::OnceCell<struct_parts::PartIndex>,
    locations: Vec<Location>,
    imports: Vec<(Id, ExtSet)>,
    features: features::Features,
    changes: changes::Changes,
}

impl Module {
    #[inline]
    fn inst(&self, id: Id) -> &Inst {
        &self.insts[id.index()]
    }

    #[inline]
    fn inst_mut(&mut self, id: Id) -> &mut Inst {
        &mut self.insts[id.index()]
    }

    #[inline]
    fn raw_operands(&self, id: Id) -> &[Operand] {
        let (start, len) = (self.inst(id).start as usize, self.inst(id).len as usize);
        &self.pool[start..start + len]
    }

    #[inline]
    fn raw_operand(&self, id: Id, index: usize) -> Option<Operand> {
        let inst = self.inst(id);
        if index < inst.len as usize { self.pool.get(inst.start as usize + index).copied() } else { None }
    }

    /// One past the highest [`Id::index`].
    pub fn id_limit(&self) -> usize {
        self.insts.len()
    }

    /// How many instructions may still be made for a change that is not optional: up to the limit on ids.
    pub fn room_to_grow(&self) -> usize {
        (MAX_ID_BOUND as usize).saturating_sub(self.id_limit())
    }

    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.inst(id).op
    }

    /// The result type.
    #[inline]
    pub fn ty(&self, id: Id) -> Id {
        self.inst(id).ty
    }

    /// Whether `id` has any of `flags`.
    #[inline]
    pub fn has(&self, id: Id, flags: Flags) -> bool {
        self.inst(id).flags.intersects(flags)
    }

    #[inline]
    pub fn is_dead(&self, id: Id) -> bool {
        self.has(id, Flags::DEAD)
    }

    /// What `id` has been replaced by, or itself.
    #[inline]
    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(replacement) = self.inst(id).replacement.some() {
            id = replacement;
        }
        id
    }

    #[inline]
    pub fn operand_count(&self, id: Id) -> usize {
        self.inst(id).len as usize
    }

    /// The operand at `index`, if it is an id.
    #[inline]
    pub fn arg(&self, id: Id, index: usize) -> Id {
        match self.raw_operand(id, index) {
            Some(Operand::Id(arg)) => self.resolve(arg),
            _ => Id::NONE,
        }
    }

    /// The operand at `index`, if it is a literal.
    #[inline]
    pub fn lit(&self, id: Id, index: usize) -> u32 {
        match self.raw_operand(id, index) {
            Some(Operand::Lit(word)) => word,
            _ => 0,
        }
    }

    #[inline]
    pub fn operands(&self, id: Id) -> impl DoubleEndedIterator<Item = Operand> + ExactSizeIterator + Clone + '_ {
        self.raw_operands(id).iter().map(|&operand| match operand {
            Operand::Id(arg) => Operand::Id(self.resolve(arg)),
            other => other,
        })
    }

    /// Every literal among the operands.
    #[inline]
    pub fn lits(&self, id: Id) -> impl DoubleEndedIterator<Item = u32> + Clone + '_ {
        self.raw_operands(id).iter().filter_map(|&operand| match operand {
            Operand::Lit(word) => Some(word),
            _ => None,
        })
    }

    /// The string that starts at this operand.
    pub fn string(&self, id: Id, index: usize) -> String {
        let words: Vec<u32> = (index..self.operand_count(id)).map(|at| self.lit(id, at)).collect();
        decode_string(&words)
    }

    /// Which extended instruction this is. Its own operands start at index 2.
    #[inline]
    pub fn ext(&self, id: Id) -> Option<Ext> {
        if self.op(id).is_ext_inst() { Some(self.extended_instruction(id)) } else { None }
    }

    #[inline]
    fn extended_instruction(&self, id: Id) -> Ext {
        let &[Operand::Id(import), Operand::Lit(number), ..] = self.raw_operands(id) else {
            return Ext::Other(ExtSet::Unknown, 0);
        };
        // An import is only ever replaced by one of the same set.
        match self.imported_set(import) {
            ExtSet::Glsl => Ext::Glsl(GlslOp(number)),
            ExtSet::OpenCl => Ext::OpenCl(OpenClOp(number)),
            set => Ext::Other(set, number),
        }
    }

    /// Module-level instructions that stand between or after the functions.
    pub fn late_globals(&self) -> impl Iterator<Item = Id> + '_ {
        let leading = self.functions.iter().flat_map(|function| &function.leading).copied();
        leading.filter(|&id| !self.is_dead(id)).chain(self.section(Section::Trailer))
    }

    /// The live functions, imports included.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = Func> + Clone + '_ {
        self.all_functions().filter(|&func| !self.is_dead(self.function(func).def))
    }

    /// Removed functions too, which have no blocks. It does not borrow the module.
    pub fn all_functions(&self) -> impl DoubleEndedIterator<Item = Func> + Clone + use<> {
        (0..self.functions.len() as u32).map(Func)
    }

    /// One past the highest [`Func::index`].
    pub fn func_limit(&self) -> usize {
        self.functions.len()
    }

    #[inline]
    pub fn function(&self, func: Func) -> &Function {
        &self.functions[func.index()]
    }

    fn function_mut(&mut self, func: Func) -> &mut Function {
        &mut self.functions[func.index()]
    }

    /// False if no block of `func` holds an `op`, so that a search for one can be left out.
    #[inline]
    pub fn may_hold(&self, func: Func, op: Op) -> bool {
        self.function(func).opcodes.may_contain(op)
    }

    pub fn may_hold_any(&self, func: Func, ops: &[Op]) -> bool {
        self.function(func).opcodes.may_contain_any(ops)
    }

    /// The function that `id` defines, if it is an `OpFunction`.
    #[inline]
    pub fn as_function(&self, id: Id) -> Option<Func> {
        (self.op(id) == Op::Function).then(|| Func(self.inst(id).position))
    }

    /// The function that `id` calls, if it is an `OpFunctionCall`.
    #[inline]
    pub fn callee(&self, id: Id) -> Option<Func> {
        if self.op(id) == Op::FunctionCall { self.as_function(self.called_function(id)) } else { None }
    }

    /// Whether `id` names a function other than to call it, to make it an entry point, or to describe it.
    pub fn takes_function_as_value(&self, id: Id) -> bool {
        let op = self.op(id);
        let mut values = self.args(id).skip(usize::from(op == Op::FunctionCall));
        values.any(|arg| self.op(arg) == Op::Function)
            && !matches!(op, Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId)
            && self.debug_op(id).is_none()
    }

    /// Whether `id` is defined outside every function.
    #[inline]
    pub fn is_global(&self, id: Id) -> bool {
        self.inst(id).parent.is_none()
    }

    /// The place in the input to blame for `id`, if it was loaded and not made by a pass.
    pub fn input_index(&self, id: Id) -> Option<usize> {
        (1..self.numbers.len()).contains(&id.index()).then(|| id.index() - 1)
    }
}
