//! What the checks know about a module: side tables over the one parse, and queries on them.
//!
//! Every query is total. An id that is undefined, or of the wrong sort, gives `None`, `Op::Nop` or the type that
//! [`Type::is_none`], so no check can panic on what an earlier one has refused.

mod decorations;
mod features;
mod functions;
mod lists;
mod matching;
mod report;
mod search;
mod stages;
mod types;
mod uses;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Options;
use crate::binary::{Instruction, Module};
use crate::grammar::{AddressingModel, Class, MemoryModel, Op, OpTable, Version};
pub use decorations::Applied;
pub use functions::{EntryPoint, Function};
pub use lists::Lists;
pub use matching::Likeness;
pub use search::{NONE, Search};
pub use stages::Stages;
pub use types::{Contents, Type};
pub use uses::{Concerns, Use};

const OP_SLOTS: usize = 512;

pub struct Context<'m> {
    pub module: &'m Module<'m>,
    pub options: &'m Options,
    pub version: Version,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    /// The width of a bindless image or sampler handle.
    pub sampler_address_bits: Option<u32>,
    /// Each instruction's opcode, so that looking for a few of them is a short scan.
    ops: Vec<Op>,
    /// By the low bits of the opcode.
    held_ops: [bool; OP_SLOTS],
    operands: uses::Operands,
    features: features::Features,
    types: types::Types<'m>,
    decorations: Lists<Applied<'m>>,
    /// For a struct and a decoration, where in `decorations` the first member with it is.
    member_kinds: OnceCell<FxHashMap<(u32, u32), usize>>,
    functions: functions::Functions<'m>,
    /// The users of any id, and of those that are followed.
    users: [OnceCell<Lists<u32>>; 2],
    shapes: [OnceCell<Vec<u32>>; 2],
    findings: report::Findings<'m>,
}

/// Where an instruction is recorded.
enum Table {
    Features,
    Models,
    Types,
    Decorations,
    Functions,
}

static TABLES: OpTable<Option<Table>> = OpTable::new(|op| match op {
    Op::Capability | Op::ConditionalCapabilityINTEL => Some(Table::Features),
    Op::Extension | Op::ConditionalExtensionINTEL | Op::ExtInstImport => Some(Table::Features),
    Op::MemoryModel | Op::SamplerImageAddressingModeNV => Some(Table::Models),
    Op::EntryPoint | Op::ConditionalEntryPointINTEL | Op::ExecutionMode | Op::ExecutionModeId => Some(Table::Functions),
    Op::Function | Op::Label | Op::FunctionCall | Op::FunctionEnd => Some(Table::Functions),
    _ if op.is_type() => Some(Table::Types),
    _ => (op.class() == Some(Class::Annotation)).then_some(Table::Decorations),
});

impl<'m> Context<'m> {
    #[inline(never)]
    pub fn new(module: &'m Module<'m>, options: &'m Options, names: &'m dyn Fn(u32) -> String) -> Self {
        let mut features = features::Features::default();
        let mut types = types::Types::new(module.len());
        let mut decorations = decorations::Collector::new();
        let mut functions = functions::Collector::new(module.len());
        let (mut models, mut sampler_address_bits) = (None, None);
        let (mut held_ops, tables) = ([false; OP_SLOTS], TABLES.lookup());
        for inst in module.instructions() {
            held_ops[usize::from(inst.op().0) % OP_SLOTS] = true;
            if inst.type_id() != 0 {
                types.visit_value(module, inst);
            }
            match tables(inst.op()) {
                None => {}
                Some(Table::Types) => types.declare(module, inst),
                Some(Table::Decorations) => decorations.visit(module, inst),
                Some(Table::Functions) => functions.visit(inst),
                Some(Table::Features) => features.declare(inst),
                Some(Table::Models) if inst.op() == Op::MemoryModel => {
                    features.declare(inst);
                    models.get_or_insert((inst.arg(0), inst.arg(1)));
                }
                Some(Table::Models) => sampler_address_bits = Some(inst.arg(0)),
            }
        }
        let (addressing_model, memory_model) = models.unwrap_or_default();
        Self {
            module,
            options,
            version: module.header.version,
            addressing_model: AddressingModel(addressing_model),
            memory_model: MemoryModel(memory_model),
            sampler_address_bits,
            ops: module.instructions().map(Instruction::op).collect(),
            held_ops,
            operands: uses::Operands::new(module),
            features,
            types,
            decorations: decorations.finish(module),
            functions: functions.finish(module),
            users: Default::default(),
            member_kinds: OnceCell::new(),
            shapes: Default::default(),
            findings: report::Findings::new(names),
        }
    }

    pub fn is_vulkan(&self) -> bool {
        self.options.target_env.is_vulkan()
    }

    pub fn is_opencl(&self) -> bool {
        self.options.target_env.is_opencl()
    }

    /// The instruction at an index in the module.
    #[inline]
    pub fn at(&self, index: usize) -> Instruction<'m> {
        self.module.instruction(index)
    }

    #[inline]
    pub fn def(&self, id: u32) -> Option<Instruction<'m>> {
        self.module.definition(id)
    }

    /// The definition of `id`, if it has this opcode.
    pub fn def_if(&self, id: u32, op: Op) -> Option<Instruction<'m>> {
        self.def(id).filter(|def| def.op() == op)
    }

    /// The opcode that defines `id`.
    #[inline]
    pub fn op_of(&self, id: u32) -> Op {
        self.module.definition_index(id).map_or(Op::Nop, |index| self.ops[index])
    }

    /// Each instruction's opcode.
    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// False only if no instruction has the opcode.
    pub fn may_hold(&self, op: Op) -> bool {
        self.held_ops[usize::from(op.0) % OP_SLOTS]
    }

    /// The instructions whose opcodes pass the test, in order.
    pub fn with_op(&self, test: impl Fn(Op) -> bool) -> impl Iterator<Item = Instruction<'m>> {
        self.ops.iter().enumerate().filter(move |(_, op)| test(**op)).map(|(index, _)| self.at(index))
    }

    /// Whether `id` is a constant or a specialization constant, of any type.
    pub fn is_constant(&self, id: u32) -> bool {
        self.op_of(id).is_constant()
    }

    /// The bits of an integer `OpConstant` or `OpConstantNull`. A specialization constant has no known value.
    pub fn constant(&self, id: u32) -> Option<u64> {
        types::integer_constant(self.module, id)
    }

    /// As [`Self::constant`], with a signed type's sign extended.
    pub fn signed_constant(&self, id: u32) -> Option<i64> {
        let (bits, ty) = (self.constant(id)?, self.type_of(id));
        let unused = if ty.signed { 64 - ty.width.clamp(1, 64) } else { 0 };
        Some((bits << unused) as i64 >> unused)
    }

    /// The type of what a variable holds. An untyped variable may not say.
    #[inline]
    pub fn data_type(&self, variable: Instruction) -> &Type<'m> {
        match variable.op() {
            Op::UntypedVariableKHR => self.ty(variable.arg(1)),
            _ => self.element(self.result_type(variable)),
        }
    }

    /// The definition of `id`, if it is a variable, typed or not.
    pub fn variable(&self, id: u32) -> Option<Instruction<'m>> {
        self.def(id).filter(|def| matches!(def.op(), Op::Variable | Op::UntypedVariableKHR))
    }
}
