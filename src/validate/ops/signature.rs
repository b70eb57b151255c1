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
    let mut wants = signature.iter();
    if let Some(want) = (inst.type_id() != 0).then(|| wants.next()).flatten() {
        check_result(cx, inst, rule, want)?;
    }
    for (index, want) in (inst.first_input()..inst.args().len()).zip(wants) {
        check_operand(cx, inst, rule, index, want)?;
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
    fn input(self, position: usize) -> u32 {
        self.inputs().get(position).copied().unwrap_or(0)
    }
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
}

pub fn check_result(cx: &Context, inst: Instruction, rule: &Rule, want: &Want) -> Check {
    let ty = cx.result_type(inst);
    if want.subject(cx, ty).is_none() {
        let wanted = want.describe_against(ty.encoding.is_some());
        return fail!(cx, inst, rule, "the result of {op} must be {}, but its type is {type}", &wanted, ty);
    }
    Ok(())
}

/// `index` counts the instruction's `args`.
pub fn check_operand(cx: &Context, inst: Instruction, rule: &Rule, index: usize, want: &Want) -> Check {
    check_named(cx, inst, rule, index, "", want)
}

/// As [`check_operand`], for an operand that the grammar has no name for.
pub fn check_named(cx: &Context, inst: Instruction, rule: &Rule, index: usize, name: &str, want: &Want) -> Check {
    let (id, ty) = (inst.arg(index), cx.arg_type(inst, index));
    let name = || if name.is_empty() { noun(inst, index) } else { name.to_owned() };
    let Some(subject) = want.subject(cx, ty) else {
        let wanted = want.describe_against(ty.encoding.is_some());
        return fail!(cx, inst, rule, "the {} of {op} must be {}, but is {value}", &name(), &wanted, id);
    };
    if let Some(origin) = unmet_origin(cx, id, want.origin) {
        return fail!(cx, inst, rule, "the {} of {op} must be {}, but is {def}", &name(), origin, id);
    }
    if want.likeness == 0 || (subject.is_none() && want.is_pointer()) {
        return Ok(());
    }
    let other_index = inst.first_input() + usize::from(want.other);
    let other = if want.other == RESULT { cx.result_type(inst) } else { cx.arg_type(inst, other_index) };
    let Some(difference) = difference(cx, subject, other, want.likeness) else { return Ok(()) };
    let other_name = if want.other == RESULT { "result".into() } else { noun(inst, other_index) };
    let verb = if want.is_pointer() { "point to something with" } else { "have" };
    let template = "the {} of {op} must {} the same {} as the {}, {type}, but is {value}";
    fail!(cx, inst, rule, template, &name(), verb, difference, &other_name, other, id)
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

/// The first way in which the types are not alike.
#[inline]
fn difference(cx: &Context, a: &Type, b: &Type, likeness: u8) -> Option<&'static str> {
    let has = |flag| likeness & flag != 0;
    let is_sized_by_id =
        || a.op == b.op && (a.op == Op::TypeVectorIdEXT || (a.is_cooperative_matrix() && a.scalar_op == b.scalar_op));
    if a == b {
        None
    } else if has(TYPE) || (has(SHAPE) && !is_sized_by_id()) {
        Some("type")
    } else if has(COMPONENT) && a.scalar != b.scalar {
        Some("component type")
    } else if has(COUNT | SHAPE) && (a.is_cooperative_matrix() || b.is_cooperative_matrix()) {
        (!is_same_shape(cx, a, b)).then_some("scope, size and use")
    } else if has(COUNT | SHAPE) && !is_same_count(a, b) {
        Some("number of components")
    } else {
        (has(WIDTH) && a.width != b.width).then_some("component width")
    }
}

/// A specialization constant may give a vector any length.
fn is_same_count(a: &Type, b: &Type) -> bool {
    a.count == b.count || (a.is_vector() && b.is_vector() && (a.count == 0 || b.count == 0))
}
