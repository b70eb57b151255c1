//! The passes that change which descriptors a module has, or where they are bound.

pub mod bindings;
pub mod combine;
pub mod flatten;
pub mod paths;
pub mod scalarize;
pub mod split_samplers;
pub mod switch_on_index;

use crate::analysis::pointer_uses;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::interface::usage::is_variable;
use crate::ir::{Flags, Id, Ids, Module, Operand, Operands, Section, StructPart};

/// A descriptor set and a binding in it.
pub type Slot = (u32, u32);

const UNSUPPORTED_USE: &str = "resource.unsupported-use";

pub fn slot(m: &Module, variable: Id) -> Option<Slot> {
    m.decoration_value(variable, Decoration::DescriptorSet).zip(m.decoration_value(variable, Decoration::Binding))
}

pub fn set_binding(m: &mut Module, variable: Id, binding: u32) {
    if let Some(decoration) = m.decoration(variable, Decoration::Binding) {
        m.set_operand(decoration, 2, Operand::Lit(binding));
    }
}

/// The variables that have a descriptor set and a binding.
pub fn descriptors(m: &Module) -> impl Iterator<Item = Id> + '_ {
    m.section(Section::Globals).filter(move |&id| is_variable(m, id) && slot(m, id).is_some())
}

/// Whether a struct only groups descriptors, and is not the contents of a buffer.
fn is_group(m: &Module, ty: Id) -> bool {
    m.op(ty) == Op::TypeStruct
        && !m.is_part_decorated(ty, StructPart::AnyMember, Decoration::Offset)
        && !m.is_decorated(ty, Decoration::Block)
        && !m.is_decorated(ty, Decoration::BufferBlock)
}

/// A new variable of the module that holds a `pointee`, with the class and the decorations of `model`, and its name
/// followed by `suffix`.
pub fn variable_like(m: &mut Module, model: Id, pointee: Id, suffix: &str) -> Id {
    let class = m.declared_class(model);
    let ty = m.pointer_type(class, pointee);
    let variable = m.add_to_section(Section::Globals, Op::Variable, ty, &[Operand::Lit(class.0)]);
    m.copy_decorations(model, variable);
    m.copy_name(model, variable, suffix);
    m.note_successor(model, variable);
    if m.has(model, Flags::SHARES_BINDING) {
        m.mark(variable, Flags::SHARES_BINDING);
    }
    variable
}

/// What follows the name of a whole of type `ty` in that of its member.
pub fn member_suffix(m: &Module, ty: Id, index: u32) -> String {
    match m.annotations(ty).find(|&id| m.op(id) == Op::MemberName && m.annotated_index(id) == index) {
        Some(name) => format!(".{}", m.string(name, 2)),
        None if m.op(ty) == Op::TypeStruct => format!(".{index}"),
        None => format!("[{index}]"),
    }
}

/// Decorates the variable that stands for a member of a struct as that member is.
pub fn give_member_decorations(m: &mut Module, ty: Id, index: u32, variable: Id) {
    for id in m
        .decorations(ty)
        .filter(|&id| m.op(id) == Op::MemberDecorate && m.annotated_index(id) == index)
        .collect::<Ids>()
    {
        m.decorate(variable, m.member_decoration(id), &m.lits(id).skip(2).collect::<Vec<_>>());
    }
}

/// Removes a variable, and lists `successors` wherever an entry point listed it.
pub fn retire(m: &mut Module, variable: Id, successors: &[Id]) {
    for entry in m.entry_points().filter(|&entry| m.args(entry).any(|listed| listed == variable)).collect::<Ids>() {
        let others = m.operands(entry).filter(|&operand| operand != variable.into());
        let listed: Operands = others.chain(successors.iter().map(|&successor| successor.into())).collect();
        m.set_operands(entry, &listed);
    }
    m.remove(variable);
}

/// A buffer's `CounterBuffer` has no meaning once the counter's variable is gone.
fn forget_lost_counters(m: &mut Module) {
    let is_stale = |&id: &Id| m.op(id) == Op::DecorateId && m.is_dead(m.arg(id, 2));
    m.section(Section::Decorations).filter(is_stale).collect::<Ids>().into_iter().for_each(|id| m.remove(id));
}

/// Each instruction that takes a pointer into a variable for which `wanted` holds, with that pointer.
fn uses_of(m: &Module, wanted: &dyn Fn(Id) -> bool) -> Vec<pointer_uses::Use> {
    let mut uses = Vec::new();
    m.functions()
        .for_each(|func| pointer_uses::for_each_use(m, func, |found| uses.extend(wanted(found.root).then_some(found))));
    uses
}

/// The place of the one type that an array, or a pointer to descriptors, is made from.
fn inner_operand(m: &Module, ty: Id) -> Option<usize> {
    match m.op(ty) {
        Op::TypeArray | Op::TypeRuntimeArray => Some(0),
        Op::TypePointer if m.declared_class(ty) == StorageClass::UniformConstant => Some(1),
        _ => None,
    }
}

/// A type and those inside it, down to one descriptor's.
fn layers(m: &Module, ty: Id) -> Ids {
    std::iter::successors(Some(ty), |&ty| Some(m.arg(ty, inner_operand(m, ty)?))).collect()
}

/// The pointer and the arrays of `ty`, around another type of descriptor.
pub fn with_element(m: &mut Module, ty: Id, element: Id) -> Id {
    layers(m, ty).into_iter().rev().skip(1).fold(element, |inner, layer| {
        let mut operands: Operands = m.operands(layer).collect();
        operands[inner_operand(m, layer).unwrap_or(0)] = inner.into();
        m.intern(m.op(layer), Id::NONE, &operands)
    })
}
