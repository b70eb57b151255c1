//! The operands of the common instructions, by name: `m.pointer(load)` is `m.arg(load, 0)`.
//!
//! None of them looks at the opcode, which the caller knows. Like every accessor, they are total.

use super::{Id, Module, Operand};
use crate::grammar::{AddressingModel, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, Op, StorageClass};

/// Each row gives a method its name, its type, and the place of its operand after the result.
macro_rules! accessors {
    ($($(#[$doc:meta])* $name:ident: $ty:ident = $index:literal;)*) => {
        impl Module {
            $($(#[$doc])*
            #[inline(always)]
            pub fn $name(&self, id: Id) -> $ty {
                accessors!(@read $ty, self, id, $index)
            })*
        }
    };
    (@read Id, $m:ident, $id:ident, $index:literal) => { $m.arg($id, $index) };
    (@read u32, $m:ident, $id:ident, $index:literal) => { $m.lit($id, $index) };
    (@read $enumeration:ident, $m:ident, $id:ident, $index:literal) => { $enumeration($m.lit($id, $index)) };
}

// Memory.
accessors! {
    /// What a load, a store or an atomic operation goes through.
    pointer: Id = 0;
    /// Of an `OpStore`.
    stored_value: Id = 1;
    /// The pointer that an access chain, a cast or a copy starts from.
    base: Id = 0;
    /// Of an access chain.
    first_index: Id = 1;
    /// Of an `OpVariable`.
    initializer: Id = 1;
    /// Of a variable or a pointer type.
    declared_class: StorageClass = 0;
}

// Control flow and functions.
accessors! {
    /// Of an `OpBranch`.
    destination: Id = 0;
    /// What a conditional branch, a switch or a select chooses by.
    condition: Id = 0;
    /// Of an `OpBranchConditional`.
    true_target: Id = 1;
    /// Of an `OpBranchConditional`.
    false_target: Id = 2;
    /// Of an `OpSwitch`.
    default_target: Id = 1;
    /// Of an `OpSelectionMerge` or an `OpLoopMerge`.
    merge_target: Id = 0;
    /// The mask of an `OpSelectionMerge`.
    selection_control: u32 = 1;
    /// The mask of an `OpLoopMerge`.
    loop_control: u32 = 2;
    /// Of an `OpReturnValue`.
    returned_value: Id = 0;
    /// The `OpFunction` that a call names.
    called_function: Id = 0;
    /// The mask of an `OpFunction`.
    function_control: u32 = 0;
    /// The `OpTypeFunction` of an `OpFunction`.
    signature: Id = 1;
}

// Values.
accessors! {
    /// The one operand of a copy, a conversion or a negation.
    source: Id = 0;
    /// Of an operation with two operands.
    left: Id = 0;
    /// Of an operation with two operands.
    right: Id = 1;
    /// Of a constructed or a constant composite.
    first_part: Id = 0;
    /// Of an `OpCompositeExtract`.
    extracted_from: Id = 0;
    /// The first index of an `OpCompositeExtract`.
    extract_index: u32 = 1;
    /// Of an `OpCompositeInsert`.
    inserted_value: Id = 0;
    /// Of an `OpCompositeInsert`.
    inserted_into: Id = 1;
    /// The first index of an `OpCompositeInsert`.
    insert_index: u32 = 2;
    /// What an image instruction works on, or an `OpSampledImage` combines.
    image: Id = 0;
    /// Of an `OpSampledImage`.
    sampler: Id = 1;
    /// The `OpExtInstImport` of an extended instruction.
    ext_import: Id = 0;
    /// The number of an extended instruction in its set.
    ext_number: u32 = 1;
    /// The variable of a `DebugDeclare`, or the value of a `DebugValue`.
    described_value: Id = 3;
}

// Types.
accessors! {
    /// Of an integer or a float type.
    bit_width: u32 = 0;
    /// Of an integer type: 1 if it is signed.
    signedness: u32 = 1;
    /// A vector's scalar, a matrix's column, an array's element, an image's texel, or a sampled image's image.
    inner_type: Id = 0;
    /// A vector type's lanes, or a matrix type's columns.
    element_count: u32 = 1;
    /// The constant that sizes an `OpTypeArray`.
    array_length: Id = 1;
    /// Of an `OpTypePointer`.
    pointee_type: Id = 1;
    /// Of an `OpTypeImage`.
    image_dim: Dim = 1;
    /// Of an `OpTypeImage`: 1 if it goes with a sampler, 2 for a storage image.
    image_sampled: u32 = 5;
    /// Of an `OpTypeImage`.
    image_format: ImageFormat = 6;
}

// The module's header and annotations.
accessors! {
    /// Of the `OpMemoryModel`.
    addressing_model: AddressingModel = 0;
    /// Of an `OpEntryPoint`.
    stage: ExecutionModel = 0;
    /// The `OpFunction` of an `OpEntryPoint`.
    entry_function: Id = 1;
    /// The `OpFunction` that an execution mode is for.
    mode_function: Id = 0;
    /// Which mode an `OpExecutionMode` or an `OpExecutionModeId` sets.
    execution_mode: ExecutionMode = 1;
    /// What a name or a decoration is for.
    annotated: Id = 0;
    /// The member that an `OpMemberName` or an `OpMemberDecorate` is for.
    annotated_index: u32 = 1;
    /// Which decoration an `OpDecorate` or its like gives.
    own_decoration: Decoration = 1;
    /// The first operand of an `OpDecorate`'s decoration.
    decoration_literal: u32 = 2;
    /// Which decoration an `OpMemberDecorate` gives.
    member_decoration: Decoration = 2;
    /// The first operand of an `OpMemberDecorate`'s decoration.
    member_literal: u32 = 3;
}

impl Module {
    /// The first operands of an operation, which for an extended instruction follow its set and its number.
    #[inline]
    pub fn inputs<const N: usize>(&self, id: Id) -> [Id; N] {
        let first = if self.op(id) == Op::ExtInst { 2 } else { 0 };
        let (operands, mut inputs) = (self.raw_operands(id).get(first..).unwrap_or_default(), [Id::NONE; N]);
        for (input, &operand) in inputs.iter_mut().zip(operands) {
            if let Operand::Id(arg) = operand {
                *input = self.resolve(arg);
            }
        }
        inputs
    }

    /// The one scalar that `id` is constructed from, if it is.
    #[inline]
    pub fn splatted(&self, id: Id) -> Option<Id> {
        let first = (self.op(id) == Op::CompositeConstruct).then(|| self.first_part(id))?;
        (self.scalar(self.ty(first)).is_some() && self.args(id).all(|part| part == first)).then_some(first)
    }
}
