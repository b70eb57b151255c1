//! The tree of structured constructs, and the innermost one of each block.
//!
//! A header has an edge to its merge block and its continue target, so where it dominates them it is their
//! immediate dominator. One walk down the dominator tree therefore places every block.

use super::dominators::Dominators;
use super::graph::Graph;
use crate::validate::context::{NONE, Search};
use crate::validate::prelude::*;

rules! {
    MERGE = "structure.merge", "Every path to a merge block passes its header first.";
    CONTINUE_TARGET = "structure.continue-target", "Only a loop's own blocks branch to its continue target.";
    CASE = "structure.case", "Every path to a case passes its switch.";
    DEPTH = "limit.control-flow-depth", "Constructs nest no deeper than the limit.";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
pub struct Construct {
    pub kind: Kind,
    /// The block with the merge instruction.
    pub header: u32,
    /// The first block: the header, a case's target or the continue target.
    pub start: u32,
    pub parent: u32,
    /// The innermost loop or continue construct around it or equal to it.
    pub in_loop: u32,
    /// The innermost switch, if that is inside `in_loop`.
    pub in_switch: u32,
    pub in_continue: u32,
    depth: u32,
}

pub struct Constructs {
    pub all: Vec<Construct>,
    /// For each block, the construct that a branch to it must come from or enter by it.
    pub around: Vec<u32>,
    /// For each block, the innermost construct that holds it, which may be one that it heads.
    pub innermost: Vec<u32>,
}

impl Constructs {
    /// Clears `is_sound` for each function whose constructs do not nest.
    pub fn new(cx: &Context, graph: &Graph, search: &Search, dominators: &Dominators, is_sound: &mut [bool]) -> Self {
        let count = graph.blocks.len();
        let (header, start, parent, in_loop, in_switch, in_continue) = (NONE, NONE, NONE, NONE, NONE, NONE);
        let root = Construct { kind: Kind::Function, header, start, parent, in_loop, in_switch, in_continue, depth: 0 };
        let mut tree = Self { all: Vec::with_capacity(count), around: vec![0; count], innermost: vec![0; count] };
        tree.all.push(root);
        let mut switch_of = vec![NONE; count];
        for &block in &search.preorder {
            let around = dominators.immediate(block).map_or(0, |above| tree.below(graph, above, block, &switch_of));
            tree.around[block as usize] = around;
            tree.innermost[block as usize] = around;
            if graph[block].merge == NONE {
                continue;
            }
            let kind = match graph.terminator(block).op() {
                _ if graph[block].continue_target == block => Kind::Continue,
                _ if graph[block].continue_target != NONE => Kind::Loop,
                Op::Switch => Kind::Switch,
                _ => Kind::Selection,
            };
            let opened = tree.open(kind, block, block, around);
            tree.innermost[block as usize] = opened;
            if kind == Kind::Switch {
                graph.successors.get(block as usize).iter().for_each(|&case| switch_of[case as usize] = block);
            }
            let function = function_number(cx, graph, block);
            is_sound[function] = is_sound[function] && check_header(cx, graph, dominators, &tree[opened]).is_ok();
        }
        tree
    }

    /// The construct around `block`, given its immediate dominator.
    fn below(&mut self, graph: &Graph, above: u32, block: u32, switch_of: &[u32]) -> u32 {
        let (outside, inside) = (self.around[above as usize], self.innermost[above as usize]);
        match block {
            _ if graph[above].merge == block => outside,
            _ if graph[above].continue_target == block => self.open(Kind::Continue, above, block, outside),
            _ if switch_of[block as usize] == above => self.open(Kind::Case, above, block, inside),
            _ => inside,
        }
    }

    fn open(&mut self, kind: Kind, header: u32, start: u32, parent: u32) -> u32 {
        let (number, outer) = (self.all.len() as u32, self[parent]);
        let inner =
            Construct { kind, header, start, parent, depth: outer.depth + u32::from(kind != Kind::Case), ..outer };
        self.all.push(match kind {
            Kind::Loop => Construct { in_loop: number, in_switch: NONE, ..inner },
            Kind::Continue => Construct { in_loop: number, in_switch: NONE, in_continue: number, ..inner },
            Kind::Switch => Construct { in_switch: number, ..inner },
            _ => inner,
        });
        number
    }

    pub fn get(&self, number: u32) -> Option<&Construct> {
        self.all.get(number as usize)
    }
}

impl std::ops::Index<u32> for Constructs {
    type Output = Construct;

    fn index(&self, number: u32) -> &Construct {
        &self.all[number as usize]
    }
}

pub fn function_number(cx: &Context, graph: &Graph, block: u32) -> usize {
    cx.function_at(graph[block].end as usize).map_or(0, |function| function.number)
}

fn check_header(cx: &Context, graph: &Graph, dominators: &Dominators, construct: &Construct) -> Check {
    let header = construct.header;
    let (id, merge, target) = (graph.id(header), graph[header].merge, graph[header].continue_target);
    let successors = graph.successors.get(header as usize);
    let limit = cx.options.limits.control_flow_nesting_depth;
    if let Some(&inside) = successors.iter().find(|&&next| next != merge).filter(|_| construct.depth > limit) {
        let template = "constructs nest {} deep here, past the limit of {}";
        fail!(cx, graph.label(inside), DEPTH, template, construct.depth, limit)?;
    }
    let outsider = |block: u32| {
        let is_outside = |&from: &u32| dominators.reaches(from) && !dominators.dominates(header, from);
        let all = graph.predecessors.get(block as usize);
        all.iter().copied().find(is_outside).or(all.first().copied()).unwrap_or(header)
    };
    if merge == header || !dominators.dominates(header, merge) {
        // A merge block that is an outer loop's continue target is right for the loop, and wrong for this header.
        let is_taken = dominators.immediate(merge).is_some_and(|above| graph[above].continue_target == merge);
        let template = "{def} is the merge block of {def}, but can be reached without first passing that header";
        let blamed = graph.label(if is_taken { header } else { merge });
        let here = related(graph.terminator(outsider(merge)), "this branch leads to it");
        bail!(cx, blamed, MERGE, template, graph.id(merge), id, here);
    }
    if target != NONE && !dominators.dominates(header, target) {
        let template = "the continue target {def} can be reached from outside its loop {def}";
        bail!(cx, graph.label(outsider(target)), CONTINUE_TARGET, template, graph.id(target), id);
    }
    let is_foreign = |&&case: &&u32| construct.kind == Kind::Switch && !dominators.dominates(header, case);
    if let Some(&case) = successors.iter().find(is_foreign) {
        let template = "the case {def} can be reached without passing its switch {id}";
        bail!(cx, graph.label(header), CASE, template, graph.id(case), id);
    }
    Ok(())
}
