//! Runs a [`Program`](super::program::Program).

mod call;
mod collective;
mod dispatch;
mod image;
mod invocation;
mod latitude;
mod machine;
mod record;
mod shadow;
mod terms;
mod watch;
mod world;

pub use dispatch::{Dispatch, is_computed};
pub use image::Role;
pub use latitude::Latitude;
pub use machine::{Machine, Outcome};
pub use record::{Breach, Deed, Event, MadeCall, Record, Site};
pub use shadow::{Decision, Shadow};
pub use terms::{Cell, Term, Terms};
pub use watch::Intrusion;
pub use world::{Fault, FaultKind};
