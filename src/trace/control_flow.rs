//! The control-flow graphs of a stage, for drawing.

use serde::{Serialize, Serializer};

use super::stage::Stage;
use crate::binary::{Instruction, Module};
use crate::grammar::Op;
use crate::text::literal_type;

/// The control-flow graph of a function that has a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FunctionGraph {
    /// That of its `OpFunction`.
    pub identity: u32,
    /// As in the text, such as `%main`.
    pub name: String,
    /// The entry block is first.
    pub blocks: Vec<Block>,
}

/// A node of a [`FunctionGraph`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Block {
    /// That of its `OpLabel`.
    pub identity: u32,
    /// As in the text.
    pub name: String,
    /// The index of the label in the stage's module.
    pub start: usize,
    /// The index past the terminator.
    pub end: usize,
    /// Those of the merge instruction, then those of the terminator.
    pub edges: Vec<Edge>,
}

/// An edge of a [`FunctionGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Edge {
    /// The target's position among the function's blocks.
    pub to: usize,
    /// How the block refers to it.
    pub kind: EdgeKind,
    /// For a case, its literal. It is serialized as a string, since JSON's readers round wide integers.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_text")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub value: Option<i128>,
}

fn as_text<S: Serializer>(value: &Option<i128>, serializer: S) -> Result<S::Ok, S::Error> {
    value.map(|value| value.to_string()).serialize(serializer)
}

/// The operand that an [`Edge`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EdgeKind {
    /// The target of `OpBranch`.
    Branch,
    /// The first target of `OpBranchConditional`.
    True,
    /// Its second.
    False,
    /// A target of `OpSwitch`.
    Case,
    /// Its default.
    Default,
    /// The merge block of a selection or a loop.
    Merge,
    /// The continue target of a loop.
    Continue,
}

pub fn graphs(stage: &Stage) -> Vec<FunctionGraph> {
    let module = &stage.module;
    let mut graphs: Vec<FunctionGraph> = Vec::new();
    for instruction in module.instructions() {
        let (index, identity) = (instruction.index(), stage.identities[instruction.index()]);
        let name = || stage.name(instruction.result_id());
        match (instruction.op(), graphs.last_mut()) {
            (Op::Function, _) => graphs.push(FunctionGraph { identity, name: name(), blocks: Vec::new() }),
            (Op::Label, Some(graph)) => {
                graph.blocks.push(Block { identity, name: name(), start: index, end: index + 1, edges: Vec::new() });
            }
            (op, Some(graph)) if op.is_terminator() => {
                graph.blocks.last_mut().into_iter().for_each(|block| block.end = index + 1);
            }
            _ => {}
        }
    }
    graphs.retain(|graph| !graph.blocks.is_empty());

    for FunctionGraph { blocks, .. } in &mut graphs {
        for at in 0..blocks.len() {
            let targets =
                (blocks[at].start..blocks[at].end).flat_map(|index| targets(module, module.instruction(index)));
            let edges = targets.filter_map(|(label, kind, value)| {
                let to = blocks.binary_search_by_key(&module.definition_index(label)?, |block| block.start).ok()?;
                Some(Edge { to, kind, value })
            });
            blocks[at].edges = edges.collect();
        }
    }
    graphs
}

/// Each label that the instruction names, with its role and, for a case, its literal.
fn targets(module: &Module, instruction: Instruction) -> Vec<(u32, EdgeKind, Option<i128>)> {
    let edge = |index, kind| (instruction.arg(index), kind, None);
    match instruction.op() {
        Op::SelectionMerge => vec![edge(0, EdgeKind::Merge)],
        Op::LoopMerge => vec![edge(0, EdgeKind::Merge), edge(1, EdgeKind::Continue)],
        Op::Branch => vec![edge(0, EdgeKind::Branch)],
        Op::BranchConditional => vec![edge(1, EdgeKind::True), edge(2, EdgeKind::False)],
        Op::Switch => {
            let (ty, operands) = (literal_type(module, instruction), Vec::from_iter(instruction.operands().skip(2)));
            let cases = operands.as_chunks().0.iter().map(|[literal, label]| {
                let mut text = Vec::new();
                ty.write(literal.words, &mut text);
                (label.words[0], EdgeKind::Case, String::from_utf8_lossy(&text).parse().ok())
            });
            [edge(1, EdgeKind::Default)].into_iter().chain(cases).collect()
        }
        _ => Vec::new(),
    }
}
