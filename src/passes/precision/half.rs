//! Does a shader's RelaxedPrecision arithmetic in 16-bit floats, and then drops the decoration everywhere.
//!
//! Memory, images, derivatives and signatures stay at 32 bits. A value that is needed at both widths is converted once,
//! right after it is computed.

use half::f16;

use super::{computes_at_any_width, is_single, moves_lanes};
use crate::diagnostic::Error;
use crate::grammar::{Capability, Decoration, Op};
use crate::ir::{Edit, Flags, Func, Id, IdMap, Ids, Lanes, Module, Operand, Operands, Section};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut halves = Halves::default();
    cx.each_function(m, |m, cx, func| halves.convert_function(m, cx, func));
    let is_relaxing = |&id: &Id| m.op(id) == Op::Decorate && m.own_decoration(id) == Decoration::RelaxedPrecision;
    for decoration in m.section(Section::Decorations).filter(is_relaxing).collect::<Vec<_>>() {
        m.undecorate(m.annotated(decoration), Decoration::RelaxedPrecision);
    }
    cx.forget_facts(m);
    Ok(())
}

#[derive(Default)]
struct Halves {
    /// The instructions that now work on halves, each with the type that it had.
    narrowed: IdMap<Id>,
    /// Each value at its other width.
    converted: IdMap<Id>,
}

impl Halves {
    fn convert_function(&mut self, m: &mut Module, cx: &mut Context, func: Func) {
        self.converted.clear();
        let instructions: Vec<Id> = m.instructions(func).collect();
        for &id in &instructions {
            if self.should_narrow(m, id) {
                cx.remarks.fired("precision.half", &[id], "it needs no more than relaxed precision");
                self.narrowed.insert(id, m.ty(id));
                let ty = half_type(m, m.ty(id));
                m.set_type(id, ty);
            }
        }
        for &user in &instructions {
            for index in 0..m.operand_count(user) {
                let value = m.arg(user, index);
                let is_at_other_width = if self.narrowed.contains(user) {
                    is_single(m, m.ty(value))
                } else {
                    self.narrowed.contains(value)
                };
                if is_at_other_width && m.op(value) != Op::Function {
                    let converted = self.at_other_width(m, func, value);
                    m.set_operand(user, index, converted);
                }
            }
        }
    }

    fn should_narrow(&self, m: &Module, id: Id) -> bool {
        let (op, is_relaxed) = (m.op(id), m.has(id, Flags::RELAXED_PRECISION));
        if !is_single(m, m.ty(id)) || m.has(id, Flags::PINNED | Flags::OPAQUE) || !m.allows(id, Edit::Rewrite) {
            return false;
        }
        if op == Op::CompositeExtract {
            // Converting a whole composite for one part would gain nothing.
            return self.narrowed.contains(m.arg(id, 0));
        }
        if !moves_lanes(op) {
            return is_relaxed && computes_at_any_width(m, id);
        }
        // Moving halves as they are loses nothing.
        is_relaxed || m.args(id).all(|arg| !is_single(m, m.ty(arg)))
    }

    fn at_other_width(&mut self, m: &mut Module, func: Func, value: Id) -> Id {
        if let Some(converted) = self.converted.get(value) {
            return converted;
        }
        let ty = self.narrowed.get(value).unwrap_or_else(|| half_type(m, m.ty(value)));
        let converted = if m.is_undef(value) {
            m.undef(ty)
        } else if let Some(lanes) = m.constant_lanes(value) {
            let halve = |&bits: &u64| u64::from(f16::from_f32(f32::from_bits(bits as u32)).to_bits());
            m.constant(ty, &lanes.iter().map(halve).collect::<Lanes>())
        } else {
            let anchor = first_place_after(m, func, value);
            convert(m, anchor, value, ty)
        };
        self.converted.insert(value, converted);
        converted
    }
}

fn half_type(m: &mut Module, single: Id) -> Id {
    m.add_capability(Capability::Float16);
    let is_matrix = m.op(single) == Op::TypeMatrix;
    let lanes = m.shape(if is_matrix { m.inner_type(single) } else { single }).map_or(1, |shape| shape.lanes);
    let half = m.float_type(16);
    let column = m.vector_type(half, lanes);
    if is_matrix {
        m.intern(Op::TypeMatrix, Id::NONE, &[column.into(), Operand::Lit(m.element_count(single))])
    } else {
        column
    }
}

/// The earliest instruction that a use of `value` may go before.
fn first_place_after(m: &Module, func: Func, value: Id) -> Id {
    match m.op(m.block_of(value)) {
        Op::Label if m.op(value) == Op::Phi => m.first_after_phis(m.block_of(value)),
        Op::Label => m.following(value).unwrap_or_default(),
        _ => m.first_after_phis(m.entry_block(func)),
    }
}

/// `OpFConvert` takes a matrix only column by column.
fn convert(m: &mut Module, anchor: Id, value: Id, ty: Id) -> Id {
    if m.op(ty) != Op::TypeMatrix {
        return m.insert_before(anchor, Op::FConvert, ty, &[value.into()]);
    }
    let (from, to) = (m.inner_type(m.ty(value)), m.inner_type(ty));
    let columns: Ids = (0..m.element_count(ty))
        .map(|index| m.insert_before(anchor, Op::CompositeExtract, from, &[value.into(), Operand::Lit(index)]))
        .collect();
    let columns: Operands =
        columns.iter().map(|&column| m.insert_before(anchor, Op::FConvert, to, &[column.into()]).into()).collect();
    m.insert_before(anchor, Op::CompositeConstruct, ty, &columns)
}
