//! Where a program meets the world outside.

use std::fmt;

use super::{Qualifiers, Slot};
use crate::grammar::BuiltIn;
use crate::interpret::decode::TypeId;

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
    /// What the calling shader hands over and gets back, or a task shader hands to its mesh shaders.
    Payload,
    HitAttributes,
    ShaderRecord,
    /// The number from which the results of traced rays and called shaders are made up.
    Scene,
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
            Self::Payload => ("payload", [0; 3], 0),
            Self::HitAttributes => ("attributes", [0; 3], 0),
            Self::ShaderRecord => ("record", [0; 3], 0),
            Self::Scene => ("scene", [0; 3], 0),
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
    pub qualifiers: Qualifiers,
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
        let qualifiers = Qualifiers::empty();
        Self { key, name, ty, descriptors: 1, link, used: true, flat: false, alias_group: None, qualifiers }
    }
}
