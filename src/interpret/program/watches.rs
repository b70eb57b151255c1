//! Steps that compute nothing, but show what a device would care about and the outputs do not: broken promises,
//! and events, whose number and order count.

use bitflags::bitflags;

use super::{Company, Lanes, Slot};
use crate::grammar::Op;
use crate::interpret::decode::{Leaf, TypeId};

bitflags! {
    /// What decorations or memory operands say about memory.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const VOLATILE = 1;
        const READ_ONLY = 2;
        /// Coherent, or accessed as NonPrivate: releases and acquires order it with other shaders' accesses.
        const COHERENT = 4;
    }
}

/// A variable's qualifiers, and its type, whose members may have more.
#[derive(Clone, Copy, Default)]
pub struct Declared {
    pub qualifiers: Qualifiers,
    pub ty: Option<TypeId>,
}

/// Each follows the steps of the instruction that it watches.
pub enum Watch {
    /// `op` is `IAdd`, `ISub`, `IMul` or `ShiftLeftLogical`.
    NoWrap {
        op: Op,
        signed: bool,
        operands: [Lanes; 2],
    },
    Uniform {
        value: Slot,
        lanes: u32,
        company: Company,
    },
    /// A pointer or a handle that is not decorated NonUniform. `is_marked_earlier` if something that it is made from is.
    Descriptor {
        address: Slot,
        is_marked_earlier: bool,
    },
    Touch(Touch),
    /// The scopes of execution and of memory, and the semantics.
    Barrier {
        op: Op,
        operands: [Slot; 3],
    },
    /// An operand that must be a constant is not.
    NotConstant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Update,
}

/// An access to memory or to an image.
pub struct Touch {
    pub mode: Mode,
    pub address: Slot,
    pub reach: Reach,
    /// What the instruction says, and the parameter that the address comes from.
    pub qualifiers: Qualifiers,
    /// `None` where only the run can tell which variable it is.
    pub variable: Option<Declared>,
    /// An atomic's scope and semantics.
    pub order: Option<[Slot; 2]>,
}

#[derive(Clone, Copy)]
pub enum Reach {
    /// As many as this register says.
    Bytes(Slot),
    Texel(Lanes),
}

/// An instruction that hands work to something that is not modelled, such as a traced ray or an emitted vertex.
pub struct Call {
    pub op: Op,
    /// Its results depend on these.
    pub operands: Vec<Field>,
    /// What else it hands over: a payload, hit attributes or the outputs.
    pub baggage: Vec<Field>,
    pub result: Option<Field>,
    /// The input that stands for all that is not modelled.
    pub scene: Slot,
    /// A ray query's two lanes of state.
    pub query: Option<Slot>,
    /// It only reads a ray query, and so may be dropped, moved or repeated.
    pub is_pure: bool,
}

/// A value in registers.
pub struct Field {
    pub name: String,
    /// The same in two modules, whatever they call it.
    pub label: u64,
    pub ty: TypeId,
    pub slot: Slot,
    pub leaves: Vec<Leaf>,
}

impl Call {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.operands.iter().chain(&self.baggage)
    }
}
