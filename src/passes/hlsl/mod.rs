//! Legalization: what turns an HLSL front end's output into a module that Vulkan takes. `table.rs` has the order.

pub mod arguments;
mod choices;
pub mod conversion;
pub mod entry_points;
pub mod handles;
pub mod interlock;
pub mod obstacles;
pub mod operands;
pub mod types;
