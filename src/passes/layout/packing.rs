//! Gives the members of one struct the lowest offsets that a packing rule allows, in their order.
//!
//! The types of the members stay as they are, so a member is as large as its own strides and offsets make it.

use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Decoration, Op};
use crate::ir::{Id, IdMap, Module, Operand, Section};
use crate::passes::{Argument, Context};

/// The size of a four-lane register, to which the older rules round.
const REGISTER: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Std140,
    Std430,
    HlslCbuffer,
    Scalar,
}

impl Packing {
    /// The longer names are for sources that may state offsets, which does not change the rule.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "std140" | "std140EnhancedLayout" => Some(Self::Std140),
            "std430" | "std430EnhancedLayout" => Some(Self::Std430),
            "hlslCbuffer" | "hlslCbufferPackOffset" => Some(Self::HlslCbuffer),
            "scalar" | "scalarEnhancedLayout" => Some(Self::Scalar),
            _ => None,
        }
    }

    /// The least alignment of an array, a matrix or a struct.
    fn aggregate_alignment(self) -> u64 {
        if matches!(self, Self::Std140 | Self::HlslCbuffer) { REGISTER } else { 1 }
    }

    fn vector(self, scalar: u64, lanes: u64) -> Extent {
        let is_natural = matches!(self, Self::Std140 | Self::Std430);
        Extent { size: scalar * lanes, alignment: if is_natural { scalar * lanes.next_power_of_two() } else { scalar } }
    }
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let Argument::Packing(name, rule) = cx.argument else { return Ok(()) };
    let unsuitable = |why: &str| Diagnostic::error("pass.unsuitable", format!("--struct-packing: {why} `{name}`"));
    let mut layout = Layout { rule: *rule, structs: IdMap::default() };
    let mut is_found = false;
    for ty in m.section(Section::Globals).filter(|&id| m.op(id) == Op::TypeStruct).collect::<Vec<_>>() {
        let mut members = members(m, ty);
        // glslang gives the same name to a copy with no layout, for local variables.
        if m.name(ty).as_ref() == Some(name) && members.iter().all(|member| !member.offset.is_none()) {
            layout.pack(m, &mut members).ok_or_else(|| unsuitable("a member's size is not known, or too large, in"))?;
            cx.remarks.fired("packing.offsets", &[ty], "its members are as close as the rule allows");
            is_found = true;
        }
        if let Some(extent) = layout.of_struct(m, &members) {
            layout.structs.insert(ty, extent);
        }
    }
    if is_found { Ok(()) } else { Err(unsuitable("no struct with offsets has the name").into()) }
}

/// In bytes. The size ends with the last byte that holds anything.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: u64,
    alignment: u64,
}

#[derive(Default)]
struct Member {
    ty: Id,
    /// The decoration.
    offset: Id,
    matrix_stride: u64,
    is_row_major: bool,
}

fn members(m: &Module, ty: Id) -> Vec<Member> {
    let mut members: Vec<Member> = m.args(ty).map(|ty| Member { ty, ..Member::default() }).collect();
    for decoration in m.decorations(ty).filter(|&id| m.op(id) == Op::MemberDecorate) {
        let Some(member) = members.get_mut(m.annotated_index(decoration) as usize) else { continue };
        match m.member_decoration(decoration) {
            Decoration::Offset => member.offset = decoration,
            Decoration::MatrixStride => member.matrix_stride = m.member_literal(decoration).into(),
            Decoration::RowMajor => member.is_row_major = true,
            _ => {}
        }
    }
    members
}

struct Layout {
    rule: Packing,
    /// Those defined so far.
    structs: IdMap<Extent>,
}

impl Layout {
    fn pack(&self, m: &mut Module, members: &mut [Member]) -> Option<()> {
        members.sort_by_key(|member| m.member_literal(member.offset));
        let mut end = 0u64;
        for member in members {
            let Extent { size, alignment } = self.of_member(m, member)?;
            let mut offset = end.next_multiple_of(alignment);
            if self.rule == Packing::HlslCbuffer && offset % REGISTER + size > REGISTER {
                offset = offset.next_multiple_of(REGISTER);
            }
            m.set_operand(member.offset, 3, Operand::Lit(offset.try_into().ok()?));
            end = offset + size;
            // Only HLSL, and the scalar rule, put a member in the padding at the end of an aggregate.
            if matches!(self.rule, Packing::Std140 | Packing::Std430) && m.op(member.ty) != Op::TypeVector {
                end = end.next_multiple_of(alignment);
            }
        }
        Some(())
    }

    fn of_struct(&self, m: &Module, members: &[Member]) -> Option<Extent> {
        let mut whole = Extent { size: 0, alignment: self.rule.aggregate_alignment() };
        for member in members {
            let Extent { size, alignment } = self.of_member(m, member)?;
            whole.size = whole.size.max(u64::from(m.member_literal(member.offset)) + size);
            whole.alignment = whole.alignment.max(alignment);
        }
        Some(whole)
    }

    fn of_member(&self, m: &Module, member: &Member) -> Option<Extent> {
        let (mut ty, mut last_element) = (member.ty, 0u32);
        while matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            let length = if m.op(ty) == Op::TypeArray { m.member_count(ty)? } else { 1 };
            let stride = m.decoration_value(ty, Decoration::ArrayStride)?;
            last_element = last_element.checked_add(stride.checked_mul(length.checked_sub(1)?)?)?;
            ty = m.inner_type(ty);
        }
        let vector = |ty| m.shape(ty).map(|shape| (u64::from(shape.scalar.width().div_ceil(8)), shape.lanes.into()));
        let element = match m.op(ty) {
            Op::TypeStruct => self.structs.get(ty)?,
            Op::TypePointer | Op::TypeUntypedPointerKHR => Extent { size: 8, alignment: 8 },
            Op::TypeMatrix => {
                let ((scalar, rows), columns) = (vector(m.inner_type(ty))?, u64::from(m.element_count(ty)));
                let (count, lanes) = if member.is_row_major { (rows, columns) } else { (columns, rows) };
                let last = self.rule.vector(scalar, lanes);
                Extent { size: count.checked_sub(1)?.checked_mul(member.matrix_stride)? + last.size, ..last }
            }
            _ => vector(ty).map(|(scalar, lanes)| self.rule.vector(scalar, lanes))?,
        };
        let least = if ty != member.ty || m.op(ty) == Op::TypeMatrix { self.rule.aggregate_alignment() } else { 1 };
        let size = last_element.checked_add(element.size.try_into().ok()?)?;
        Some(Extent { size: size.into(), alignment: element.alignment.max(least) })
    }
}
