//! Definitions dominate their uses, and each OpPhi matches its block's predecessors.

use std::cell::LazyCell;

use super::branches::reconverges_maximally;
use super::dominators::Dominators;
use super::graph::{Graph, block_of};
use crate::validate::context::{NONE, Search};
use crate::validate::prelude::*;

rules! {
    BLOCK_ORDER = "flow.block-order", "A block comes after the blocks that dominate it.";
    DOMINANCE = "ssa.dominance", "Every path to a use passes the definition.";
    PARAMETER = "ssa.foreign-parameter", "A parameter is used only in its own function.";
    PARENTS = "phi.parents", "OpPhi has one value for each predecessor of its block.";
    RECONVERGENCE = "flow.reconvergence",
        "Under maximal reconvergence, paths join only at blocks that a construct names.";
}

pub fn check(cx: &Context, graph: &Graph) {
    let search = LazyCell::new(|| Search::new(graph.blocks.len(), &graph.successors, &graph.entries));
    let dominators = LazyCell::new(|| Dominators::new(&search, &graph.predecessors));
    // A block's dominators are among its ancestors in the search.
    let is_before_parent = |&block: &u32| (block + 1..NONE).contains(&search.parents[block as usize]);
    if !graph.successors.items().is_empty() && search.preorder.iter().any(is_before_parent) {
        block_order(cx, graph, &dominators);
    }
    if cx.may_hold(Op::Phi) {
        phis(cx, graph, &dominators);
    }
    for it in distant_uses(cx) {
        distant_use(cx, graph, &dominators, it);
    }
    if cx.has_extension("SPV_KHR_maximal_reconvergence") {
        reconvergence(cx, graph);
    }
}

/// Forward references, and uses within a block, have been judged by their order.
pub fn distant_uses<'c>(cx: &'c Context) -> impl Iterator<Item = &'c Use> {
    cx.uses_in_code(Concerns::DISTANT).filter(|it| {
        let (def, user) = (it.def as usize, it.user as usize);
        def < user
            && cx.function_at(def).is_some()
            && !matches!(cx.ops()[def], Op::Label | Op::Function)
            && cx.block_at(def) != cx.block_at(user)
    })
}

fn block_order(cx: &Context, graph: &Graph, dominators: &Dominators) {
    for block in graph.sound_blocks() {
        if let Some(dominator) = dominators.immediate(block).filter(|&dominator| dominator > block) {
            let template = "the block {id} must come before {def}, since every path to that one passes it";
            _ = fail!(cx, graph.label(dominator), BLOCK_ORDER, template, graph.id(dominator), graph.id(block));
        }
    }
}

fn phis(cx: &Context, graph: &Graph, dominators: &Dominators) {
    let mut parents = Parents { branches_to: vec![NONE; graph.blocks.len()], named_by: vec![NONE; graph.blocks.len()] };
    let mut entered = (NONE, 0);
    for inst in cx.with_op(|op| op == Op::Phi).filter(|&inst| !cx.touches_faulty(inst)) {
        let Some(block) = cx.block_at(inst.index()).map(|block| block as u32).filter(|&it| graph[it].is_sound) else {
            continue;
        };
        if entered.0 != block {
            entered = (block, parents.enter(graph, block));
        }
        if parents.check(cx, inst, block, entered.1).is_ok() {
            phi_uses(cx, dominators, block, inst);
        }
    }
}

fn distant_use(cx: &Context, graph: &Graph, dominators: &Dominators, it: &Use) {
    let (def, user) = (it.def as usize, it.user as usize);
    let Some(block) = cx.block_at(user).map(|block| block as u32).filter(|&block| graph[block].is_sound) else {
        return;
    };
    match cx.block_at(def).map(|home| home as u32) {
        Some(home) if !dominators.reaches(block) || dominators.dominates(home, block) => {}
        _ if cx.ops()[user] == Op::Phi => {}
        Some(home) if cx.is_first(DOMINANCE, it.def) => {
            let template = "{def} is used in the block {id}, which can be reached without passing its block {id}";
            let here = related(cx.at(user), "used here");
            _ = fail!(
                cx,
                graph.label(block),
                DOMINANCE,
                template,
                cx.used_id(it),
                graph.id(block),
                graph.id(home),
                here
            );
        }
        Some(_) => {}
        None => parameter_use(cx, cx.at(user), cx.at(def)),
    }
}

fn parameter_use(cx: &Context, inst: Instruction, def: Instruction) {
    let Some(owner) = cx.function_of(def).filter(|_| def.op() != Op::Function) else { return };
    let (id, function) = (def.result_id(), owner.inst.result_id());
    if !owner.range.contains(&inst.index()) && cx.is_first(PARAMETER, id) {
        let template = "{def} belongs to {id}, but another function uses it";
        _ = fail!(cx, owner.inst, PARAMETER, template, id, function, related(inst, "used here"));
    }
}

fn phi_uses(cx: &Context, dominators: &Dominators, block: u32, inst: Instruction) {
    for pair in inst.args().chunks_exact(2) {
        match (block_of(cx, pair[0]), block_of(cx, pair[1])) {
            (Some(home), Some(parent)) if dominators.reaches(block) && dominators.reaches(parent as u32) => {
                let template = "OpPhi takes {def} from {id}, which can be reached without passing that definition";
                verify!(
                    cx,
                    inst,
                    dominators.dominates(home as u32, parent as u32),
                    DOMINANCE,
                    template,
                    pair[0],
                    pair[1]
                );
            }
            (None, _) => cx.def(pair[0]).into_iter().for_each(|def| parameter_use(cx, inst, def)),
            _ => {}
        }
    }
}

/// Marks on blocks, so that matching an OpPhi takes one step for each operand.
struct Parents {
    branches_to: Vec<u32>,
    named_by: Vec<u32>,
}

impl Parents {
    /// Marks the block's predecessors, and counts them.
    fn enter(&mut self, graph: &Graph, block: u32) -> usize {
        let all = graph.predecessors.get(block as usize).iter();
        all.filter(|&&from| std::mem::replace(&mut self.branches_to[from as usize], block) != block).count()
    }

    fn check(&mut self, cx: &Context, inst: Instruction, block: u32, predecessors: usize) -> Check {
        let pairs = inst.args().len() / 2;
        let template = "OpPhi has {} values, but its block has {} predecessors";
        require!(cx, inst, pairs == predecessors, PARENTS, template, pairs, predecessors);
        for &id in inst.args().iter().skip(1).step_by(2) {
            let Some(parent) = block_of(cx, id).filter(|&parent| self.branches_to[parent] == block) else {
                bail!(cx, inst, PARENTS, "OpPhi takes a value from {def}, which does not branch to this block", id);
            };
            let earlier = std::mem::replace(&mut self.named_by[parent], inst.index() as u32);
            require!(cx, inst, earlier != inst.index() as u32, PARENTS, "OpPhi takes two values from {id}", id);
        }
        Ok(())
    }
}

fn reconvergence(cx: &Context, graph: &Graph) {
    for block in graph.sound_blocks().filter(|&block| graph[block].continue_target == NONE) {
        let (label, from) = (graph.label(block), graph.predecessors.get(block as usize));
        if from.iter().any(|&other| other != from[0]) && reconverges_maximally(cx, label) {
            let names_it = |user: Instruction| matches!(user.op(), Op::SelectionMerge | Op::LoopMerge | Op::Switch);
            let template = "paths join at {id}, which with MaximallyReconvergesKHR must be a loop header, \
                            a merge block, a continue target or a case";
            verify!(cx, label, cx.users(label.result_id()).any(names_it), RECONVERGENCE, template, label.result_id());
        }
    }
}
