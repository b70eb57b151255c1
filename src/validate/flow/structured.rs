//! The structured rules: how loops close, and how each construct may be entered and left.

use std::cell::OnceCell;

use super::cases::FallThroughs;
use super::constructs::{CONTINUE_TARGET, Construct, Constructs, Kind, function_number};
use super::dominators::Dominators;
use super::graph::Graph;
use crate::validate::context::{Lists, NONE, Search};
use crate::validate::prelude::*;

rules! {
    BACK_EDGE = "structure.back-edge", "A branch backwards goes to a loop header, and each loop has exactly one.";
    CONTINUE = "structure.continue",
        "A continue construct runs from the continue target to the back edge, with no way out.";
    EXIT = "structure.exit", "A construct is left only by its merge block, a break, a continue or a fall-through.";
    ENTRY = "structure.entry", "A construct is entered only by its header.";
    SELECTION = "structure.selection",
        "A switch, or a condition that neither breaks nor continues, has OpSelectionMerge.";
}

struct Structure<'a> {
    cx: &'a Context<'a>,
    graph: &'a Graph<'a>,
    dominators: Dominators,
    constructs: Constructs,
    /// For each loop header, the block that branches back to it.
    latches: Vec<u32>,
    /// The blocks that real branches lead to from the start of some case.
    from_cases: OnceCell<Search>,
}

pub fn check(cx: &Context, graph: &Graph) {
    let count = graph.blocks.len();
    let successors = structural_successors(graph);
    let predecessors = successors.reversed(count);
    let mut search = Search::new(count, &successors, &graph.entries);
    let dominators = Dominators::new(&search, &predecessors);
    let mut is_sound = vec![true; cx.functions().len()];
    let latches = latches(cx, graph, &search, &mut is_sound);
    let constructs = Constructs::new(cx, graph, &search, &dominators, &mut is_sound);
    let structure = Structure { cx, graph, dominators, constructs, latches, from_cases: OnceCell::new() };
    let mut fall_throughs = FallThroughs::default();
    // One wrong branch upsets the constructs around it, so each function gets one error.
    let mut each_block = |order: &[u32], check: &mut dyn FnMut(u32) -> Check| {
        for &block in order.iter().rev() {
            let function = function_number(cx, graph, block);
            is_sound[function] = is_sound[function] && check(block).is_ok();
        }
    };
    let mut last_first = Vec::with_capacity(count);
    last_first.extend((0..count as u32).rev().filter(|&block| search.reaches(block)));
    each_block(&last_first, &mut |block| structure.block(block, &mut fall_throughs));
    each_block(&search.postorder, &mut |block| fall_throughs.check_order(cx, graph, block));
    let mut is_named = vec![false; count];
    each_block(&search.postorder, &mut |block| selection(cx, graph, block, &mut is_named));
    if search.preorder.len() == count {
        return;
    }
    search.back_edges.clear();
    let is_source = |&block: &u32| predecessors.get(block as usize).is_empty();
    search.extend(&successors, &mut graph.sound_blocks().filter(is_source).chain(graph.sound_blocks()));
    for &(from, to) in &search.back_edges {
        if is_sound[function_number(cx, graph, from)] {
            _ = back_edge(cx, graph, from, to);
        }
    }
}

/// The branches, and an edge from each header to its merge block and continue target.
fn structural_successors(graph: &Graph) -> Lists<u32> {
    let mut edges = Vec::with_capacity(graph.blocks.len() * 3);
    for block in graph.sound_blocks() {
        let named = [graph[block].merge, graph[block].continue_target];
        named.iter().filter(|&&to| to != NONE).for_each(|&to| edges.push((block, to)));
        graph.successors.get(block as usize).iter().for_each(|&to| edges.push((block, to)));
    }
    Lists::new(graph.blocks.len(), &edges)
}

/// Whether the edge is a real branch back to a loop header.
fn back_edge(cx: &Context, graph: &Graph, from: u32, to: u32) -> Check<bool> {
    let is_branch = graph.predecessors.get(to as usize).binary_search(&from).is_ok();
    if is_branch && graph[to].continue_target == NONE {
        let template = "{id} branches back to {def}, which has no OpLoopMerge";
        bail!(cx, graph.label(from), BACK_EDGE, template, graph.id(from), graph.id(to));
    }
    Ok(is_branch)
}

fn latches(cx: &Context, graph: &Graph, search: &Search, is_sound: &mut [bool]) -> Vec<u32> {
    let mut latches = vec![NONE; graph.blocks.len()];
    let mut add = |from: u32, to: u32| {
        if back_edge(cx, graph, from, to)? {
            let other = std::mem::replace(&mut latches[to as usize], from);
            if other != NONE && other != from {
                let template = "a loop has one back edge, but both {def} and {def} branch back to {id}";
                bail!(cx, graph.label(to), BACK_EDGE, template, graph.id(other), graph.id(from), graph.id(to));
            }
        }
        Ok(())
    };
    for &(from, to) in &search.back_edges {
        let function = function_number(cx, graph, from);
        is_sound[function] = is_sound[function] && add(from, to).is_ok();
    }
    for &header in &search.preorder {
        let is_open_loop = graph[header].continue_target != NONE && latches[header as usize] == NONE;
        if is_open_loop && std::mem::take(&mut is_sound[function_number(cx, graph, header)]) {
            _ = fail!(cx, graph.label(header), BACK_EDGE, "nothing branches back to the loop {id}", graph.id(header));
        }
    }
    latches
}

impl Structure<'_> {
    fn block(&self, block: u32, fall_throughs: &mut FallThroughs) -> Check {
        let (cx, graph) = (self.cx, self.graph);
        let (target, latch) = (graph[block].continue_target, self.latches[block as usize]);
        if target != NONE && (!self.dominators.dominates(target, latch) || (target == block && latch != block)) {
            let template = "the back edge from {id} must end the continue construct, which starts at {def}";
            bail!(cx, graph.label(latch), CONTINUE, template, graph.id(latch), graph.id(target));
        }
        let successors = graph.successors.get(block as usize);
        let own = &self.constructs[self.constructs.innermost[block as usize]];
        if let Some(around) = self.constructs.get(own.in_continue).filter(|_| successors.is_empty()) {
            return self.escapes_continue(around, block);
        }
        successors.iter().try_for_each(|&to| self.branch(block, to, fall_throughs))
    }

    fn escapes_continue(&self, construct: &Construct, block: u32) -> Check {
        let (graph, latch) = (self.graph, self.latches[construct.header as usize]);
        let template = "every path from the continue target {def} must reach the back edge from {id}";
        let here = related(graph.terminator(block), "this one leaves here");
        bail!(self.cx, graph.label(latch), CONTINUE, template, graph.id(construct.start), graph.id(latch), here)
    }

    fn branch(&self, from: u32, to: u32, fall_throughs: &mut FallThroughs) -> Check {
        let (cx, graph, constructs) = (self.cx, self.graph, &self.constructs);
        let (inside, beyond) = (constructs.innermost[from as usize], constructs.around[to as usize]);
        let (own, entered) = (&constructs[inside], &constructs[beyond]);
        let nearest_loop = constructs.get(own.in_loop);
        if let Some(construct) = constructs.get(own.in_continue) {
            let (header, latch) = (construct.header, self.latches[construct.header as usize]);
            match (from == latch, to == header || to == graph[header].merge) {
                (true, true) => return Ok(()),
                (true, false) => return self.leaves(construct, from, to),
                (false, true) => return self.escapes_continue(construct, from),
                (false, false) => {}
            }
        }
        let merges = |construct: &Construct| construct.kind != Kind::Function && graph[construct.header].merge == to;
        let leaves_loop =
            |it: &Construct| merges(it) || (it.kind == Kind::Loop && graph[it.header].continue_target == to);
        let is_break = nearest_loop.is_some_and(leaves_loop) || constructs.get(own.in_switch).is_some_and(merges);
        let enters_case = entered.kind == Kind::Case && entered.start == to;
        if inside == beyond || merges(own) || is_break || (enters_case && entered.parent == inside) {
            return Ok(());
        }
        let is_sibling = enters_case && entered.parent == own.parent;
        let (from_id, to_id) = (graph.id(from), graph.id(to));
        match own.kind {
            // What no branch from the case leads to, such as the end of an endless loop, falls nowhere.
            Kind::Case if (is_sibling || beyond == own.parent) && !self.follows_a_case(from) => Ok(()),
            Kind::Case if is_sibling => fall_throughs.add(cx, graph, own.start, to),
            Kind::Case if beyond == own.parent => super::cases::strays(cx, graph, own.start, from, to),
            _ if entered.kind == Kind::Continue && entered.start == to && !self.holds(entered.header, from) => {
                let template = "{id} branches to the continue target {def}, but is not in that loop";
                bail!(cx, graph.label(from), CONTINUE_TARGET, template, from_id, to_id)
            }
            _ if entered.kind != Kind::Function && !self.holds(entered.header, from) => {
                let template = "{id} branches to {def}, which is inside the construct of {def} but not its header";
                bail!(cx, graph.label(from), ENTRY, template, from_id, to_id, graph.id(entered.header))
            }
            _ => self.leaves(own, from, to),
        }
    }

    fn follows_a_case(&self, block: u32) -> bool {
        let search = self.from_cases.get_or_init(|| {
            let cases = self.constructs.all.iter().filter(|it| it.kind == Kind::Case).map(|it| it.start);
            Search::new(self.graph.blocks.len(), &self.graph.successors, &cases.collect::<Vec<_>>())
        });
        search.reaches(block)
    }

    /// Whether the block lies between the header and its merge block.
    fn holds(&self, header: u32, block: u32) -> bool {
        self.dominators.dominates(header, block) && !self.dominators.dominates(self.graph[header].merge, block)
    }

    fn leaves(&self, construct: &Construct, from: u32, to: u32) -> Check {
        let graph = self.graph;
        let (what, exits) = match construct.kind {
            Kind::Loop => ("loop", "its merge block or continue target"),
            Kind::Continue => ("continue construct", "the loop's header or merge block"),
            Kind::Switch | Kind::Case => ("switch", "its merge block, or the nearest loop's merge or continue target"),
            _ => ("selection", "its merge block, or by breaking from or continuing the nearest loop or switch"),
        };
        let start = graph.id(if construct.start == NONE { from } else { construct.start });
        let template = "{id} branches to {id}, but the {} at {def} may be left only for {}";
        let here = related(graph.terminator(from), "the branch");
        bail!(self.cx, graph.label(from), EXIT, template, graph.id(from), graph.id(to), what, start, exits, here)
    }
}

/// A branch needs no merge of its own if all targets but one were named earlier, as ways out of some construct.
fn selection(cx: &Context, graph: &Graph, block: u32, is_named: &mut [bool]) -> Check {
    let (merge, target, inst) = (graph[block].merge, graph[block].continue_target, graph.terminator(block));
    let mut name = |block: u32| block != NONE && !std::mem::replace(&mut is_named[block as usize], true);
    name(merge);
    name(target);
    if matches!(inst.op(), Op::BranchConditional | Op::Switch) {
        let new_targets = graph.successors.get(block as usize).iter().filter(|&&to| name(to)).count();
        let is_structured = (merge != NONE && target == NONE) || (inst.op() != Op::Switch && new_targets < 2);
        require!(cx, inst, is_structured, SELECTION, "this {op} needs an OpSelectionMerge just before it");
    }
    Ok(())
}
