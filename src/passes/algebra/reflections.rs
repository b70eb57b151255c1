//! Spells out `reflect(I, N)` where the shader also takes `dot(N, I)` or its negation, as Phong lighting does, so that
//! one dot product serves both.

use super::graph::Graph;
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::rules::ext;

const RULE: &str = "algebra.reflect";
/// How far from the reflection, in its block, the dot product is looked for.
const WINDOW: usize = 64;

/// Returns whether it changed anything.
pub fn share_dots(graph: &mut Graph) -> bool {
    let edits = graph.m.edits();
    for reflection in graph.all(&[ext::Reflect]) {
        share_dot(graph, reflection);
    }
    graph.m.edits() != edits
}

fn share_dot(graph: &mut Graph, site: Id) -> Option<()> {
    let [incident, normal] = graph.m.inputs(site);
    let is_negated = graph.op(incident) == Op::FNegate && graph.is_free_with(incident, site);
    let direction = if is_negated { graph.m.source(incident) } else { incident };
    let is_wanted =
        |&id: &Id| graph.op(id) == Op::Dot && [[normal, direction], [direction, normal]].contains(&graph.m.inputs(id));
    let search = |next: fn(&Module, Id) -> Option<Id>| {
        std::iter::successors(Some(site), |&id| next(graph.m, id))
            .take(WINDOW)
            .filter(is_wanted)
            .find(|&id| graph.is_member(id))
    };
    let (earlier, later) = (search(Module::preceding), search(Module::following));
    let dot = earlier.or(later).filter(|&dot| graph.is_free(site) && graph.is_free_with(dot, site))?;
    graph.cx.remarks.fire(RULE, &[site, dot], "the dot product inside it is computed anyway").then_some(())?;
    if earlier.is_none() {
        graph.m.relocate(site, dot);
    }
    let two = graph.real(graph.m.ty(dot), 2.0);
    let twice = graph.emit(site, Op::FMul, graph.m.ty(dot), &[dot, two]);
    let along = graph.emit(site, Op::VectorTimesScalar, graph.m.ty(site), &[normal, twice]);
    graph.rewrite(site, Op::FSub, &if is_negated { [along, direction] } else { [direction, along] });
    Some(())
}
