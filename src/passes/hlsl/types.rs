//! Gives each pointer the storage class and the pointee of what it is made from.
//!
//! A front end types a parameter as a pointer to a local, and passes any pointer for it. Once the call is inlined, the
//! types follow the variable. A loaded or stored value is converted, so that its other users see no change.

use super::conversion::{is_convertible, spell_out};
use crate::analysis::pointers::{self, Step};
use crate::analysis::resources::holds_resource;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Id, Module, Operands};
use crate::passes::Context;

const RULE: &str = "hlsl.type";

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    m.for_each_editable_instruction(|m, id| {
        let edits = m.edits();
        mend(m, id);
        if m.edits() != edits {
            cx.remarks.fired(RULE, &[id], "its type now follows from its operands");
        }
    });
    Ok(())
}

pub fn mend(m: &mut Module, id: Id) {
    let source = m.arg(id, 0);
    let is_resource = |m: &Module| m.is_pointer_type(m.ty(id)) || holds_resource(m, m.ty(id));
    let ty = match m.op(id) {
        Op::Load => return mend_load(m, id),
        Op::Store => return mend_store(m, id),
        Op::CopyObject if is_resource(m) => m.ty(source),
        Op::Select if is_resource(m) => m.ty(m.arg(id, 1)),
        Op::Phi if is_resource(m) => m.ty(first_arrival(m, id)),
        Op::CompositeExtract if is_resource(m) => m.lits(id).fold(m.ty(source), |ty, index| m.member_type(ty, index)),
        Op::Image if m.op(m.ty(source)) == Op::TypeSampledImage => m.inner_type(m.ty(source)),
        Op::SampledImage if !suits_sampled_image(m, m.ty(source), m.inner_type(m.ty(id))) => {
            m.intern(Op::TypeSampledImage, Id::NONE, &[m.ty(source).into()])
        }
        _ => chain_type(m, id).unwrap_or_default(),
    };
    if !ty.is_none() {
        m.set_type(id, ty);
    }
}

/// The value that comes from the earliest block, and so has been mended already.
fn first_arrival(m: &Module, phi: Id) -> Id {
    let defined = m.incoming(phi).filter(|&(value, _)| !m.is_undef(value) && !m.is_constant(value));
    defined.min_by_key(|&(_, from)| m.position(from)).map_or(phi, |(value, _)| value)
}

/// A sampled image may say otherwise than its image whether that holds depths.
fn suits_sampled_image(m: &Module, image: Id, declared: Id) -> bool {
    const DEPTH: usize = 2;
    let but_depth = |ty| m.operands(ty).enumerate().filter(|&(at, _)| at != DEPTH);
    m.op(image) != Op::TypeImage || but_depth(image).eq(but_depth(declared))
}

/// The type that an access chain should have, if it has another.
fn chain_type(m: &mut Module, chain: Id) -> Option<Id> {
    let first_index = match pointers::step(m, chain)? {
        Step::Member => 1,
        Step::Offset => 2,
        _ => return None,
    };
    let base = m.base(chain);
    let class = m.storage_class(base)?;
    let indices: Vec<Id> = m.args(chain).skip(first_index).collect();
    let pointee = m.indexed_type(m.pointee(base), &indices).some().or(m.pointee(chain).some())?;
    (Some(class) != m.storage_class(chain) || pointee != m.pointee(chain)).then(|| m.pointer_type(class, pointee))
}

fn mend_load(m: &mut Module, load: Id) {
    let Some(held) = m.pointee(m.pointer(load)).some().filter(|&held| held != m.ty(load)) else { return };
    if holds_resource(m, held) {
        m.set_type(load, held);
    } else if is_convertible(m, held, m.ty(load)) {
        let value = m.insert_before(load, Op::Load, held, &m.operands(load).collect::<Operands>());
        m.copy_value_decorations(load, value);
        spell_out(m, load, value);
    }
}

fn mend_store(m: &mut Module, store: Id) {
    let (held, value) = (m.pointee(m.pointer(store)), m.stored_value(store));
    if held != m.ty(value) && is_convertible(m, m.ty(value), held) {
        let converted = m.insert_before(store, Op::CopyLogical, held, &[value.into()]);
        spell_out(m, converted, value);
        m.set_operand(store, 1, converted);
    }
}
