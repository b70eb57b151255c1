//! What modules compute, against values worked out from the specifications.

use serde_json::json;
use spvlab::ErrorKind;

use super::Kind::{Compute, Fragment, Function, KernelFunction};
use super::{Kind, module, run};

fn outputs(kind: Kind, body: &str, flags: &str) -> serde_json::Value {
    run(&module(kind, body), flags).unwrap_or_else(|error| panic!("{error}"))
}

/// The buffer `a`, which starts as 1, 2, 3, 4.
fn items(body: &str) -> serde_json::Value {
    outputs(Compute, body, "--set a.items=[1,2,3,4]")["a"]["items"].clone()
}

#[test]
fn phis_take_their_values_together() {
    let swap_three_times = "OpBranch %loop  %loop = OpLabel
        %n = OpPhi %uint %u0 %start %m %loop  %r = OpPhi %uint %x %start %s %loop  %s = OpPhi %uint %y %start %r %loop
        %m = OpIAdd %uint %n %u1  %more = OpULessThan %bool %n %u2
        OpLoopMerge %end %loop None  OpBranchConditional %more %loop %end  %end = OpLabel";
    assert_eq!(outputs(Function("%uint"), swap_three_times, "--set x=5 --set y=7"), json!({"result": 5}));
}

#[test]
fn a_row_major_matrix_is_read_through_its_layout() {
    let text = "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main \"main\" %m %raw
        OpExecutionMode %main LocalSize 1 1 1  OpName %m \"m\"
        OpDecorate %m DescriptorSet 0  OpDecorate %m Binding 0  OpDecorate %raw DescriptorSet 0  OpDecorate %raw Binding 0
        OpDecorate %M Block  OpMemberDecorate %M 0 Offset 0  OpMemberDecorate %M 0 RowMajor
        OpMemberDecorate %M 0 MatrixStride 16  OpDecorate %R Block  OpMemberDecorate %R 0 Offset 0
        OpDecorate %floats ArrayStride 4
        %void = OpTypeVoid  %fn = OpTypeFunction %void  %float = OpTypeFloat 32  %uint = OpTypeInt 32 0
        %0 = OpConstant %uint 0  %1 = OpConstant %uint 1  %vec2 = OpTypeVector %float 2  %mat2 = OpTypeMatrix %vec2 2
        %floats = OpTypeRuntimeArray %float  %M = OpTypeStruct %mat2  %R = OpTypeStruct %floats
        %pM = OpTypePointer StorageBuffer %M  %pR = OpTypePointer StorageBuffer %R  %pv = OpTypePointer StorageBuffer %vec2
        %m = OpVariable %pM StorageBuffer  %raw = OpVariable %pR StorageBuffer
        %main = OpFunction %void None %fn  %start = OpLabel
        %first = OpAccessChain %pv %m %0 %0  %second = OpAccessChain %pv %m %0 %1
        OpCopyMemory %first %second  OpReturn  OpFunctionEnd";
    let after = run(text, "--set buffer0_0.0=[1,2,3,4,5,6]").unwrap();
    assert_eq!(after, json!({"buffer0_0": {"0": [2.0, 2.0, 3.0, 4.0, 6.0, 6.0]}}));
}

#[test]
fn a_barrier_waits_for_the_whole_workgroup() {
    let body = "!%semantics = OpConstant %uint 264
        OpStore %shared %u0  OpControlBarrier %u2 %u2 %semantics
        %v = OpLoad %uint %mine  %old = OpAtomicIAdd %uint %shared %u2 %u0 %v  OpControlBarrier %u2 %u2 %semantics
        %sum = OpLoad %uint %shared  OpStore %mine %sum";
    assert_eq!(items(body), json!([10, 10, 10, 10]));
}

#[test]
fn a_subgroup_operation_sees_those_in_the_same_iteration() {
    // Invocation i takes part in iteration n if i + n is odd, and all meet again after the loop.
    let body = "OpBranch %loop  %loop = OpLabel
        %n = OpPhi %uint %u0 %start %m %next  OpLoopMerge %end %next None  OpBranch %body  %body = OpLabel
        %turn = OpIAdd %uint %me %n  %bit = OpBitwiseAnd %uint %turn %u1  %odd = OpIEqual %bool %bit %u1
        OpBranchConditional %odd %sum %next  %sum = OpLabel
        %v = OpLoad %uint %mine  %s = OpGroupNonUniformIAdd %uint %u3 Reduce %v  OpStore %mine %s  OpBranch %next
        %next = OpLabel  %m = OpIAdd %uint %n %u1  %more = OpULessThan %bool %m %u2  OpBranchConditional %more %loop %end
        %end = OpLabel  %w = OpLoad %uint %mine  %scan = OpGroupNonUniformIAdd %uint %u3 InclusiveScan %w
        OpStore %mine %scan";
    assert_eq!(items(body), json!([4, 10, 14, 20]));
}

#[test]
fn derivatives_outlive_a_demotion_but_not_a_kill() {
    let shade = |leave: &str| {
        let body = format!(
            "%gone = OpFOrdLessThan %bool %u %f1  OpSelectionMerge %on None  OpBranchConditional %gone %out %on
            %out = OpLabel  {leave}  %on = OpLabel  %dx = OpDPdxFine %vec2 %at  %dy = OpDPdyFine %vec2 %at
            %both = OpCompositeConstruct %vec4 %dx %dy  OpStore %color %both"
        );
        outputs(Fragment, &body, "--set uv@0=[0,0] --set uv@1=[2,1] --set uv@2=[1,4] --set uv@3=[5,7]")
    };
    let (demoted, killed) = (shade("OpDemoteToHelperInvocation  OpBranch %on"), shade("OpKill"));
    assert_eq!([&demoted["discarded@0"], &demoted["discarded@1"]], [true, false]);
    assert_eq!(demoted["color@0"], json!([null, null, null, null]));
    assert_eq!(demoted["color@1"], json!([2.0, 1.0, 3.0, 6.0]));
    assert_eq!(killed["color@1"], json!([null, null, 3.0, 6.0]));
}

#[test]
fn given_texels_are_sampled() {
    let body = "%texel = OpImageSampleImplicitLod %vec4 %t %at  OpStore %color %texel";
    let flags = r#"--set uv=[0.75,0] --set texture={"size":[2,1],"texels":[[1,2,3,4],[5,6,7,8]]}"#;
    assert_eq!(outputs(Fragment, body, flags)["color@3"], json!([5.0, 6.0, 7.0, 8.0]));
}

#[test]
fn kernel_pointers_address_bytes() {
    let body = "!%half = OpTypeFloat 16  %ulong = OpTypeInt 64 0  %second = OpConstant %ulong 1
        !%pf = OpTypePointer Function %float  %ph = OpTypePointer Function %half
        %cosine = OpVariable %pf Function  %sine = OpExtInst %float %std sincos %x %cosine
        %halves = OpBitcast %ph %cosine  %r = OpExtInst %float %std vload_half %second %halves";
    // The upper half of 1.0 is 0x3F80.
    assert_eq!(outputs(KernelFunction("%float"), body, "--set x=0"), json!({"result": 1.875}));
}

#[test]
fn an_intrinsic_is_its_definition() {
    let body = "@OpDecorate %import LinkageAttributes \"spirv.llvm_matrix_multiply_v4f32_v4f32_v4f32\" Import
        !%five = OpTypeFunction %vec4 %vec4 %vec4 %uint %uint %uint  %import = OpFunction %vec4 None %five
        !%p1 = OpFunctionParameter %vec4  %p2 = OpFunctionParameter %vec4  %p3 = OpFunctionParameter %uint
        !%p4 = OpFunctionParameter %uint  %p5 = OpFunctionParameter %uint  OpFunctionEnd
        %r = OpFunctionCall %vec4 %import %x %y %u2 %u2 %u2";
    let flags = "--set x=[1,2,3,4] --set y=[5,6,7,8]";
    assert_eq!(outputs(KernelFunction("%vec4"), body, flags), json!({"result": [23.0, 34.0, 31.0, 46.0]}));
    let error = run(&module(KernelFunction("%vec4"), &body.replace("llvm_matrix", "my_own")), flags).unwrap_err();
    assert_eq!(error.kind, ErrorKind::CannotExecute);
    assert!(error.to_string().contains("OpFunctionCall of the imported function `spirv.my_own"), "{error}");
}

#[test]
fn specialization_reaches_operations_on_constants() {
    let body = "@OpDecorate %n SpecId 7
        !%n = OpSpecConstant %uint 5  %twice = OpSpecConstantOp %uint IMul %n %u2
        %r = OpIAdd %uint %twice %x";
    assert_eq!(outputs(Function("%uint"), body, "--zero"), json!({"result": 10}));
    assert_eq!(outputs(Function("%uint"), body, "--zero --spec 7=21"), json!({"result": 42}));
}

#[test]
fn every_kind_of_number_can_be_given_and_shown() {
    for (given, shown) in
        [("0.1", json!(0.1)), ("-inf", json!("-inf")), ("nan", json!("nan")), ("0x7fa00000", json!("0x7fa00000"))]
    {
        assert_eq!(
            outputs(Function("%float"), "%r = OpCopyObject %float %x", &format!("--set x={given}"))["result"],
            shown
        );
    }
    let long = "!%long = OpTypeInt 64 0\n%r = OpNot %long %x";
    assert_eq!(outputs(KernelFunction("%long"), long, "--set x=1")["result"], "18446744073709551614");
    assert_eq!(outputs(Function("%uint"), "%r = OpUDiv %uint %x %y", "--zero"), json!({"result": null}));
}

#[test]
fn what_goes_wrong_is_named() {
    let endless = "OpBranch %loop  %loop = OpLabel  OpLoopMerge %end %loop None  OpBranch %loop  %end = OpLabel";
    let undefined = "%v = OpLoad %uint %shared  OpSelectionMerge %end None  OpSwitch %v %end  %end = OpLabel";
    for (body, flags, kind, message) in [
        ("OpStore %mine %u0", "--set a.items=[1,2,3]", ErrorKind::Input, "writes out of bounds"),
        (undefined, "", ErrorKind::Input, "branches on an undefined value"),
        (endless, "--max-steps 1000", ErrorKind::CannotExecute, "--max-steps"),
        ("", "--groups 4000000000,4000000000,4000000000", ErrorKind::CannotExecute, "--max-steps"),
        ("", "--groups 10000000", ErrorKind::CannotExecute, "--max-memory"),
        ("", "--set a.items[1]=0.5", ErrorKind::Input, "`a.items[1]` is of type u32, but was given 0.5"),
        ("", "--set a.itms=[1]", ErrorKind::Input, "did you mean `items`?"),
        ("", "--set a.items[999]=1", ErrorKind::Input, "has no `[999]`"),
        ("", "--set c=1", ErrorKind::Input, "there is no input `c`"),
        ("", "--entry other", ErrorKind::Usage, "there are: main"),
        ("%bad = OpIAdd %float %me %me", "", ErrorKind::Input, "OpIAdd"),
    ] {
        let error = run(&module(Compute, body), flags).unwrap_err();
        assert!(error.kind == kind && error.to_string().contains(message), "{flags}: {error}");
    }
}
