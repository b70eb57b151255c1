//! Removes the phis and selects of resources that choose nothing: each path brings the same resource, or none at all.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::resources::{descriptor_behind, is_resource};
use crate::analysis::{is_marked_non_uniform, pointers};
use crate::grammar::{Decoration, Op};
use crate::ir::{Func, Id, Ids, Module, Operands};

/// What is known to reach a choice.
#[derive(Clone, PartialEq)]
enum Origin {
    Nothing,
    /// A variable, and the indices into it.
    One(Id, Ids),
    Several,
}

pub fn is_choice(m: &Module, id: Id) -> bool {
    matches!(m.op(id), Op::Phi | Op::Select) && is_resource(m, m.ty(id))
}

/// The values that a phi or a select chooses among.
pub fn alternatives(m: &Module, choice: Id) -> impl Iterator<Item = Id> + '_ {
    m.args(choice).skip(usize::from(m.op(choice) == Op::Select)).filter(|&arg| m.op(arg) != Op::Label)
}

/// Front ends initialize a resource with null.
pub fn is_unassigned(m: &Module, value: Id) -> bool {
    matches!(m.op(value), Op::Undef | Op::ConstantNull)
}

/// Returns the choices that are gone.
pub fn resolve(m: &mut Module, func: Func) -> Vec<Id> {
    let mut choices: Vec<Id> = m.instructions(func).filter(|&id| is_choice(m, id)).collect();
    let origins = find_origins(m, &choices);
    choices.retain(|choice| origins[choice] != Origin::Several);
    let mut indices = Indices { non_uniform: non_uniform_indices(m, &choices, &origins), ..Indices::default() };
    let mut resources = Vec::new();
    for &choice in &choices {
        resources.push(match &origins[&choice] {
            Origin::One(variable, path) => {
                let path: Ids = path.iter().map(|&index| indices.at(m, choice, index)).collect();
                name_again(m, choice, *variable, &path)
            }
            _ => m.undef(m.ty(choice)),
        });
    }
    indices.connect(m, &origins);
    choices.iter().zip(resources).for_each(|(&choice, resource)| m.replace(choice, resource));
    choices
}

fn find_origins(m: &Module, choices: &[Id]) -> FxHashMap<Id, Origin> {
    let mut origins: FxHashMap<Id, Origin> = choices.iter().map(|&choice| (choice, Origin::Nothing)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &choice in choices {
            let arriving = alternatives(m, choice).map(|value| origin_of(m, &origins, value));
            let joined = arriving.fold(Origin::Nothing, |known, next| match (known, next) {
                (Origin::Nothing, other) | (other, Origin::Nothing) => other,
                (known, next) if known == next => known,
                _ => Origin::Several,
            });
            has_changed |= origins.insert(choice, joined.clone()) != Some(joined);
        }
    }
    origins
}

/// The mark may be on a resource or on its pointer, and not on the index.
fn non_uniform_indices(m: &Module, choices: &[Id], origins: &FxHashMap<Id, Origin>) -> FxHashSet<Id> {
    let mut indices = FxHashSet::default();
    for &choice in choices {
        if let Origin::One(_, path) = &origins[&choice]
            && alternatives(m, choice).chain([choice]).any(|value| is_marked_non_uniform(m, value))
        {
            indices.extend(path.iter().copied());
        }
    }
    indices
}

fn origin_of(m: &Module, choices: &FxHashMap<Id, Origin>, value: Id) -> Origin {
    match (choices.get(&value), pointers::path(m, descriptor_behind(m, value).unwrap_or(value))) {
        (Some(origin), _) => origin.clone(),
        _ if is_unassigned(m, value) => Origin::Nothing,
        (_, (variable, path)) if m.op(variable) == Op::Variable => Origin::One(variable, path),
        _ => Origin::Several,
    }
}

/// The resource, made afresh where the choice stands.
fn name_again(m: &mut Module, choice: Id, variable: Id, path: &[Id]) -> Id {
    let anchor = if m.op(choice) == Op::Phi { m.first_after_phis(m.block_of(choice)) } else { choice };
    let pointer = m.insert_chain(anchor, variable, path);
    if m.is_pointer_type(m.ty(choice)) {
        return pointer;
    }
    let handle = m.insert_before(anchor, Op::Load, m.pointee(pointer), &[pointer.into()]);
    m.hand_over_decorations(pointer, handle);
    handle
}

/// An index may be computed on one path only, or anew on each trip of a loop. So it takes the way that its resource
/// took, through a copy of each choice.
#[derive(Default)]
struct Indices {
    /// By the choice and the index.
    copies: FxHashMap<(Id, Id), Id>,
    in_order: Vec<(Id, Id, Id)>,
    non_uniform: FxHashSet<Id>,
}

impl Indices {
    fn at(&mut self, m: &mut Module, choice: Id, index: Id) -> Id {
        if m.is_global(index) {
            return index;
        }
        *self.copies.entry((choice, index)).or_insert_with(|| {
            let copy = m.insert_before(choice, m.op(choice), m.ty(index), &m.operands(choice).collect::<Operands>());
            m.hand_over_decorations(index, copy);
            if self.non_uniform.contains(&index) {
                m.decorate(copy, Decoration::NonUniform, &[]);
            }
            self.in_order.push((choice, index, copy));
            copy
        })
    }

    fn connect(&self, m: &mut Module, origins: &FxHashMap<Id, Origin>) {
        for &(choice, index, copy) in &self.in_order {
            let (resources, undefined): (Ids, _) = (alternatives(m, choice).collect(), m.undef(m.ty(index)));
            let stand_in = |arg: Id| match self.copies.get(&(arg, index)) {
                Some(&earlier) => earlier,
                None if !resources.contains(&arg) => arg,
                None if origin_of(m, origins, arg) == Origin::Nothing => undefined,
                None => index,
            };
            let operands: Operands = m.args(copy).map(|arg| stand_in(arg).into()).collect();
            m.set_operands(copy, &operands);
        }
    }
}
