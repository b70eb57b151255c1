//! One entry point, decoded for execution.
//!
//! SPIR-V has no recursion, so every value has a fixed run of lanes in one register file, and every variable a
//! fixed place in memory.

use std::fmt;
use std::ops::Range;

use super::decode::{ImageType, TypeId};
use super::execute::{Latitude, Role};
use crate::eval::{Code, Lane, Lanewise, Scalar, Shape};
use crate::grammar::{BuiltIn, GroupOperation, Op};

/// A lane's index in the register file.
pub type Slot = u32;
/// Holds zero, for operands that an instruction lacks.
pub const ZERO: Slot = 0;
pub const UNDEFINED: Slot = 1;
pub const ONE: Slot = 2;
pub const SUBGROUP_SIZE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A compute shader or a kernel.
    Compute,
    Vertex,
    Fragment,
    /// An exported function.
    Function,
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    /// For each step, the instruction that it came from.
    pub origins: Vec<u32>,
    /// The first is where execution starts.
    pub blocks: Vec<Block>,
    pub moves: Vec<Move>,
    pub indices: Vec<Index>,
    /// The memory of each loaded or stored lane, from the pointer.
    pub cells: Vec<(u32, Scalar)>,
    /// Each loop's steps, and the register that counts its iterations.
    pub loops: Vec<(Range<u32>, Slot)>,
    /// The register file at the start, with the constants in it.
    pub registers: Vec<Lane>,
    pub variables: Vec<Variable>,
    /// The bytes of variables that each invocation has for itself.
    pub invocation_bytes: usize,
    pub ports: Vec<Port>,
    /// The widest set of invocations that must run side by side.
    pub company: Company,
    /// All that any of its float operations has.
    pub latitude: Latitude,
    /// The pointer type that the program makes from integers.
    pub integer_pointer: Option<TypeId>,
    /// Numbers that the code mentions, sorted by type, as material for inputs.
    pub constants: Vec<(Scalar, u64)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    #[default]
    Alone,
    Subgroup,
    Workgroup,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub start: u32,
    /// Its instructions, and a surcharge for those that move much data.
    pub cost: u32,
    /// For a loop's header, the register that counts iterations; otherwise `ZERO`.
    pub counter: Slot,
}

#[derive(Clone)]
pub struct Edge {
    pub block: u32,
    /// What phis or parameters receive.
    pub moves: Range<u32>,
    pub is_back_edge: bool,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Slot,
    pub from: Slot,
    pub lanes: u32,
}

/// An index that is only known at run time.
pub struct Index {
    pub slot: Slot,
    pub scalar: Scalar,
    pub stride: i64,
    /// The array's length, where the index must stay below it.
    pub bound: Option<u32>,
    pub picks_descriptor: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Invocation,
    Workgroup,
    Module,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub space: Space,
    pub start: usize,
    pub size: usize,
}

/// Some lanes of the register file, as a number, a vector or a matrix.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub slot: Slot,
    pub shape: Shape,
}

pub enum Step {
    Map(Map),
    Across {
        code: Code,
        to: Lanes,
        from: Box<[Lanes]>,
        latitude: Latitude,
    },
    Moves(Range<u32>),
    /// `stride` is 1 where each lane has its own condition, and otherwise 0.
    Select {
        to: Slot,
        lanes: u32,
        condition: Slot,
        stride: u32,
        arms: [Slot; 2],
    },
    ExtractLane {
        to: Slot,
        vector: Lanes,
        index: Slot,
    },
    InsertLane {
        vector: Lanes,
        from: Slot,
        index: Slot,
    },

    Chain {
        to: Slot,
        base: Slot,
        offset: i64,
        indices: Range<u32>,
    },
    Load(Access),
    Store(Access),
    CopyBytes {
        to: Slot,
        from: Slot,
        size: Slot,
    },
    /// Makes a function's variables undefined again.
    Forget(Range<usize>),
    ArrayLength {
        to: Slot,
        array: Slot,
        stride: u64,
    },
    /// Stores `combine(old, value)`, or the value itself; with a comparator, only if that equals the old value.
    Atomic {
        to: Lanes,
        pointer: Slot,
        value: Slot,
        comparator: Option<Slot>,
        combine: Option<Lanewise>,
    },
    Image(Box<ImageStep>),
    Together(Box<Collective>),

    Jump(Edge),
    Branch {
        condition: Slot,
        edges: [Edge; 2],
    },
    /// The cases are sorted.
    Switch {
        selector: Slot,
        cases: Box<[(u64, Edge)]>,
        default: Edge,
    },
    Call {
        edge: Edge,
        result: Slot,
    },
    Return {
        value: Slot,
        lanes: u32,
    },
    Kill,
    Demote,
    IsHelper(Slot),
    Unreachable,
}

pub struct Map {
    pub function: Lanewise,
    pub to: Lanes,
    pub from: [Slot; 4],
    /// 1 for an operand with a lane for each of the result's, 0 for one that serves them all.
    pub strides: [u8; 4],
    pub operand: Scalar,
    /// The leading operands that are of type `operand`.
    pub alike: u8,
    /// A value of either operand that decides the result even if the other is undefined.
    pub absorbing: Option<u64>,
    pub latitude: Latitude,
}

pub struct Access {
    pub value: Slot,
    pub pointer: Slot,
    pub cells: Range<u32>,
    pub extent: u32,
}

pub struct ImageStep {
    pub action: ImageAction,
    pub ty: ImageType,
    pub image: Slot,
    pub sampler: Slot,
    /// The result, or the texel to be written.
    pub value: Lanes,
    pub coordinate: Lanes,
    /// Every other operand.
    pub extras: Vec<(Role, Lanes)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImageAction {
    /// Sampling, gathering, fetching and reading; the opcode is the plainest one that means the same.
    Look(Op),
    Write,
    TexelPointer,
    Size,
    /// The number of levels or of samples, or a format.
    Property(Op),
}

/// An instruction for which invocations wait for each other.
pub struct Collective {
    pub op: Op,
    pub company: Company,
    pub to: Lanes,
    pub value: Lanes,
    /// An invocation's number, a distance or a cluster size.
    pub argument: Slot,
    pub scan: GroupOperation,
    /// A reduction's operation and its identity.
    pub combine: Option<(Lanewise, u64)>,
}

/// What an input or an output is to the world outside, whatever a module calls it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Input {
        location: u32,
        component: u32,
    },
    Output {
        location: u32,
        component: u32,
        index: u32,
    },
    BuiltInInput(BuiltIn),
    BuiltInOutput(BuiltIn),
    Buffer {
        set: u32,
        binding: u32,
    },
    Image {
        set: u32,
        binding: u32,
    },
    Sampler {
        set: u32,
        binding: u32,
    },
    PushConstants,
    Linked(String),
    Parameter(u32),
    Result,
    Discarded,
    /// What pointers of the nth type within buffers point at.
    Pointee(u32),
}

impl Key {
    /// Whether it starts undefined, and only the module gives it a value.
    pub fn is_output(&self) -> bool {
        matches!(self, Self::Output { .. } | Self::BuiltInOutput(_) | Self::Result | Self::Discarded)
    }

    pub fn is_stage_input(&self) -> bool {
        matches!(self, Self::Input { .. } | Self::BuiltInInput(_))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stem, numbers, always) = match *self {
            Self::Input { location, component } => ("in", [location, component, 0], 1),
            Self::Output { location, component, index } => ("out", [location, component, index], 1),
            Self::BuiltInInput(built_in) => return write!(f, "{built_in}"),
            Self::BuiltInOutput(built_in) if built_in == BuiltIn::SampleMask => return write!(f, "{built_in}Out"),
            Self::BuiltInOutput(built_in) => return write!(f, "{built_in}"),
            Self::Buffer { set, binding } => ("buffer", [set, binding, 0], 2),
            Self::Image { set, binding } => ("image", [set, binding, 0], 2),
            Self::Sampler { set, binding } => ("sampler", [set, binding, 0], 2),
            Self::PushConstants => ("push", [0; 3], 0),
            Self::Linked(ref name) => (name.as_str(), [0; 3], 0),
            Self::Parameter(index) => ("arg", [index, 0, 0], 1),
            Self::Result => ("result", [0; 3], 0),
            Self::Discarded => ("discarded", [0; 3], 0),
            Self::Pointee(index) => ("pointee", [index, 0, 0], 1),
        };
        f.write_str(stem)?;
        let shown = numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1).max(always);
        (0..shown).try_for_each(|at| write!(f, "{}{}", if at == 0 { "" } else { "_" }, numbers[at]))
    }
}

/// Where the program meets one input or output.
#[derive(Clone)]
pub struct Port {
    pub key: Key,
    pub name: Option<String>,
    /// The type of one object: a value, a buffer's contents or a handle.
    pub ty: TypeId,
    pub descriptors: u32,
    pub link: Link,
    pub used: bool,
    /// An input that is the same for a whole quad.
    pub flat: bool,
    /// It may be bound to the same memory as another port with this number.
    pub alias_group: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Link {
    /// Copied to or from this offset of each invocation's own memory.
    Local(usize),
    /// The program receives its address in this register.
    Address(Slot),
    /// Copied to or from these registers.
    Value(Slot),
    /// Nothing in the program receives it.
    None,
}

impl Port {
    pub fn new(key: Key, name: Option<String>, ty: TypeId, link: Link) -> Self {
        Self { key, name, ty, descriptors: 1, link, used: true, flat: false, alias_group: None }
    }
}
