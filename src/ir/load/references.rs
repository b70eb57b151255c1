//! The third step: refuses an operand that names what its instruction cannot use, and protects what is named by an
//! instruction that we do not understand.

use super::fault;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::decorations::is_annotation;
use crate::ir::{Flags, Id, Inst, Module, Operand};

pub fn check_all(m: &mut Module) -> Result<(), Error> {
    for id in m.loaded() {
        let op = m.op(id);
        if m.has(id, Flags::OPAQUE) {
            pin_possible_uses(m, id);
        }
        if is_annotation(op) {
            continue;
        }
        check_result_type(m, id)?;
        if op.is_ext_inst() && m.is_global(id) {
            freeze_functions_seen_by(m, id);
        }
        // Nearly every operand is an earlier value of the same block, or an earlier global.
        let block = m.block_of(id);
        let is_plain =
            |arg: Id| arg < id && (m.block_of(arg) == block || m.is_global(arg)) && m.op(arg) != Op::Function;
        let is_unusual = |operand: &Operand| matches!(*operand, Operand::Id(arg) if !is_plain(arg));
        if takes_label_or_callee(op) || m.raw_operands(id).iter().any(is_unusual) {
            check_operands(m, id)?;
            m.features.has_function_values |= m.takes_function_as_value(id);
        }
    }
    Ok(())
}

#[inline]
fn takes_label_or_callee(op: Op) -> bool {
    op.is_branch() || matches!(op, Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::FunctionCall)
}

/// The `OpFunction` around `id`, or none.
fn owner(m: &Module, id: Id) -> Id {
    let parent = m.inst(id).parent;
    if m.op(parent) == Op::Label { m.inst(parent).parent } else { parent }
}

#[inline]
fn check_result_type(m: &Module, id: Id) -> Result<(), Error> {
    let ty = m.ty(id);
    let may_be_type = || m.op(ty).is_type() || (m.has(ty, Flags::OPAQUE) && m.is_global(ty));
    if ty.is_none() || (ty < id && may_be_type()) {
        return Ok(());
    }
    Err(fault(
        "load.not-a-type",
        id,
        format!("the result type of {} is not a type that is defined before it", m.op(id)),
    ))
}

fn check_operands(m: &Module, id: Id) -> Result<(), Error> {
    for (index, &operand) in m.raw_operands(id).iter().enumerate() {
        let Operand::Id(arg) = operand else { continue };
        let problem = if m.is_global(id) { problem_in_module(m, id, arg) } else { problem_in_body(m, id, index, arg) };
        if let Some(problem) = problem {
            let (op, number) = (m.op(id), m.numbers[arg.index()]);
            return Err(fault("load.reference", id, format!("{op} uses %{number}, which {problem}")));
        }
    }
    if m.callee(id).is_some_and(|callee| m.function(callee).params.len() + 1 != m.operand_count(id)) {
        return Err(fault("load.call", id, "the call does not have one argument for each parameter".into()));
    }
    Ok(())
}

/// A type, a constant or a variable may look ahead only to a pointer type or a function.
fn problem_in_module(m: &Module, user: Id, arg: Id) -> Option<&'static str> {
    let op = m.op(user);
    let is_declaration = op.is_type() || op.is_constant() || op == Op::Variable;
    let may_come_later = !is_declaration || m.is_pointer_type(arg) || m.op(arg) == Op::Function;
    (arg >= user && !may_come_later).then_some("is defined after it")
}

#[inline]
fn problem_in_body(m: &Module, user: Id, index: usize, arg: Id) -> Option<&'static str> {
    let op = m.op(user);
    let wants_label = match op {
        Op::Branch | Op::SelectionMerge | Op::LoopMerge => true,
        Op::BranchConditional | Op::Switch => index > 0,
        Op::Phi => index % 2 == 1,
        _ => false,
    };
    if wants_label != (m.op(arg) == Op::Label) {
        Some(if wants_label { "is not a label" } else { "is a label" })
    } else if op == Op::FunctionCall && index == 0 && m.op(arg) != Op::Function {
        Some("is not a function")
    } else if m.is_global(arg) {
        None
    } else if owner(m, arg) != owner(m, user) {
        Some("belongs to another function")
    } else if wants_label {
        (m.position(arg) == 0 && op != Op::Phi).then_some("is the function's first block")
    } else {
        (arg >= user && op != Op::Phi && !m.has(user, Flags::NOTE)).then_some("is defined after it")
    }
}

/// A module-level instruction of a non-semantic set may name anything, even a block.
fn freeze_functions_seen_by(m: &mut Module, id: Id) {
    for index in 0..m.operand_count(id) {
        if let Some(func) = m.as_function(owner(m, m.arg(id, index))) {
            m.function_mut(func).frozen = true;
            m.mark(m.function(func).def, Flags::PINNED);
        }
    }
}

/// An unexplained word that equals an id pins it, unless the instruction could not use it: then the word is a literal.
fn pin_possible_uses(m: &mut Module, id: Id) {
    let Inst { start, len, .. } = *m.inst(id);
    let may_use_anything = m.as_function(owner(m, id)).is_none_or(|func| m.function(func).frozen);
    for at in start as usize..(start + len) as usize {
        let Operand::MaybeId(arg) = m.pool[at] else { continue };
        let is_earlier_value = owner(m, arg) == owner(m, id) && arg < id && m.op(arg) != Op::Label;
        if may_use_anything || m.is_global(arg) || is_earlier_value {
            m.mark(arg, Flags::PINNED);
        } else {
            m.pool[at] = Operand::Lit(m.numbers[arg.index()]);
        }
    }
}
