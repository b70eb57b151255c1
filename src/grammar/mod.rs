//! The vocabulary of SPIR-V and the tables that describe it.
//!
//! Opcodes and enumerants are numbers with named constants (`Op::IAdd`, `StorageClass::Function`), not Rust
//! enums, so that a value newer than the tables is still representable.

mod generated;
mod op_table;
mod opcode;
mod spec;
mod target;

pub use generated::vocabulary::*;
pub use op_table::OpTable;
pub use opcode::Op;
pub use spec::{Availability, Category, Enumerant, InstructionSpec, OperandSpec, Quantifier};
pub use target::{Api, TargetEnv, Version};

/// The tool that the upper half of a header's generator word names.
pub fn generator_name(tool: u16) -> Option<&'static str> {
    generated::tables::GENERATORS.iter().find(|(id, _)| *id == tool).map(|(_, name)| *name)
}

/// Declares a one-word value that prints as its name in `$table`, an operand kind or an extended set.
macro_rules! word_enum {
    ($name:ident, $table:expr) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $table.write_name(self.0, f)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $table.write_name(self.0, f)
            }
        }
    };
}
use word_enum;
