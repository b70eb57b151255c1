//! Facts about the IR. Each is cheap, so it is computed again rather than kept up to date.

mod alias;
mod calls;
mod cfg;
mod constructs;
mod effects;
mod floats;
mod loops;
mod writes;

pub use alias::{Access, Aliases, Memory, Overlap, is_access_chain};
pub use calls::CallGraph;
pub use cfg::{Cfg, Scopes};
pub use constructs::Constructs;
pub use effects::{Behaviour, Effects, effects, is_computation};
pub use floats::{FloatRules, Permissions};
pub use loops::Loops;
pub use writes::{Moment, Writes};
