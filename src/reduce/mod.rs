//! Shrinks a module while a test still passes. `docs/reduce.md` describes the method.
//!
//! This is used on the optimizer's faults, so it shares no code with the optimizer. An edit need not keep the
//! module's meaning, nor even its validity: the validator judges each candidate, and then the test does.

mod blocks;
mod declarations;
mod edit;
mod listing;
mod mend;
mod search;
mod steps;

pub use search::{Answer, reduce};
