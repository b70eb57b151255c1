//! Fewer functions, parameters and results.

use rustc_hash::FxHashSet;

use super::{Edit, Line, Listing, Site, lines_where, sites};
use crate::grammar::Op;

/// The calls that are the only use of their function.
pub fn only_calls(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    lines_where(listing, |_, line| line.op == Op::FunctionCall && uses[&line.arg(0)] == 1)
}

pub fn inline(edit: &mut Edit<'_>, sites: &[Site]) {
    sites.iter().for_each(|site| _ = inline_call(edit, site.place));
}

/// Moves the callee's blocks to the call. It must have one return, which the rest of the call's block replaces.
fn inline_call(edit: &mut Edit<'_>, place: usize) -> Option<()> {
    let base = edit.base;
    let (call, caller, block) = (&base.lines[place], base.function_at(place)?, base.block_at(place)?);
    let callee = base.function_named(call.arg(0)).filter(|callee| callee.id != caller.id)?;
    let returns: Vec<_> = callee.blocks.iter().filter(|block| base.lines[block.exit].op.is_return()).collect();
    let (entry, &[last]) = (callee.blocks.first()?, &returns[..]) else { return None };

    let parameters = callee.lines.clone().filter(|&place| base.lines[place].op == Op::FunctionParameter);
    for (parameter, argument) in parameters.zip(call.ids().skip(1)) {
        edit.replace(parameter, argument);
    }
    edit.replace(entry.start, block.label);
    edit.replace(place, base.lines[last.exit].arg(0));
    for phi in caller.lines.clone().filter(|&place| base.lines[place].op == Op::Phi) {
        edit.change(phi, |phi| {
            phi.args.iter_mut().filter(|word| word.value == block.label).for_each(|word| word.value = last.label);
        });
    }

    *edit.at(last.exit) = edit.take(place + 1..block.exit + 1);
    let body = edit.take(entry.start..callee.lines.end - 1);
    let (variables, body): (Vec<Line>, _) = body.into_iter().partition(|line| line.op == Op::Variable);
    edit.remove(callee.lines.start);
    *edit.at(place) = body;
    edit.at(caller.blocks.first()?.start).extend(variables);
    Some(())
}

pub fn unused_parameters(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    lines_where(listing, |_, line| line.op == Op::FunctionParameter && !uses.contains_key(&line.id))
}

pub fn remove_parameter(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, .. } in sites {
        let Some(function) = base.function_at(place) else { continue };
        let start = function.lines.start;
        // The return type comes first in the signature, as the callee does in a call.
        let operand = base.lines[start..=place].iter().filter(|line| line.op == Op::FunctionParameter).count();
        change_signature(edit, start, |signature| signature.remove_arg(operand));
        edit.remove(place);
        for call in calls_of(base, function.id) {
            edit.change(call.place, |line| line.remove_arg(operand));
        }
    }
}

/// Each function that returns a value which no caller uses, with the void type.
pub fn unused_results(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    let used_calls = listing.lines.iter().filter(|line| line.op == Op::FunctionCall && uses.contains_key(&line.id));
    let needed: FxHashSet<u32> = used_calls.map(|call| call.arg(0)).collect();
    let void = listing.lines.iter().find(|line| line.op == Op::TypeVoid).map(|line| line.id);
    sites(listing, |_, line| {
        void.filter(|&void| line.op == Op::Function && line.type_id != void && !needed.contains(&line.id))
    })
}

pub fn return_nothing(edit: &mut Edit<'_>, sites: &[Site]) {
    let base = edit.base;
    for &Site { place, part: void } in sites {
        let Some(function) = base.function_at(place) else { continue };
        change_signature(edit, place, |signature| {
            signature.args.iter_mut().take(1).for_each(|result| result.value = void)
        });
        edit.change(place, |line| line.type_id = void);
        for call in calls_of(base, function.id) {
            edit.change(call.place, |line| line.type_id = void);
        }
        for block in function.blocks.iter().filter(|block| base.lines[block.exit].op == Op::ReturnValue) {
            *edit.at(block.exit) = vec![Line::new(Op::Return, [])];
        }
    }
}

fn change_signature(edit: &mut Edit<'_>, function_start: usize, change: impl FnOnce(&mut Line)) {
    let old = edit.base.lines[function_start].arg(1);
    let Some(place) = edit.base.place_of(old) else { return };
    if edit.base.use_counts().get(&old) == Some(&1) {
        edit.remove(place);
    }
    let mut signature = edit.base.lines[place].clone();
    change(&mut signature);
    let signature = edit.declarations.declare(signature);
    edit.change(function_start, |line| line.args[1].value = signature);
}

fn calls_of(listing: &Listing, function: u32) -> Vec<Site> {
    lines_where(listing, |_, line| line.op == Op::FunctionCall && line.arg(0) == function)
}

/// Each function that nothing calls, with the function of the first entry point.
pub fn uncalled(listing: &Listing) -> Vec<Site> {
    let uses = listing.use_counts();
    let entry = listing.lines.iter().find(|line| line.op == Op::EntryPoint).map(|line| line.arg(1));
    sites(listing, |_, line| entry.filter(|_| line.op == Op::Function && !uses.contains_key(&line.id)))
}

pub fn make_entry_point(edit: &mut Edit<'_>, sites: &[Site]) {
    for &Site { place, part: entry } in sites {
        edit.base.place_of(entry).into_iter().for_each(|old| edit.remove(old));
        edit.change(place, |function| function.id = entry);
    }
}
