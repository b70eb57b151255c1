//! What one invocation of an entry does, as terms over its inputs.
//!
//! Every block is visited once for each call that leads to it, under the condition on which it runs. A function here
//! that returns `None` has met something that cannot be translated, and the walker makes the message.

mod composites;
mod constants;
mod control;
mod floats;
mod freedom;
mod geometry;
mod images;
mod integers;
mod lanewise;
mod memory;
mod operations;
mod outside;
mod pointers;
mod rounding;
#[cfg(test)]
mod tests;
mod values;
mod variables;
mod walker;

pub use floats::{FloatModel, Floats};
pub use freedom::Freedom;
pub use memory::{Address, Read, Region, size_of};
pub use outside::Outside;
pub use values::{Lane, Number};
pub use walker::{Behaviour, Lapse, Output, Subject, translate};
