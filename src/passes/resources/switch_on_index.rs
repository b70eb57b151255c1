//! Replaces an access to an array of descriptors by a value with a switch, whose cases index it by constants.
//!
//! An index that is out of range does nothing, and gives zero. An array whose length is not known stays as it is.
//! Derivatives are undefined where the invocations of a quad take different cases, which a warning says.

use rustc_hash::FxHashMap;

use super::paths::remove_unused;
use super::{is_group, slot};
use crate::analysis::{Behaviour, effects, is_access_chain, is_marked_non_uniform, motion, pointers};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Operand, Operands};
use crate::passes::blame::{errors_at, place_of};
use crate::passes::{Context, repair};

/// The most cases that an `OpSwitch` may have.
const MAX_CASES: u32 = 16_383;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut pending, mut bypassed) = (Vec::new(), Vec::new());
    m.for_each_editable_instruction(|m, id| pending.extend((!is_carrier(m, id)).then_some(id)));
    // From the end, so that splitting a block moves each instruction once.
    while let Some(user) = pending.pop() {
        let carriers = carriers_of(m, user);
        let choices: Vec<(Id, u32)> = carriers.iter().flat_map(|&chain| varying_indices(m, chain)).collect();
        let Some(&(index, _)) = choices.first() else { continue };
        // An index into two arrays must be in range of both.
        let length = choices.iter().filter(|choice| choice.0 == index).map(|choice| choice.1).min().unwrap_or(0);
        if let Some(reason) = hindrance(m, user, length, carriers.len()) {
            let message = format!("this access cannot become a switch on its index: {reason}");
            return errors_at(m, super::UNSUPPORTED_USE, vec![(user, message)]);
        }
        cx.remarks.fired("descriptors.switch", &[user, index], format_args!("it now has {length} cases"));
        let access = Access { user, carriers: &carriers, index };
        if length == 1 {
            let copy = access.copy_before(m, user, 0);
            m.replace(user, copy);
            pending.push(copy);
        } else {
            access.warn_of_divergence(m, cx);
            pending.extend(access.switch(m, length));
        }
        bypassed.extend(carriers);
    }
    m.settle();
    bypassed.sort_unstable();
    let all = m.functions().flat_map(|func| m.instructions(func));
    let bypassed: Vec<Id> = all.filter(|id| bypassed.binary_search(id).is_ok()).collect();
    remove_unused(m, &bypassed);
    Ok(())
}

/// Whether `id` only leads from a variable to a pointer or a handle, which cannot go through a phi.
fn is_carrier(m: &Module, id: Id) -> bool {
    motion::may_recompute(m, id) && !m.is_plain_data(m.ty(id))
}

/// The carriers that lead to `user`, each after its own operands.
fn carriers_of(m: &Module, user: Id) -> Ids {
    let (mut carriers, mut stack) = (Ids::new(), Ids::from_slice(&[user]));
    while let Some(&top) = stack.last() {
        let is_new = |arg: &Id| is_carrier(m, *arg) && !carriers.contains(arg) && !stack.contains(arg);
        match m.args(top).find(is_new) {
            Some(carrier) => stack.push(carrier),
            None => carriers.extend(stack.pop().filter(|&done| done != user)),
        }
    }
    carriers
}

/// The indices by which a chain chooses a descriptor and that are not constants, each with the length of its array.
fn varying_indices(m: &Module, chain: Id) -> Vec<(Id, u32)> {
    let (variable, path) = pointers::path(m, chain);
    let (mut ty, mut varying) = (m.pointee(variable), Vec::new());
    for index in path.into_iter().filter(|_| is_access_chain(m.op(chain)) && slot(m, variable).is_some()) {
        if !matches!(m.op(ty), Op::TypeArray | Op::TypeRuntimeArray) && !is_group(m, ty) {
            break;
        }
        varying.extend(m.member_count(ty).filter(|_| !m.is_constant(index)).map(|length| (index, length)));
        ty = m.indexed_type(ty, &[index]);
    }
    varying
}

fn has_value(m: &Module, id: Id) -> bool {
    !m.ty(id).is_none() && m.op(m.ty(id)) != Op::TypeVoid
}

fn hindrance(m: &Module, user: Id, length: u32, carriers: usize) -> Option<&'static str> {
    let is_pinned = m.op(user) == Op::Phi || m.op(user).is_terminator() || !motion::may_copy(m, user);
    let is_mergeable = !has_value(m, user) || m.is_plain_data(m.ty(user));
    if !is_mergeable && m.every_leaf(m.ty(user), |leaf| m.scalar(leaf).is_some()) {
        Some("its 8- or 16-bit value cannot leave the cases without the capability Int8, Int16 or Float16")
    } else if is_pinned || !is_mergeable {
        Some("it hands the resource on; --legalize-hlsl may mend that")
    } else if !repair::can_split(m, m.block_of(user)) {
        Some("it is in a loop's header, which cannot be split")
    } else if length > MAX_CASES || length as usize * (carriers + 4) > m.room_to_grow() {
        Some("the array is too long")
    } else {
        None
    }
}

struct Access<'a> {
    user: Id,
    carriers: &'a [Id],
    index: Id,
}

impl Access<'_> {
    fn warn_of_divergence(&self, m: &Module, cx: &mut Context) {
        let diverges = self.carriers.iter().chain([&self.index]).any(|&id| is_marked_non_uniform(m, id));
        if diverges && effects(m, self.user).is(Behaviour::CONVERGENT) {
            let message = "this access is now under a switch on a NonUniform index, so an implicit level of detail is \
                undefined where the invocations of a quad differ in it; give the level or the gradients";
            let warning = Diagnostic::warning("pass.divergent", message).at(place_of(m, self.user));
            if !cx.warnings.contains(&warning) {
                cx.warnings.push(warning);
            }
        }
    }

    /// Returns the copies of the user.
    fn switch(&self, m: &mut Module, length: u32) -> Vec<Id> {
        let (user, func) = (self.user, m.function_of(self.user));
        let (before, after) = repair::split_before(m, func, user);
        let new_case = |m: &mut Module| {
            let block = m.add_block(func);
            m.append(block, Op::Branch, Id::NONE, &[after.into()]);
            block
        };
        let default = new_case(m);
        let mut targets = Operands::from_slice(&[self.index.into(), default.into()]);
        let (mut arrivals, mut copies) = (Operands::new(), Vec::new());
        for element in 0..length {
            let case = new_case(m);
            let copy = self.copy_before(m, m.terminator(case), element);
            let words = m.bit_width(m.ty(self.index)).div_ceil(32) as usize;
            targets.extend([element, 0].into_iter().take(words).map(Operand::Lit).chain([case.into()]));
            arrivals.extend([copy.into(), case.into()]);
            copies.push(copy);
        }
        m.rewrite(m.terminator(before), Op::Switch, &targets);
        m.add_selection_merge(before, after);
        if has_value(m, user) {
            arrivals.extend([m.null(m.ty(user)).into(), default.into()]);
            let phi = m.add_phi(after, m.ty(user), &arrivals);
            m.copy_value_decorations(user, phi);
            m.replace(user, phi);
        } else {
            m.remove(user);
        }
        copies
    }

    /// A copy of the user and its carriers, with `element` for the index.
    fn copy_before(&self, m: &mut Module, anchor: Id, element: u32) -> Id {
        let constant = m.constant(m.ty(self.index), &[element.into()]);
        let mut copies = FxHashMap::from_iter([(self.index, constant)]);
        for &original in self.carriers.iter().chain([&self.user]) {
            let copy = m.duplicate(original, |arg| copies.get(&arg).copied().unwrap_or(arg));
            m.link_before(anchor, copy);
            copies.insert(original, copy);
        }
        copies[&self.user]
    }
}
