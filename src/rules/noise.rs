//! The values that feed a fractional part.
//!
//! Shaders make random numbers from `fract(sin(dot(p, k)) * 43758.5)` and the like, which turns the last bit of a
//! rounding into the first bit of the result. Vulkan would allow us to round such code differently, but its author
//! would see another picture, so we do not. Only the position's own noise holds what feeds the position.

use super::ext;
use crate::analysis::{FloatRules, effects};
use crate::grammar::Op;
use crate::ir::{Func, Id, IdMap, Module};

#[derive(Default)]
pub struct Noise {
    /// The function, until someone asks about it.
    unsearched: Option<Func>,
    sources: IdMap<()>,
}

impl Noise {
    pub fn start(&mut self, func: Func) {
        self.unsearched = Some(func);
    }

    pub fn is_fed_by(&mut self, m: &Module, floats: &FloatRules, id: Id) -> bool {
        if let Some(func) = self.unsearched.take() {
            self.search(m, floats, func);
        }
        self.sources.contains(id)
    }

    /// Tells of a new instruction that does part of the work of `whole`.
    pub fn add_part(&mut self, whole: Id, part: Id) {
        if self.sources.contains(whole) {
            self.sources.insert(part, ());
        }
    }

    fn search(&mut self, m: &Module, floats: &FloatRules, func: Func) {
        self.sources.clear();
        let mut pending = Vec::new();
        if m.may_hold_any(func, &[Op::ExtInst, Op::FMod, Op::FRem]) {
            let is_fraction = |&id: &Id| matches!(ext::operation_of(m, id), ext::Fract | Op::FMod | Op::FRem);
            pending.extend(m.instructions(func).filter(is_fraction));
        }
        while let Some(user) = pending.pop() {
            for id in m.args(user) {
                let is_float = m.shape(m.ty(id)).is_some_and(|shape| shape.scalar.is_float());
                let is_computed = is_float && !m.is_global(id) && !effects(m, id).reads_memory();
                let may_be_held = floats.position().contains(user) || !floats.position().contains(id);
                if is_computed && may_be_held && self.sources.insert(id, ()) {
                    pending.push(id);
                }
            }
        }
    }
}
