//! Checks an instruction against a signature: a [`Want`] for its result, if it has one, and then for each operand.
//!
//! Operands are counted from zero, as [`Operation::inputs`] gives them. An optional operand that is
//! absent passes.

use super::cooperative_matrix::is_same_shape;
pub use super::want::*;
use crate::validate::message::operand_name;
use crate::validate::prelude::*;

pub type Signature = &'static [Want];

macro_rules! sig {
    ($($want:expr),* $(,)?) => {
        const { &[$($want),*] as $crate::validate::ops::signature::Signature }
    };
}
pub(crate) use sig;

pub fn check_signature(cx: &Context, inst: Instruction, rule: &Rule, signature: Signature) -> Check {
    let (mut wants, result) = (signature.iter(), cx.result_type(inst));
    if let Some(want) = (inst.type_id() != 0).then(|| wants.next()).flatten()
        && want.subject(cx, result).is_none()
    {
        report_result(cx, inst, rule, want)?;
    }
    for (index, want) in (inst.first_input()..inst.args().len()).zip(wants) {
        if let Some(mismatch) = mismatch(cx, inst, result, index, want) {
            report_operand(cx, inst, rule, index, "", mismatch)?;
        }
    }
    Ok(())
}

/// An instruction as what it computes, whether by its own opcode or by one that it names.
pub trait Operation<'m>: Copy {
    /// Where the operands start among the `args`.
    fn first_input(self) -> usize;
    /// The opcode, or the one that an `OpSpecConstantOp` names.
    fn operation(self) -> Op;
    fn inputs(self) -> &'m [u32];

    /// Zero past the end.
    fn input(self, position: usize) -> u32;
}

impl<'m> Operation<'m> for Instruction<'m> {
    #[inline]
    fn first_input(self) -> usize {
        if self.ext_set().is_some() { 2 } else { usize::from(self.op() == Op::SpecConstantOp) }
    }

    #[inline]
    fn operation(self) -> Op {
        if self.op() == Op::SpecConstantOp { Op(self.arg(0) as u16) } else { self.op() }
    }

    #[inline]
    fn inputs(self) -> &'m [u32] {
        &self.args()[self.first_input()..]
    }

    #[inline]
    fn input(self, position: usize) -> u32 {
        self.arg(self.first_input() + position)
    }
}

pub fn check_result(cx: &Context, inst: Instruction, rule: &Rule, want: &Want) -> Check {
    if want.subject(cx, cx.result_type(inst)).is_some() { Ok(()) } else { report_result(cx, inst, rule, want) }
}

#[cold]
fn report_result(cx: &Context, inst: Instruction, rule: &Rule, want: &Want) -> Check {
    let ty = cx.result_type(inst);
    let wanted = want.describe_against(ty.encoding.is_some());
    fail!(cx, inst, rule, "the result of {op} must be {}, but its type is {type}", &wanted, ty)
}

/// `index` counts the instruction's `args`.
pub fn check_operand(cx: &Context, inst: Instruction, rule: &Rule, index: usize, want: &Want) -> Check {
    check_named(cx, inst, rule, index, "", want)
}

/// As [`check_operand`], for an operand that the grammar has no name for.
pub fn check_named(cx: &Context, inst: Instruction, rule: &Rule, index: usize, name: &str, want: &Want) -> Check {
    let mismatch = mismatch(cx, inst, cx.result_type(inst), index, want);
    mismatch.map_or(Ok(()), |mismatch| report_operand(cx, inst, rule, index, name, mismatch))
}

/// How an operand falls short of what is wanted.
enum Mismatch<'a> {
    Type(&'a Want),
    Origin(&'static str),
    /// In this respect, it is not like the result or the other operand.
    Unlike(&'a Want, &'static str),
}

#[inline(always)]
fn mismatch<'a>(cx: &Context, inst: Instruction, result: &Type, index: usize, want: &'a Want) -> Option<Mismatch<'a>> {
    let id = inst.arg(index);
    let Some(subject) = want.subject(cx, cx.type_of(id)) else { return Some(Mismatch::Type(want)) };
    if let Some(origin) = unmet_origin(cx, id, want.origin) {
        return Some(Mismatch::Origin(origin));
    }
    if want.likeness.is_empty() || (subject.is_none() && want.is_pointer()) {
        return None;
    }
    let other = other_index(inst, want).map_or(result, |other| cx.arg_type(inst, other));
    if subject == other {
        return None;
    }
    difference(cx, subject, other, want.likeness).map(|difference| Mismatch::Unlike(want, difference))
}

/// Which of the `args` the operand must be like, unless that is the result.
#[inline]
fn other_index(inst: Instruction, want: &Want) -> Option<usize> {
    (want.other != RESULT).then(|| inst.first_input() + usize::from(want.other))
}

#[cold]
fn report_operand(cx: &Context, inst: Instruction, rule: &Rule, index: usize, name: &str, mismatch: Mismatch) -> Check {
    let (id, name) = (inst.arg(index), if name.is_empty() { noun(inst, index) } else { name.to_owned() });
    match mismatch {
        Mismatch::Type(want) => {
            let wanted = want.describe_against(cx.type_of(id).encoding.is_some());
            fail!(cx, inst, rule, "the {} of {op} must be {}, but is {value}", &name, &wanted, id)
        }
        Mismatch::Origin(origin) => fail!(cx, inst, rule, "the {} of {op} must be {}, but is {def}", &name, origin, id),
        Mismatch::Unlike(want, difference) => {
            let (other_name, other) = match other_index(inst, want) {
                Some(other) => (noun(inst, other), cx.arg_type(inst, other)),
                None => ("result".into(), cx.result_type(inst)),
            };
            let verb = if want.is_pointer() { "point to something with" } else { "have" };
            let template = "the {} of {op} must {} the same {} as the {}, {type}, but is {value}";
            fail!(cx, inst, rule, template, &name, verb, difference, &other_name, other, id)
        }
    }
}

/// The extended sets name their operands `x` or `p0`, which is no noun alone.
#[cold]
fn noun(inst: Instruction, index: usize) -> String {
    [if inst.ext_set().is_some() { "operand " } else { "" }, operand_name(inst, index)].concat()
}

#[inline]
fn unmet_origin(cx: &Context, id: u32, origin: Origin) -> Option<&'static str> {
    let (holds, description) = match origin {
        Origin::Any => return None,
        Origin::Constant => (cx.is_constant(id), "a constant"),
        Origin::Variable => (cx.op_of(id) == Op::Variable, "an OpVariable"),
        Origin::Object => (
            matches!(cx.op_of(id), Op::Variable | Op::FunctionParameter | Op::AccessChain | Op::InBoundsAccessChain),
            "a variable, a parameter or an access chain",
        ),
    };
    (!holds).then_some(description)
}

/// The first way in which two distinct types are not alike.
fn difference(cx: &Context, a: &Type, b: &Type, likeness: Respects) -> Option<&'static str> {
    let has = |respects| likeness.intersects(respects);
    let is_sized_by_id =
        || a.op == b.op && (a.op == Op::TypeVectorIdEXT || (a.is_cooperative_matrix() && a.scalar_op == b.scalar_op));
    if has(TYPE) || (has(SHAPE) && !is_sized_by_id()) {
        Some("type")
    } else if has(COMPONENT) && a.scalar != b.scalar {
        Some("component type")
    } else if has(COUNT | SHAPE) && (a.is_cooperative_matrix() || b.is_cooperative_matrix()) {
        (!is_same_shape(cx, a, b)).then_some("scope, size and use")
    } else if has(COUNT | SHAPE) && !is_same_count(a, b) {
        Some("number of components")
    } else {
        (has(Respects::WIDTH) && a.width != b.width).then_some("component width")
    }
}

/// A specialization constant may give a vector any length.
fn is_same_count(a: &Type, b: &Type) -> bool {
    a.count == b.count || (a.is_vector() && b.is_vector() && (a.count == 0 || b.count == 0))
}
