//! Large regular inputs: the ways that keep their time linear must give the right code, and debug information must
//! grow no faster than the code.

use spvlab::{OptimizeOptions, disassemble, optimize};

use super::{Listing, Shader, code};

/// `n` copies of `template`, with the number of each in place of `@`, and the next in place of `#`.
fn lines(n: usize, template: &str) -> String {
    (0..n).map(|i| template.replace('@', &i.to_string()).replace('#', &(i + 1).to_string()) + "\n").collect()
}

const CALL_FIRST: &str = "%x = get %c0; %y = OpFunctionCall %uint %f0 %x; put %c1 %y";

/// `%f0` calls `%f1`, and so on. Each may return early, and the last has `ending` before its return.
fn call_chain(depth: usize, ending: &str) -> String {
    let link = "%f@ = OpFunction %uint None %unary; %p@ = OpFunctionParameter %uint; %start@ = OpLabel
        %is_zero@ = OpIEqual %bool %p@ %c0; OpSelectionMerge %on@ None; OpBranchConditional %is_zero@ %early@ %on@
        %early@ = OpLabel; OpReturnValue %c7
        %on@ = OpLabel; %less@ = OpISub %uint %p@ %c1; %r@ = OpFunctionCall %uint %f# %less@
        %sum@ = OpIAdd %uint %r@ %p@; OpReturnValue %sum@; OpFunctionEnd";
    let last = format!("%f{depth} = OpFunction %uint None %unary; %p = OpFunctionParameter %uint; %last = OpLabel");
    format!("{} {last}; {ending}; OpReturnValue %p; OpFunctionEnd", lines(depth, link))
}

#[test]
fn a_deep_chain_of_calls_is_inlined_whole() {
    let functions = &call_chain(60, "");
    Shader { functions, ..code(CALL_FIRST) }.after("--inline").has(0, "OpFunctionCall");

    // Calls that have waited for a function that then stays are inlined there.
    let functions = &functions.replace("%f5 = OpFunction %uint None", "%f5 = OpFunction %uint DontInline");
    Shader { functions, ..code(CALL_FIRST) }.after("--inline").has(1, "OpFunctionCall");
}

#[test]
fn a_call_that_has_waited_still_keeps_an_abort_out_of_a_continue_construct() {
    let ending = "%odd = OpIEqual %bool %p %c40; OpSelectionMerge %rest None; OpBranchConditional %odd %stop %rest
        %stop = OpLabel; OpUnreachable; %rest = OpLabel";
    let main = "OpBranch %head; %head = OpLabel; OpLoopMerge %end %next None; OpBranch %next
        %next = OpLabel; %y = OpFunctionCall %uint %f0 %c2; put %c1 %y; OpBranchConditional %false %head %end; %end = OpLabel";
    Shader { functions: &call_chain(40, ending), ..code(main) }.after("--inline").has(1, "OpFunctionCall");
}

#[test]
fn a_row_of_branches_becomes_one_block() {
    let row = lines(
        30,
        "%is@ = OpULessThan %bool %x@ %y; OpSelectionMerge %b# None; OpBranchConditional %is@ %arm@ %b#
        %arm@ = OpLabel; %more@ = OpIAdd %uint %x@ %y; OpBranch %b#; %b# = OpLabel; %x# = OpPhi %uint %x@ %b@ %more@ %arm@",
    );
    let main = format!("%x0 = get %c0; %y = get %c1; OpBranch %b0; %b0 = OpLabel; {row} put %c2 %x30");
    code(&main).after("--if-convert").has(30, "OpSelect").has(1, "OpLabel");
}

#[test]
fn the_empty_cases_of_a_wide_switch_go_where_they_agree() {
    let (cases, blocks) = (lines(40, "@ %case@").replace('\n', " "), lines(40, "%case@ = OpLabel; OpBranch %join"));
    let values: String = (0..40).map(|case| format!(" %c{} %case{case}", case % 4)).collect();
    let main = format!(
        "%x = get %c0; OpSelectionMerge %join None; OpSwitch %x %join {cases}; {blocks}
        %join = OpLabel; %y = OpPhi %uint %c3 %entry {values}; put %c1 %y"
    );
    // The ten that give what the default gives are gone.
    code(&main).after("--clean-flow").has(2 + 30, "OpLabel");
}

#[test]
fn only_the_read_only_members_of_a_wide_block_outlast_a_barrier() {
    let offsets: String =
        (0..50).map(|member| format!("OpMemberDecorate %Wide {member} Offset {} ", 4 * member)).collect();
    let decorations = &format!(
        "{offsets} OpDecorate %Wide Block  OpMemberDecorate %Wide 40 NonWritable
        OpDecorate %wide DescriptorSet 0  OpDecorate %wide Binding 2"
    );
    let globals = &format!(
        "%Wide = OpTypeStruct {} %to_Wide = OpTypePointer StorageBuffer %Wide  %wide = OpVariable %to_Wide StorageBuffer
        %buffers = OpConstant %uint 72",
        "%uint ".repeat(50)
    );
    for (member, loads) in [("%c40", 1), ("%c7", 2)] {
        let main = &format!(
            "%p = OpAccessChain %to_word %wide {member}; %a = OpLoad %uint %p; put %c0 %a
            OpControlBarrier %c2 %c2 %buffers; %b = OpLoad %uint %p; put %c1 %b"
        );
        Shader { decorations, globals, main, ..Shader::default() }.after("--redundancy").has(loads, "OpLoad");
    }
}

/// Functions `%f0` to `%f{depth}`, each with a scope and a described parameter, and all but the last with `body`.
fn described(depth: usize, body: &str) -> String {
    let function = |body: &str| {
        format!(
            "%f@ = OpFunction %uint None %unary; %p@ = OpFunctionParameter %uint; %start@ = OpLabel
            %scope@ = OpExtInst %void %debug DebugScope %about@
            %note@ = OpExtInst %void %debug DebugValue %name@ %p@ %plain; {body}; OpFunctionEnd"
        )
    };
    let functions = lines(depth, &function(body)) + &function("OpReturnValue %p@").replace('@', &depth.to_string());
    let globals = "%source = OpExtInst %void %debug DebugSource %text  %plain = OpExtInst %void %debug DebugExpression
        %unit = OpExtInst %void %debug DebugCompilationUnit %c1 %c4 %source %c2
        %word = OpExtInst %void %debug DebugTypeBasic %text %c40 %c4 %c0
        %signature = OpExtInst %void %debug DebugTypeFunction %c3 %word %word\n"
        .to_owned()
        + &lines(
            depth + 1,
            "%about@ = OpExtInst %void %debug DebugFunction %text %signature %source %c1 %c0 %unit %text %c3 %c1
            %name@ = OpExtInst %void %debug DebugLocalVariable %text %word %source %c1 %c0 %about@ %c4 %c1",
        );
    let capabilities =
        "OpExtension \"SPV_KHR_non_semantic_info\" %debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"";
    let shader = Shader { capabilities, globals: &globals, functions: &functions, ..code(CALL_FIRST) }.text();
    shader.replacen("OpDecorate", "%text = OpString \"text\" OpDecorate", 1)
}

/// The sizes of a module before and after `-Os`, whose code must be what it is without the debug information.
fn sizes_and_listing(text: &str) -> (usize, usize, Listing) {
    let optimized = |flags: &str| {
        let options = OptimizeOptions::from_flags(flags.split(' ').chain(["--target-env=vulkan1.1"])).unwrap();
        optimize(text, &options).unwrap_or_else(|error| panic!("{error}")).binary
    };
    let listing = |binary: &[u32]| disassemble(binary, &Default::default()).unwrap();
    let code = |flags: &str| {
        let listing = listing(&optimized(&format!("{flags} --unused-globals --canonicalize-ids")));
        listing[listing.find("OpFunction ").unwrap()..].to_owned()
    };
    assert_eq!(code("-Os --strip-debug"), code("--strip-debug -Os"));
    let after = optimized("-Os");
    (optimized("--compact-ids").len(), after.len(), Listing(listing(&after)))
}

#[test]
fn debug_information_grows_no_faster_than_a_chain_of_calls() {
    let link = "%r@ = OpFunctionCall %uint %f# %p@; %s@ = OpIMul %uint %r@ %r@; OpReturnValue %s@";
    let (before, after, listing) = sizes_and_listing(&described(300, link));
    assert!(after <= before, "{before} words became {after}");
    listing.has(0, "OpFunctionCall").has(300, "DebugInlinedAt");
}

/// Each level doubles the notes, and adds no code.
#[test]
fn debug_information_grows_no_faster_than_a_tree_of_calls() {
    let fork = "%r@ = OpFunctionCall %uint %f# %p@; %s@ = OpFunctionCall %uint %f# %r@; OpReturnValue %s@";
    let (before, after, _) = sizes_and_listing(&described(24, fork));
    assert!(after <= 5 * before, "{before} words became {after}");
}
