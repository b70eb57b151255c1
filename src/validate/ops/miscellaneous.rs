//! Undefined values, clocks, hints, interlocks and other instructions without a family.

use super::conversions::is_64_unsigned_bits;
use super::scopes;
use super::signature::*;
use crate::grammar::{ExecutionMode as Mode, MemoryAccess, Scope};
use crate::validate::prelude::*;

rules! {
    TYPES = "misc.type", "The result and operands of an instruction without a family have the types it takes.";
    UNDEF = "misc.undef", "An undefined value has a type that values may have.";
    FRAGMENT = "misc.stage", "Demotion, helper queries and interlocks are for fragment shaders.";
    INTERLOCK = "misc.interlock-mode", "An invocation interlock needs an interlock execution mode.";
    CLOCK = "misc.clock-scope" ["OpReadClockKHR-04652"], "A clock is read at a scope that the environment has one for.";
    LIFETIME = "misc.lifetime",
        "A lifetime is that of Function storage, and has a size only with the capability Addresses.";
    PREDICATED = "misc.predicated-volatile", "A predicated load or store is not Volatile.";
    HANDLES = "misc.handle-width",
        "Bindless image and sampler handles have their extension, and are 32 or 64 bits wide.";
    DATA = "misc.constant-data", "Constant data has the words that fill its array of integers.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    const DATA: Want = NUMBERS.or_encoded();
    let result = cx.result_type(inst);
    match inst.op() {
        Op::Undef | Op::PoisonKHR => {
            require!(cx, inst, !result.is_void(), UNDEF, "{op} cannot make a value of void type");
            let template = "the module's capabilities let {type} be loaded, stored and converted, but not made by {op}";
            require!(cx, inst, result.is_pointer() || !cx.has_limited_use(result), UNDEF, template, result);
            Ok(())
        }
        Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => {
            cx.require_stages(inst, Stages::FRAGMENT, FRAGMENT, "")?;
            check_signature(cx, inst, TYPES, sig![BOOL])
        }
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => check_interlock(cx, inst),
        Op::ReadClockKHR => check_clock(cx, inst),
        Op::AssumeTrueKHR => check_signature(cx, inst, TYPES, sig![BOOL]),
        Op::ExpectKHR if result.scalar_op == Op::TypeBool => check_signature(cx, inst, TYPES, sig![BOOLS, SAME, SAME]),
        Op::ExpectKHR => check_signature(cx, inst, TYPES, sig![INTS, SAME, SAME]),
        Op::AbortKHR => {
            let (declared, given) = (inst.arg(0), cx.arg_type(inst, 1).id);
            let matches = declared == given || cx.logically_match(declared, given);
            let template = "the Message of {op} must have the structure of {type}, but is {value}";
            require!(cx, inst, matches, TYPES, template, declared, inst.arg(1));
            Ok(())
        }
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => check_data(cx, inst),
        Op::LifetimeStart | Op::LifetimeStop => check_lifetime(cx, inst),
        Op::PredicatedLoadINTEL => check_predicated(cx, inst, sig![DATA, SAME.behind_pointer(&[]), BOOL, SAME]),
        Op::PredicatedStoreINTEL => check_predicated(cx, inst, sig![ANY.behind_pointer(&[]).like(1, TYPE), DATA, BOOL]),
        Op::SamplerImageAddressingModeNV => {
            const EXTENSION: &str = "SPV_NV_bindless_texture";
            require!(cx, inst, cx.has_extension(EXTENSION), HANDLES, "{op} needs the extension {}", EXTENSION);
            let template = "the width of {op} must be 32 or 64, but is {}";
            require!(cx, inst, matches!(inst.arg(0), 32 | 64), HANDLES, template, inst.arg(0));
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_interlock(cx: &Context, inst: Instruction) -> Check {
    const MODES: [Mode; 6] = [
        Mode::PixelInterlockOrderedEXT,
        Mode::PixelInterlockUnorderedEXT,
        Mode::SampleInterlockOrderedEXT,
        Mode::SampleInterlockUnorderedEXT,
        Mode::ShadingRateInterlockOrderedEXT,
        Mode::ShadingRateInterlockUnorderedEXT,
    ];
    cx.require_stages(inst, Stages::FRAGMENT, FRAGMENT, "")?;
    let unlocked = cx.entry_reaching(inst, |cx, entry| {
        entry.stage == Stages::FRAGMENT && !MODES.iter().any(|&mode| cx.has_mode(entry.function, mode))
    });
    match (unlocked, cx.function_of(inst).map(|function| function.inst)) {
        (Some(entry), Some(function)) if cx.is_first(INTERLOCK, function.result_id()) => {
            let template = "{id} uses {}, so the entry point {id} needs an interlock execution mode";
            let here = related(inst, "used here");
            fail!(cx, function, INTERLOCK, template, function.result_id(), inst.op(), entry.function, here)
        }
        _ => Ok(()),
    }
}

fn check_clock(cx: &Context, inst: Instruction) -> Check {
    if let Some(scope) = scopes::any(cx, inst, inst.arg(0))? {
        let exists = match scope {
            Scope::Subgroup | Scope::Device => true,
            Scope::Workgroup => !cx.is_vulkan(),
            _ => !cx.is_vulkan() && !cx.is_opencl(),
        };
        require!(cx, inst, exists, CLOCK, "the target environment has no clock at {} scope", scope);
    }
    let template = "the result of {op} must be a 64-bit unsigned integer or two 32-bit ones, but its type is {type}";
    require!(cx, inst, is_64_unsigned_bits(cx, cx.result_type(inst)), TYPES, template, inst.type_id());
    Ok(())
}

fn check_data(cx: &Context, inst: Instruction) -> Check {
    check_result(cx, inst, TYPES, &INT.any_array())?;
    let (array, given) = (cx.result_type(inst), inst.args().len() as u64);
    let needed = (u64::from(array.count) * u64::from(cx.element(array).width)).div_ceil(32);
    require!(cx, inst, given > 0, DATA, "{op} has no data");
    let template = "{op} needs {} words to fill {type}, but has {}";
    require!(cx, inst, given == needed || needed == 0, DATA, template, needed, array, given);
    Ok(())
}

fn check_lifetime(cx: &Context, inst: Instruction) -> Check {
    check_operand(cx, inst, LIFETIME, 0, &ANY.behind_pointer(&[StorageClass::Function]))?;
    let template = "the Size of {op} must be zero without the capability Addresses, but is {}";
    require!(cx, inst, inst.arg(1) == 0 || cx.has(Capability::Addresses), LIFETIME, template, inst.arg(1));
    Ok(())
}

fn check_predicated(cx: &Context, inst: Instruction, signature: Signature) -> Check {
    check_signature(cx, inst, TYPES, signature)?;
    require!(cx, inst, inst.arg(3) & MemoryAccess::Volatile.0 == 0, PREDICATED, "{op} cannot be Volatile");
    Ok(())
}
