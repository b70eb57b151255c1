//! What a logical pointer that is chosen at run time may point to.

use super::chains::Chain;
use super::logical_pointers::is_logical;
use super::origins::origins;
use crate::validate::context::{Lists, NONE, Search};
use crate::validate::prelude::*;

rules! {
    ARRAY_LENGTH = "variable-pointer.array-length", "OpArrayLength does not take a variable pointer.";
    BLOCK_ARRAY = "variable-pointer.block-array", "A variable pointer does not point to an array of blocks.";
    MATRIX = "variable-pointer.matrix", "A variable pointer does not point to, or into, a matrix.";
    ONE_BUFFER = "variable-pointer.one-buffer",
        "Without VariablePointers, the pointers chosen between are into one buffer.";
}

/// `sources` are the indices of the instructions that make variable pointers.
pub fn check(cx: &Context, sources: Vec<u32>) {
    let count = cx.module.len() * 2;
    let flows = Lists::new(count, &flows(cx));
    let variable = Search::new(count, &flows, &sources);
    let feeding = Search::new(count, &flows.reversed(count), &sources);
    let is_variable = |id| cx.module.definition_index(id).is_some_and(|index| variable.reaches(index as u32));
    for inst in cx.module.instructions() {
        let (index, result) = (inst.index() as u32, cx.result_type(inst));
        match inst.op() {
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let id = inst.arg(usize::from(inst.op() != Op::ArrayLength));
                verify!(cx, inst, !is_variable(id), ARRAY_LENGTH, "{op} cannot take the variable pointer {def}", id);
            }
            Op::Load | Op::Store if is_variable(inst.pointer()) && cx.type_of(inst.pointer()).op != Op::TypePointer => {
                let data = if inst.op() == Op::Load { result } else { cx.type_of(inst.stored_value()) };
                let template = "{type} is or holds a matrix, so it cannot go through the variable pointer {def}";
                verify!(cx, inst, !data.contains(Contents::MATRIX), MATRIX, template, data, inst.pointer());
            }
            _ => {}
        }
        let pointee = cx.element(result);
        if variable.reaches(index)
            && is_logical(result)
            && pointee.contains(Contents::MATRIX)
            && cx.is_first(MATRIX, pointee.id)
        {
            _ = fail!(
                cx,
                inst,
                MATRIX,
                "a variable pointer cannot point to {type}, which is or holds a matrix",
                pointee
            );
        }
        let is_choice = matches!(inst.op(), Op::Select | Op::Phi) && result.op == Op::TypeUntypedPointerKHR;
        let holds_blocks = |ty: &&Type| ty.is_array() && cx.is_block(cx.element(ty));
        let chosen = inst.used_ids().filter(|_| is_choice).filter_map(|id| cx.variable(id)).map(|it| cx.data_type(it));
        if variable.reaches(index)
            && let Some(pointee) = chosen.chain([pointee]).find(holds_blocks)
        {
            _ = fail!(cx, inst, BLOCK_ARRAY, "a variable pointer cannot point to {def}, an array of blocks", pointee);
        }
        if let Some(chain) = Chain::of(inst).filter(|_| variable.reaches(index) || feeding.reaches(index))
            && let Some(matrix) = chain
                .steps(cx)
                .take(chain.indexes.len() + usize::from(chain.base_type.is_some()))
                .find(|ty| ty.op == Op::TypeMatrix)
        {
            let template = "{id} points at or into the matrix {type}, so it cannot be a variable pointer";
            _ = fail!(cx, inst, MATRIX, template, inst.result_id(), matrix);
        }
    }
    if !cx.has(Capability::VariablePointers) {
        one_buffer(cx, &flows);
    }
}

/// Where pointers go. Node `i` is instruction `i`'s result, and node `len + i` is the pointer kept in that memory.
fn flows(cx: &Context) -> Vec<(u32, u32)> {
    let (origins, mut edges) = (origins(cx), Vec::new());
    let node = |id| cx.module.definition_index(id).unwrap_or(0) as u32;
    let cell = |id| cx.module.len() as u32 + origins[node(id) as usize];
    let is_pointer = |id| is_logical(cx.type_of(id));
    for inst in cx.module.instructions() {
        let (own, gives_pointer) = (inst.index() as u32, is_logical(cx.result_type(inst)));
        match inst.op() {
            Op::Load if gives_pointer => edges.push((cell(inst.pointer()), own)),
            Op::Store if is_pointer(inst.stored_value()) => {
                edges.push((node(inst.stored_value()), cell(inst.pointer())))
            }
            Op::Variable | Op::UntypedVariableKHR => {
                edges.extend(inst.used_ids().filter(|&id| is_pointer(id)).map(|id| (node(id), cell(inst.result_id()))));
            }
            Op::ReturnValue if is_pointer(inst.returned_value()) => {
                edges.extend(
                    cx.function_of(inst).map(|function| (node(inst.returned_value()), function.inst.index() as u32)),
                );
            }
            Op::FunctionCall => {
                let callee = node(inst.called_function());
                edges.extend(gives_pointer.then_some((callee, own)));
                let body = (callee as usize + 1..cx.module.len()).map(|index| cx.at(index));
                let parameters =
                    body.take_while(|it| it.op() != Op::Label).filter(|it| it.op() == Op::FunctionParameter);
                for (&argument, parameter) in inst.args()[1..].iter().zip(parameters).filter(|(id, _)| is_pointer(**id))
                {
                    let (outer, inner) = (cell(argument), cell(parameter.result_id()));
                    edges.extend([(node(argument), parameter.index() as u32), (outer, inner), (inner, outer)]);
                }
            }
            _ if gives_pointer => edges.extend(inst.used_ids().filter(|&id| is_pointer(id)).map(|id| (node(id), own))),
            _ => {}
        }
    }
    edges
}

fn one_buffer(cx: &Context, flows: &Lists<u32>) {
    // Up to two of the variables that each node may point into.
    let mut targets = vec![[NONE; 2]; cx.module.len() * 2];
    let variables = cx.with_op(super::variables::is_variable);
    let mut work: Vec<_> = variables.map(|inst| (inst.index() as u32, inst.result_id())).collect();
    while let Some((node, variable)) = work.pop() {
        let known = &mut targets[node as usize];
        if !known.contains(&variable)
            && let Some(free) = known.iter_mut().find(|slot| **slot == NONE)
        {
            *free = variable;
            work.extend(flows.get(node as usize).iter().map(|&next| (next, variable)));
        }
    }
    for inst in cx.with_op(|op| matches!(op, Op::Select | Op::Phi)) {
        let [first, second] = targets[inst.index()];
        let template =
            "{op} may point into {def} or {def}; choosing between buffers needs the VariablePointers capability";
        verify!(cx, inst, second == NONE || !cx.is_first(ONE_BUFFER, first), ONE_BUFFER, template, first, second);
    }
}
