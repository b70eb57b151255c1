//! Blocks, their order, phis, constructs and dominance.

use super::{Verdict, require};
use crate::analysis::Cfg;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module, Operand};

pub fn verify(m: &Module, func: Func, cfg: &mut Cfg) -> Verdict {
    let blocks = &m.function(func).blocks;
    let is_own = |block: Id| blocks.get(m.position(block)) == Some(&block) && !m.is_dead(block);
    for &block in blocks {
        require(is_own(block), block, "the blocks have not been ordered")?;
        require(m.op(m.terminator(block)).is_terminator(), block, "it has no terminator")?;
        let named = [m.merge_block(block), m.continue_target(block)].into_iter().filter(|named| !named.is_none());
        require(m.successors(block).chain(named).all(is_own), block, "it names a block that is not in the function")?;
    }
    cfg.compute(m, func);
    let mut is_merge = vec![false; blocks.len()];
    let mut defined = vec![false; m.id_limit()];
    for &block in blocks {
        if m.is_structured() {
            construct(m, block, &mut is_merge)?;
        }
        layout(m, block)?;
        for phi in m.phis(block) {
            edges(m, cfg, blocks, phi)?;
        }
        for id in m.body(block) {
            operands(m, cfg, func, &defined, id)?;
            defined[id.index()] = true;
        }
    }
    Ok(())
}

fn layout(m: &Module, block: Id) -> Verdict {
    let mut previous = Op::Label;
    for id in m.body(block) {
        require(m.block_of(id) == block && !m.is_dead(id), id, "it is linked into a block that is not its own")?;
        let is_variable = |op| matches!(op, Op::Variable | Op::UntypedVariableKHR);
        let is_in_place = match m.op(id) {
            Op::Phi => matches!(previous, Op::Label | Op::Phi),
            op if is_variable(op) => m.position(block) == 0 && (previous == Op::Label || is_variable(previous)),
            _ => !previous.is_terminator(),
        };
        require(is_in_place, id, "it is out of place in its block")?;
        previous = m.op(id);
    }
    Ok(())
}

fn construct(m: &Module, block: Id, is_merge: &mut [bool]) -> Verdict {
    let (merge, branch) = (m.merge_instruction(block), m.op(m.terminator(block)));
    let goes_back = |&target: &Id| m.position(target) <= m.position(block);
    require(
        m.successors(block).filter(goes_back).all(|target| m.is_loop_header(target)),
        block,
        "it goes back to no loop",
    )?;
    if merge.is_none() {
        return require(branch != Op::Switch, block, "its switch has no merge block");
    }
    let is_loop = m.is_loop_header(block);
    let suits = branch == Op::BranchConditional || branch == if is_loop { Op::Branch } else { Op::Switch };
    require(suits, merge, "it does not suit its block's terminator")?;
    let end = m.position(m.merge_block(block));
    let continues_inside = !is_loop || (m.position(block)..end).contains(&m.position(m.continue_target(block)));
    require(end > m.position(block) && continues_inside, merge, "its construct is not one run of blocks")?;
    require(!std::mem::replace(&mut is_merge[end], true), merge, "another header has the same merge block")
}

fn edges(m: &Module, cfg: &Cfg, blocks: &[Id], phi: Id) -> Verdict {
    let mut sources: Vec<usize> = m.incoming(phi).map(|(_, from)| m.position(from)).collect();
    sources.sort_unstable();
    let is_own = |(_, from): (Id, Id)| blocks.get(m.position(from)) == Some(&from);
    let is_complete = m.incoming(phi).all(is_own) && cfg.predecessors(m.position(m.block_of(phi))).eq(sources);
    require(is_complete, phi, "it does not have one value for each predecessor")
}

fn operands(m: &Module, cfg: &Cfg, func: Func, defined: &[bool], id: Id) -> Verdict {
    for (index, operand) in m.operands(id).enumerate() {
        let Operand::Id(value) = operand else { continue };
        if m.is_global(value) || m.op(value) == Op::Label {
            continue;
        }
        let home = m.block_of(value);
        let owner = if m.op(home) == Op::Label { m.block_of(home) } else { home };
        require(owner == m.function(func).def, id, "an operand belongs to another function")?;
        let is_phi = m.op(id) == Op::Phi;
        let block = if is_phi { m.arg(id, index + 1) } else { m.block_of(id) };
        let comes_first = is_phi || home != block || defined[value.index()];
        let dominates = !cfg.can_run(m.position(block)) || cfg.is_available(m, value, m.position(block));
        require(comes_first && dominates, id, "an operand is not defined on every path to it")?;
        require(m.op(value) != Op::SampledImage || home == block, id, "it uses a sampled image of another block")?;
    }
    Ok(())
}
