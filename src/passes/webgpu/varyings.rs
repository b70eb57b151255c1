//! The inputs and outputs that WGSL lacks, or wants in another form. The code goes on using such a variable, which
//! becomes Private.

use super::{built_in, built_in_member, fire_and_warn};
use crate::analysis::is_access_chain;
use crate::diagnostic::Error;
use crate::grammar::{BuiltIn, Capability, Decoration, ExecutionModel, Op, StorageClass, Version};
use crate::ir::{Id, Ids, Module, Operand, Operands, Section, StructPart};
use crate::passes::Context;
use crate::passes::hlsl::types;
use crate::passes::resources::paths::copy_pointee;
use crate::passes::resources::{give_member_decorations, member_suffix, variable_like};

/// More locations than any device has.
const MAX_PARTS: usize = 256;
const POINT_SIZE: &str = "WebGPU draws every point one pixel wide, so PointSize is not written";

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let is_varying = |&id: &Id| {
        m.op(id) == Op::Variable && matches!(m.storage_class(id), Some(StorageClass::Input | StorageClass::Output))
    };
    let is_drawing = |entry| matches!(m.stage(entry), ExecutionModel::Vertex | ExecutionModel::Fragment);
    let is_for_drawing = |&id: &Id| entries_listing(m, id).into_iter().all(is_drawing);
    for variable in m.section(Section::Globals).filter(is_varying).filter(is_for_drawing).collect::<Vec<_>>() {
        match built_in(m, variable) {
            Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance) => assume_zero(m, cx, variable),
            Some(BuiltIn::PointSize) if fire_and_warn(m, cx, "webgpu.point-size", variable, POINT_SIZE) => {
                make_private(m, variable, &[]);
            }
            Some(BuiltIn::ViewIndex) => make_unsigned(m, cx, variable),
            Some(_) => {}
            None if m.is_part_decorated(m.pointee(variable), StructPart::AnyMember, Decoration::BuiltIn) => {
                drop_point_size_member(m, cx, variable);
            }
            None => split(m, cx, variable).into_iter().for_each(|part| make_integers_flat(m, cx, part)),
        }
    }
    m.for_each_editable_instruction(types::mend);
    Ok(())
}

fn entries_listing(m: &Module, variable: Id) -> Ids {
    m.entry_points().filter(|&entry| m.args(entry).any(|listed| listed == variable)).collect()
}

fn assume_zero(m: &mut Module, cx: &mut Context, variable: Id) {
    let message = "WGSL has neither BaseVertex nor BaseInstance, so this one is taken to be 0: draw with a first \
        vertex and a first instance of 0";
    if fire_and_warn(m, cx, "webgpu.base", variable, message) {
        make_private(m, variable, &[]);
        let zero = m.null(m.pointee(variable));
        m.push_operands(variable, &[zero.into()]);
    }
}

fn drop_point_size_member(m: &mut Module, cx: &mut Context, block: Id) {
    let Some(member) = built_in_member(m, m.pointee(block), BuiltIn::PointSize) else { return };
    let is_its_pointer = |&id: &Id| {
        is_access_chain(m.op(id)) && m.base(id) == block && m.constant_index(m.first_index(id)) == Some(member)
    };
    let chains: Ids = m.functions().flat_map(|func| m.instructions(func)).filter(is_its_pointer).collect();
    if !chains.is_empty() && fire_and_warn(m, cx, "webgpu.point-size", chains[0], POINT_SIZE) {
        let stand_in = variable_like(m, block, m.pointee(chains[0]), "_point_size");
        entries_listing(m, block).into_iter().for_each(|entry| m.push_operands(entry, &[stand_in.into()]));
        make_private(m, stand_in, &[]);
        chains.into_iter().for_each(|chain| m.replace(chain, stand_in));
    }
}

fn make_unsigned(m: &mut Module, cx: &mut Context, variable: Id) {
    if m.is_signed(m.pointee(variable)) == Some(true)
        && cx.remarks.fire("webgpu.unsigned", &[variable], "WGSL's is unsigned")
    {
        let uint = m.uint_type(32);
        let unsigned = variable_like(m, variable, uint, "");
        make_private(m, variable, &[Part { variable: unsigned, path: Ids::new() }]);
    }
}

/// Vulkan asks this only of the fragment shader's side.
fn make_integers_flat(m: &mut Module, cx: &mut Context, variable: Id) {
    let is_vertex = |entry| m.stage(entry) == ExecutionModel::Vertex;
    if m.storage_class(variable) == Some(StorageClass::Output)
        && m.is_signed(m.pointee(variable)).is_some()
        && !m.is_decorated(variable, Decoration::Flat)
        && entries_listing(m, variable).into_iter().all(is_vertex)
        && cx.remarks.fire("webgpu.flat", &[variable], "WGSL wants an integer output to be Flat")
    {
        m.decorate(variable, Decoration::Flat, &[]);
    }
}

/// A variable of the interface that stands for what `path` leads to in a Private one.
struct Part {
    variable: Id,
    path: Ids,
}

/// Gives each scalar and vector in a matrix, an array or a struct a variable at its location. Returns the variables.
fn split(m: &mut Module, cx: &mut Context, whole: Id) -> Ids {
    let is_tied =
        m.has_capability(Capability::InterpolationFunction) || m.is_decorated(whole, Decoration::PerVertexKHR);
    if m.shape(m.pointee(whole)).is_some()
        || is_tied
        // Scalars that the module may only store cannot be in a Private variable.
        || !m.is_plain_data(m.pointee(whole))
        || !has_few_parts(m, m.pointee(whole))
        || !cx.remarks.fire("webgpu.varying", &[whole], "WGSL has only scalars and vectors at locations")
    {
        return Ids::from_slice(&[whole]);
    }
    let mut location = m.decoration_value(whole, Decoration::Location).unwrap_or(0);
    let (mut pending, mut parts) = (vec![Part { variable: whole, path: Ids::new() }], Vec::new());
    while let Some(part) = pending.pop() {
        let (variable, ty) = (part.variable, m.pointee(part.variable));
        location = m.decoration_value(variable, Decoration::Location).unwrap_or(location);
        m.undecorate(variable, Decoration::Location);
        if let Some(shape) = m.shape(ty) {
            m.decorate(variable, Decoration::Location, &[location]);
            location = location.saturating_add((shape.scalar.width() * shape.lanes).div_ceil(128));
            parts.push(part);
            continue;
        }
        for index in (0..m.member_count(ty).unwrap_or(0)).rev() {
            let member = variable_like(m, variable, m.member_type(ty, index), &member_suffix(m, ty, index));
            give_member_decorations(m, ty, index, member);
            let path = part.path.iter().copied().chain([m.uint_constant(index)]).collect();
            pending.push(Part { variable: member, path });
        }
        if variable != whole {
            m.remove(variable);
        }
    }
    make_private(m, whole, &parts);
    parts.iter().map(|part| part.variable).collect()
}

fn has_few_parts(m: &Module, ty: Id) -> bool {
    let mut pending = vec![ty];
    for _ in 0..MAX_PARTS {
        let Some(ty) = pending.pop() else { return true };
        match m.member_count(ty) {
            _ if m.shape(ty).is_some() => {}
            Some(count) if count as usize <= MAX_PARTS => pending.extend((0..count).map(|at| m.member_type(ty, at))),
            _ => return false,
        }
    }
    false
}

/// Takes a variable out of the interface. Inputs are copied from `parts` at the start, and outputs to them at each return.
fn make_private(m: &mut Module, variable: Id, parts: &[Part]) {
    let is_input = m.storage_class(variable) == Some(StorageClass::Input);
    let ty = m.pointer_type(StorageClass::Private, m.pointee(variable));
    m.set_type(variable, ty);
    m.set_operand(variable, 0, Operand::Lit(StorageClass::Private.0));
    for kind in m.decorations(variable).filter_map(|id| m.decoration_kind(id)).collect::<Vec<_>>() {
        m.undecorate(variable, kind);
    }
    for entry in entries_listing(m, variable) {
        m.push_operands(entry, &parts.iter().map(|part| part.variable.into()).collect::<Operands>());
        let Some(func) = m.as_function(m.entry_function(entry)).filter(|&func| !m.function(func).blocks.is_empty())
        else {
            continue;
        };
        let anchors: Ids = if is_input {
            Ids::from_slice(&[m.first_after_phis(m.entry_block(func))])
        } else {
            m.instructions(func).filter(|&id| m.op(id) == Op::Return).collect()
        };
        for (anchor, part) in anchors.into_iter().flat_map(|anchor| parts.iter().map(move |part| (anchor, part))) {
            let member = m.insert_chain(anchor, variable, &part.path);
            let (from, to) = if is_input { (part.variable, member) } else { (member, part.variable) };
            copy_pointee(m, anchor, from, to);
        }
    }
    if m.header.version < Version::V1_4 {
        m.retain_interfaces(|_, _, listed| listed != variable);
    }
}
