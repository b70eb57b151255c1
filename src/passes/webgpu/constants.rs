//! Specialization constants. naga makes an `override` of a scalar one, but takes nothing that is derived from it.
//!
//! What code derives is computed in the code. One that a declaration or a constant operand depends on is frozen at its
//! default.

use rustc_hash::FxHashMap;

use super::{built_in, fire_and_warn};
use crate::analysis::operands::constant_operands;
use crate::diagnostic::Error;
use crate::grammar::{ExecutionMode, Op};
use crate::interface::usage::workgroup_size_constants;
use crate::ir::{Func, Id, IdMap, Ids, Module, Operand, Operands, Section};
use crate::passes::globals::specialize::make_ordinary;
use crate::passes::{Context, normalize};

fn is_derived(m: &Module, id: Id) -> bool {
    matches!(m.op(id), Op::SpecConstantOp | Op::SpecConstantComposite)
}

/// The specialization constants among `pending` and behind them, each after its operands.
fn closure(m: &Module, mut pending: Vec<Id>) -> Vec<Id> {
    let (mut seen, mut found) = (IdMap::default(), Vec::new());
    while let Some(id) = pending.pop() {
        if m.op(id).is_spec_constant() && seen.insert(id, ()) {
            found.push(id);
            pending.extend(m.args(id));
        }
    }
    found.sort_unstable();
    found
}

pub fn freeze_declared(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let declares = |&id: &Id| m.op(id).is_type() || m.op(id) == Op::Variable || built_in(m, id).is_some();
    let code = || m.functions().flat_map(|func| m.instructions(func));
    let declarations = m.section(Section::Globals).chain(code()).filter(declares).chain(m.execution_modes());
    let operands = code().flat_map(|id| constant_operands(m, id));
    let needed = closure(m, declarations.flat_map(|id| m.args(id)).chain(operands).collect());
    let edits = m.edits();
    for constant in needed.into_iter().filter(|&id| !is_derived(m, id)).collect::<Vec<_>>() {
        let name = m.name(constant).map(|name| format!(" `{name}`")).unwrap_or_default();
        let message = format!(
            "a size, an initializer or a constant operand depends on the specialization constant{name}, which naga \
             does not take, so it keeps its default; --set-spec-const-default-value chooses another"
        );
        if fire_and_warn(m, cx, "webgpu.frozen", constant, &message) {
            make_ordinary(m, constant);
        }
    }
    if m.edits() != edits {
        normalize::merge_duplicates(m, cx);
    }
    Ok(())
}

pub fn spell_out(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    state_workgroup_size(m, cx);
    cx.each_function(m, compute_in_code);
    Ok(())
}

fn compute_in_code(m: &mut Module, cx: &mut Context, func: Func) {
    let users = m.instructions(func).filter(|&id| m.op(id) != Op::Variable);
    let mut derived = closure(m, users.flat_map(|id| m.args(id)).collect());
    derived.retain(|&id| is_derived(m, id) && cx.remarks.fire("webgpu.derived", &[id], "the code now computes it"));
    let (start, mut computed) = (m.first_after_phis(m.entry_block(func)), FxHashMap::default());
    for constant in derived {
        let is_operation = m.op(constant) == Op::SpecConstantOp;
        let op = if is_operation { Op(m.lit(constant, 0) as _) } else { Op::CompositeConstruct };
        let operands: Operands = m.operands(constant).skip(is_operation.into()).collect();
        computed.insert(constant, m.insert_before(start, op, m.ty(constant), &operands));
    }
    m.for_each_instruction(func, |m, id| {
        if m.op(id) != Op::Variable {
            m.map_args(id, |arg| computed.get(&arg).copied().unwrap_or(arg));
        }
    });
}

/// naga reads only `LocalSize`, though a `WorkgroupSize` constant overrides that.
fn state_workgroup_size(m: &mut Module, cx: &mut Context) {
    let constant = workgroup_size_constants(m).find(|&id| m.is_constant(id));
    let is_size = |&id: &Id| matches!(m.execution_mode(id), ExecutionMode::LocalSize | ExecutionMode::LocalSizeId);
    for mode in m.execution_modes().filter(is_size).collect::<Ids>() {
        let lengths: Ids = constant.map_or(m.args(mode).skip(1).collect(), |constant| m.args(constant).collect());
        let lengths: Option<Vec<u32>> = lengths.into_iter().map(|length| m.constant_index(length)).collect();
        let Some(&[x, y, z]) = lengths.as_deref() else { continue };
        let words = [ExecutionMode::LocalSize.0, x, y, z];
        if !m.lits(mode).eq(words)
            && cx.remarks.fire("webgpu.workgroup-size", &[mode], "it now has the size in numbers")
        {
            let operands: Operands =
                [m.mode_function(mode).into()].into_iter().chain(words.map(Operand::Lit)).collect();
            m.rewrite(mode, Op::ExecutionMode, &operands);
        }
    }
}
