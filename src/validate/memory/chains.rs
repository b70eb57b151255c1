//! Instructions that compute with pointers: access chains, array lengths and comparisons.

use super::access::pointer;
use crate::grammar::{AddressingModel, RawAccessChainOperands as Raw, StorageClass as S};
use crate::validate::prelude::*;

rules! {
    RESULT = "chain.result-type",
        "An access chain gives a pointer, in its base's storage class, to the part that it selects.";
    BASE_TYPE = "chain.base-type",
        "An untyped chain's base type is no pointer, and agrees with its base about arrays of blocks.";
    INDEX_COUNT = "limit.access-chain-indexes", "An access chain has no more indexes than the limit.";
    INDEX = "chain.index", "Indexes are integers, not negative in logical addressing, and select a part that exists.";
    ELEMENT = "chain.element",
        "A pointer chain needs variable pointers and a stride, and does not step between blocks.";
    BASE_CLASS = "chain.base-class" ["Base-07650"], "In Vulkan, a pointer chain is on Workgroup or buffer storage.";
    WORKGROUP_BASE = "chain.workgroup-base" ["Base-07651"],
        "A pointer chain on Workgroup storage needs VariablePointers.";
    BUFFER_BASE = "chain.buffer-base" ["Base-07652"],
        "A pointer chain on StorageBuffer storage needs variable pointers.";
    RAW = "chain.raw",
        "OpRawAccessChainNV has a constant stride and 32-bit offsets, and points to a scalar or vector in a buffer.";
    LENGTH = "pointer.array-length",
        "OpArrayLength gives an unsigned integer for the runtime array that ends a struct.";
    UNIFORM_LENGTH = "pointer.uniform-array-length" ["OpArrayLength-11805"],
        "The runtime array of a uniform block has no known length.";
    COMPARISON = "pointer.comparison",
        "Compared pointers have one type, in a storage class whose pointers can be compared.";
}

/// The operands of any of the eight access chains.
#[derive(Clone, Copy)]
pub struct Chain<'m> {
    /// An untyped chain's own idea of what its base points to.
    pub base_type: Option<u32>,
    pub base: u32,
    pub element: Option<u32>,
    pub indexes: &'m [u32],
}

impl<'m> Chain<'m> {
    #[inline]
    pub fn of(inst: Instruction<'m>) -> Option<Self> {
        let (is_untyped, has_element) = match inst.op() {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return None,
        };
        let at = usize::from(is_untyped);
        Some(Self {
            base_type: is_untyped.then(|| inst.arg(0)),
            base: inst.arg(at),
            element: has_element.then(|| inst.arg(at + 1)),
            indexes: &inst.args()[at + 1 + usize::from(has_element)..],
        })
    }

    /// The type that the indexes select from.
    pub fn start<'c>(&self, cx: &'c Context) -> &'c Type<'c> {
        cx.ty(self.base_type.unwrap_or(cx.type_of(self.base).element))
    }

    /// The type that each index selects from, and then the type selected.
    pub fn steps<'c>(&self, cx: &'c Context) -> impl Iterator<Item = &'c Type<'c>> {
        let mut indexes = self.indexes.iter();
        std::iter::successors(Some(self.start(cx)), move |ty| {
            let &index = indexes.next()?;
            Some(cx.ty(if ty.is_struct() { ty.arg(cx.constant(index)? as usize) } else { ty.element }))
        })
    }

    pub fn check(&self, cx: &Context, inst: Instruction) -> Check {
        let result = cx.result_type(inst);
        let expected = if self.base_type.is_some() { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
        require!(cx, inst, result.op == expected, RESULT, "{op} must give an {}, not {type}", expected, result);
        let base = pointer(cx, inst, usize::from(self.base_type.is_some()))?;
        match self.base_type {
            Some(id) => self.check_base_type(cx, inst, id)?,
            None if base.op != Op::TypePointer => {
                bail!(cx, inst, RESULT, "{op} needs a typed base, but has {value}", self.base)
            }
            None => {}
        }
        let template = "the result is a {} pointer, but the base {def} is a {} one";
        require!(cx, inst, result.storage == base.storage, RESULT, template, result.storage, self.base, base.storage);
        let (count, limit) = (self.indexes.len(), cx.options.limits.access_chain_indexes);
        require!(cx, inst, count <= limit as usize, INDEX_COUNT, "{} indexes are past the limit of {}", count, limit);
        let mut ty = self.start(cx);
        for &index in self.indexes {
            ty = cx.ty(select(cx, inst, ty, index)?);
        }
        let template = "the indexes select {type}, but the result points to {type}";
        require!(cx, inst, self.base_type.is_some() || result.element == ty.id, RESULT, template, ty, result.element);
        self.element.map_or(Ok(()), |element| self.check_element(cx, inst, element, base))
    }

    fn check_base_type(&self, cx: &Context, inst: Instruction, id: u32) -> Check {
        let ty = cx.ty(id);
        if ty.is_none() || ty.is_pointer() {
            bail!(cx, inst, BASE_TYPE, "the base type must be a type other than a pointer, but is {def}", id);
        }
        let holds_blocks = |ty: &Type| ty.is_array() && cx.is_block(cx.ty(ty.innermost));
        let mut base = cx.def(self.base);
        // Bounded, so that a long run of copies cannot make many chains slow.
        for _ in 0..8 {
            base = base.filter(|def| def.op() == Op::CopyObject).map_or(base, |copy| cx.def(copy.arg(0)));
        }
        let held = base.map_or(ty, |base| cx.data_type(base));
        let template = "the base type is {type}, but {def} holds {type}; an array of blocks cannot be reinterpreted";
        require!(
            cx,
            inst,
            held == ty || !(holds_blocks(ty) || holds_blocks(held)),
            BASE_TYPE,
            template,
            ty,
            self.base,
            held
        );
        Ok(())
    }

    fn check_element(&self, cx: &Context, inst: Instruction, element: u32, base: &Type) -> Check {
        let has_variable_pointers = cx.has(Capability::VariablePointersStorageBuffer);
        let is_logical = cx.addressing_model == AddressingModel::Logical && inst.op() == Op::PtrAccessChain;
        let template = "in logical addressing, {op} needs a variable pointers capability";
        require!(
            cx,
            inst,
            !is_logical || has_variable_pointers || cx.options.relaxes_logical_pointers(),
            ELEMENT,
            template
        );
        let template = "the element must be an integer, but is {value}";
        require!(cx, inst, cx.type_of(element).is_int(), INDEX, template, element);
        if cx.is_vulkan() && cx.is_block(self.start(cx)) && matches!(base.storage, S::StorageBuffer | S::Uniform) {
            let template = "the base points to a block, so the element must be 0, but is {def}";
            require!(cx, inst, cx.constant(element).is_none_or(|value| value == 0), ELEMENT, template, element);
        }
        let is_laid_out = match base.storage {
            S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant => true,
            storage => storage == S::Workgroup && cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        };
        if is_laid_out && cx.has(Capability::Shader) {
            let has_stride = cx.is_decorated(base.id, Decoration::ArrayStride)
                || cx.is_decorated(base.id, Decoration::ArrayStrideIdEXT);
            require!(cx, inst, has_stride, ELEMENT, "{op} needs an ArrayStride on its base's type, {def}", base);
        }
        if !cx.is_vulkan() || base.storage == S::PhysicalStorageBuffer {
            return Ok(());
        }
        let rule = match base.storage {
            S::Workgroup => WORKGROUP_BASE,
            S::StorageBuffer => BUFFER_BASE,
            _ => BASE_CLASS,
        };
        let is_allowed = cx.allows_variable_pointer(base.storage)
            || (self.base_type.is_some() && cx.has(Capability::UntypedPointersKHR));
        let template =
            "{op} on {} storage is not allowed: only Workgroup and StorageBuffer are, with their variable pointers";
        require!(cx, inst, is_allowed, rule, template, base.storage);
        Ok(())
    }
}

/// The part of `ty` that the index selects.
#[inline]
fn select(cx: &Context, inst: Instruction, ty: &Type, index: u32) -> Check<u32> {
    require!(cx, inst, cx.type_of(index).is_int(), INDEX, "an index must be an integer, but is {value}", index);
    let value = cx.signed_constant(index);
    if ty.is_struct() {
        let Some(member) = value else {
            bail!(cx, inst, INDEX, "an index into the struct {id} must be a constant, but is {def}", ty, index)
        };
        if !(0..ty.count.into()).contains(&member) {
            bail!(cx, inst, INDEX, "the index {} is outside {def}, which has {} members", member, ty, ty.count);
        }
        return Ok(ty.arg(member as usize));
    }
    let has_parts = ty.is_array() || ty.is_vector() || ty.is_cooperative_matrix();
    if !has_parts && !matches!(ty.op, Op::TypeMatrix | Op::TypeNodePayloadArrayAMDX) {
        bail!(cx, inst, INDEX, "the index {id} is one too many: {type} has no parts", index, ty);
    }
    if let Some(negative) = value.filter(|&value| value < 0 && cx.type_of(index).signed) {
        let is_logical = cx.has_logical_addressing() && cx.result_type(inst).storage != S::PhysicalStorageBuffer;
        let template = "an index of a logical pointer cannot be negative, but {def} is {}";
        require!(cx, inst, !is_logical, INDEX, template, index, negative);
    }
    Ok(ty.element)
}

pub fn raw(cx: &Context, inst: Instruction) -> Check {
    let result = cx.result_type(inst);
    let is_buffer = matches!(result.storage, S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform);
    let is_simple = !matches!(cx.element(result).op, Op::TypeArray | Op::TypeMatrix | Op::TypeStruct);
    let template = "{op} must give a pointer to a scalar or vector in a buffer, not {type}";
    require!(cx, inst, result.op == Op::TypePointer && is_buffer && is_simple, RAW, template, result);
    let stride = inst.arg(1);
    let is_constant = cx.op_of(stride) == Op::Constant && cx.type_of(stride).is_int();
    require!(cx, inst, is_constant, RAW, "the stride must be an integer OpConstant, but is {value}", stride);
    for position in [2, 3] {
        let template = "the {operand} must be a 32-bit integer, but is {value}";
        require!(cx, inst, cx.arg_type(inst, position).is_int_of(32), RAW, template, position, inst.arg(position));
    }
    let has = |flag: Raw| inst.arg(4) & flag.0 != 0;
    let (per_element, per_component) = (has(Raw::RobustnessPerElementNV), has(Raw::RobustnessPerComponentNV));
    let template = "robustness per element needs a stride other than 0";
    require!(cx, inst, !per_element || cx.constant(stride) != Some(0), RAW, template);
    require!(cx, inst, !(per_element && per_component), RAW, "robustness is per element or per component, not both");
    let is_unbounded = result.storage == S::PhysicalStorageBuffer && (per_element || per_component);
    require!(cx, inst, !is_unbounded, RAW, "PhysicalStorageBuffer storage has no bounds to be robust against");
    Ok(())
}

pub fn array_length(cx: &Context, inst: Instruction) -> Check {
    let result = cx.result_type(inst);
    let fits = (result.is_int_of(32) || result.is_int_of(64)) && !result.signed;
    require!(cx, inst, fits, LENGTH, "{op} gives an unsigned integer of 32 or 64 bits, not {type}", result);
    let at = usize::from(inst.op() == Op::UntypedArrayLengthKHR);
    let (base, member) = (pointer(cx, inst, at)?, inst.arg(at + 1));
    let expected = [Op::TypePointer, Op::TypeUntypedPointerKHR][at];
    require!(cx, inst, base.op == expected, LENGTH, "{op} needs an {}, but has {value}", expected, inst.arg(at));
    let id = [base.element, inst.arg(0)][at];
    let ty = cx.ty(id);
    let ends_in_array = ty.is_struct() && ty.args.last().is_some_and(|&last| cx.ty(last).op == Op::TypeRuntimeArray);
    require!(cx, inst, ends_in_array, LENGTH, "{op} needs a struct that ends in a runtime array, but has {def}", id);
    let last = ty.count.saturating_sub(1);
    let template = "the runtime array is member {} of {def}, not member {}";
    require!(cx, inst, member == last, LENGTH, template, last, ty, member);
    let is_uniform = cx.is_vulkan() && base.storage == S::Uniform && cx.is_decorated(id, Decoration::Block);
    let template = "{def} is a uniform block, whose runtime array has no known length";
    require!(cx, inst, !is_uniform, UNIFORM_LENGTH, template, ty);
    Ok(())
}

pub fn comparison(cx: &Context, inst: Instruction) -> Check {
    let (result, is_difference) = (cx.result_type(inst), inst.op() == Op::PtrDiff);
    let (fits, expected) =
        if is_difference { (result.is_int(), "an integer") } else { (result.is_bool(), "a Boolean") };
    require!(cx, inst, fits, COMPARISON, "{op} gives {}, not {type}", expected, result);
    let (left, right) = (pointer(cx, inst, 0)?, pointer(cx, inst, 1)?);
    let is_untyped = left.op != Op::TypePointer || right.op != Op::TypePointer;
    let agree = left == right || (is_untyped && !is_difference && left.storage == right.storage);
    require!(cx, inst, agree, COMPARISON, "{op} cannot compare {value} with {value}", inst.arg(0), inst.arg(1));
    let storage = left.storage;
    let template = "{op} cannot compare PhysicalStorageBuffer pointers";
    require!(cx, inst, storage != S::PhysicalStorageBuffer, COMPARISON, template);
    let template =
        "{op} cannot compare logical {} pointers: only StorageBuffer and Workgroup ones, with variable pointers";
    let is_allowed = match cx.addressing_model {
        AddressingModel::Logical => cx.allows_variable_pointer(storage),
        AddressingModel::PhysicalStorageBuffer64 => cx.has(Capability::VariablePointersStorageBuffer),
        _ => true,
    };
    require!(cx, inst, is_allowed, COMPARISON, template, storage);
    Ok(())
}
