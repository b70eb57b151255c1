//! Arm's data graphs: their types, entry points, inputs, outputs and debug info.

use rustc_hash::{FxHashMap, FxHashSet};

use super::extended::{literal, sibling};
use super::signature::*;
use crate::grammar::{ExtSet, GraphDebugInfoOp as D};
use crate::validate::prelude::*;

rules! {
    DECLARATION = "graph.declaration",
        "A graph type has its inputs and at least one output, each a tensor or an array of them.";
    TYPES = "graph.type", "A graph, its constants, its inputs and its outputs have the types that it declares.";
    INTERFACE = "graph.interface", "A graph entry point has a UniformConstant variable for each input and output.";
    DUPLICATE = "graph.duplicate", "Graph constants, entry point names, inputs and outputs are each declared once.";
    INPUT = "graph.input-index" ["OpGraphInputARM-09931"], "In Vulkan, a graph input is selected by constants.";
    OUTPUT = "graph.output-index" ["OpGraphSetOutputARM-09932"], "In Vulkan, a graph output is selected by constants.";
    DEBUG = "graph.debug-info", "The operands of graph debug info describe a graph, its operations and its tensors.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::TypeGraphARM => {
            let (inputs, ports) = (inst.arg(0), &inst.args()[1..]);
            let template = "{op} has {} inputs and needs an output, but lists {} types";
            require!(cx, inst, ports.len() > inputs as usize, DECLARATION, template, inputs, ports.len());
            for &port in ports {
                let template = "a graph's inputs and outputs are tensors or arrays of them, but one is {type}";
                require!(cx, inst, holds_tensors(cx, cx.ty(port)), DECLARATION, template, port);
            }
            Ok(())
        }
        Op::GraphConstantARM => check_result(cx, inst, TYPES, &opaque(Op::TypeTensorARM)),
        Op::GraphARM => check_result(cx, inst, TYPES, &opaque(Op::TypeGraphARM)),
        Op::GraphEntryPointARM => check_entry_point(cx, inst),
        _ => Ok(()),
    }
}

fn holds_tensors(cx: &Context, ty: &Type) -> bool {
    (if ty.is_array() { cx.element(ty) } else { ty }).op == Op::TypeTensorARM
}

fn check_entry_point(cx: &Context, inst: Instruction) -> Check {
    let Some(graph) = cx.def_if(inst.arg(0), Op::GraphARM) else {
        bail!(cx, inst, INTERFACE, "the Graph of {op} must be an OpGraphARM, but is {def}", inst.arg(0));
    };
    let Some(ports) = cx.def_if(graph.type_id(), Op::TypeGraphARM).map(|ty| &ty.args()[1..]) else { return Ok(()) };
    let interface = inst.used_ids().skip(1);
    let listed = interface.clone().count();
    let template = "{def} has {} inputs and outputs, but {op} lists {}";
    require!(cx, inst, listed == ports.len(), INTERFACE, template, inst.arg(0), ports.len(), listed);
    for (id, &port) in interface.zip(ports) {
        let Some(def) = cx.def(id) else { continue };
        let is_variable = def.op() == Op::Variable && def.declared_class() == StorageClass::UniformConstant;
        let template = "{id} is in a graph's interface, so it must be a UniformConstant variable";
        require!(cx, def, is_variable, INTERFACE, template, id, related(inst, "listed here"));
        let template = "the graph takes {type} there, but {op} lists {value}";
        require!(cx, inst, cx.type_of(id).element == port, INTERFACE, template, port, id);
    }
    Ok(())
}

/// The inputs or outputs of one graph that have been seen: for each index, the elements, with `None` for the whole.
type Ports = FxHashMap<(Op, u64), FxHashSet<Option<u64>>>;

pub fn check_module(cx: &Context) {
    if !cx.has(Capability::GraphARM) {
        return;
    }
    let (mut constants, mut names, mut ports) = (FxHashSet::default(), FxHashSet::default(), Ports::default());
    let mut graph = None;
    // For each instruction, the id of the graph that holds it.
    let mut owners = Vec::with_capacity(cx.module.len());
    for inst in cx.module.instructions() {
        match inst.op() {
            Op::GraphConstantARM => {
                let template = "another graph constant has the GraphConstantID {}";
                verify!(cx, inst, constants.insert(inst.arg(0)), DUPLICATE, template, inst.arg(0));
            }
            Op::GraphEntryPointARM => {
                let template = "another graph entry point is named \"{}\"";
                verify!(cx, inst, names.insert(inst.string(1)), DUPLICATE, template, &inst.string(1));
            }
            Op::GraphARM => (graph, ports) = (Some(inst), Ports::default()),
            Op::GraphEndARM => graph = None,
            Op::GraphInputARM | Op::GraphSetOutputARM if !cx.touches_faulty(inst) => {
                if let Some(ty) = graph.and_then(|graph| cx.def_if(graph.type_id(), Op::TypeGraphARM)) {
                    _ = check_port(cx, inst, ty, &mut ports);
                }
            }
            _ => {}
        }
        owners.push(graph.map_or(0, Instruction::result_id));
    }
    let is_operation = |inst: &Instruction| is_debug(*inst, D::DebugOperation);
    for inst in cx.module.instructions().filter(is_operation).filter(|inst| !cx.touches_faulty(*inst)) {
        let described = cx.def(inst.arg(2)).map_or(0, |debug| debug.arg(2));
        verify!(cx, inst, inst.args().len() > 4, DEBUG, "{op} must describe at least one instruction");
        for &id in &inst.args()[4..] {
            let is_inside = cx.module.definition_index(id).is_some_and(|index| owners[index] == described);
            verify!(cx, inst, is_inside, DEBUG, "{op} describes {def}, which is not in the graph {id}", id, described);
        }
    }
}

fn check_port(cx: &Context, inst: Instruction, graph_type: Instruction, seen: &mut Ports) -> Check {
    let all = &graph_type.args()[1..];
    let (inputs, outputs) = all.split_at(all.len().min(graph_type.arg(0) as usize));
    let (declared, first, rule, data) = match inst.op() {
        Op::GraphInputARM => (inputs, 0, INPUT, inst.type_id()),
        _ => (outputs, 1, OUTPUT, cx.arg_type(inst, 0).id),
    };
    for index in first..inst.args().len().min(first + 2) {
        check_operand(cx, inst, TYPES, index, &I32)?;
        if cx.is_vulkan() {
            check_operand(cx, inst, rule, index, &ANY.constant())?;
        }
    }
    let Some(index) = cx.constant(inst.arg(first)) else { return Ok(()) };
    let Some(mut ty) = declared.get(index as usize).map(|&id| cx.ty(id)) else {
        let template = "{op} has the index {}, but {def} declares {}";
        return fail!(cx, inst, TYPES, template, index, graph_type.result_id(), declared.len());
    };
    let element_id = inst.args().get(first + 1);
    let element = element_id.and_then(|&id| cx.constant(id));
    if element_id.is_some() {
        require!(cx, inst, ty.is_array(), TYPES, "{op} has an ElementIndex, but {type} is no array", ty);
        let exists = ty.count == 0 || element.is_none_or(|element| element < ty.count.into());
        let template = "{op} has the ElementIndex {}, but {def} has {}";
        require!(cx, inst, exists, TYPES, template, element.unwrap_or(0), ty, ty.count);
        ty = cx.element(ty);
    }
    require!(cx, inst, ty.id == data, TYPES, "the graph declares {type} there, but {op} has {type}", ty, data);
    if element_id.is_some() == element.is_some() {
        let elements = seen.entry((inst.op(), index)).or_default();
        let is_free = elements.is_empty() || (element.is_some() && !elements.contains(&None));
        let template = "an earlier {op} already covers the index {}";
        require!(cx, inst, elements.insert(element) && is_free, DUPLICATE, template, index);
    }
    Ok(())
}

fn is_debug(inst: Instruction, op: D) -> bool {
    inst.op().is_ext_inst() && inst.ext_set() == Some(ExtSet::GraphDebugInfo) && inst.ext_number() == op.0
}

pub fn check_debug_info(cx: &Context, inst: Instruction) -> Check {
    check_result(cx, inst, DEBUG, &VOID)?;
    let (subject, ty) = (inst.arg(2), cx.arg_type(inst, 2));
    let (holds, needed) = match D(inst.ext_number()) {
        D::DebugGraph => (cx.op_of(subject) == Op::GraphARM, "an OpGraphARM"),
        D::DebugOperation => (sibling(cx, inst, subject).is_some_and(|it| is_debug(it, D::DebugGraph)), "a DebugGraph"),
        D::DebugTensor if inst.args().len() > 4 => {
            let template = "the Index of {op} must be a 32-bit unsigned OpConstant, but is {def}";
            require!(cx, inst, literal(cx, inst.arg(4)).is_some(), DEBUG, template, inst.arg(4));
            (ty.is_struct() || (ty.is_array() && holds_tensors(cx, ty)), "a composite of tensors, as there is an Index")
        }
        D::DebugTensor => (ty.op == Op::TypeTensorARM, "a tensor, as there is no Index"),
        _ => return Ok(()),
    };

    require!(cx, inst, holds, DEBUG, "the {operand} of {op} must be {}, but is {def}", 2, needed, subject);
    let template = "the Name of {op} must be an OpString, but is {def}";
    require!(cx, inst, cx.op_of(inst.arg(3)) == Op::String, DEBUG, template, inst.arg(3));
    Ok(())
}
