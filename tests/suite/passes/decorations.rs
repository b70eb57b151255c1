//! How decorations fare under edits, and that one which the optimizer does not know blocks them.

use super::{Shader, after, code};

/// A decoration that the grammar has and the optimizer's table has not.
const UNLISTED: &str = "LatencyControlLabelALTERA 1";
const ITS_CAPABILITY: &str = "OpCapability FPGALatencyControlALTERA  OpExtension \"SPV_ALTERA_fpga_latency_control\"";

const CHEAP_ARM: &str = "%x = get %c0; %p = OpULessThan %bool %x %c7; OpSelectionMerge %join None
    OpBranchConditional %p %then %join; %then = OpLabel; %a = OpIAdd %uint %x %c3; OpBranch %join
    %join = OpLabel; %r = OpPhi %uint %a %then %x %entry; put %c1 %r";

#[track_caller]
fn unlisted_on(targets: &[&str], shader: Shader) -> super::Listing {
    let decorations: String = targets.iter().map(|target| format!("OpDecorate {target} {UNLISTED} ")).collect();
    let listing = after(
        &Shader { capabilities: ITS_CAPABILITY, decorations: &decorations, ..shader }.text(),
        "--target-env=vulkan1.1 --allow=environment.capability -O",
    );
    listing.has(targets.len(), UNLISTED);
    listing
}

#[test]
fn an_unlisted_decoration_blocks_folding_merging_and_moving() {
    unlisted_on(&["%a"], code("%a = OpIAdd %uint %c1 %c2; put %c0 %a")).has(1, "OpIAdd");
    unlisted_on(&["%a", "%b"], code("%x = get %c0; %a = OpNot %uint %x; %b = OpNot %uint %x; put %c1 %a; put %c2 %b"))
        .has(2, "OpNot");
    unlisted_on(&["%x"], code("put %c0 %c7; %x = get %c0; put %c1 %x")).has(1, "OpLoad");
    unlisted_on(&["%a"], code(CHEAP_ARM)).has(0, "OpSelect");
    unlisted_on(&["%r"], code(CHEAP_ARM)).has(0, "OpSelect");
}

#[test]
fn an_unlisted_decoration_keeps_a_variable_and_a_parameter() {
    unlisted_on(&["%v"], code("%v = OpVariable %to_local Function; OpStore %v %c7; %x = OpLoad %uint %v; put %c0 %x"))
        .has(1, "OpLoad");
    let functions = "%f = OpFunction %uint None %unary; %n = OpFunctionParameter %uint; %start = OpLabel; OpReturnValue %n; OpFunctionEnd";
    let calling = Shader { functions, ..code("%x = OpFunctionCall %uint %f %c7; put %c0 %x") };
    ["%n", "%x", "%f"].into_iter().for_each(|target| _ = unlisted_on(&[target], calling).has(1, "OpFunctionCall"));
}

#[test]
fn a_promise_does_not_follow_a_move() {
    for promise in ["Uniform", "NoUnsignedWrap"] {
        let decorations = format!("OpDecorate %a {promise}");
        let capabilities = "OpExtension \"SPV_KHR_no_integer_wrap_decoration\"";
        let shader = Shader { capabilities, decorations: &decorations, ..code(CHEAP_ARM) };
        shader.after("--simplify").has(1, promise);
        shader.after("--if-convert").has(1, "OpSelect").has(0, promise);
    }
}
