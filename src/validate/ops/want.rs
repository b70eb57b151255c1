//! A notation for what an operand or a result must be.
//!
//! Start from a constant and narrow it: `FLOAT.vector(3).bits(32)`, `INTS.like(RESULT, COUNT_AND_WIDTH)`,
//! `FLOATS.behind_pointer(&[])`. The same value tests a type and describes itself in the error.

use bitflags::bitflags;

use crate::grammar::OperandKind;
use crate::validate::message::{alternatives, enumerant_name};
use crate::validate::prelude::*;

#[derive(Clone, Copy)]
pub struct Want {
    /// Each set is empty where anything goes.
    scalars: Scalars,
    forms: Forms,
    /// One bit for each of 8, 16, 32 and 64.
    widths: u8,
    /// Bit `n` allows a vector of `n` components.
    counts: u32,
    /// The opcode of a type that is not made of scalars.
    op: Op,
    holder: Holder,
    pub origin: Origin,
    /// What it shares with `other`, which is [`RESULT`] or an operand's position.
    pub likeness: Respects,
    pub other: u8,
}

/// What stands between the operand and the type that is wanted.
#[derive(Clone, Copy)]
enum Holder {
    None,
    /// In one of these storage classes, or any.
    Pointer(&'static [StorageClass]),
    /// Of this length, or any.
    Array(u32),
}

/// What may define the operand.
#[derive(Clone, Copy)]
pub enum Origin {
    Any,
    Constant,
    Variable,
    /// A variable, a parameter, or an access chain into one.
    Object,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Scalars: u8 {
        const BOOLEAN = 1;
        const UNSIGNED = 1 << 1;
        const SIGNED = 1 << 2;
        const IEEE = 1 << 3;
        /// BFloat16 and the 8-, 6- and 4-bit floats, which few instructions compute with.
        const ENCODED = 1 << 4;
        const INTEGER = Self::UNSIGNED.bits() | Self::SIGNED.bits();
        const NUMBER = Self::INTEGER.bits() | Self::IEEE.bits();
    }

    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Forms: u8 {
        const SCALAR = 1;
        const VECTOR = 1 << 1;
        const MATRIX = 1 << 2;
        const COOPERATIVE_KHR = 1 << 3;
        const COOPERATIVE_NV = 1 << 4;
    }

    /// The respects in which two types must be alike.
    #[derive(Clone, Copy)]
    pub struct Respects: u8 {
        const TYPE = 1;
        const COMPONENT = 1 << 1;
        /// The number of components, or a cooperative matrix's scope, size and use.
        const COUNT = 1 << 2;
        const WIDTH = 1 << 3;
        /// The same type, unless an id gives its size: equal sizes may then be spelled by different ids.
        const SHAPE = 1 << 4;
    }
}

pub const RESULT: u8 = u8::MAX;

// Signatures are constants, in which `|` cannot join flags.
pub const TYPE: Respects = Respects::TYPE;
pub const COMPONENT: Respects = Respects::COMPONENT;
pub const COUNT: Respects = Respects::COUNT;
pub const SHAPE: Respects = Respects::SHAPE;
pub const COUNT_AND_WIDTH: Respects = COUNT.union(Respects::WIDTH);
pub const COMPONENT_AND_COUNT: Respects = COMPONENT.union(COUNT);

pub const ANY: Want = Want {
    scalars: Scalars::empty(),
    forms: Forms::empty(),
    widths: 0,
    counts: 0,
    op: Op::Nop,
    holder: Holder::None,
    origin: Origin::Any,
    likeness: Respects::empty(),
    other: RESULT,
};
pub const SAME: Want = ANY.like(RESULT, TYPE);
pub const VOID: Want = opaque(Op::TypeVoid);

pub const BOOL: Want = scalar(Scalars::BOOLEAN);
pub const INT: Want = scalar(Scalars::INTEGER);
pub const UINT: Want = scalar(Scalars::UNSIGNED);
pub const FLOAT: Want = scalar(Scalars::IEEE);
pub const NUMBER: Want = scalar(Scalars::NUMBER);
pub const ANY_SCALAR: Want = scalar(Scalars::empty());
pub const I32: Want = INT.bits(32);
pub const U32: Want = UINT.bits(32);
pub const F32: Want = FLOAT.bits(32);

// A plural is a scalar or a vector.
pub const BOOLS: Want = BOOL.or_vector();
pub const INTS: Want = INT.or_vector();
pub const UINTS: Want = UINT.or_vector();
pub const FLOATS: Want = FLOAT.or_vector();
pub const NUMBERS: Want = NUMBER.or_vector();
pub const VALUES: Want = scalar(Scalars::NUMBER.union(Scalars::BOOLEAN)).or_vector();

const fn scalar(scalars: Scalars) -> Want {
    Want { scalars, forms: Forms::SCALAR, ..ANY }
}

pub const fn opaque(op: Op) -> Want {
    Want { op, ..ANY }
}

impl Want {
    /// Allows this width, besides those already named.
    pub const fn bits(self, width: u8) -> Self {
        Self { widths: self.widths | (width / 8), ..self }
    }

    pub const fn or_encoded(self) -> Self {
        Self { scalars: self.scalars.union(Scalars::ENCODED), ..self }
    }

    pub const fn or_vector(self) -> Self {
        Self { forms: self.forms.union(Forms::VECTOR), ..self }
    }

    pub const fn any_vector(self) -> Self {
        Self { forms: Forms::VECTOR, ..self }
    }

    pub const fn vector(self, count: u32) -> Self {
        self.any_vector().counts(&[count])
    }

    /// Limits a vector, or a matrix's column, to these lengths.
    pub const fn counts(mut self, mut counts: &[u32]) -> Self {
        while let [count, rest @ ..] = counts {
            (self.counts, counts) = (self.counts | 1 << *count, rest);
        }
        self
    }

    pub const fn matrix(self) -> Self {
        Self { forms: Forms::MATRIX, ..self }
    }

    pub const fn or_cooperative(self) -> Self {
        Self { forms: self.or_cooperative_khr().forms.union(Forms::COOPERATIVE_NV), ..self }
    }

    pub const fn or_cooperative_khr(self) -> Self {
        Self { forms: self.forms.union(Forms::COOPERATIVE_KHR), ..self }
    }

    pub const fn behind_pointer(self, storage: &'static [StorageClass]) -> Self {
        Self { holder: Holder::Pointer(storage), ..self }
    }

    pub const fn array(self, length: u32) -> Self {
        Self { holder: Holder::Array(length), ..self }
    }

    pub const fn any_array(self) -> Self {
        self.array(0)
    }

    pub const fn from(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub const fn constant(self) -> Self {
        self.from(Origin::Constant)
    }

    pub const fn like(self, other: u8, likeness: Respects) -> Self {
        Self { other, likeness, ..self }
    }

    /// The type itself, or its pointee or element, if all is as wanted. An untyped pointer's is no type.
    #[inline(always)]
    pub fn subject<'c, 'm>(&self, cx: &'c Context<'m>, ty: &'c Type<'m>) -> Option<&'c Type<'m>> {
        match self.holder {
            Holder::None => self.admits(cx, ty).then_some(ty),
            _ => self.held(cx, ty),
        }
    }

    fn held<'c, 'm>(&self, cx: &'c Context<'m>, ty: &'c Type<'m>) -> Option<&'c Type<'m>> {
        let is_holder = match self.holder {
            Holder::Pointer(storage) => ty.is_pointer() && (storage.is_empty() || storage.contains(&ty.storage)),
            Holder::Array(length) => ty.op == Op::TypeArray && (length == 0 || length == ty.count),
            Holder::None => false,
        };
        let is_untyped = ty.op == Op::TypeUntypedPointerKHR && self.op == Op::Nop;
        Some(cx.element(ty)).filter(|subject| is_holder && (is_untyped || self.admits(cx, subject)))
    }

    pub fn accepts(&self, cx: &Context, id: u32) -> bool {
        self.subject(cx, cx.ty(id)).is_some()
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.holder, Holder::Pointer(_))
    }

    #[inline(always)]
    fn admits(&self, cx: &Context, ty: &Type) -> bool {
        if self.forms.is_empty() { self.op == Op::Nop || self.op == ty.op } else { self.admits_scalars(cx, ty) }
    }

    fn admits_scalars(&self, cx: &Context, ty: &Type) -> bool {
        let (form, count) = match ty.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => (Forms::SCALAR, None),
            Op::TypeVector | Op::TypeVectorIdEXT => (Forms::VECTOR, Some(ty.count)),
            Op::TypeMatrix => (Forms::MATRIX, Some(cx.element(ty).count)),
            Op::TypeCooperativeMatrixKHR => (Forms::COOPERATIVE_KHR, None),
            Op::TypeCooperativeMatrixNV => (Forms::COOPERATIVE_NV, None),
            _ => return false,
        };
        let scalar = match ty.scalar_op {
            Op::TypeInt if ty.signed => Scalars::SIGNED,
            Op::TypeInt => Scalars::UNSIGNED,
            Op::TypeFloat if ty.encoding.is_some() => Scalars::ENCODED,
            Op::TypeFloat => Scalars::IEEE,
            Op::TypeBool => Scalars::BOOLEAN,
            _ => Scalars::empty(),
        };
        self.forms.intersects(form)
            && (self.scalars.is_empty() || self.scalars.intersects(scalar))
            && (self.widths == 0 || ty.width.is_power_of_two() && u32::from(self.widths) & (ty.width / 8) != 0)
            && (self.counts == 0
                || count.is_none_or(|count| count == 0 || (count < 32 && self.counts >> count & 1 != 0)))
    }

    /// Such as `a 32-bit float vector of 3 components`.
    pub fn describe(&self) -> String {
        self.describe_against(false)
    }

    /// Where an encoded float was found, it is worth saying that an IEEE one is wanted.
    #[cold]
    pub fn describe_against(&self, found_encoded: bool) -> String {
        let mut text = String::new();
        match self.holder {
            Holder::None => {}
            Holder::Array(0) => text += "an array, each element ",
            Holder::Array(length) => text = format!("an array of {length}, each element "),
            Holder::Pointer(storage) => {
                text += "a pointer";
                if !storage.is_empty() {
                    let mut names = storage.iter().map(|class| enumerant_name(OperandKind::StorageClass, class.0));
                    text = text + " in " + &alternatives(&mut names) + " storage";
                }
                if self.forms.is_empty() && self.op == Op::Nop {
                    return text;
                }
                text += " to ";
            }
        }
        if self.forms.is_empty() {
            return text + "an " + self.op.spec().map_or("", |spec| spec.name);
        }
        let counts: Vec<_> = (0..32).filter(|n| self.counts >> n & 1 != 0).map(|n| n.to_string()).collect();
        let scalars =
            if self.scalars.contains(Scalars::SIGNED) { self.scalars - Scalars::UNSIGNED } else { self.scalars };
        let float = if found_encoded && !self.scalars.contains(Scalars::ENCODED) { "IEEE float" } else { "float" };
        let mut phrase = [
            named(self.widths, &["8-bit", "16-bit", "32-bit", "64-bit"]),
            named(scalars.bits(), &["Boolean", "unsigned integer", "integer", float]),
            named(self.forms.bits(), &["scalar", "vector", "matrix", "cooperative matrix"]),
        ]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
        if !counts.is_empty() {
            let unit = if self.forms == Forms::MATRIX { " rows" } else { " components" };
            phrase = phrase + " of " + &alternatives(&mut counts.iter().map(String::as_str)) + unit;
        }
        text + if phrase.starts_with(['8', 'i', 'I', 'u']) { "an " } else { "a " } + &phrase
    }
}

fn named(set: u8, names: &[&str]) -> String {
    alternatives(&mut names.iter().enumerate().filter(|(bit, _)| set >> bit & 1 != 0).map(|(_, name)| *name))
}
