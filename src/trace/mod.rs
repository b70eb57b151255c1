//! What each pass did: views of the optimizer's snapshots, each computed when it is asked for.
//!
//! A snapshot is a complete binary and one identity for each of its instructions. All the snapshots of a run share
//! their ids, so one table of names prints them all, and two versions of an instruction compare by their words.

mod align;
mod code_diff;
mod control_flow;
mod diff;
mod history;
mod marks;
mod pairing;
mod places;
mod removal;
mod stage;
#[cfg(test)]
mod tests;
mod variables;
mod written;

pub use code_diff::code_diff;
pub use control_flow::{Block, Edge, EdgeKind, FunctionGraph, graphs};
pub use diff::{Counts, Diff, DiffRow, counts, diff};
#[cfg(feature = "wasm")]
pub use diff::{diff_rows, outline};
pub use history::{History, HistoryEvent, HistoryKind, Successor};
pub use pairing::{Paired, Slots};
pub use places::Places;
pub use removal::PassRecord;
pub use stage::{Line, Stage};
pub use variables::learn_variables;
#[cfg(feature = "wasm")]
pub use written::written_lines;
pub use written::written_text;
