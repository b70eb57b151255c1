//! The built-ins of which a mesh shader has one for each primitive.

use rustc_hash::FxHashSet;

use super::{Subject, TYPE};
use crate::grammar::{BuiltIn, ExecutionMode, ExecutionModel};
use crate::validate::prelude::*;

rules! {
    PER_PRIMITIVE = "builtin.per-primitive",
        "In Vulkan, a mesh shader's per-primitive built-in is decorated PerPrimitiveEXT.";
    LENGTH = "builtin.primitive-count", "In Vulkan, a per-primitive built-in has OutputPrimitivesEXT elements.";
    TOPOLOGY = "builtin.topology", "In Vulkan, a mesh shader's indices are those of its output topology.";
    CULLED_TWICE = "builtin.cull-twice", "In Vulkan, an entry point has at most one CullPrimitiveEXT.";
}

/// The numbers of the VUIDs for the type, the decoration, and the length of a variable and of a block array.
fn vuids(builtin: BuiltIn) -> Option<[u16; 4]> {
    Some(match builtin {
        BuiltIn::PrimitiveId => [10595, 7040, 10596, 10597],
        BuiltIn::Layer => [10592, 7039, 10593, 10594],
        BuiltIn::ViewportIndex => [10601, 7060, 10602, 10603],
        BuiltIn::PrimitiveShadingRateKHR => [10598, 7059, 10599, 10600],
        BuiltIn::CullPrimitiveEXT => [7036, 7038, 10589, 10590],
        _ => return None,
    })
}

/// For a per-primitive built-in that a mesh shader uses.
pub(super) fn check_type(subject: &Subject) -> Check {
    let Some([type_vuid, decoration_vuid, ..]) = vuids(subject.builtin) else { return Ok(()) };
    let Subject { cx, data, target, .. } = *subject;
    let scalar = if data.op == Op::TypeArray { cx.element(data) } else { data };
    let (op, name) = match subject.builtin {
        BuiltIn::CullPrimitiveEXT => (Op::TypeBool, "Booleans"),
        _ => (Op::TypeInt, "integers"),
    };
    let is_arranged = scalar != data || cx.is_decorated(target.result_id(), Decoration::Block);
    if scalar.op != op || !is_arranged {
        let fault = "must be an array of {}, or one of them in an array of blocks, but is {type}";
        subject.fail(target, TYPE, type_vuid, fault, &[name.into(), data.into()])?;
    }
    if !subject.has(Decoration::PerPrimitiveEXT) {
        let fault = "must also be decorated PerPrimitiveEXT in a mesh shader";
        subject.fail(target, PER_PRIMITIVE, decoration_vuid, fault, &[])?;
    }
    Ok(())
}

/// Holds a variable that carries the built-in to the modes of the mesh shaders that list it. `culled` has the
/// entry points already seen to list a CullPrimitiveEXT.
pub(super) fn check_variable(subject: &Subject, variable: Instruction, culled: &mut FxHashSet<usize>) -> Check {
    let Subject { cx, target, builtin, .. } = *subject;
    let is_member = subject.applied.member.is_some();
    let (topology, length_vuid) = match (builtin, vuids(builtin)) {
        (BuiltIn::PrimitivePointIndicesEXT, _) => (Some((ExecutionMode::OutputPoints, 7042)), 7046),
        (BuiltIn::PrimitiveLineIndicesEXT, _) => (Some((ExecutionMode::OutputLinesEXT, 7048)), 7052),
        (BuiltIn::PrimitiveTriangleIndicesEXT, _) => (Some((ExecutionMode::OutputTrianglesEXT, 7054)), 7058),
        (_, Some(vuids)) => (None, vuids[2 + usize::from(is_member)]),
        _ => return Ok(()),
    };
    let array = if is_member && topology.is_none() { cx.element(cx.result_type(variable)) } else { subject.data };
    let is_mesh = |user: &Instruction| user.op() == Op::EntryPoint && user.stage() == ExecutionModel::MeshEXT;
    for entry in cx.users(variable.result_id()).filter(is_mesh) {
        if let Some((mode, number)) = topology.filter(|&(mode, _)| !cx.has_mode(entry.entry_function(), mode)) {
            subject.fail(
                target,
                TOPOLOGY,
                number,
                "needs {id} to have the execution mode {}",
                &[entry.entry_function().into(), mode.into()],
            )?;
        }
        let length = if array.op == Op::TypeArray { array.count } else { 0 };
        let limit = cx.mode(entry.entry_function(), ExecutionMode::OutputPrimitivesEXT).map(|mode| mode.arg(2));
        if let Some(limit) = limit.filter(|&limit| length != 0 && limit != length) {
            let fault = "is in an array of {}, but OutputPrimitivesEXT is {}";
            subject.fail(target, LENGTH, length_vuid, fault, &[length.into(), limit.into()])?;
        }
        if builtin == BuiltIn::CullPrimitiveEXT && !culled.insert(entry.index()) {
            subject.fail(
                target,
                CULLED_TWICE,
                10591,
                "is twice in the interface of {id}",
                &[entry.entry_function().into()],
            )?;
        }
    }
    Ok(())
}
