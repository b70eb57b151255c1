//! Formulas, and their way to a solver and back. Nothing here knows of SPIR-V.

mod answer;
mod script;
mod terms;

pub use answer::{Answer, Literal};
pub use script::{Encoding, Query};
pub use terms::{FALSE, Function, Sort, TRUE, Term, Terms};
