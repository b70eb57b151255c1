//! From a valid module to a [`Program`](super::program::Program) for each entry point.
//!
//! A function here that returns `None` has met something that the interpreter lacks. The caller that knows the
//! instruction makes the message.

mod annotations;
mod arithmetic;
mod calls;
mod constants;
mod control;
mod cooperative;
mod decoder;
mod entries;
mod globals;
mod groups;
mod images;
mod intrinsics;
mod layout;
mod pointers;
mod provenance;
mod stage_ports;
mod types;
mod watches;

pub use decoder::Purpose;
pub use entries::Entry;
pub use globals::{Globals, Specialization};
pub use types::{Form, ImageType, Kind, Leaf, TypeId, Types};
