//! The validator's verdicts on the modules in tests/validator, and on modules built to be slow or deep.
//!
//! In such a file, `; flags: ...` gives the flags of `spvlab val`, and `; error: CODE` after an instruction says
//! that the rule is broken there. A VUID may follow the code. Any other diagnostic fails the test.

use std::fmt::Write;
use std::fs;

use spvlab::{Diagnostic, ValidateOptions, validate};

use crate::support::{files, root};

fn diagnostics(text: &str, flags: &str) -> Vec<Diagnostic> {
    validate(text, &ValidateOptions::from_flags(flags.split_whitespace()).unwrap()).diagnostics
}

fn codes(text: &str, flags: &str) -> Vec<&'static str> {
    diagnostics(text, flags).iter().map(|found| found.code).collect()
}

#[test]
fn each_file_has_exactly_the_errors_that_it_marks() {
    let paths = files(&root().join("tests/validator"), "spvasm");
    assert!(!paths.is_empty());
    let mut faults = String::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let mut found = diagnostics(&text, text.lines().find_map(|line| line.strip_prefix("; flags:")).unwrap_or(""));
        for (line, mark) in
            (1..).zip(text.lines()).flat_map(|(at, it)| it.split("; error:").skip(1).map(move |m| (at, m)))
        {
            let mut words = mark.split_whitespace();
            let (code, vuid) = (words.next(), words.next());
            let matches = |it: &Diagnostic| {
                it.place.line == Some(line) && Some(it.code) == code && (vuid.is_none() || it.vuid.as_deref() == vuid)
            };
            match found.iter().position(matches) {
                Some(position) => drop(found.remove(position)),
                None => writeln!(faults, "{}:{line}: not reported:{mark}", path.display()).unwrap(),
            }
        }
        found.iter().for_each(|extra| writeln!(faults, "{}: not marked: {extra}", path.display()).unwrap());
    }
    assert!(faults.is_empty(), "{faults}");
}

/// A compute shader with these decorations, declarations and code.
fn shader(decorations: &str, declarations: &str, code: &str) -> String {
    format!(
        "OpCapability Shader  OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1
         {decorations}
         %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
         %bool = OpTypeBool  %maybe = OpUndef %bool  %one = OpConstant %uint 1
         {declarations}
         %main = OpFunction %void None %action  %entry = OpLabel
         {code}
         OpReturn  OpFunctionEnd"
    )
}

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

const VULKAN: &str = "--target-env vulkan1.1";
const BUFFER_DECORATIONS: &str =
    "OpDecorate %block Block  OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0\n";
const BUFFER: &str = "\n%pointer = OpTypePointer StorageBuffer %block  %buffer = OpVariable %pointer StorageBuffer";

#[test]
fn a_message_has_the_users_names_and_points_to_definitions() {
    let [found] = &diagnostics(&shader("", "", "OpStore %one %maybe"), "")[..] else { panic!("not one error") };
    assert!(found.message.contains("%one, of type %uint (32-bit unsigned integer)"), "{found}");
    assert_eq!((found.notes[0].message.as_str(), found.notes[0].place.line), ("%one is defined here", Some(5)));
}

#[test]
fn allow_silences_one_rule_by_code_or_vuid() {
    let declarations = "%pointer = OpTypePointer Workgroup %uint  %shared = OpVariable %pointer Workgroup %one";
    let text = shader("", declarations, "OpStore %one %one");
    assert_eq!(codes(&text, VULKAN), ["variable.workgroup-initializer", "memory.pointer"]);
    for name in ["variable.workgroup-initializer", "VUID-StandaloneSpirv-OpVariable-04734"] {
        assert_eq!(codes(&text, &format!("{VULKAN} --allow {name}")), ["memory.pointer"]);
    }
    assert!(ValidateOptions::from_flags(["--allow", "no.such-rule"]).is_err());
}

#[test]
fn op_line_leads_to_the_embedded_source() {
    let source = "%file = OpString \"blur.comp\"  OpSource GLSL 450 %file \"// made by a tool\n#line 1\nfirst\n\"
                  OpSourceContinued \"  second();\n\"";
    let found =
        diagnostics(&shader(source, "", "OpLine %file 2 0  OpStore %one %one  OpNoLine  OpStore %one %one"), "");
    let last_note = |index: usize| found[index].notes.last().unwrap().message.as_str();
    assert_eq!([last_note(0), last_note(1)], ["compiled from blur.comp:2: second();", "%one is defined here"]);
}

#[test]
fn shader_debug_info_leads_to_the_embedded_source() {
    let strings = "%file = OpString \"blur.comp\"  %text = OpString \"first();\nsecond();\"";
    let source = "%source = OpExtInst %void %debug DebugSource %file %text";
    let code = "%line = OpExtInst %void %debug DebugLine %source %one %one %one %one  OpStore %one %one";
    let import = "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"  OpMemoryModel";
    let found = diagnostics(&shader(strings, source, code).replace("OpMemoryModel", import), "");
    assert_eq!(found[0].notes.last().unwrap().message, "compiled from blur.comp:1: first();");
}

#[test]
fn a_flood_of_errors_is_cut_short_and_says_so() {
    let found = diagnostics(&shader("", "", &"OpStore %one %one\n".repeat(600)), "");
    assert_eq!(found.len(), 500);
    assert_eq!(found[499].notes.last().unwrap().message, "100 more errors are not shown");
}

#[test]
fn a_wide_struct_and_a_huge_array_are_laid_out() {
    let module = |last_offset: usize| {
        let offsets = repeat(4095, |member| format!("OpMemberDecorate %block {member} Offset {}", member * 4));
        let last = format!("OpMemberDecorate %block 4095 Offset {last_offset}  OpDecorate %huge ArrayStride 4");
        let array = "%billion = OpConstant %uint 1000000000  %huge = OpTypeArray %float %billion";
        let declarations = format!("{array}  %block = OpTypeStruct {} %huge {BUFFER}", "%float ".repeat(4095));
        shader(&format!("{BUFFER_DECORATIONS}{offsets}{last}"), &declarations, "")
    };
    assert_eq!(codes(&module(4095 * 4), VULKAN), [""; 0]);
    assert_eq!(codes(&module(4094 * 4), VULKAN), ["block-layout.overlap"]);
}

#[test]
fn types_that_share_their_parts_are_not_walked_as_trees() {
    let level = |name: &str, depth: usize| format!("%{name}{} = OpTypeStruct %{name}{depth} %{name}{depth}", depth + 1);
    let towers = repeat(200, |depth| level("a", depth) + " " + &level("b", depth));
    let module = |base| {
        let declarations =
            format!("%a0 = OpTypeStruct %uint  %b0 = OpTypeStruct {base} {towers} %null = OpConstantNull %a200");
        shader("", &declarations, "%copy = OpCopyLogical %b200 %null")
    };
    assert_eq!(codes(&module("%uint"), ""), [""; 0]);
    assert_eq!(codes(&module("%float"), "").len(), 1);
}

#[test]
fn deep_nesting_is_accepted_up_to_the_limit() {
    let open = repeat(1000, |n| {
        format!("OpSelectionMerge %end{n} None OpBranchConditional %maybe %then{n} %end{n} %then{n} = OpLabel")
    });
    let close = repeat(1000, |n| format!("OpBranch %end{0} %end{0} = OpLabel", 999 - n));
    let text = shader("", "", &(open + &close));
    assert_eq!(codes(&text, "--max-control-flow-nesting-depth 1000"), [""; 0]);
    assert_eq!(codes(&text, "--max-control-flow-nesting-depth 999"), ["limit.control-flow-depth"]);
}

#[test]
fn dominance_holds_across_twenty_thousand_blocks() {
    let rungs = repeat(20_000, |n| format!("%rung{n} = OpLabel OpBranchConditional %maybe %done %rung{}", n + 1));
    let module = |user: &str| {
        let head =
            "OpBranch %loop  %loop = OpLabel  %early = OpIAdd %uint %one %one  OpLoopMerge %done %rung20000 None";
        let tail = "%rung20000 = OpLabel  %late = OpIAdd %uint %one %one  OpBranch %loop  %done = OpLabel";
        shader("", "", &format!("{head} OpBranch %rung0 {rungs} {tail} %use = OpIAdd %uint {user} %one"))
    };
    assert_eq!(codes(&module("%early"), ""), [""; 0]);
    assert_eq!(codes(&module("%late"), ""), ["ssa.dominance"]);
}

#[test]
fn the_manual_lists_the_codes_of_the_other_stages() {
    const AREAS: [&str; 11] =
        ["binary", "check", "input", "internal", "io", "load", "rspirv", "run", "spec-constant", "text", "write"];
    let page = fs::read_to_string(root().join("docs/diagnostics.md")).unwrap();
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_lowercase() || it == '-');
    let is_code = |text: &&str| text.split_once('.').is_some_and(|(area, name)| AREAS.contains(&area) && is_name(name));
    let sources: Vec<_> =
        files(&root().join("src"), "rs").iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let codes = sources.iter().flat_map(|source| source.split('"').filter(is_code));
    let missing: Vec<_> = codes.filter(|code| !page.contains(&format!("`{code}`"))).collect();
    assert_eq!(missing, [""; 0], "describe these in docs/diagnostics.md");
}

/// Entry points are checked in groups of 64, and what one group lists or reaches must not count for the next.
#[test]
fn each_of_many_entry_points_answers_for_its_own_interface() {
    let module = |forgetful: usize| {
        let mut text = String::from("OpCapability Shader  OpMemoryModel Logical GLSL450\n");
        for n in 0..150 {
            let interface = if n % 3 == 0 && n != forgetful { "%global" } else { "" };
            writeln!(text, "OpEntryPoint GLCompute %f{n} \"e{n}\" {interface}").unwrap();
        }
        text += "%void = OpTypeVoid  %signature = OpTypeFunction %void  %int = OpTypeInt 32 1
            %pointer = OpTypePointer Private %int  %global = OpVariable %pointer Private
            %user = OpFunction %void None %signature  %start = OpLabel  %x = OpLoad %int %global
            OpReturn  OpFunctionEnd\n";
        for n in 0..150 {
            let call = if n % 3 == 0 { format!("%c{n} = OpFunctionCall %void %user") } else { String::new() };
            writeln!(text, "%f{n} = OpFunction %void None %signature  %l{n} = OpLabel  {call}").unwrap();
            text += "OpReturn  OpFunctionEnd\n";
        }
        diagnostics(&text, "").into_iter().map(|found| found.message).collect::<Vec<_>>()
    };
    assert_eq!(module(1), [""; 0]);
    for n in [0, 63, 66, 147] {
        assert_eq!(module(n), [format!("the entry point `e{n}` uses %global, but does not list it")]);
    }
}
