//! What a stage writes to each lane of its outputs.

use super::Stage;
use super::accesses::Access;
use super::ports::{Leaf, Path, Port, lane_bit};
use crate::analysis::{Behaviour, Cfg, effects};
use crate::grammar::{ExecutionModel, Op};
use crate::ir::{Id, IdMap, Module};

/// How many instructions are looked through for the origin of a value.
const MAX_STEPS: usize = 256;

/// Where a scalar comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Constant(u64),
    /// A value, and the way to the scalar inside it.
    Part(Id, Path),
}

/// Each store to one lane, in the order of the code: its stretch, its vertex and its value. Two lanes with the same
/// history hold the same whenever the next stage can see them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct History(Vec<(u32, Id, Origin)>);

pub struct Writes<'s> {
    m: &'s Module,
    /// For each store, a number for the stretch of a block that it is in. Nothing in a stretch emits a vertex, waits
    /// for other invocations, or calls a function, whose own stores would come between.
    stretches: IdMap<u32>,
    /// In a vertex shader, the blocks that every invocation runs.
    certain_blocks: Option<Vec<Id>>,
}

impl<'s> Writes<'s> {
    pub fn new(stage: &'s Stage) -> Self {
        let m = &stage.module;
        let (mut stretches, mut stretch) = (IdMap::default(), 0);
        for id in m.functions().flat_map(|func| m.instructions(func)) {
            match m.op(id) {
                Op::Store => _ = stretches.insert(id, stretch),
                Op::FunctionCall => stretch += 1,
                op if op.is_terminator() || effects(m, id).is(Behaviour::REQUIRED) => stretch += 1,
                _ => {}
            }
        }
        Self { m, stretches, certain_blocks: (stage.model() == ExecutionModel::Vertex).then(|| certain_blocks(stage)) }
    }

    /// The port must be divisible. A lane that is never written has none.
    pub fn history(&self, port: &Port, leaf: &Leaf, lane: u32) -> Option<History> {
        let m = self.m;
        let entry = |store: &Access| {
            let whole_path = leaf.path.iter().copied().chain((leaf.width > 1).then_some(lane));
            let origin = origin(m, m.stored_value(store.id), whole_path.skip(store.path.len()).collect());
            (self.stretches.get(store.id).unwrap_or(0), store.vertex, origin)
        };
        let all: Vec<_> = self.stores(port, leaf, lane).map(entry).collect();
        (!all.is_empty()).then_some(History(all))
    }

    /// The bits that the lane has wherever it is defined.
    pub fn constant(&self, port: &Port, leaf: &Leaf, lane: u32, History(history): &History) -> Option<u64> {
        let Origin::Constant(bits) = history[0].2 else { return None };
        // WebGL and WebGPU make zero of what a vertex shader leaves unwritten, and its author may rely on that.
        let is_certain =
            |blocks: &Vec<Id>| self.stores(port, leaf, lane).any(|store| blocks.contains(&self.m.block_of(store.id)));
        let is_never_zeroed = bits == 0 || self.certain_blocks.as_ref().is_none_or(is_certain);
        (is_never_zeroed && history.iter().all(|(.., origin)| *origin == Origin::Constant(bits))).then_some(bits)
    }

    fn stores<'a>(&'a self, port: &'a Port, leaf: &'a Leaf, lane: u32) -> impl Iterator<Item = &'a Access> {
        let stores = port.uses.accesses.iter().filter(|access| self.m.op(access.id) == Op::Store);
        stores.filter(move |store| leaf.lanes_at(&store.path) & lane_bit(lane) != 0)
    }
}

/// The blocks of the entry point's function that dominate all its returns.
fn certain_blocks(stage: &Stage) -> Vec<Id> {
    let m = &stage.module;
    let is_ordered = |func: &_| !m.function(*func).frozen && !m.function(*func).blocks.is_empty();
    let Some(func) = m.as_function(m.entry_function(stage.entry)).filter(is_ordered) else { return Vec::new() };
    let (blocks, mut cfg) = (&m.function(func).blocks, Cfg::default());
    cfg.compute(m, func);
    let returns = (0..blocks.len()).filter(|&at| cfg.can_run(at) && m.op(m.terminator(blocks[at])).is_return());
    let last = returns.reduce(|a, b| cfg.common_dominator(a, b));
    std::iter::successors(last, |&at| cfg.dominator(at)).map(|at| blocks[at]).collect()
}

/// Follows the scalar at `path` in `value` back through the instructions that only move it.
fn origin(m: &Module, mut value: Id, mut path: Path) -> Origin {
    for _ in 0..MAX_STEPS {
        if let Some(bits) = m.constant_bits(value).or((m.op(value) == Op::ConstantNull).then_some(0)) {
            return Origin::Constant(bits);
        }
        let Some(earlier) = step_back(m, value, &path) else { break };
        (value, path) = earlier;
    }
    Origin::Part(value, path)
}

fn step_back(m: &Module, value: Id, path: &[u32]) -> Option<(Id, Path)> {
    let literals: Path = m.lits(value).collect();
    match (m.op(value), path) {
        (Op::CopyObject, _) => Some((m.source(value), path.into())),
        (Op::CompositeExtract, _) => Some((m.extracted_from(value), literals.iter().chain(path).copied().collect())),
        (Op::CompositeInsert, _) => Some(
            path.strip_prefix(&literals[..])
                .map_or((m.inserted_into(value), path.into()), |rest| (m.inserted_value(value), rest.into())),
        ),
        (Op::VectorShuffle, &[lane]) => lane_among(m, value, *literals.get(lane as usize)?),
        (Op::CompositeConstruct | Op::ConstantComposite, &[lane]) if m.op(m.ty(value)) == Op::TypeVector => {
            lane_among(m, value, lane)
        }
        (Op::CompositeConstruct | Op::ConstantComposite, [member, rest @ ..]) if m.lists_members(value) => {
            Some((m.arg(value, *member as usize), rest.into()))
        }
        _ => None,
    }
}

/// Finds a lane among the scalars and vectors that are the operands of `value`, laid end to end.
fn lane_among(m: &Module, value: Id, mut lane: u32) -> Option<(Id, Path)> {
    for part in m.args(value) {
        let width = m.shape(m.ty(part))?.lanes;
        if lane < width {
            return Some((part, Path::from_iter((width > 1).then_some(lane))));
        }
        lane -= width;
    }
    None
}
