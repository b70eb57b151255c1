//! What still keeps a module from being legal: the loops around it are unrolled, and what is left then is reported.

use rustc_hash::FxHashSet;

use super::choices::{alternatives, is_choice, is_unassigned};
use crate::analysis::resources::{
    descriptor_behind, holds_resource, is_illegal_call, is_own_memory, is_resource, lacks_input_variable,
    varying_offset,
};
use crate::analysis::{Constructs, pointers};
use crate::diagnostic::Error;
use crate::grammar::{LoopControl, Op};
use crate::ir::{Func, Id, Module, Operand};
use crate::passes::blame::{errors_at, quoted_name};
use crate::passes::{Context, Options, loops};

pub const CODE: &str = "hlsl.illegal";

#[derive(Clone, Copy)]
enum Obstacle {
    /// It uses this phi or select of resources.
    Choice(Id),
    /// It loads a resource through this pointer to a local or a static, or stores one to a static.
    Memory(Id),
    Unassigned,
    Offset,
    Interpolant,
    Call,
}

fn obstacle(m: &Module, options: &Options, id: Id) -> Option<Obstacle> {
    let (op, pointer) = (m.op(id), m.arg(id, 0));
    let variable = pointers::root(m, pointer);
    let is_chosen = |&arg: &Id| matches!(m.op(arg), Op::Phi | Op::Select) && holds_resource(m, m.ty(arg));
    // An undefined handle is valid, though of no use.
    let needs_pointer = |arg| m.is_pointer_type(m.ty(arg)) || op == Op::ImageTexelPointer;
    if matches!(op, Op::Phi | Op::Select | Op::Variable) {
        None
    } else if matches!(op, Op::Load | Op::Store) && is_own_memory(m, pointer) && holds_resource(m, m.pointee(pointer)) {
        (m.op(variable) == Op::Variable && (op == Op::Load || m.is_global(variable)))
            .then_some(Obstacle::Memory(pointer))
    } else if let Some(choice) = m.args(id).find(is_chosen) {
        Some(Obstacle::Choice(choice))
    } else if m.args(id).any(|arg| is_unassigned(m, arg) && is_resource(m, m.ty(arg)) && needs_pointer(arg)) {
        Some(Obstacle::Unassigned)
    } else if varying_offset(m, id).is_some() && options.target_env.is_vulkan() && !options.allow_varying_offsets {
        Some(Obstacle::Offset)
    } else if lacks_input_variable(m, id) {
        Some(Obstacle::Interpolant)
    } else {
        is_illegal_call(m, id).then_some(Obstacle::Call)
    }
}

/// Unrolls the loops that are marked, however large they get. If there are none, marks those around each obstacle, from
/// the inside, one for each run.
pub fn unroll(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let is_blocked = |&func: &Func| m.instructions(func).any(|id| obstacle(m, cx.options, id).is_some());
    let blocked: Vec<Func> = m.functions().filter(is_blocked).collect();
    if blocked.is_empty() || !cx.remarks.may_fire(loops::unroll::RULE) {
        return Ok(());
    }
    let (edits, budget) = (m.edits(), std::mem::replace(&mut cx.growth_budget, m.room_to_grow()));
    loops::unroll::run(m, cx)?;
    cx.growth_budget = budget;
    if m.edits() == edits {
        blocked.into_iter().for_each(|func| mark_loops(m, cx, func));
    }
    Ok(())
}

fn mark_loops(m: &mut Module, cx: &mut Context, func: Func) {
    let mut constructs = Constructs::default();
    constructs.compute(m, func);
    let is_involved = |&id: &Id| {
        let stores_resource = m.op(id) == Op::Store && holds_resource(m, m.ty(m.stored_value(id)));
        stores_resource || is_choice(m, id) || obstacle(m, cx.options, id).is_some()
    };
    let unmarked_loop_around = |id: Id| {
        let outwards = std::iter::successors(Some(m.block_of(id)), |&block| constructs.of(m, block).in_loop.some());
        let mut merges = outwards.filter(|&block| m.is_loop_header(block)).map(|header| m.merge_instruction(header));
        merges.find(|&merge| m.loop_control(merge) & (LoopControl::Unroll.0 | LoopControl::DontUnroll.0) == 0)
    };
    let mut merges: Vec<Id> = m.instructions(func).filter(is_involved).filter_map(unmarked_loop_around).collect();
    merges.sort_unstable();
    merges.dedup();
    for merge in merges {
        cx.remarks.fired("hlsl.unroll", &[merge], "what it holds may become legal when it is unrolled");
        m.set_operand(merge, 2, Operand::Lit(m.loop_control(merge) | LoopControl::Unroll.0));
    }
}

pub fn report(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let instructions = m.functions().flat_map(|func| m.instructions(func));
    let found = instructions.filter_map(|id| Some((id, explain(m, id, obstacle(m, cx.options, id)?))));
    errors_at(m, CODE, found.collect())
}

fn explain(m: &Module, id: Id, obstacle: Obstacle) -> String {
    let reason = match obstacle {
        Obstacle::Choice(choice) => format!(
            "the resource is chosen at run time{}, and only an index into one array of resources can do that",
            candidates(m, choice)
        ),
        Obstacle::Memory(pointer) => {
            let (variable, path) = pointers::path(m, pointer);
            let cause = if path.iter().all(|&index| m.is_constant(index)) {
                "what it holds here is not known at compile time"
            } else {
                "it is indexed by a value that is not known at compile time"
            };
            format!("{} is a variable of the shader's own that holds resources, and {cause}", quoted_name(m, variable))
        }
        Obstacle::Unassigned => "a resource is used that has never been assigned".into(),
        Obstacle::Offset => "the texel offset is not known at compile time, and only a gather may have such an offset \
            without --allow-offset-texture-operand"
            .into(),
        Obstacle::Interpolant => "what is interpolated is not a plain copy of one of the shader's inputs".into(),
        Obstacle::Call => format!(
            "the call of {} passes or returns a resource or a pointer, and cannot be inlined; --remarks says why",
            quoted_name(m, m.arg(id, 0))
        ),
    };
    format!("this cannot be made legal for Vulkan: {reason}")
}

/// The variables that a choice is between, as the end of a sentence.
fn candidates(m: &Module, choice: Id) -> String {
    let (mut pending, mut seen, mut names) = (vec![choice], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let variable = pointers::root(m, descriptor_behind(m, value).unwrap_or(value));
        if !seen.insert(variable) {
            continue;
        } else if is_choice(m, variable) {
            pending.extend(alternatives(m, variable));
        } else if m.name(variable).is_some() {
            names.push(quoted_name(m, variable));
        }
    }
    names.sort_unstable();
    if names.is_empty() { String::new() } else { format!(" from {}", names.join(" and ")) }
}
