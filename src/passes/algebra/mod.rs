//! Arranges whole float expressions so that they cost least. It works for speed only, and in shaders only, on
//! operations that have every float permission.
//!
//! What feeds the position goes first, with all other code out of sight. Two shaders that spell their position alike
//! then still compute it alike, within the limits that docs/gpu.md gives.

mod arrange;
mod formula;
mod graph;
mod matrices;
mod pattern;
mod reciprocals;
mod reflections;
mod scales;
mod sums;

use super::{Context, Goal};
use crate::diagnostic::Error;
use crate::ir::{IdMap, Module};
use graph::{Buffers, Graph};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if cx.goal == Goal::Size || m.is_kernel() {
        return Ok(());
    }
    cx.floats.find_position(m);
    let (mut buffers, mut of_position) = (Buffers::default(), IdMap::default());
    cx.each_function(m, |m, cx, func| {
        if cx.floats.position().contains(m.function(func).def) {
            let mut graph = Graph::new(m, cx, &mut buffers, func, &|floats, id| floats.position().contains(id));
            arrange_position(&mut graph);
            graph.members().for_each(|id| _ = of_position.insert(id, ()));
        }
        arrange_all(&mut Graph::new(m, cx, &mut buffers, func, &|_, id| !of_position.contains(id)));
    });
    Ok(())
}

/// Leaves out the steps that look at blocks, since other code moves their bounds.
fn arrange_position(graph: &mut Graph) {
    matrices::split_products(graph);
    scales::defer(graph);
    sums::rearrange(graph);
}

fn arrange_all(graph: &mut Graph) {
    if !graph.has_products() {
        return;
    }
    matrices::split_products(graph);
    scales::defer(graph);
    // A reflection passes on the scale of its incident vector while it is whole, and that of its normal once it is not.
    if reflections::share_dots(graph) {
        scales::defer(graph);
    }
    reciprocals::share(graph);
    sums::rearrange(graph);
}
