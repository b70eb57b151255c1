//! Vulkan's offsets and strides: where they are needed, where they are not allowed, and what they must be.

use rustc_hash::FxHashSet;

use super::chains::Chain;
use super::extents::{Bytes, Extents, MatrixLayout, Packing, scalar_bytes};
use super::variables::is_variable;
use crate::grammar::{Api, StorageClass as S};
use crate::validate::message::Arg;
use crate::validate::prelude::*;

rules! {
    MISSING = "block-layout.missing",
        "In explicitly laid out storage, members have offsets, and arrays and matrices strides.";
    ALIGNMENT = "block-layout.alignment", "An offset is a multiple of its member's alignment.";
    SAMPLER_ALIGNMENT = "block-layout.sampler-alignment" ["VUID-RuntimeSpirv-samplerDescriptorAlignment-11476"],
        "A sampler descriptor is aligned.";
    IMAGE_ALIGNMENT = "block-layout.image-alignment" ["VUID-RuntimeSpirv-imageDescriptorAlignment-11477"],
        "An image descriptor is aligned.";
    BUFFER_ALIGNMENT = "block-layout.buffer-alignment" ["VUID-RuntimeSpirv-bufferDescriptorAlignment-11478"],
        "A buffer descriptor is aligned.";
    OVERLAP = "block-layout.overlap", "A member starts after the one before it, and after that one's padding.";
    STRADDLE = "block-layout.straddle",
        "Under the relaxed rules, a vector crosses no 16-byte boundary that it need not.";
    ARRAY_STRIDE = "block-layout.array-stride",
        "An array's stride is a multiple of its alignment, and holds an element.";
    MATRIX_STRIDE = "block-layout.matrix-stride",
        "A matrix's stride is a multiple of its alignment, and holds a row or column.";
    RUNTIME_ARRAY = "block-layout.runtime-array" ["OpTypeRuntimeArray-04680"],
        "A runtime array has the highest offset in its struct.";
    NOT_ALLOWED = "block-layout.not-allowed" ["None-10684"],
        "Types in storage with no explicit layout have no layout decorations.";
}

/// A type to check, and the use of it that asks for a layout.
#[derive(Clone, Copy)]
struct Task<'c> {
    ty: &'c Type<'c>,
    packing: Packing,
    /// Where the type starts, modulo 16.
    phase: u64,
    storage: StorageClass,
    user: Instruction<'c>,
}

struct Checker<'c> {
    cx: &'c Context<'c>,
    is_relaxed: bool,
    extents: [Option<Extents>; 3],
    seen: FxHashSet<(u32, Packing, u64)>,
    work: Vec<Task<'c>>,
    /// For each type, the index of a layout decoration on it or its parts.
    decorated: Vec<Option<usize>>,
}

pub fn check(cx: &Context) {
    let is_relaxed = cx.options.relax_block_layout || cx.options.target_env.api() != Api::Vulkan(Version::V1_0);
    let (extents, seen, work, decorated) = Default::default();
    let mut checker = Checker { cx, is_relaxed, extents, seen, work, decorated };
    let has_addresses = cx.has_any(&[Capability::PhysicalStorageBufferAddresses, Capability::UntypedPointersKHR]);
    for inst in cx.with_op(|op| has_addresses || is_variable(op)).filter(|&inst| !cx.touches_faulty(inst)) {
        if is_variable(inst.op()) { checker.variable(inst) } else { checker.reference(inst) }
    }
}

impl<'c> Checker<'c> {
    fn variable(&mut self, inst: Instruction<'c>) {
        let (cx, storage) = (self.cx, inst.declared_class());
        let data = cx.data_type(inst);
        let is_forbidden = match storage {
            S::Function | S::Private => cx.version > Version::V1_4,
            S::Workgroup => !cx.is_decorated(data.id, Decoration::Block),
            S::UniformConstant => inst.op() == Op::Variable,
            _ => false,
        };
        if is_forbidden {
            self.forbid(inst, data, storage);
        } else if storage != S::UniformConstant {
            self.require(inst, data, storage);
        }
    }

    /// Memory that no variable gives a type.
    fn reference(&mut self, inst: Instruction<'c>) {
        let (cx, result) = (self.cx, self.cx.result_type(inst));
        let is_untyped = |position| cx.arg_type(inst, position).op == Op::TypeUntypedPointerKHR;
        match inst.op() {
            Op::Load if is_untyped(0) => self.require(inst, result, cx.type_of(inst.pointer()).storage),
            Op::Store if is_untyped(0) => {
                self.require(inst, cx.type_of(inst.stored_value()), cx.type_of(inst.pointer()).storage)
            }
            Op::UntypedArrayLengthKHR => self.require(inst, cx.ty(inst.arg(0)), cx.arg_type(inst, 1).storage),
            _ => {}
        }
        if let Some(base_type) = Chain::of(inst).and_then(|chain| chain.base_type) {
            self.require(inst, cx.ty(base_type), result.storage);
        } else if result.storage == S::PhysicalStorageBuffer || (inst.op() == Op::BufferPointerEXT) {
            self.require(inst, cx.element(result), result.storage);
        }
    }

    fn forbid(&mut self, inst: Instruction, data: &Type, storage: StorageClass) {
        let cx = self.cx;
        if data.is_scalar() || data.is_vector() {
            return;
        }
        if self.decorated.is_empty() {
            self.decorated = layout_decorations(cx);
        }
        if let Some(index) = self.decorated[cx.type_slot(data.id)] {
            let template = "{id} is in {} storage, which has no explicit layout, but {type} is decorated with one";
            _ = fail!(
                cx,
                inst,
                NOT_ALLOWED,
                template,
                inst.result_id(),
                storage,
                data,
                related(cx.at(index), "the decoration")
            );
        }
    }

    fn require(&mut self, user: Instruction<'c>, ty: &'c Type<'c>, storage: StorageClass) {
        let (cx, options) = (self.cx, self.cx.options);
        // An array of blocks is an array of descriptors, which is not in memory.
        let ty = if ty.is_array() && cx.is_block(cx.ty(ty.innermost)) { cx.ty(ty.innermost) } else { ty };
        let packing = match storage {
            _ if options.skip_block_layout => return,
            S::Workgroup if options.workgroup_scalar_block_layout => Packing::Scalar,
            S::Workgroup => Packing::Standard,
            S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant | S::UniformConstant => {
                let is_uniform = storage == S::Uniform && !cx.is_decorated(ty.id, Decoration::BufferBlock);
                match (options.scalar_block_layout, is_uniform && !options.uniform_buffer_standard_layout) {
                    (true, _) => Packing::Scalar,
                    (false, true) => Packing::Extended,
                    (false, false) => Packing::Standard,
                }
            }
            _ => return,
        };
        self.push(Task { ty, packing, phase: 0, storage, user });
        while let Some(task) = self.work.pop() {
            let Some(inst) = cx.def(task.ty.id).filter(|inst| !cx.is_faulty_at(inst.index())) else { continue };
            let extents =
                self.extents[packing as usize].take().unwrap_or_else(|| Extents::new(cx, packing, self.is_relaxed));
            _ = if task.ty.is_struct() {
                self.structure(&extents, inst, task)
            } else {
                self.array(&extents, inst, task)
            };
            self.extents[packing as usize] = Some(extents);
        }
    }

    fn push(&mut self, task: Task<'c>) {
        if (task.ty.is_struct() || task.ty.is_array()) && self.seen.insert((task.ty.id, task.packing, task.phase)) {
            self.work.push(task);
        }
    }

    fn array(&mut self, extents: &Extents, inst: Instruction, task: Task<'c>) -> Check {
        self.strides(extents, inst, task, MatrixLayout::default())?;
        let (element, stride) = (self.cx.element(task.ty), Bytes::stride(self.cx, task.ty).known().unwrap_or(0));
        // After 16 elements the offsets repeat, modulo 16.
        for index in 0..u64::from(task.ty.count.clamp(1, 16)) {
            self.push(Task { ty: element, phase: (task.phase + index * (stride % 16)) % 16, ..task });
        }
        Ok(())
    }

    fn strides(&self, extents: &Extents, inst: Instruction, task: Task, matrices: MatrixLayout) -> Check {
        let (cx, ty) = (self.cx, task.ty);
        let (element, stride) = (cx.element(ty), Bytes::stride(cx, ty));
        if stride == Bytes::Missing && cx.is_first(MISSING, ty.id) {
            fail!(cx, inst, MISSING, "{id} needs an ArrayStride in {} storage", ty, task.storage, task.reason())?;
        }
        if let Some(stride) = stride.known() {
            let (alignment, size) = (extents.alignment(cx, ty, matrices), extents.size(cx, element, matrices).max(1));
            if (stride % alignment != 0 || stride < size) && cx.is_first(ARRAY_STRIDE, ty.id) {
                let template =
                    "the stride of {id} is {}, but under the {} rules it must be a multiple of {} and at least {}";
                fail!(cx, inst, ARRAY_STRIDE, template, ty, stride, self.rules(task), alignment, size, task.reason())?;
            }
        }

        Ok(())
    }

    fn structure(&mut self, extents: &Extents, inst: Instruction, task: Task<'c>) -> Check {
        let (cx, ty) = (self.cx, task.ty);
        let mut members = Vec::with_capacity(ty.args.len());
        for member in 0..ty.args.len() {
            let offset = Bytes::offset(cx, ty, member);
            let template = "member {} of {id} needs an Offset in {} storage";
            require!(cx, inst, offset != Bytes::Missing, MISSING, template, member, ty, task.storage, task.reason());
            members.extend(offset.known().map(|offset| (offset, member)));
        }
        members.sort_by_key(|&(offset, _)| offset);
        let mut free = 0;
        for (position, &(offset, index)) in members.iter().enumerate() {
            let (member, matrices) = (cx.ty(ty.arg(index)), MatrixLayout::of(cx, ty, index));
            let (alignment, size) = (extents.alignment(cx, member, matrices), extents.size(cx, member, matrices));
            let strides = self.matrices(extents, inst, task, index, matrices);
            let phase = (task.phase + offset % 16) % 16;
            let is_loose = member.is_vector() && self.is_relaxed;

            let (rules, reason) = (self.rules(task), task.reason());
            let template = "member {} of {id} is at offset {}, but under the {} rules {type} is aligned to {}";
            require!(
                cx,
                inst,
                offset % alignment == 0,
                alignment_rule(member),
                template,
                index,
                ty,
                offset,
                rules,
                member,
                alignment,
                reason
            );
            let template = "member {} of {id} is at offset {}, but under the {} rules the one before it reaches to {}";
            require!(cx, inst, offset >= free, OVERLAP, template, index, ty, offset, rules, free, reason);
            let straddles = is_loose && task.packing != Packing::Scalar && phase != 0 && phase + size > 16;
            let template = "member {} of {id}, at offset {}, is a vector of {} bytes that crosses a 16-byte boundary";
            require!(cx, inst, !straddles, STRADDLE, template, index, ty, offset, size, reason);
            let is_last = position + 1 == members.len();
            let template = "the runtime array in {id} is at offset {}, but another member comes after it";
            require!(
                cx,
                inst,
                is_last || member.op != Op::TypeRuntimeArray,
                RUNTIME_ARRAY,
                template,
                ty,
                offset,
                reason
            );
            strides?;
            if cx.ty(member.innermost).op != Op::TypeMatrix {
                self.push(Task { ty: member, phase, ..task });
            }
            let is_padded = task.packing != Packing::Scalar && (member.is_array() || member.is_struct());
            free = offset
                .saturating_add(size)
                .checked_next_multiple_of(if is_padded { alignment } else { 1 })
                .unwrap_or(u64::MAX);
        }
        Ok(())
    }

    /// A member that is a matrix, or an array of them.
    fn matrices(
        &self,
        extents: &Extents,
        inst: Instruction,
        task: Task<'c>,
        index: usize,
        matrices: MatrixLayout,
    ) -> Check {
        let (cx, ty) = (self.cx, task.ty);
        let member = cx.ty(ty.arg(index));
        let Some(declaration) = cx.def_if(member.innermost, Op::TypeMatrix) else { return Ok(()) };
        let has = |decoration| cx.decoration_at(ty.id, Some(index as u32), decoration).is_some();
        let template = "member {} of {id} holds a matrix, so it needs {} in {} storage";
        require!(
            cx,
            inst,
            matrices.stride != 0,
            MISSING,
            template,
            index,
            ty,
            "a MatrixStride",
            task.storage,
            task.reason()
        );
        let has_order = matrices.is_row_major || has(Decoration::ColMajor);
        require!(
            cx,
            inst,
            has_order,
            MISSING,
            template,
            index,
            ty,
            "RowMajor or ColMajor",
            task.storage,
            task.reason()
        );
        let alignment = extents.alignment(cx, cx.ty(member.innermost), matrices);
        let template =
            "the MatrixStride of member {} of {def} is {}, but the {} rules need a multiple of {}, at least {}";
        let matrix = cx.ty(member.innermost);
        let line = scalar_bytes(matrix)
            * u64::from(if matrices.is_row_major { matrix.count } else { cx.element(matrix).count });
        let fits = matrices.stride.is_multiple_of(alignment) && matrices.stride >= line;
        let (stride, rules) = (matrices.stride, self.rules(task));
        require!(
            cx,
            declaration,
            fits,
            MATRIX_STRIDE,
            template,
            index,
            ty,
            stride,
            rules,
            alignment,
            line,
            task.reason()
        );
        // The member decides how large the elements of these arrays are, so they are checked with it.
        let mut level = member;
        while let Some(array) = cx.def(level.id).filter(|_| level.is_array()) {
            if extents.has_sound_strides(cx, level, matrices) || !cx.is_first(MATRIX_STRIDE, level.id) {
                break;
            }
            self.strides(extents, array, Task { ty: level, ..task }, matrices)?;
            level = cx.element(level);
        }
        Ok(())
    }

    fn rules(&self, task: Task) -> &'static str {
        match (task.packing, self.is_relaxed) {
            (Packing::Scalar, _) => "scalar",
            (Packing::Standard, false) => "std430",
            (Packing::Standard, true) => "relaxed std430",
            (Packing::Extended, false) => "std140",
            (Packing::Extended, true) => "relaxed std140",
        }
    }
}

impl Task<'_> {
    fn reason(&self) -> Arg<'static> {
        related(self.user, "this needs the type to be laid out")
    }
}

fn alignment_rule(member: &Type) -> &'static Rule {
    match member.op {
        Op::TypeSampler => SAMPLER_ALIGNMENT,
        Op::TypeImage => IMAGE_ALIGNMENT,
        Op::TypeBufferEXT => BUFFER_ALIGNMENT,
        _ => ALIGNMENT,
    }
}

fn layout_decorations(cx: &Context) -> Vec<Option<usize>> {
    use Decoration as D;
    let mut found = vec![None];
    for ty in cx.types() {
        let is_layout = |it: &&Applied| {
            matches!(
                it.decoration,
                D::Block
                    | D::BufferBlock
                    | D::Offset
                    | D::OffsetIdEXT
                    | D::ArrayStride
                    | D::ArrayStrideIdEXT
                    | D::MatrixStride
            )
        };
        let own = cx.decorations(ty.id).iter().find(is_layout).filter(|_| !ty.is_pointer()).map(Applied::index);
        found
            .push(own.or_else(|| ty.parts().iter().find_map(|&part| found.get(cx.type_slot(part)).copied().flatten())));
    }
    found
}
