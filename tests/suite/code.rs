//! `dis --code`, and `opt --diff --code`.

use expect_test::{expect, expect_file};
use spvlab::{DisassembleOptions, ValidateOptions, disassemble, validate};

use crate::support::Scratch;

const LIGHTS: &str = include_str!("../fixtures/lights.spvasm");

fn code(text: &str) -> String {
    disassemble(text, &DisassembleOptions::default().code(true)).unwrap()
}

/// A function of `%a` and `%b`, with a global `%g`.
fn module(head: &str, body: &str) -> String {
    let storage = if head.contains("Kernel") { "CrossWorkgroup" } else { "Private" };
    format!(
        r#"OpCapability Linkage {head}
        OpName %a "a"  OpName %b "b"  OpName %g "g"  OpDecorate %f LinkageAttributes "f" Export
        %bool = OpTypeBool  %uint = OpTypeInt 32 0  %c0 = OpConstant %uint 0  %c1 = OpConstant %uint 1
        %c2 = OpConstant %uint 2  %pointer = OpTypePointer {storage} %uint  %g = OpVariable %pointer {storage}
        %local = OpTypePointer Function %uint  %binary = OpTypeFunction %uint %uint %uint
        %f = OpFunction %uint None %binary  %a = OpFunctionParameter %uint  %b = OpFunctionParameter %uint
        %entry = OpLabel {body} OpFunctionEnd"#
    )
}

const SHADER: &str = "OpCapability Shader OpMemoryModel Logical GLSL450";
const KERNEL: &str = "OpCapability Kernel OpCapability Addresses OpMemoryModel Physical32 OpenCL";

/// The function's lines.
#[track_caller]
fn function(head: &str, body: &str) -> String {
    let text = module(head, body);
    assert_eq!(validate(&*text, &ValidateOptions::default()).diagnostics, []);
    code(&text).split_once("@Export ").unwrap().1.into()
}

#[test]
fn a_compiled_shader_reads_like_its_source() {
    expect_file!["../snapshots/lights.txt"].assert_eq(&code(LIGHTS));
}

#[test]
fn parentheses_and_casts_keep_the_meaning() {
    let body = "%d = OpISub %uint %a %b  %e = OpISub %uint %c1 %d  %p = OpIMul %uint %e %c2  %s = OpSDiv %uint %p %b
        %t = OpIAdd %uint %s %c1  %u = OpShiftLeftLogical %uint %t %c2  %n = OpSNegate %uint %a  %m = OpSNegate %uint %n
        %v = OpBitwiseOr %uint %u %m  %w = OpBitCount %uint %v  OpReturnValue %w";
    expect![[r#"
        uint f(uint a, uint b) {
            return bitCount(((int((1 - (a - b)) * 2) / int(b) + 1) << 2) | -(-a));
        }
    "#]]
    .assert_eq(&function(SHADER, body));
}

#[test]
fn a_read_is_not_shown_after_a_write_that_may_change_it() {
    let body = "%v = OpVariable %local Function %c0  %old = OpLoad %uint %g  %own = OpLoad %uint %v  OpStore %g %a
        %sum = OpIAdd %uint %old %own  %before = OpLoad %uint %v  OpStore %v %sum  OpReturnValue %before";
    expect![[r#"
        uint f(uint a, uint b) {
            uint _14 = 0;
            uint _15 = g;
            g = a;
            uint _18 = _14;
            _14 = _15 + _14;
            return _18;
        }
    "#]]
    .assert_eq(&function(SHADER, body));
}

#[test]
fn an_effect_is_shown_once_in_order_and_under_no_condition() {
    let body = "%x = OpAtomicIAdd %uint %g %c1 %c0 %a  %y = OpAtomicIAdd %uint %g %c1 %c0 %b  %d = OpISub %uint %y %x
        %z = OpAtomicIAdd %uint %g %c1 %c0 %d  %less = OpSLessThan %bool %a %b  %r = OpSelect %uint %less %z %c0
        OpReturnValue %r";
    expect![[r#"
        int f(int a, int b) {
            int _14 = atomicAdd(&g, Device, Relaxed, a);
            int _17 = atomicAdd(&g, Device, Relaxed, atomicAdd(&g, Device, Relaxed, b) - _14);
            return a < b ? _17 : 0;
        }
    "#]]
    .assert_eq(&function(KERNEL, body));
}

#[test]
fn phis_that_exchange_their_values_are_assigned_at_once() {
    let body =
        "OpBranch %head  %head = OpLabel  %x = OpPhi %uint %a %entry %y %step  %y = OpPhi %uint %b %entry %x %step
        %more = OpULessThan %bool %x %y  OpLoopMerge %done %step Unroll  OpBranchConditional %more %step %done
        %step = OpLabel  OpBranch %head  %done = OpLabel  OpReturnValue %x";
    expect![[r#"
        uint f(uint a, uint b) {
            uint _15 = a;
            uint _16 = b;
            @Unroll while (_15 < _16) {
                (_15, _16) = (_16, _15);
            }
            return _15;
        }
    "#]]
    .assert_eq(&function(SHADER, body));
}

#[test]
fn a_merge_block_may_come_before_the_arms() {
    let body = "%less = OpULessThan %bool %a %b  OpSelectionMerge %join None  OpBranchConditional %less %yes %no
        %join = OpLabel  %x = OpPhi %uint %a %yes %b %no  OpReturnValue %x
        %yes = OpLabel  OpBranch %join  %no = OpLabel  OpBranch %join";
    expect![[r#"
        uint f(uint a, uint b) {
            uint _18;
            if (a < b) {
                _18 = a;
            } else {
                _18 = b;
            }
            return _18;
        }
    "#]]
    .assert_eq(&function(SHADER, body));
}

#[test]
fn a_value_is_nested_in_the_next_block_only_if_that_runs_once_and_changes_nothing() {
    let body = "%x = OpLoad %uint %g  OpBranch %quiet  %quiet = OpLabel  %y = OpIAdd %uint %x %a  OpBranch %loud
        %loud = OpLabel  OpStore %g %b  %z = OpIMul %uint %y %b  %w = OpLoad %uint %g  OpBranch %again
        %again = OpLabel  %more = OpIEqual %bool %w %a  OpBranchConditional %more %again %done
        %done = OpLabel  OpReturnValue %z";
    expect![[r#"
        int f(int a, int b) {
            int _16 = g + a;
            g = b;
            int _18 = _16 * b;
            int _19 = g;
        L20:
            if (_19 == a) goto L20;
            return _18;
        }
    "#]]
    .assert_eq(&function(KERNEL, body));
}

#[test]
fn lanes_and_columns_read_as_whole_vectors_and_matrices() {
    let text = r#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
        OpName %m "m"  OpName %n "n"  OpName %v "v"  OpName %x "x"  OpDecorate %f LinkageAttributes "f" Export
        %float = OpTypeFloat 32  %vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3
        %mat2 = OpTypeMatrix %vec2 2  %mat3 = OpTypeMatrix %vec3 3  %none = OpUndef %vec2  %one = OpConstant %float 1
        %pointer = OpTypePointer Private %vec3  %v = OpVariable %pointer Private
        %type = OpTypeFunction %mat2 %mat3 %mat2 %float
        %f = OpFunction %mat2 None %type  %m = OpFunctionParameter %mat3  %n = OpFunctionParameter %mat2
        %x = OpFunctionParameter %float  %entry = OpLabel
        %half = OpCompositeInsert %vec2 %x %none 1  %full = OpCompositeInsert %vec2 %one %half 0
        %old = OpLoad %vec3 %v  %new = OpVectorShuffle %vec3 %old %full 4 1 3  OpStore %v %new
        %lane = OpCompositeInsert %vec2 %x %none 0  %all = OpVectorShuffle %vec3 %lane %none 0 0 0  OpStore %v %all
        %m0 = OpCompositeExtract %vec3 %m 0  %top0 = OpVectorShuffle %vec2 %m0 %m0 0 1
        %m1 = OpCompositeExtract %vec3 %m 1  %top1 = OpVectorShuffle %vec2 %m1 %m1 0 1
        %cut = OpCompositeConstruct %mat2 %top0 %top1
        %a0 = OpCompositeExtract %vec2 %cut 0  %b0 = OpCompositeExtract %vec2 %n 0  %d0 = OpFSub %vec2 %a0 %b0
        %a1 = OpCompositeExtract %vec2 %cut 1  %b1 = OpCompositeExtract %vec2 %n 1  %d1 = OpFSub %vec2 %a1 %b1
        %difference = OpCompositeConstruct %mat2 %d0 %d1  OpReturnValue %difference  OpFunctionEnd"#;
    assert!(
        code(text).ends_with("v.zx = vec2(1.0, x);\n    v = vec3(x);\n    return mat2(m) - n;\n}\n"),
        "{}",
        code(text)
    );
    let near_misses = code(&text.replace("4 1 3", "4 0 3").replace("%n 1", "%n 0").replace("%m1 0 1", "%m1 1 0"));
    assert!(["v.zx", "mat2(m)", "- n;"].iter().all(|whole| !near_misses.contains(whole)), "{near_misses}");
}

#[test]
fn a_kernel_without_constructs_gets_labels() {
    let body = "OpBranch %head  %head = OpLabel  %i = OpPhi %uint %a %entry %next %step  %more = OpSLessThan %bool %i %b
        OpBranchConditional %more %step %done  %step = OpLabel  OpStore %g %i  %next = OpIAdd %uint %i %c1  OpBranch %head
        %done = OpLabel  OpReturnValue %i";
    expect![[r#"
        int f(int a, int b) {
            int _15 = a;
        L14:
            if (_15 >= b) goto L19;
            g = _15;
            _15 += 1;
            goto L14;
        L19:
            return _15;
        }
    "#]]
    .assert_eq(&function(KERNEL, body));
}

#[test]
fn depth_in_the_input_takes_no_stack_and_little_text() {
    const DEPTH: usize = 20_000;
    let each = |line: fn(usize) -> String| (0..DEPTH).map(line).collect::<String>();
    let chain = each(|n| format!("%v{} = OpNot %uint %v{n}\n", n + 1));
    let opened =
        each(|n| format!("OpSelectionMerge %end{n} None OpBranchConditional %less %in{n} %end{n} %in{n} = OpLabel\n"));
    let closed = each(|n| format!("OpBranch %end{0} %end{0} = OpLabel\n", DEPTH - 1 - n));
    let body = format!(
        "%less = OpULessThan %bool %a %b %v0 = OpNot %uint %a {chain} {opened} {closed} OpReturnValue %v{DEPTH}"
    );
    let text = module(SHADER, &body);
    let printed = std::thread::Builder::new().stack_size(512 << 10).spawn(move || code(&text)).unwrap().join().unwrap();
    assert_eq!((printed.matches('~').count(), printed.matches("if (").count()), (DEPTH + 1, DEPTH));
    assert!(printed.lines().all(|line| line.len() < 400));
}

#[test]
fn a_name_cannot_break_a_line_or_pass_for_another() {
    let text = module(SHADER, "%x = OpISub %uint %a %b OpReturnValue %x");
    let printed = code(&text.replace(r#"%a "a""#, "%a \"g\"").replace(r#"%b "b""#, "%b \"x;\n\x1b[1m\""));
    assert!(printed.contains("return g_1 - x____1m;"), "{printed}");
}

#[test]
fn the_diff_of_a_pass_can_be_code() {
    let scratch = Scratch::new();
    let body = "%x = OpBitwiseAnd %uint %a %a  OpStore %g %b  %y = OpIAdd %uint %x %b  OpReturnValue %y";
    scratch.write("f.spvasm", module(SHADER, body));
    let report = scratch.spvlab("opt --simplify --diff --code f.spvasm").ok().text();
    let rows: Vec<&str> = report.lines().filter(|row| row.starts_with(['-', '+'])).collect();
    assert_eq!(rows, ["-     return (a & a) + b;", "+     return a + b;"], "{report}");
    scratch.spvlab("opt --simplify --code f.spvasm -o f.spv").expect(2, "--diff");
}

#[test]
fn a_value_keeps_the_name_of_the_variable_that_it_was_in() {
    let scratch = Scratch::new();
    let body = "%sum = OpVariable %local Function  %x = OpBitwiseAnd %uint %a %a  OpStore %sum %x
        %l = OpLoad %uint %sum  %y = OpIMul %uint %l %b  OpReturnValue %y";
    scratch.write("f.spvasm", module(SHADER, body).replace("OpName %g", r#"OpName %sum "sum"  OpName %g"#));
    let report = scratch.spvlab("opt --promote-locals --diff --code f.spvasm").ok().text();
    assert!(report.contains("promote-locals") && !report.lines().any(|row| row.starts_with(['-', '+'])), "{report}");
    let report = scratch.spvlab("opt --promote-locals --simplify --diff --code f.spvasm").ok().text();
    assert!(report.contains("-     uint sum = a & a;"), "{report}");
}

#[test]
fn a_buffer_that_only_wraps_its_contents_reads_as_those() {
    let text = r#"OpCapability Shader  OpExtension "SPV_KHR_storage_buffer_storage_class"  OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1  OpName %items "items"
        OpDecorate %list ArrayStride 4  OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 0 Coherent
        %void = OpTypeVoid  %fn = OpTypeFunction %void  %uint = OpTypeInt 32 0  %c0 = OpConstant %uint 0
        %c7 = OpConstant %uint 7  %list = OpTypeRuntimeArray %uint  %block = OpTypeStruct %list
        %outer = OpTypePointer StorageBuffer %block  %inner = OpTypePointer StorageBuffer %uint
        %items = OpVariable %outer StorageBuffer
        %main = OpFunction %void None %fn  %entry = OpLabel  %item = OpAccessChain %inner %items %c0 %c7
        OpStore %item %c0  OpReturn  OpFunctionEnd"#;
    expect![[r#"
        @Coherent buffer uint[] items;

        @GLCompute @LocalSize(1, 1, 1) void main() {
            items[7] = 0;
        }
    "#]]
    .assert_eq(&code(text));
}

#[test]
fn a_remark_starts_with_its_source_line_and_quotes_it() {
    let scratch = Scratch::new();
    let source =
        "%file = OpString \"f.glsl\"  OpSource GLSL 450 %file \"first();\nreturn a\"  OpSourceContinued \" & a;\"";
    let text = module(SHADER, "OpLine %file 2 0  %x = OpBitwiseAnd %uint %a %a  OpReturnValue %x");
    scratch.write("f.spvasm", text.replace("OpName %a", &format!("{source}  OpName %a")));
    let report = scratch.spvlab("opt --simplify --remarks f.spvasm").ok().text();
    let rows: Vec<&str> = report.lines().skip_while(|row| !row.contains("fired bitwise")).take(2).collect();
    assert!(rows[0].starts_with("f.glsl:2: fired bitwise."), "{report}");
    assert_eq!(rows[1], "  | return a & a;");
}

#[test]
fn a_local_does_not_pass_for_the_member_of_a_block_with_no_name() {
    let head = r#"OpName %block ""  OpMemberName %members 0 "a"  OpName %g"#;
    let types = "%members = OpTypeStruct %uint  %outer = OpTypePointer Private %members  %block = OpVariable %outer Private  %local =";
    let body =
        "%p = OpAccessChain %pointer %block %c0  %m = OpLoad %uint %p  %x = OpISub %uint %a %m  OpReturnValue %x";
    let printed = code(&module(SHADER, body).replace("OpName %g", head).replace("%local =", types));
    assert!(printed.contains("return a_1 - a;"), "{printed}");
}

#[test]
fn a_function_that_is_not_yet_inlined_has_none_of_its_callers_names() {
    let scratch = Scratch::new();
    let body = "%mine = OpVariable %local Function  %r = OpFunctionCall %uint %h %a %b  OpStore %mine %r
        %l = OpLoad %uint %mine  OpReturnValue %l  OpFunctionEnd
        %h = OpFunction %uint None %binary  %p = OpFunctionParameter %uint  %q = OpFunctionParameter %uint
        %top = OpLabel  %s = OpISub %uint %p %q  OpReturnValue %s";
    scratch.write("f.spvasm", module(SHADER, body).replace("OpName %g", r#"OpName %mine "mine"  OpName %g"#));
    let report = scratch.spvlab("opt --promote-locals --inline --diff --code f.spvasm").ok().text();
    let named =
        |sign: char| report.lines().filter(|row| row.starts_with(sign) && row.contains("mine = ")).collect::<Vec<_>>();
    assert!(!named('-').iter().any(|row| row.contains(" - ")), "{report}");
    assert!(report.contains("uint mine = a - b;"), "{report}");
}
