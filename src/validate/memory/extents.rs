//! The size and alignment of each type, under one set of layout rules.

use crate::validate::options::DescriptorLayout;
use crate::validate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Everything is aligned as its scalars are.
    Scalar,
    /// Vectors are aligned to their size: std430.
    Standard,
    /// Arrays, structs and matrices are aligned to 16 bytes too: std140.
    Extended,
}

/// How the matrices in a struct's member are stored.
#[derive(Clone, Copy, Default)]
pub struct MatrixLayout {
    pub is_row_major: bool,
    pub stride: u64,
}

impl MatrixLayout {
    pub fn of(cx: &Context, structure: &Type, member: usize) -> Self {
        if !cx.ty(structure.arg(member)).contains(Contents::MATRIX) {
            return Self::default();
        }
        let find = |decoration| cx.decoration_at(structure.id, Some(member as u32), decoration);
        let stride = find(Decoration::MatrixStride).map_or(0, |it| it.value().into());
        Self { is_row_major: find(Decoration::RowMajor).is_some(), stride }
    }
}

/// A number of bytes that a decoration gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bytes {
    Missing,
    /// Given by a constant whose value is not known yet.
    Unknown,
    Known(u64),
}

impl Bytes {
    pub fn offset(cx: &Context, structure: &Type, member: usize) -> Self {
        Self::read(cx, structure.id, Some(member as u32), Decoration::Offset, Decoration::OffsetIdEXT)
    }

    pub fn stride(cx: &Context, array: &Type) -> Self {
        Self::read(cx, array.id, None, Decoration::ArrayStride, Decoration::ArrayStrideIdEXT)
    }

    fn read(cx: &Context, id: u32, member: Option<u32>, literal: Decoration, by_id: Decoration) -> Self {
        if let Some(it) = cx.decoration_at(id, member, literal) {
            // spirv-val reads all ones as "not known".
            return if it.value() == u32::MAX { Self::Unknown } else { Self::Known(it.value().into()) };
        }
        let Some(constant) = cx.decoration_at(id, member, by_id).map(Applied::value) else { return Self::Missing };
        let size_of = || descriptor_layout(cx, cx.ty(cx.def_if(constant, Op::ConstantSizeOfEXT)?.arg(0)));
        cx.constant(constant).or_else(|| size_of().map(|layout| layout.size.into())).map_or(Self::Unknown, Self::Known)
    }

    pub fn known(self) -> Option<u64> {
        if let Self::Known(bytes) = self { Some(bytes) } else { None }
    }
}

pub fn descriptor_layout(cx: &Context, ty: &Type) -> Option<DescriptorLayout> {
    match ty.op {
        Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => cx.options.buffer_descriptor_layout,
        Op::TypeImage | Op::TypeSampledImage => cx.options.image_descriptor_layout,
        Op::TypeSampler => cx.options.sampler_descriptor_layout,
        Op::TypeTensorARM => cx.options.tensor_descriptor_layout,
        _ => None,
    }
}

/// A matrix's extent depends on the member that holds it, so an array's is kept apart from its innermost element's.
#[derive(Clone, Copy)]
struct Extent {
    /// For an array, the largest power of two that divides the strides of all its levels.
    alignment: u64,
    /// For an array, the offset of its last innermost element; `None` if its length is not known.
    size: Option<u64>,
    /// For an array, the largest innermost element that the strides of all its levels have room for.
    room: u64,
}

impl Extent {
    fn new(alignment: u64, size: u64) -> Self {
        Self { alignment: alignment.max(1), size: Some(size), room: u64::MAX }
    }
}

pub struct Extents {
    packing: Packing,
    is_relaxed: bool,
    by_type: Vec<Extent>,
}

impl Extents {
    pub fn new(cx: &Context, packing: Packing, is_relaxed: bool) -> Self {
        let mut extents = Self { packing, is_relaxed, by_type: Vec::with_capacity(cx.types().len() + 1) };
        extents.by_type.push(Extent { alignment: 1, size: None, room: 0 });
        for ty in cx.types() {
            extents.by_type.push(extents.measure(cx, ty));
        }
        extents
    }

    fn extent(&self, cx: &Context, id: u32) -> Extent {
        // Only a pointer can be used before it is declared.
        self.by_type.get(cx.type_slot(id)).copied().unwrap_or(Extent::new(8, 8))
    }

    fn measure(&self, cx: &Context, ty: &Type) -> Extent {
        let plain = |bytes: u64| Extent::new(bytes, bytes);
        match ty.op {
            Op::TypePointer | Op::TypeUntypedPointerKHR => plain(8),
            _ if ty.is_scalar() => plain(scalar_bytes(ty)),
            _ if ty.is_vector() => {
                Extent::new(self.vector_alignment(ty, ty.count), scalar_bytes(ty) * u64::from(ty.count))
            }
            _ if ty.is_array() => self.measure_array(cx, ty),
            Op::TypeStruct => self.measure_struct(cx, ty),
            _ => match descriptor_layout(cx, ty) {
                Some(layout) => Extent::new(layout.alignment.into(), layout.size.into()),
                None if ty.contains(Contents::IMAGE_OR_SAMPLER) => plain(bindless_handle_bytes(cx)),
                None => plain(0),
            },
        }
    }

    fn measure_array(&self, cx: &Context, ty: &Type) -> Extent {
        let inner = if cx.element(ty).is_array() { self.extent(cx, ty.element) } else { Extent::new(u64::MAX, 0) };
        let stride = Bytes::stride(cx, ty).known().unwrap_or(0);
        let last = ty.count.checked_sub(1).map(|last| stride.saturating_mul(last.into()));
        Extent {
            alignment: inner.alignment.min(stride & stride.wrapping_neg()),
            size: last.zip(inner.size).map(|(last, inner)| last.saturating_add(inner)),
            room: inner.room.min(stride.saturating_sub(inner.size.unwrap_or(0))),
        }
    }

    fn measure_struct(&self, cx: &Context, ty: &Type) -> Extent {
        let (mut alignment, mut size) = (self.aggregate(1), 0);
        for (at, member) in ty.args.iter().map(|&id| cx.ty(id)).enumerate() {
            let matrices = MatrixLayout::of(cx, ty, at);
            alignment = alignment.max(self.alignment(cx, member, matrices));
            if let Some(offset) = Bytes::offset(cx, ty, at).known() {
                size = size.max(offset.saturating_add(self.size(cx, member, matrices)));
            }
        }
        Extent::new(alignment, size)
    }

    /// Whether the strides of every level of the array surely suit its innermost element.
    pub fn has_sound_strides(&self, cx: &Context, array: &Type, matrices: MatrixLayout) -> bool {
        let extent = self.extent(cx, array.id);
        extent.alignment >= self.alignment(cx, array, matrices)
            && extent.room >= self.size(cx, cx.ty(array.innermost), matrices).max(1)
    }

    fn vector_alignment(&self, ty: &Type, count: u32) -> u64 {
        let components = if self.packing == Packing::Scalar { 1 } else { count.clamp(1, 4).next_power_of_two() };
        (scalar_bytes(ty) * u64::from(components)).max(1)
    }

    fn aggregate(&self, alignment: u64) -> u64 {
        if self.packing == Packing::Extended { alignment.next_multiple_of(16) } else { alignment }
    }

    /// The alignment of a struct's member or of an array.
    pub fn alignment(&self, cx: &Context, ty: &Type, matrices: MatrixLayout) -> u64 {
        if self.is_relaxed && ty.is_vector() {
            return self.vector_alignment(ty, 1);
        }
        let inner = cx.ty(ty.innermost);
        if inner.op == Op::TypeMatrix {
            let length = if matrices.is_row_major { inner.count } else { cx.element(inner).count };
            return self.aggregate(self.vector_alignment(inner, length));
        }
        let alignment = self.extent(cx, inner.id).alignment;
        if ty.is_array() { self.aggregate(alignment) } else { alignment }
    }

    /// From the first byte to the last, with no padding after it; zero if not known.
    pub fn size(&self, cx: &Context, ty: &Type, matrices: MatrixLayout) -> u64 {
        let inner = cx.ty(ty.innermost);
        let (columns, rows) = (u64::from(inner.count), u64::from(cx.element(inner).count));
        let size = match inner.op {
            Op::TypeMatrix if matrices.is_row_major => {
                (rows.saturating_sub(1) * matrices.stride).saturating_add(columns * scalar_bytes(inner))
            }
            Op::TypeMatrix => columns * matrices.stride,
            _ => self.extent(cx, inner.id).size.unwrap_or(0),
        };
        if ty.is_array() { self.extent(cx, ty.id).size.map_or(0, |last| last.saturating_add(size)) } else { size }
    }
}

pub fn scalar_bytes(ty: &Type) -> u64 {
    (ty.width / 8).into()
}

fn bindless_handle_bytes(cx: &Context) -> u64 {
    cx.sampler_address_bits.map_or(0, |bits| (bits / 8).into())
}
