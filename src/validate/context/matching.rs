//! Which distinct types are alike. Each type is given a number for its shape once, so a comparison is one step
//! however deep or widely shared the types are.

use rustc_hash::FxHashMap;

use super::{Contents, Context, Type};
use crate::grammar::{Capability, Decoration, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// Arrays of one length, or structs, whose parts are alike: the specification's "logically match".
    Logical,

    /// Structs whose members are alike and at the same offsets.
    Offsets,
}

impl Context<'_> {
    pub fn logically_match(&self, a: u32, b: u32) -> bool {
        self.are_alike(self.ty(a), self.ty(b), Likeness::Logical)
    }

    pub fn are_alike(&self, a: &Type, b: &Type, likeness: Likeness) -> bool {
        let shapes = || self.shapes[likeness as usize].get_or_init(|| self.number_shapes(likeness));
        a == b || shapes()[self.type_slot(a.id)] == shapes()[self.type_slot(b.id)]
    }

    fn number_shapes(&self, likeness: Likeness) -> Vec<u32> {
        let mut known: FxHashMap<Vec<u32>, u32> = FxHashMap::default();
        let mut shapes = vec![0];
        for ty in self.types() {
            // A forward pointer has no shape yet, but like any pointer it is alike only to itself.
            let shape_of = |id| shapes.get(self.type_slot(id)).copied().unwrap_or(id);
            let mut key = match ty.op {
                Op::TypeStruct => [0].into_iter().chain(ty.args.iter().map(|&member| shape_of(member))).collect(),
                Op::TypeArray if likeness != Likeness::Offsets => vec![1, shape_of(ty.element), ty.arg(1)],
                _ => {
                    shapes.push(ty.id);
                    continue;
                }
            };
            let counts = |decoration| likeness == Likeness::Offsets && decoration == Decoration::Offset;
            for it in self.decorations(ty.id).iter().filter(|it| counts(it.decoration)) {
                key.extend([0, it.member.unwrap_or(u32::MAX), it.decoration.0]);
                key.extend(it.parameters);
            }
            shapes.push(*known.entry(key).or_insert(ty.id));
        }
        shapes
    }

    /// Whether the type holds 8- or 16-bit numbers that a shader may only load, store and convert.
    #[inline]
    pub fn has_limited_use(&self, ty: &Type) -> bool {
        let lacks = |contents, capability| ty.contains(contents) && !self.has(capability);
        ty.contains(Contents::INT8 | Contents::INT16 | Contents::FLOAT16)
            && self.has(Capability::Shader)
            && (lacks(Contents::INT8, Capability::Int8)
                || lacks(Contents::INT16, Capability::Int16)
                || lacks(Contents::FLOAT16, Capability::Float16))
    }
}
