//! What is left of a module, for tests that stand for each kind of fault.

use std::collections::HashSet;
use std::fs;

use spvlab::{CheckOptions, DisassembleOptions, ValidateOptions, Verdict, check, disassemble, reduce, validate};

use crate::support::{SHADER, files, root, words};

fn listing(words: &[u32]) -> String {
    disassemble(words, &DisassembleOptions::from_flags(["--no-header", "--no-indent"]).unwrap()).unwrap()
}

/// Reduces, and holds the reducer to its promises about each candidate and the result.
fn reduced(text: &str, flags: &str, mut test: impl FnMut(&str) -> bool) -> String {
    let options = ValidateOptions::from_flags(flags.split_whitespace()).unwrap();
    let (mut asked, mut last_kept) = (HashSet::new(), Vec::new());
    let result = reduce(text, &options, |candidate| {
        assert!(validate(candidate, &options).valid, "{}", listing(candidate));
        assert!(asked.insert(candidate.to_vec()), "asked twice about\n{}", listing(candidate));
        let passes = test(&listing(candidate));
        if passes {
            last_kept = candidate.to_vec();
        }
        passes
    });
    assert_eq!(result.unwrap(), last_kept);
    listing(&last_kept)
}

/// The opcodes from the first function on.
fn code(listing: &str) -> String {
    let opcodes = listing.split_whitespace().filter_map(|word| word.strip_prefix("Op"));
    opcodes.skip_while(|&opcode| opcode != "Function").collect::<Vec<_>>().join(" ")
}

fn code_with(text: &str, wanted: &str) -> String {
    code(&reduced(text, "", |candidate| candidate.contains(wanted)))
}

fn compute(decorations: &str, declarations: &str, code: &str) -> String {
    format!(
        "; Version: 1.3
         OpCapability Shader  OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1
         {decorations}
         %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
         %bool = OpTypeBool  %true = OpConstantTrue %bool  %one = OpConstant %uint 1  %two = OpConstant %uint 2
         {declarations}
         %main = OpFunction %void None %action  %entry = OpLabel
         {code}
         OpReturn  OpFunctionEnd"
    )
}

#[test]
fn an_instruction_is_freed_from_its_function_and_its_constructs() {
    for (wanted, opcode) in [("FAbs", "ExtInst"), ("OpIAdd", "IAdd"), ("OpBitwiseOr", "BitwiseOr")] {
        assert_eq!(code_with(SHADER, wanted), format!("Function Label {opcode} Return FunctionEnd"));
    }
}

#[test]
fn a_construct_is_emptied() {
    assert_eq!(code_with(SHADER, "OpSwitch"), "Function Label SelectionMerge Switch Label Return FunctionEnd");
    let looping = "Function Label Branch Label LoopMerge Branch Label Unreachable FunctionEnd";
    assert_eq!(code_with(SHADER, "OpLoopMerge"), looping);
    let selecting = code_with(SHADER, "OpBranchConditional");
    assert!(selecting.starts_with("Function Label SelectionMerge BranchConditional Label"), "{selecting}");
}

#[test]
fn debug_information_goes_unless_it_is_the_fault() {
    let text = fs::read_to_string(root().join("tests/fixtures/debug-info.spvasm")).unwrap();
    assert!(!reduced(&text, "", |candidate| candidate.contains("OpStore")).contains("Debug"));
    let named = reduced(SHADER, "", |candidate| candidate.contains("\"steps\""));
    assert_eq!((named.matches("OpName").count(), code(&named).as_str()), (1, "Function Label Return FunctionEnd"));
}

#[test]
fn a_fault_in_what_nothing_uses_or_reaches_is_kept() {
    let unused = "%f = OpFunction %void None %action  %start = OpLabel  %x = OpIMul %uint %one %two
                  %y = OpISub %uint %x %x  OpReturn  OpFunctionEnd";
    let unreached = "%a = OpIAdd %uint %one %two  OpReturn  %dead = OpLabel  %b = OpNot %uint %a";
    let text = compute("", unused, unreached);
    assert_eq!(code_with(&text, "OpIMul"), "Function Label IMul Return FunctionEnd");
    assert_eq!(code_with(&text, "OpNot"), "Function Label Return Label Not Return FunctionEnd");
    assert_eq!(code_with(&text, "OpTypeFloat"), "Function Label Return FunctionEnd");
}

#[test]
fn phis_follow_their_edges() {
    let branches = "OpSelectionMerge %end None  OpBranchConditional %true %left %right
        %left = OpLabel  %a = OpIAdd %uint %one %two  OpBranch %end
        %right = OpLabel  %b = OpIMul %uint %two %two  OpBranch %end
        %end = OpLabel  %phi = OpPhi %uint %a %left %b %right  %c = OpNot %uint %phi";
    let text = compute("", "", branches);
    assert_eq!(code_with(&text, "OpIMul"), "Function Label IMul Return FunctionEnd");
    assert_eq!(code_with(&text, "OpPhi"), "Function Label Branch Label Phi Return FunctionEnd");
}

#[test]
fn a_function_that_must_stay_loses_its_parameters_and_its_result() {
    let callee = "%takes = OpTypeFunction %uint %uint %bool  %f = OpFunction %uint None %takes
        %x = OpFunctionParameter %uint  %y = OpFunctionParameter %bool
        %start = OpLabel  OpReturnValue %x  OpFunctionEnd";
    let text = compute("", callee, "%call = OpFunctionCall %uint %f %one %true");
    let expected = "Function Label Return FunctionEnd Function Label FunctionCall Return FunctionEnd";
    assert_eq!(code_with(&text, "OpFunctionCall"), expected);
}

#[test]
fn a_buffer_keeps_one_member_and_what_vulkan_needs() {
    let decorations = "OpDecorate %block Block  OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0
        OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 1 Offset 4  OpMemberDecorate %block 2 Offset 8";
    let buffer = "%block = OpTypeStruct %float %float %uint  %whole = OpTypePointer StorageBuffer %block
        %part = OpTypePointer StorageBuffer %uint  %buffer = OpVariable %whole StorageBuffer";
    let text = compute(decorations, buffer, "%at = OpAccessChain %part %buffer %two  OpStore %at %one Volatile");
    let small = reduced(&text, "--target-env vulkan1.1", |candidate| candidate.contains("OpStore"));
    assert!(small.contains("OpTypeStruct %uint\n") && small.contains(" 0 Offset 8\n"), "{small}");
    assert!(small.contains("Binding") && !small.contains("float") && !small.contains("Volatile"), "{small}");
}

#[test]
fn an_image_operation_outlives_its_descriptor() {
    let image = "%image = OpTypeImage %uint 2D 0 0 0 2 R32ui  %handle = OpTypePointer UniformConstant %image
        %bound = OpVariable %handle UniformConstant  %uvec2 = OpTypeVector %uint 2  %corner = OpConstantNull %uvec2";
    let text = compute("", image, "%loaded = OpLoad %image %bound  OpImageWrite %loaded %corner %one");
    assert_eq!(code_with(&text, "OpImageWrite"), "Function Label ImageWrite Return FunctionEnd");
}

#[test]
fn a_variable_shrinks_to_the_part_that_is_used() {
    let array = "%array = OpTypeArray %uint %two  %whole = OpTypePointer Private %array
        %all = OpVariable %whole Private  %part = OpTypePointer Private %uint";
    let text = compute("", array, "%at = OpAccessChain %part %all %one  OpStore %at %one");
    assert_eq!(code_with(&text, "OpStore"), "Function Label Store Return FunctionEnd");
}

/// Reduces for a compiler that takes one operation for another.
fn miscompiled(text: &str, right: &str, wrong: &str) -> String {
    // Some candidates loop for ever.
    let options = CheckOptions::from_flags(["--max-steps=10000", "--trials=8"]).unwrap();
    code(&reduced(text, "", |text| {
        check(text, &text.replace(right, wrong), &options).is_ok_and(|found| found.verdict == Verdict::Different)
    }))
}

#[test]
fn a_wrong_result_keeps_its_way_to_the_output() {
    assert_eq!(miscompiled(SHADER, "FAbs", "Floor"), "Function Label Load ExtInst Store Return FunctionEnd");
}

#[test]
fn a_wrong_result_is_carried_out_of_a_loop_and_needs_no_input() {
    let text = "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main \"main\" %in %out
        OpDecorate %in Location 0  OpDecorate %out Location 0
        %void = OpTypeVoid  %action = OpTypeFunction %void  %bool = OpTypeBool  %float = OpTypeFloat 32
        %true = OpConstantTrue %bool  %false = OpConstantFalse %bool  %vec2 = OpTypeVector %float 2
        %zeros = OpConstantNull %vec2  %from = OpTypePointer Input %vec2  %to = OpTypePointer Output %vec2
        %in = OpVariable %from Input  %out = OpVariable %to Output
        %main = OpFunction %void None %action  %entry = OpLabel  %x = OpLoad %vec2 %in  OpBranch %loop
        %loop = OpLabel  %last = OpPhi %vec2 %zeros %entry %next %body  %more = OpPhi %bool %true %entry %false %body
        OpLoopMerge %end %body None  OpBranchConditional %more %body %end
        %body = OpLabel  %next = OpFSub %vec2 %x %x  OpBranch %loop
        %end = OpLabel  OpStore %out %last  OpReturn  OpFunctionEnd";
    assert_eq!(miscompiled(text, "OpFSub", "OpFAdd"), "Function Label FSub Store Return FunctionEnd");
}

#[test]
fn a_string_that_must_stay_is_emptied() {
    assert!(reduced(SHADER, "", |candidate| candidate.contains("OpString")).contains("OpString \"\"\n"));
}

#[test]
fn an_input_that_is_invalid_or_fails_the_test_is_refused() {
    let code_of = |text: &str, passes| reduce(text, &Default::default(), |_| passes).unwrap_err().diagnostics[0].code;
    assert_eq!(code_of(SHADER, false), "reduce.original");
    assert_eq!(code_of(&compute("", "", "OpStore %one %one"), true), "memory.pointer");
}

#[test]
fn a_test_that_passes_only_the_input_leaves_it_as_it_is() {
    let input = words(SHADER);
    assert_eq!(reduce(&input, &Default::default(), |candidate| candidate == input), Ok(input.clone()));
}

/// Answers at random lead the steps through odd modules in odd orders.
#[test]
fn the_promises_hold_whatever_the_test_says() {
    let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
    let mut paths = files(&root().join("tests/cases"), "spvasm");
    random.shuffle(&mut paths);
    for path in paths.into_iter().take(40) {
        let text = fs::read_to_string(path).unwrap();
        if validate(&text, &Default::default()).valid {
            let mut is_first = true;
            reduced(&text, "", |_| std::mem::take(&mut is_first) || random.u8(..4) == 0);
            count += 1;
        }
    }
    assert!(count > 20, "only {count} modules were valid");
}
