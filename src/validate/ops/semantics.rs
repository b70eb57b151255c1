//! The memory semantics of atomics and barriers.

use super::scopes::control_operand;
use crate::grammar::{Class, MemoryModel, MemorySemantics as Bit, OperandKind, Scope};
use crate::validate::prelude::*;

rules! {
    CAPABILITY = "semantics.capability", "Each bit of memory semantics has its capability.";
    ONE_ORDER = "semantics.one-order" ["MemorySemantics-10865"], "Memory semantics name at most one order.";
    SEQUENTIAL = "semantics.sequential" ["MemorySemantics-10866"], "Vulkan has no SequentiallyConsistent order.";
    STORE = "semantics.store-acquires" ["MemorySemantics-10867"], "An atomic store does not acquire.";
    LOAD = "semantics.load-releases" ["MemorySemantics-10868"], "An atomic load does not release.";
    BARRIER = "semantics.relaxed-barrier" ["MemorySemantics-10869"], "In Vulkan, a memory barrier is not relaxed.";
    NO_STORAGE = "semantics.no-storage" ["MemorySemantics-10870"],
        "Semantics that order memory name the storage they order.";
    NO_ORDER = "semantics.no-order" ["MemorySemantics-10871"],
        "In Vulkan, semantics that name storage are not relaxed.";
    AVAILABLE = "semantics.make-available" ["MemorySemantics-10872"], "MakeAvailable goes with an order that releases.";
    VISIBLE = "semantics.make-visible" ["MemorySemantics-10873"], "MakeVisible goes with an order that acquires.";
    VOLATILE = "semantics.volatile-barrier" ["MemorySemantics-13551"], "Only an atomic is Volatile.";
    ARRIVE = "semantics.arrive" ["MemorySemantics-13556"], "In Vulkan, arriving at a split barrier at most releases.";
    WAIT = "semantics.wait" ["MemorySemantics-13557"], "In Vulkan, waiting at a split barrier at most acquires.";
    INVOCATION = "semantics.invocation-scope" ["None-04641"], "In Vulkan, semantics with Invocation scope are relaxed.";
    UNEQUAL_RELEASES = "semantics.unequal-releases" ["UnequalMemorySemantics-10875"],
        "A failed exchange does not release.";
    UNEQUAL_ORDER = "semantics.unequal-order" ["UnequalMemorySemantics-10876"],
        "A failed exchange is ordered no more strongly than a successful one.";
    UNEQUAL_STORAGE = "semantics.unequal-storage" ["UnequalMemorySemantics-10877"],
        "In Vulkan, a failed exchange orders no storage that a successful one does not.";
    UNEQUAL_VISIBLE = "semantics.unequal-visible" ["UnequalMemorySemantics-10878"],
        "A failed exchange has MakeVisible only if a successful one has.";
    UNEQUAL_VOLATILE = "semantics.unequal-volatile" ["UnequalMemorySemantics-10879"],
        "Both outcomes of an exchange are Volatile, or neither is.";
}

const ACQUIRES: u32 = Bit::Acquire.0 | Bit::AcquireRelease.0;
const RELEASES: u32 = Bit::Release.0 | Bit::AcquireRelease.0;
const ORDERS: u32 = ACQUIRES | RELEASES | Bit::SequentiallyConsistent.0;
const VULKAN_STORAGE: u32 = Bit::UniformMemory.0 | Bit::WorkgroupMemory.0 | Bit::ImageMemory.0 | Bit::OutputMemory.0;

const NEEDS: [(Bit, Capability); 5] = [
    (Bit::UniformMemory, Capability::Shader),
    (Bit::OutputMemory, Capability::VulkanMemoryModel),
    (Bit::MakeAvailable, Capability::VulkanMemoryModel),
    (Bit::MakeVisible, Capability::VulkanMemoryModel),
    (Bit::Volatile, Capability::VulkanMemoryModel),
];

fn follows_vulkan(cx: &Context) -> bool {
    cx.is_vulkan() || cx.memory_model == MemoryModel::Vulkan
}

/// Checks the semantics at `index` in the instruction's `args`; `scope` is the id of its memory scope.
pub fn check(cx: &Context, inst: Instruction, index: usize, scope: u32) -> Check {
    let Some(bits) = control_operand(cx, inst, inst.arg(index), OperandKind::IdMemorySemantics)? else { return Ok(()) };
    let has = |mask: u32| bits & mask != 0;
    for (bit, capability) in NEEDS {
        let template = "the memory semantics {} needs the capability {}";
        require!(cx, inst, !has(bit.0) || cx.has(capability), CAPABILITY, template, bit, capability);
    }
    let (op, vulkan) = (inst.op(), follows_vulkan(cx));
    let is_store = matches!(op, Op::AtomicStore | Op::AtomicFlagClear);
    let is_atomic = op.class() == Some(Class::Atomic);
    let is_invocation = cx.constant(scope) == Some(Scope::Invocation.0.into());
    let transfers = has(Bit::MakeAvailable.0 | Bit::MakeVisible.0);
    #[rustfmt::skip]
    let faults = [
        ((bits & ORDERS).count_ones() > 1, ONE_ORDER, "name more than one order"),
        (vulkan && has(Bit::SequentiallyConsistent.0), SEQUENTIAL, "cannot be SequentiallyConsistent in Vulkan"),
        (is_store && has(ACQUIRES), STORE, "cannot acquire"),
        (op == Op::AtomicLoad && has(RELEASES), LOAD, "cannot release"),
        (vulkan && op == Op::MemoryBarrier && !has(ORDERS), BARRIER, "cannot be relaxed in Vulkan"),
        (vulkan && has(ORDERS) && !has(VULKAN_STORAGE), NO_STORAGE, "have an order, but no Vulkan storage class"),
        (vulkan && !has(ORDERS) && has(VULKAN_STORAGE), NO_ORDER, "name storage, but no order"),
        (has(Bit::MakeAvailable.0) && !has(RELEASES), AVAILABLE, "have MakeAvailable, but do not release"),
        (has(Bit::MakeVisible.0) && !has(ACQUIRES), VISIBLE, "have MakeVisible, but do not acquire"),
        (transfers && !has(ANY_STORAGE), NO_STORAGE, "make memory available or visible, but name no storage"),
        (!is_atomic && has(Bit::Volatile.0), VOLATILE, "cannot be Volatile"),
        (vulkan && is_invocation && has(ORDERS), INVOCATION, "must be relaxed, as the scope is Invocation"),
        (vulkan && op == Op::ControlBarrierArriveEXT && has(ACQUIRES), ARRIVE, "cannot acquire"),
        (vulkan && op == Op::ControlBarrierWaitEXT && has(RELEASES), WAIT, "cannot release"),
    ];
    report(cx, inst, index, bits, &faults)
}

const ANY_STORAGE: u32 =
    VULKAN_STORAGE | Bit::SubgroupMemory.0 | Bit::CrossWorkgroupMemory.0 | Bit::AtomicCounterMemory.0;

/// Compares the two semantics of a compare-and-exchange, each of which has passed [`check`].
pub fn check_unequal(cx: &Context, inst: Instruction) -> Check {
    let Some(bits) = cx.constant(inst.arg(3)).map(|bits| bits as u32) else { return Ok(()) };
    report(cx, inst, 3, bits, &[(bits & RELEASES != 0, UNEQUAL_RELEASES, "cannot release when Unequal")])?;
    let Some(equal) = cx.constant(inst.arg(2)).map(|bits| bits as u32) else { return Ok(()) };
    let extra = bits & !equal;
    let is_stronger = extra & Bit::SequentiallyConsistent.0 != 0 || (bits & Bit::Acquire.0 != 0 && equal & ORDERS == 0);
    let faults = [
        (is_stronger, UNEQUAL_ORDER, "have a stronger order when Unequal than when Equal"),
        (
            follows_vulkan(cx) && extra & VULKAN_STORAGE != 0,
            UNEQUAL_STORAGE,
            "name more storage when Unequal than when Equal",
        ),
        (extra & Bit::MakeVisible.0 != 0, UNEQUAL_VISIBLE, "have MakeVisible when Unequal, but not when Equal"),
        ((bits ^ equal) & Bit::Volatile.0 != 0, UNEQUAL_VOLATILE, "are Volatile for only one of Equal and Unequal"),
    ];
    report(cx, inst, 3, bits, &faults)
}

fn report(cx: &Context, inst: Instruction, index: usize, bits: u32, faults: &[(bool, &Rule, &str)]) -> Check {
    for &(_, rule, fault) in faults.iter().filter(|(is_broken, ..)| *is_broken) {
        let names: Vec<_> = (0..32).filter(|bit| bits >> bit & 1 != 0).map(|bit| Bit(1 << bit).to_string()).collect();
        let spelled = if names.is_empty() { "Relaxed".into() } else { names.join("|") };
        fail!(cx, inst, rule, "the memory semantics of {op} {}: {def} is {}", fault, inst.arg(index), &spelled)?;
    }
    Ok(())
}
