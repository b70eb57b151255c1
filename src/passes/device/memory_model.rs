//! Moves a shader from the GLSL450 memory model to Vulkan's, where each access says what Coherent and Volatile said of
//! the memory. A module with another model, or with physical addresses, stays as it is.

use crate::analysis::{CallGraph, MemoryOperands, Qualifiers, add_texel_operand, is_atomic};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{
    AddressingModel, Capability, Decoration, ExecutionModel, GlslOp, ImageOperands, MemoryAccess, MemoryModel,
    MemorySemantics, Op, Scope, StorageClass,
};
use crate::ir::{Ext, Flags, Id, Ids, Module, Operand, Section};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let model = m.memory_model();
    if m.lit(model, 1) != MemoryModel::GLSL450.0 {
        return Ok(());
    }
    if let Some(obstacle) = obstacle(m) {
        let message = format!("the memory model stays GLSL450, since the module has {obstacle}");
        cx.warnings.push(Diagnostic::warning("pass.skipped", message));
        return Ok(());
    }
    super::require_1_3(m, cx, "the Vulkan memory model")?;
    cx.remarks.fired("memory-model.upgrade", &[model], "each access now says how others see it");
    m.set_operand(model, 1, Operand::Lit(MemoryModel::Vulkan.0));
    m.add_capability(Capability::VulkanMemoryModel);
    m.add_extension("SPV_KHR_vulkan_memory_model");
    let graph = CallGraph::new(m);
    let declared = Qualifiers::new(m, &graph);
    for func in m.all_functions() {
        m.for_each_instruction(func, |m, id| upgrade(m, &declared, id));
    }
    order_patch_outputs(m, &graph);
    let is_qualifier = |&id: &Id| matches!(m.decoration_kind(id), Some(Decoration::Coherent | Decoration::Volatile));
    m.section(Section::Decorations).filter(is_qualifier).collect::<Ids>().into_iter().for_each(|id| m.remove(id));
    cx.forget_facts(m);
    Ok(())
}

fn obstacle(m: &Module) -> Option<&'static str> {
    if m.addressing_model(m.memory_model()) != AddressingModel::Logical {
        Some("physical addresses")
    } else if m.has_capability(Capability::CooperativeMatrixNV) {
        Some("NVIDIA's cooperative matrices")
    } else {
        m.functions().any(|func| m.function(func).has_opaque).then_some("an instruction that is not known")
    }
}

fn upgrade(m: &mut Module, declared: &Qualifiers, id: Id) {
    match m.op(id) {
        Op::Load => upgrade_access(m, declared, id, 0, MemoryAccess::MakePointerVisible),
        Op::Store => upgrade_access(m, declared, id, 0, MemoryAccess::MakePointerAvailable),
        Op::CopyMemory | Op::CopyMemorySized => {
            upgrade_access(m, declared, id, 0, MemoryAccess::MakePointerAvailable);
            upgrade_access(m, declared, id, 1, MemoryAccess::MakePointerVisible);
        }
        Op::ImageRead | Op::ImageSparseRead => upgrade_texel(m, declared, id, ImageOperands::MakeTexelVisible),
        Op::ImageWrite => upgrade_texel(m, declared, id, ImageOperands::MakeTexelAvailable),
        Op::ControlBarrier => upgrade_order(m, id, 1, false),
        Op::MemoryBarrier => upgrade_order(m, id, 0, false),
        op if is_atomic(op) => upgrade_order(m, id, 1, declared.of(m, m.pointer(id)).contains(Flags::VOLATILE)),
        _ if matches!(m.ext(id), Some(Ext::Glsl(GlslOp::Modf | GlslOp::Frexp))) => {
            let pointer = m.arg(id, 3);
            if !declared.of(m, pointer).is_empty() || m.storage_class(pointer) == Some(StorageClass::Workgroup) {
                let store = store_second_result(m, id);
                upgrade_access(m, declared, store, 0, MemoryAccess::MakePointerAvailable);
            }
        }
        _ => {}
    }
}

fn upgrade_access(m: &mut Module, declared: &Qualifiers, id: Id, operand: usize, sharing: MemoryAccess) {
    use StorageClass as S;
    let pointer = m.arg(id, operand);
    let qualifiers = declared.of(m, pointer);
    let scope = match m.storage_class(pointer) {
        // Under GLSL450 it is coherent without saying so.
        Some(S::Workgroup) => Some(Scope::Workgroup),
        Some(S::Uniform | S::StorageBuffer | S::Image) if qualifiers.contains(Flags::COHERENT) => {
            Some(Scope::QueueFamily)
        }
        _ => None,
    };
    if let Some(scope) = scope {
        let scope = m.uint_constant(scope.0);
        MemoryOperands::add(m, id, operand, sharing, Some(scope));
        MemoryOperands::add(m, id, operand, MemoryAccess::NonPrivatePointer, None);
    }
    if qualifiers.contains(Flags::VOLATILE) {
        MemoryOperands::add(m, id, operand, MemoryAccess::Volatile, None);
    }
}

fn upgrade_texel(m: &mut Module, declared: &Qualifiers, id: Id, sharing: ImageOperands) {
    let qualifiers = declared.of(m, m.image(id));
    if qualifiers.contains(Flags::COHERENT) {
        let scope = m.uint_constant(Scope::QueueFamily.0);
        add_texel_operand(m, id, sharing, Some(scope));
        add_texel_operand(m, id, ImageOperands::NonPrivateTexel, None);
    }
    if qualifiers.contains(Flags::VOLATILE) {
        add_texel_operand(m, id, ImageOperands::VolatileTexel, None);
    }
}

/// Passes a constant operand through `change`.
fn change_constant(m: &mut Module, id: Id, operand: usize, change: &dyn Fn(u32) -> u32) {
    if let Some(old) = m.constant_bits(m.arg(id, operand)) {
        let new = m.constant(m.ty(m.arg(id, operand)), &[change(old as u32).into()]);
        m.set_operand(id, operand, new);
    }
}

/// Upgrades the memory scope at operand `scope`, and the semantics that follow it.
fn upgrade_order(m: &mut Module, id: Id, scope: usize, is_volatile: bool) {
    const SEQUENTIAL: u32 = MemorySemantics::SequentiallyConsistent.0;
    // What GLSL450 called the device is one queue family.
    change_constant(m, id, scope, &|scope| if scope == Scope::Device.0 { Scope::QueueFamily.0 } else { scope });
    // An invocation sees its own accesses in order anyway, and the new model forbids asking for that.
    let is_alone = m.constant_index(m.arg(id, scope)) == Some(Scope::Invocation.0);
    if is_alone && m.op(id) == Op::MemoryBarrier {
        return m.remove(id);
    }
    let compares = matches!(m.op(id), Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    for operand in scope + 1..=scope + 1 + usize::from(compares) {
        // The new model has no total order, and Vulkan never gave one.
        let strongest = match m.op(id) {
            Op::AtomicStore => MemorySemantics::Release,
            op if op == Op::AtomicLoad || operand > scope + 1 => MemorySemantics::Acquire,
            _ => MemorySemantics::AcquireRelease,
        };
        change_constant(m, id, operand, &|bits| {
            let bits = if is_alone { 0 } else { bits };
            let ordered = if bits & SEQUENTIAL != 0 { bits & !SEQUENTIAL | strongest.0 } else { bits };
            if is_volatile { ordered | MemorySemantics::Volatile.0 } else { ordered }
        });
    }
}

/// Modf and Frexp write through a pointer, but take no memory operands. Returns the store that takes that over.
fn store_second_result(m: &mut Module, id: Id) -> Id {
    let (pointer, second_type) = (m.arg(id, 3), m.pointee(m.arg(id, 3)));
    let pair_type = m.intern(Op::TypeStruct, Id::NONE, &[m.ty(id).into(), second_type.into()]);
    let op = if m.ext_number(id) == GlslOp::Modf.0 { GlslOp::ModfStruct } else { GlslOp::FrexpStruct };
    let operands = [m.ext_import(id).into(), Operand::Lit(op.0), m.arg(id, 2).into()];
    let pair = m.insert_before(id, Op::ExtInst, pair_type, &operands);
    let second = m.insert_before(id, Op::CompositeExtract, second_type, &[pair.into(), Operand::Lit(1)]);
    m.rewrite(id, Op::CompositeExtract, &[pair.into(), Operand::Lit(0)]);
    m.insert_before(id, Op::Store, Id::NONE, &[pointer.into(), second.into()])
}

/// Under GLSL450, a tessellation control shader's barrier orders its outputs without saying so.
fn order_patch_outputs(m: &mut Module, graph: &CallGraph) {
    const ORDERS: u32 = MemorySemantics::Acquire.0 | MemorySemantics::Release.0;
    const WANTED: u32 = MemorySemantics::AcquireRelease.0 | MemorySemantics::OutputMemory.0;
    let entries = m.entry_points().filter(|&entry| m.stage(entry) == ExecutionModel::TessellationControl);
    let code = entries.flat_map(|entry| graph.run_by(m, entry)).flat_map(|func| m.instructions(func));
    for barrier in code.filter(|&id| m.op(id) == Op::ControlBarrier).collect::<Ids>() {
        change_constant(m, barrier, 1, &|scope| if scope == Scope::Invocation.0 { Scope::Workgroup.0 } else { scope });
        change_constant(m, barrier, 2, &|bits| bits & !ORDERS | WANTED);
    }
}
