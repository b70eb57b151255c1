//! The operands of the common instructions, by name: `load.pointer()` is `load.arg(0)`.
//!
//! None of them looks at the opcode, which the caller knows.

use super::Instruction;
use crate::grammar::{ExecutionMode, ExecutionModel, StorageClass};

/// Each row gives a method its name, its type, and the place of its operand after the result.
macro_rules! accessors {
    ($($(#[$doc:meta])* $name:ident: $ty:ident = $index:literal;)*) => {
        impl Instruction<'_> {
            $($(#[$doc])*
            #[inline(always)]
            pub fn $name(self) -> $ty {
                accessors!(@typed $ty, self.arg($index))
            })*
        }
    };
    (@typed u32, $word:expr) => { $word };
    (@typed $enumeration:ident, $word:expr) => { $enumeration($word) };
}

accessors! {
    /// What a load, a store or an atomic operation goes through.
    pointer: u32 = 0;
    /// Of an `OpStore`.
    stored_value: u32 = 1;
    /// Of a variable or a pointer type.
    declared_class: StorageClass = 0;
    /// What a conditional branch or a switch chooses by.
    condition: u32 = 0;
    /// Of an `OpBranchConditional`.
    true_target: u32 = 1;
    /// Of an `OpBranchConditional`.
    false_target: u32 = 2;
    /// Of an `OpSelectionMerge` or an `OpLoopMerge`.
    merge_target: u32 = 0;
    /// Of an `OpLoopMerge`.
    continue_target: u32 = 1;
    /// The mask of an `OpLoopMerge`.
    loop_control: u32 = 2;
    /// Of an `OpReturnValue`.
    returned_value: u32 = 0;
    /// The `OpFunction` that a call names.
    called_function: u32 = 0;
    /// The `OpTypeFunction` of an `OpFunction`.
    signature: u32 = 1;
    /// The `OpExtInstImport` of an extended instruction.
    ext_import: u32 = 0;
    /// The number of an extended instruction in its set.
    ext_number: u32 = 1;
    /// Of an integer or a float type.
    bit_width: u32 = 0;
    /// Of an integer type: 1 if it is signed.
    signedness: u32 = 1;
    /// A vector's scalar, a matrix's column, an array's element, an image's texel, or a sampled image's image.
    inner_type: u32 = 0;
    /// A vector type's lanes, or a matrix type's columns.
    element_count: u32 = 1;
    /// The constant that sizes an `OpTypeArray`.
    array_length: u32 = 1;
    /// Of an `OpEntryPoint`.
    stage: ExecutionModel = 0;
    /// The `OpFunction` of an `OpEntryPoint`.
    entry_function: u32 = 1;
    /// The `OpFunction` that an execution mode is for.
    mode_function: u32 = 0;
    /// Which mode an `OpExecutionMode` or an `OpExecutionModeId` sets.
    execution_mode: ExecutionMode = 1;
    /// What a name or a decoration is for.
    annotated: u32 = 0;
    /// The member that an `OpMemberName` or an `OpMemberDecorate` is for.
    annotated_index: u32 = 1;
}
