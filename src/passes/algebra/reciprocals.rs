//! Computes one reciprocal for the divisions of a block that have the same divisor.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::grammar::Op;
use crate::ir::{Id, Ids};

const RULE: &str = "algebra.reciprocal";

pub fn share(graph: &mut Graph) {
    let (mut groups, mut group_of) = (Vec::<(Id, Ids)>::new(), FxHashMap::default());
    for division in graph.all(&[Op::FDiv]) {
        let divisor = graph.m.right(division);
        let divisor = graph.splat(divisor).unwrap_or(divisor);
        let is_candidate = !graph.m.is_global(divisor) && !graph.is_truncated(division);
        if is_candidate && graph.is_free(division) {
            let group = *group_of.entry((divisor, graph.m.block_of(division))).or_insert_with(|| {
                groups.push((divisor, Ids::new()));
                groups.len() - 1
            });
            groups[group].1.push(division);
        }
    }
    for (divisor, divisions) in groups.into_iter().filter(|(_, divisions)| divisions.len() > 1) {
        if !graph.cx.remarks.fire(RULE, &divisions, format_args!("one reciprocal serves {} divisions", divisions.len()))
        {
            return;
        }
        let ty = graph.m.ty(divisor);
        let one = graph.real(ty, 1.0);
        let reciprocal = graph.emit(divisions[0], Op::FDiv, ty, &[one, divisor]);
        for division in divisions {
            let op = if graph.m.ty(division) == ty { Op::FMul } else { Op::VectorTimesScalar };
            graph.rewrite(division, op, &[graph.m.left(division), reciprocal]);
        }
    }
}
