//! The plain data that only the npm package returns, and the TypeScript of all that it returns.

// Without the wasm, only the types are used.
#![cfg_attr(not(feature = "wasm"), allow(dead_code))]

mod catalog;
mod grammar;
mod results;
#[cfg(test)]
mod typescript;

pub use catalog::Catalog;
pub use grammar::Grammar;
pub use results::{CheckResult, InputForm, RunResult};
