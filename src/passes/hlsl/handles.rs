//! Brings each use of a resource to the variable that it comes from, where splitting and promotion cannot.

use super::choices;
use crate::analysis::resources::{descriptor_behind, holds_only_resources, holds_resource, is_handle, is_own_memory};
use crate::analysis::{is_marked_non_uniform, pointers};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op};
use crate::ir::{Id, Ids, Module, Operand, Operands};
use crate::passes::Context;
use crate::passes::resources::paths::load_member;

const RULE: &str = "hlsl.resource";
/// How many instructions one run follows a member through.
const MAX_STEPS: usize = 1024;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function(m, |m, cx, func| {
        let edits = m.edits();
        m.for_each_instruction(func, |m, id| {
            if let Some(reason) = trace(m, id, cx.is_legalizing()) {
                cx.remarks.fired(RULE, &[id], reason);
            }
        });
        for choice in choices::resolve(m, func) {
            cx.remarks.fired(RULE, &[choice], "it is the same resource on every path");
        }
        if m.edits() != edits {
            cx.revisit();
        }
    });
    Ok(())
}

fn trace(m: &mut Module, id: Id, is_legalizing: bool) -> Option<&'static str> {
    match m.op(id) {
        Op::CompositeExtract if descriptor_behind(m, m.extracted_from(id)).is_some() => {
            load_member(m, id);
            Some("only this member is loaded")
        }
        // The peephole rules keep to plain data.
        Op::CompositeExtract if !m.is_plain_data(m.ty(m.extracted_from(id))) => {
            pick_member(m, id).map(|()| "the member is taken from where it was put in")
        }
        Op::CopyObject if holds_resource(m, m.ty(id)) => {
            m.replace(id, m.source(id));
            Some("the resource is used in place of its copy")
        }
        Op::CompositeConstruct => load_whole(m, id).map(|()| "its members are those of one variable, in order"),
        // Only legalization is sure to promote the local in between.
        Op::ImageTexelPointer if is_legalizing => {
            name_image(m, id).map(|()| "it is given the image in place of a copy")
        }
        Op::Store => store_pointee(m, id).map(|()| "the local stands for the buffers that were stored in it"),
        _ if m.op(m.arg(id, 0)) == Op::ConstantNull || m.op(m.arg(id, 1)) == Op::ConstantNull => {
            forget_null_handles(m, id).then_some("a handle cannot be null, so it is undefined")
        }
        _ => None,
    }
}

fn forget_null_handles(m: &mut Module, user: Id) -> bool {
    let edits = m.edits();
    for null in m.args(user).filter(|&arg| m.op(arg) == Op::ConstantNull && is_handle(m, m.ty(arg))).collect::<Ids>() {
        let undefined = m.undef(m.ty(null));
        m.map_args(user, |arg| if arg == null { undefined } else { arg });
    }
    m.edits() != edits
}

/// Follows an extraction back through the constructions and insertions that made the aggregate.
fn pick_member(m: &mut Module, extract: Id) -> Option<()> {
    let (mut source, mut path): (Id, Vec<u32>) = (m.extracted_from(extract), m.lits(extract).collect());
    for _ in 0..MAX_STEPS {
        let Some(&first) = path.first().filter(|_| m.shape(m.ty(source)).is_none()) else { break };
        let written: Vec<u32> = m.lits(source).collect();
        let (next, consumed) = match m.op(source) {
            Op::CompositeConstruct => (m.arg(source, first as usize), 1),
            Op::CompositeInsert if path.starts_with(&written) => (m.inserted_value(source), written.len()),
            Op::CompositeInsert if !written.starts_with(&path) => (m.inserted_into(source), 0),
            Op::CompositeExtract => {
                path.splice(..0, written);
                (m.source(source), 0)
            }
            Op::ConstantNull if !holds_only_resources(m, m.ty(extract)) => (m.null(m.ty(extract)), path.len()),
            Op::Undef | Op::ConstantNull => (m.undef(m.ty(extract)), path.len()),
            _ => break,
        };
        source = next.some()?;
        path.drain(..consumed);
    }
    if source == m.extracted_from(extract) {
        return None;
    } else if path.is_empty() {
        m.replace(extract, source);
    } else {
        m.set_operands(
            extract,
            &[source.into()].into_iter().chain(path.into_iter().map(Operand::Lit)).collect::<Operands>(),
        );
    }
    Some(())
}

/// An array that is copied element by element can then be indexed where it is.
fn load_whole(m: &mut Module, construct: Id) -> Option<()> {
    let member = |value| {
        let (root, mut path) = pointers::path(m, descriptor_behind(m, value)?);
        Some((m.constant_index(path.pop()?)?, root, path))
    };
    let (_, root, path): (_, _, Ids) = member(m.first_part(construct))?;
    let is_in_place = |(index, value)| member(value).is_some_and(|found| found == (index, root, path.clone()));
    if m.indexed_type(m.pointee(root), &path) != m.ty(construct) || !(0..).zip(m.args(construct)).all(is_in_place) {
        return None;
    }
    let pointer = m.insert_chain(construct, root, &path);
    if m.args(construct).any(|value| is_marked_non_uniform(m, value)) && pointer != root {
        [pointer, construct].into_iter().for_each(|id| m.decorate(id, Decoration::NonUniform, &[]));
    }
    m.rewrite(construct, Op::Load, &[pointer.into()]);
    Some(())
}

/// A texel pointer takes the address of a local image, which keeps that in memory. So it is first given the loaded
/// image, and, when promotion has found where that comes from, the pointer again.
fn name_image(m: &mut Module, texel: Id) -> Option<()> {
    let image = m.image(texel);
    let operand = if is_own_memory(m, image) && m.op(pointers::root(m, image)) == Op::Variable {
        m.insert_before(texel, Op::Load, m.pointee(image), &[image.into()])
    } else {
        descriptor_behind(m, image)?
    };
    m.set_operand(texel, 0, operand);
    Some(())
}

/// DXC declares a local array of buffers as the buffers themselves, and stores a pointer to them there.
fn store_pointee(m: &mut Module, store: Id) -> Option<()> {
    let (local, buffers) = (m.pointer(store), m.stored_value(store));
    let is_alias = pointers::is_local_variable(m, local)
        && m.is_global(buffers)
        && m.op(buffers) == Op::Variable
        && m.op(m.pointee(local)) == Op::TypeArray
        && !holds_resource(m, m.pointee(local));
    let is_only_store = |other| other == store || m.op(other) != Op::Store || m.pointer(other) != local;
    if !is_alias || !m.instructions(m.function_of(store)).all(is_only_store) {
        return None;
    }
    m.remove(store);
    m.replace(local, buffers);
    Some(())
}
