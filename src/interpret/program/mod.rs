//! One entry point, decoded for execution.
//!
//! SPIR-V has no recursion, so every value has a fixed run of lanes in one register file, and every variable a
//! fixed place in memory.

mod ports;
mod watches;

use std::ops::Range;
use std::rc::Rc;

use super::decode::{ImageType, TypeId};
use super::execute::{Latitude, Role};
use crate::eval::{Code, Lane, Lanewise, Scalar, Shape};
use crate::grammar::{GroupOperation, Op};
pub use ports::{Key, Link, Port};
pub use watches::{Call, Declared, Field, Mode, Qualifiers, Reach, Touch, Watch};

/// A lane's index in the register file.
pub type Slot = u32;
/// Holds zero, for operands that an instruction lacks.
pub const ZERO: Slot = 0;
pub const UNDEFINED: Slot = 1;
pub const ONE: Slot = 2;
pub const SUBGROUP_SIZE: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    /// A compute shader or a kernel.
    Compute,
    /// A vertex shader or a tessellation evaluation shader.
    Vertex,
    /// A tessellation control shader, whose one workgroup is a patch.
    Control,
    Geometry,
    Fragment,
    /// A task shader or a mesh shader.
    Mesh,
    /// Any of the ray-tracing stages.
    Ray,
    /// An exported function.
    #[default]
    Function,
}

impl Stage {
    pub fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Mesh)
    }

    /// Whether a workgroup's invocations all write the same outputs.
    pub fn shares_outputs(self) -> bool {
        matches!(self, Self::Control | Self::Mesh)
    }
}

#[derive(Default)]
pub struct Program {
    pub stage: Stage,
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
    /// Some watch needs several invocations to show anything.
    pub compares_invocations: bool,
    /// Inlining such a function may have to make the argument's variable volatile throughout.
    pub has_volatile_parameter: bool,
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
    /// Laid out as `Invocation` is, for a stage that shares its outputs.
    Outputs,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub space: Space,
    pub start: usize,
    pub size: usize,
    pub declared: Declared,
    pub is_output: bool,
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
    CallOut(Rc<Call>),
    Watch(Box<Watch>),
    /// Works out which inputs the next step's results come from.
    Follow,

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
    /// Ends the invocation from within any function, and keeps its outputs.
    Finish,
    Kill,
    Demote,
    IsHelper(Slot),
    Unreachable,
}

impl Step {
    /// Where a branch or a switch goes on this value.
    pub fn edge(&self, value: u64) -> Option<&Edge> {
        match self {
            Self::Branch { edges, .. } => Some(&edges[value as usize & 1]),
            Self::Switch { cases, default, .. } => {
                Some(cases.binary_search_by_key(&value, |(value, _)| *value).map_or(default, |at| &cases[at].1))
            }
            _ => None,
        }
    }

    /// Everywhere that a branch or a switch may go.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (plain, cases): (&[Edge], &[(u64, Edge)]) = match self {
            Self::Branch { edges, .. } => (edges, &[]),
            Self::Switch { cases, default, .. } => (std::slice::from_ref(default), cases),
            _ => (&[], &[]),
        };
        plain.iter().chain(cases.iter().map(|(_, edge)| edge))
    }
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
