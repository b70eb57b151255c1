//! Cuts the trailing elements and members that nothing reads off a vertex shader's inputs, which frees their locations.
//! In another stage the inputs must go on matching the outputs before them.

use super::annotated_member;
use crate::analysis::is_access_chain;
use crate::diagnostic::Error;
use crate::grammar::{ExecutionModel, Op, StorageClass};
use crate::ir::{Flags, Id, IdMap, Ids, Module, Operands, Section};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let needed = needed_lengths(m);
    for variable in m.section(Section::Globals).filter(|&id| is_vertex_input(m, id)).collect::<Ids>() {
        let (ty, length) = (m.pointee(variable), needed.get(variable).unwrap_or(1));
        if matches!(m.op(ty), Op::TypeArray | Op::TypeStruct) && m.member_count(ty).is_some_and(|all| length < all) {
            cx.remarks.fired("inputs.trailing", &[variable], format_args!("nothing reads past its first {length}"));
            let shorter = shortened(m, ty, length);
            let pointer = m.pointer_type(StorageClass::Input, shorter);
            m.set_type(variable, pointer);
        }
    }
    Ok(())
}

fn is_vertex_input(m: &Module, id: Id) -> bool {
    if m.op(id) != Op::Variable || m.storage_class(id) != Some(StorageClass::Input) || m.has(id, Flags::PINNED) {
        return false;
    }
    let is_vertex = |entry| m.stage(entry) == ExecutionModel::Vertex;
    m.linkage(id).is_none()
        && m.entry_points().any(is_vertex)
        && m.entry_points().all(|entry| is_vertex(entry) || m.args(entry).all(|listed| listed != id))
}

/// For each variable that is used, how many of its first members may be.
fn needed_lengths(m: &Module) -> IdMap<u32> {
    let mut needed = IdMap::<u32>::default();
    for id in m.section(Section::Globals).chain(m.functions().flat_map(|func| m.instructions(func))) {
        let index = m.constant_index(m.first_index(id)).filter(|_| is_access_chain(m.op(id)));
        for variable in m.args(id).filter(|&arg| m.op(arg) == Op::Variable && m.debug_op(id).is_none()) {
            let length = needed.entry(variable);
            *length = (*length).max(index.map_or(u32::MAX, |index| index.saturating_add(1)));
        }
    }
    needed
}

/// A new type, since other variables may have the old one.
fn shortened(m: &mut Module, ty: Id, length: u32) -> Id {
    if m.op(ty) == Op::TypeArray {
        let length = m.uint_constant(length);
        return m.intern(Op::TypeArray, Id::NONE, &[m.inner_type(ty).into(), length.into()]);
    }
    let members: Operands = m.operands(ty).take(length as usize).collect();
    let shorter = m.add_to_section(Section::Globals, Op::TypeStruct, Id::NONE, &members);
    for annotation in m.annotations(ty).collect::<Ids>().into_iter().rev() {
        if annotated_member(m, annotation).is_none_or(|member| member < length) {
            let operands: Operands = [shorter.into()].into_iter().chain(m.operands(annotation).skip(1)).collect();
            m.annotate(m.op(annotation), &operands);
        }
    }
    shorter
}
