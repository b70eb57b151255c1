//! Applies a vector's or a matrix's scalar factor after the linear operations that use it, where fewer lanes meet
//! it there. A normalization is such a factor: `dot(normalize(v), w)` becomes `dot(v, w) * inversesqrt(dot(v, v))`.

use super::graph::Graph;
use crate::analysis::cost::{self, Cost, OPERATION};
use crate::grammar::Op;
use crate::ir::Id;
use crate::rules::{ext, real_value};

const RULE: &str = "algebra.defer-scale";
const SCALINGS: &[Op] = &[Op::VectorTimesScalar, Op::MatrixTimesScalar, ext::Normalize];
/// How many linear operations the search looks through.
const MAX_DEPTH: u32 = 3;

/// What a user does with the factor of its operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taking {
    /// Its result is scaled instead.
    PassesOn,
    /// It has a scalar factor of its own, to multiply.
    Gathers,
    /// It is a sum, which fuses with the scaling.
    Fuses,
    /// It wants only the direction.
    Ignores,
}

pub fn defer(graph: &mut Graph) {
    let mut pending = graph.all(SCALINGS);
    pending.reverse();
    while let Some(scaled) = pending.pop() {
        let Some((before, after)) = costs(graph, scaled).filter(|(before, after)| after < before) else { continue };
        let message = format_args!("scaling what its users compute costs an estimated {after}, not {before}");
        if graph.cx.remarks.fire(RULE, &[scaled], message) {
            hand_on(graph, scaled, &mut pending);
        }
    }
}

/// The cost of applying the factor here, and that of leaving it to the users.
fn costs(graph: &mut Graph, scaled: Id) -> Option<(Cost, Cost)> {
    let is_candidate = SCALINGS.contains(&graph.op(scaled)) && graph.scalars(scaled) > 1;
    (is_candidate && graph.is_free(scaled) && !graph.is_delicate(graph.m.right(scaled))).then_some(())?;
    let is_positive = is_positive(graph, scaled);
    let after = cost_to_users(graph, scaled, is_positive, MAX_DEPTH)?;
    let users = graph.users(scaled)?;
    let is_fused_already = users.iter().all(|&user| taking(graph, scaled, user, is_positive) == Some(Taking::Fuses));
    (!is_fused_already).then(|| (graph.scalars(scaled) * graph.trips(scaled), after))
}

fn is_positive(graph: &Graph, scaled: Id) -> bool {
    let [_, factor] = graph.m.inputs(scaled);
    graph.op(scaled) == ext::Normalize
        || graph.op(factor) == ext::InverseSqrt
        || real_value(graph.m, factor).is_some_and(|value| value > 0.0)
}

fn cost_to_users(graph: &mut Graph, value: Id, is_positive: bool, depth: u32) -> Option<Cost> {
    let mut total = 0;
    for user in graph.users(value)? {
        let taking = taking(graph, value, user, is_positive).filter(|_| graph.is_free_with(user, value))?;
        total += match taking {
            Taking::Fuses | Taking::Ignores => 0,
            Taking::Gathers => OPERATION * graph.trips(user),
            Taking::PassesOn => {
                let (here, goes_on) = (graph.scalars(user) * graph.trips(user), depth > 0 && graph.scalars(user) > 1);
                let later = if goes_on { cost_to_users(graph, user, is_positive, depth - 1) } else { None };
                later.map_or(here, |later| later.min(here))
            }
        };
    }
    Some(total)
}

fn taking(graph: &Graph, value: Id, user: Id, is_positive: bool) -> Option<Taking> {
    let [first, second] = graph.m.inputs(user);
    let other = if first == value { second } else { first };
    Some(match graph.op(user) {
        _ if other == value || graph.is_delicate(other) => return None,
        Op::Dot | Op::FNegate | Op::MatrixTimesVector | Op::VectorTimesMatrix | ext::Cross => Taking::PassesOn,
        ext::Reflect if first == value => Taking::PassesOn,
        Op::VectorTimesScalar | Op::MatrixTimesScalar => Taking::Gathers,
        ext::Normalize if is_positive => Taking::Ignores,
        Op::FAdd | Op::FSub if !cost::is_fusable(graph.m, other) && graph.op(other) != ext::Normalize => Taking::Fuses,
        _ => return None,
    })
}

/// Rewrites the users, and adds to `pending` those that now scale a vector themselves.
fn hand_on(graph: &mut Graph, scaled: Id, pending: &mut Vec<Id>) {
    let ([core, mut factor], scalar_type) = (graph.m.inputs(scaled), graph.scalar_type(scaled));
    if graph.op(scaled) == ext::Normalize {
        let square = graph.emit(scaled, Op::Dot, scalar_type, &[core, core]);
        factor = graph.emit(scaled, ext::InverseSqrt, scalar_type, &[square]);
    }
    for user in graph.users(scaled).unwrap_or_default() {
        match taking(graph, scaled, user, true) {
            Some(Taking::PassesOn) => {
                let unscaled = graph.emit_with(user, scaled, core);
                let op = if graph.scalars(user) == 1 { Op::FMul } else { Op::VectorTimesScalar };
                graph.rewrite(user, op, &[unscaled, factor]);
                pending.push(user);
            }
            Some(Taking::Gathers) => {
                let both = graph.emit(user, Op::FMul, scalar_type, &[graph.m.right(user), factor]);
                graph.rewrite(user, graph.op(user), &[core, both]);
            }
            Some(Taking::Fuses) => {
                let own = graph.emit(user, Op::VectorTimesScalar, graph.m.ty(scaled), &[core, factor]);
                let args = graph.m.inputs::<2>(user).map(|arg| if arg == scaled { own } else { arg });
                graph.rewrite(user, graph.op(user), &args);
            }
            Some(Taking::Ignores) => graph.rewrite(user, ext::Normalize, &[core]),
            None => {}
        }
    }
}
