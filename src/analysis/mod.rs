//! Facts about the IR, and what they allow. A pass decides what is worth doing, and asks here whether it may.

mod access_operands;
mod alias;
mod calls;
mod cfg;
mod constructs;
pub mod cost;
mod effects;
mod feeders;
mod floats;
mod loops;
mod memory;
pub mod motion;
mod opcodes;
pub mod operands;
pub mod pointers;
mod portability;
mod qualifiers;
pub mod resources;
mod uniformity;
mod verify;
mod writes;

pub use access_operands::{MemoryOperands, add_texel_operand};
pub use alias::{Access, Aliases, Overlap};
pub use calls::CallGraph;
pub use cfg::{Cfg, Scopes};
pub use constructs::Constructs;
pub use effects::{Behaviour, Effects, effects};
pub use floats::{FloatRules, Permissions};
pub use loops::Loops;
pub use memory::{Memory, descriptor_depth, element_type};
pub use opcodes::{is_access_chain, is_atomic, is_derivative, is_integer_division};
pub use portability::{Form, Portability};
pub use qualifiers::Qualifiers;
pub use uniformity::{is_marked_non_uniform, may_branch_early, needs_uniformity};
pub use verify::Verifier;
pub use writes::{Moment, Writes};
