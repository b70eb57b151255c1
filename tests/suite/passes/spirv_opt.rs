//! spirv-opt's flags, and the small passes that are there only because builds name them.

use spvlab::{ErrorKind, OptimizeOptions, disassemble, optimize};

use super::after;
use crate::support::{SHADER, words};

/// Every flag that spirv-opt 2026.4 takes to choose or tune passes, whether or not its help lists it.
const FLAGS: &str = "
    -O -Os --amd-ext-to-khr --before-hlsl-legalization --canonicalize-ids --ccp --cfg-cleanup --code-sink
    --combine-access-chains --compact-ids --convert-local-access-chains --convert-relaxed-to-half
    --convert-to-sampled-image=0:1 --convert-to-untyped --copy-propagate-arrays --descriptor-array-scalar-replacement
    --descriptor-composite-scalar-replacement --descriptor-scalar-replacement --eliminate-dead-branches
    --eliminate-dead-code-aggressive --eliminate-dead-const --eliminate-dead-functions
    --eliminate-dead-input-components --eliminate-dead-inserts --eliminate-dead-members --eliminate-dead-variables
    --eliminate-insert-extract --eliminate-local-multi-store --eliminate-local-single-block
    --eliminate-local-single-store --fix-func-call-param --fix-opextinst-opcodes --fix-storage-class
    --flatten-decorations --fold-spec-const-op-composite --freeze-spec-const --graphics-robust-access --if-conversion
    --inline-entry-points-exhaustive --inline-entry-points-opaque --interpolate-fixup --legalize-hlsl
    --legalize-multidim-array --local-redundancy-elimination --loop-fission=8 --loop-fusion=8
    --loop-invariant-code-motion --loop-peeling --loop-peeling-threshold=8 --loop-unroll --loop-unroll-partial=2
    --loop-unswitch --max-id-bound=4194303 --merge-blocks --merge-return --modify-maximal-reconvergence=add
    --modify-maximal-reconvergence=remove --preserve-bindings --preserve-interface --preserve-spec-constants
    --private-to-local --reduce-load-size --reduce-load-size=0.5 --redundancy-elimination --relax-block-layout
    --relax-float-ops --relax-logical-pointer --relax-struct-store --remove-dont-inline --remove-duplicates
    --remove-unused-interface-variables --replace-desc-array-access-using-var-index --replace-invalid-opcode
    --resolve-binding-conflicts --scalar-block-layout --scalar-replacement --scalar-replacement=0
    --set-spec-const-default-value=0:1 --simplify-instructions --skip-block-layout --skip-validation
    --split-combined-image-sampler --spread-volatile-semantics --ssa-rewrite --strength-reduction --strip-debug
    --strip-nonsemantic --strip-reflect --struct-packing=Block:std430 --switch-descriptorset=0:1 --target-env=vulkan1.3
    --trim-capabilities --unify-const --upgrade-memory-model --validate-after-all --vector-dce --workaround-1209
    --workgroup-scalar-block-layout --wrap-opkill";

#[test]
fn every_flag_is_taken_but_those_of_the_refused_passes() {
    let refused: Vec<&str> =
        FLAGS.split_whitespace().filter(|flag| OptimizeOptions::from_flags([flag]).is_err()).collect();
    assert_eq!(
        refused.join(" "),
        "--convert-to-untyped --loop-fission=8 --loop-fusion=8 --loop-peeling --loop-peeling-threshold=8 --workaround-1209"
    );
}

#[test]
fn values_that_do_not_suit_a_flag_are_refused() {
    for flag in
        ["--loop-unroll-partial=0", "--modify-maximal-reconvergence=on", "--struct-packing=S", "--struct-packing=S:c"]
    {
        let error = OptimizeOptions::from_flags([flag]).unwrap_err();
        assert!(error.kind == ErrorKind::Usage && error.to_string().contains(" takes "), "{error}");
    }
}

fn killing_from(body: &str, continuing: &str) -> String {
    format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft  OpDecorate %in Location 0  OpDecorate %out Location 0
        %void = OpTypeVoid  %bool = OpTypeBool  %float = OpTypeFloat 32  %one = OpConstant %float 1
        %action = OpTypeFunction %void  %getter = OpTypeFunction %float
        %to_in = OpTypePointer Input %float  %to_out = OpTypePointer Output %float
        %in = OpVariable %to_in Input  %out = OpVariable %to_out Output
        %main = OpFunction %void None %action  %entry = OpLabel  OpBranch %head
        %head = OpLabel  %sum = OpPhi %float %one %entry %more %next  OpLoopMerge %done %next None  OpBranch %body
        %body = OpLabel  {body}  OpBranch %next
        %next = OpLabel  {continuing}  %more = OpFSub %float %sum %got
        %again = OpFOrdGreaterThan %bool %more %one  OpBranchConditional %again %head %done
        %done = OpLabel  OpStore %out %more  OpReturn OpFunctionEnd
        %outer = OpFunction %float None %getter  %o = OpLabel
        %inner_value = OpFunctionCall %float %inner  OpReturnValue %inner_value OpFunctionEnd
        %inner = OpFunction %float None %getter  %i = OpLabel  %x = OpLoad %float %in
        %low = OpFOrdLessThan %bool %x %one  OpSelectionMerge %keep None  OpBranchConditional %low %drop %keep
        %drop = OpLabel  OpKill  %keep = OpLabel  OpReturnValue %x OpFunctionEnd"#
    )
}

#[test]
fn a_kill_is_wrapped_only_where_a_continue_construct_reaches_it() {
    let call = "%got = OpFunctionCall %float %outer";
    after(&killing_from(call, ""), "--check --wrap-opkill").has(3, "OpFunctionEnd");
    let text = killing_from("", call);
    after(&text, "--check --wrap-opkill").has(4, "OpFunctionEnd").has(1, "OpKill").has(1, "OpFunctionCall %void");
    after(&text, "--check -O").has(1, "OpFunctionCall %float");
    after(&text, "--check -O --wrap-opkill -O").has(0, "OpFunctionCall %float").has(1, "OpFunctionCall %void");
}

#[test]
fn canonical_ids_depend_on_the_code_alone() {
    let run = |module: &[u32], flags: &str| {
        optimize(module, &OptimizeOptions::from_flags(flags.split(' ')).unwrap()).unwrap().binary
    };
    let canonical = run(&words(SHADER), "--canonicalize-ids");
    assert_ne!(canonical, run(&words(SHADER), "--compact-ids"));
    assert_eq!(canonical, run(&canonical, "--canonicalize-ids"));
    assert_eq!(canonical, run(&words(SHADER), "--compact-ids --canonicalize-ids"));
    assert_eq!(run(&canonical, "--canonicalize-ids --compact-ids"), run(&canonical, "--compact-ids"));

    // Another definition ahead of them renumbers none of the instructions that were there.
    let longer = SHADER.replacen("OpTypeVoid", "OpTypeVoid %new = OpTypeSampler", 1);
    let longer = run(&words(&longer), "--canonicalize-ids");
    assert_eq!(longer[longer.len() - 100..], canonical[canonical.len() - 100..]);
}

#[test]
fn only_an_instruction_that_looks_ahead_gets_the_opcode_for_it() {
    let module = |extension: &str, first: &str, second: &str| {
        format!(
            r#"OpCapability Shader OpCapability Linkage OpExtension "SPV_KHR_non_semantic_info" {extension}
            %set = OpExtInstImport "NonSemantic.Notes"  OpMemoryModel Logical GLSL450  %void = OpTypeVoid
            %a = {first}  %b = {second}"#
        )
    };
    let extension = r#"OpExtension "SPV_KHR_relaxed_extended_instruction""#;
    let mended = |text: String| {
        let options = OptimizeOptions::from_flags(["--skip-validation", "--fix-opextinst-opcodes"]).unwrap();
        after(&disassemble(&optimize(&text, &options).unwrap().binary, &Default::default()).unwrap(), "--compact-ids")
    };
    let needless = module(extension, "OpExtInst %void %set 1", "OpExtInstWithForwardRefsKHR %void %set 1 %a");
    mended(needless).has(2, "OpExtInst").has(0, extension);
    let lacking = module("", "OpExtInst %void %set 1 %b", "OpExtInst %void %set 1 %a");
    mended(lacking).has(1, "OpExtInstWithForwardRefsKHR").has(1, extension);
}
