//! Gives each descriptor of an array or a struct a variable of its own.
//!
//! The parts take the bindings from the whole's on, in order, whether or not those are free. One that nothing uses or
//! lists gets no variable.

use rustc_hash::FxHashMap;

use super::paths::{Regrouping, regroup};
use super::{
    descriptors, forget_lost_counters, give_member_decorations, is_group, member_suffix, retire, set_binding, slot,
    variable_like,
};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::Op;
use crate::ir::{Id, IdMap, Ids, Module, Section};
use crate::passes::blame::{place_of, quoted_name};
use crate::passes::{Context, normalize};

/// More than an `OpEntryPoint` can list.
const MAX_LISTED: u32 = 0xffff;

pub fn arrays_and_structs(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    Parts { splits_arrays: true, splits_structs: true, ..Parts::new(m) }.run(m, cx, "descriptors.split")
}

pub fn arrays(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    Parts { splits_arrays: true, ..Parts::new(m) }.run(m, cx, "descriptors.split-array")
}

pub fn structs(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    Parts { splits_structs: true, ..Parts::new(m) }.run(m, cx, "descriptors.split-struct")
}

#[derive(Default)]
struct Parts {
    splits_arrays: bool,
    /// The arrays around them too.
    splits_structs: bool,
    /// How many bindings each array and each group takes.
    bindings: IdMap<u32>,
    /// By the whole and the index. Some are taken apart in turn.
    parts: FxHashMap<(Id, u32), Id>,
}

impl Parts {
    fn new(m: &Module) -> Self {
        let mut parts = Self::default();
        for ty in m.section(Section::Globals).filter(|&ty| m.op(ty) == Op::TypeArray || is_group(m, ty)) {
            parts.bindings.insert(ty, parts.bindings_before(m, ty, m.member_count(ty).unwrap_or(1)));
        }
        parts
    }

    fn bindings_of(&self, ty: Id) -> u32 {
        self.bindings.get(ty).unwrap_or(1)
    }

    fn bindings_before(&self, m: &Module, ty: Id, index: u32) -> u32 {
        if m.op(ty) == Op::TypeArray {
            return self.bindings_of(m.inner_type(ty)).saturating_mul(index);
        }
        m.args(ty).take(index as usize).fold(0, |sum, member| self.bindings_of(member).saturating_add(sum))
    }

    fn run(mut self, m: &mut Module, cx: &mut Context, rule: &'static str) -> Result<(), Error> {
        let mut variables: Vec<Id> = descriptors(m).filter(|&id| self.is_taken_apart(m, m.pointee(id))).collect();
        regroup(m, cx, &mut variables, &mut self)?;
        for variable in variables {
            cx.remarks.fired(rule, &[variable], "each of its descriptors now has a variable");
            let is_listed = m.entry_points().any(|entry| m.args(entry).any(|listed| listed == variable));
            let listed = if is_listed { self.all_parts(m, variable)? } else { Vec::new() };
            retire(m, variable, &listed);
        }
        for &part in self.parts.values() {
            if self.is_taken_apart(m, m.pointee(part)) {
                m.remove(part);
            }
        }
        forget_lost_counters(m);
        // A part may have taken the binding of another variable.
        normalize::mark_shared_bindings(m);
        Ok(())
    }

    fn all_parts(&mut self, m: &mut Module, variable: Id) -> Result<Vec<Id>, Error> {
        if self.bindings_of(m.pointee(variable)) > MAX_LISTED {
            let message = format!("{} has more descriptors than an entry point can list", quoted_name(m, variable));
            return Err(Diagnostic::error(super::UNSUPPORTED_USE, message).at(place_of(m, variable)).into());
        }
        let (mut pending, mut parts) = (vec![variable], Vec::new());
        while let Some(whole) = pending.pop() {
            match m.member_count(m.pointee(whole)).filter(|_| self.is_taken_apart(m, m.pointee(whole))) {
                Some(count) => pending.extend((0..count).rev().map(|index| self.part(m, whole, index))),
                None => parts.push(whole),
            }
        }
        Ok(parts)
    }

    fn part(&mut self, m: &mut Module, whole: Id, index: u32) -> Id {
        let ty = m.pointee(whole);
        let binding = slot(m, whole).unwrap_or_default().1.saturating_add(self.bindings_before(m, ty, index));
        *self.parts.entry((whole, index)).or_insert_with(|| {
            let part = variable_like(m, whole, m.member_type(ty, index), &member_suffix(m, ty, index));
            set_binding(m, part, binding);
            give_member_decorations(m, ty, index, part);
            part
        })
    }
}

impl Regrouping for Parts {
    fn is_taken_apart(&self, m: &Module, ty: Id) -> bool {
        let is_array = |ty| m.op(ty) == Op::TypeArray && m.member_count(ty).is_some();
        let element =
            std::iter::successors(Some(ty), |&ty| is_array(ty).then(|| m.inner_type(ty))).last().unwrap_or(ty);
        (self.splits_arrays && is_array(ty)) || (self.splits_structs && is_group(m, element))
    }

    fn takes_any_index(&self) -> bool {
        false
    }

    fn redirect(&mut self, m: &mut Module, _: Id, mut variable: Id, mut path: &[Id]) -> Ids {
        while let [index, rest @ ..] = path
            && self.is_taken_apart(m, m.pointee(variable))
        {
            (variable, path) = (self.part(m, variable, m.constant_index(*index).unwrap_or(0)), rest);
        }
        [&variable].into_iter().chain(path).copied().collect()
    }
}
