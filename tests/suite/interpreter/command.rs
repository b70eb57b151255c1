//! The two subcommands.

use super::Kind::{Compute, Fragment, Function};
use super::module;
use crate::support::Scratch;

fn with_operations() -> Scratch {
    let scratch = Scratch::new();
    for (folder, op) in [("sums", "OpIAdd"), ("differences", "OpISub")] {
        scratch.write(&format!("{folder}/f.spvasm"), module(Function("%uint"), &format!("%r = {op} %uint %x %y")));
        scratch.write(&format!("{folder}/g.spvasm"), module(Compute, "OpStore %mine %me"));
    }
    scratch
}

#[test]
fn a_counterexample_is_small_and_its_commands_repeat_it() {
    let scratch = with_operations();
    let report = scratch.spvlab("check sums/f.spvasm differences/f.spvasm").expect(1, "").text();
    assert!(report.contains("result is 1 in sums/f.spvasm and 4294967295 in differences/f.spvasm"), "{report}");
    assert!(report.contains("with every input zero but:\n    y = 1\n  to repeat"), "{report}");
    let commands = report.lines().filter(|line| line.contains("spvlab run"));
    let shown: Vec<String> = commands.map(|command| scratch.shell(command).ok().text()).collect();
    assert_eq!(shown, ["result = 1\n", "result = 4294967295\n"]);
}

#[test]
fn agreement_says_how_much_was_tried() {
    let report = with_operations().spvlab("check --trials 9 sums/f.spvasm sums/f.spvasm").ok().text();
    assert_eq!(report, "f: no difference on 9 inputs, which reached 1 of 1 blocks (100%)\n");
}

#[test]
fn folders_are_paired_by_path() {
    let scratch = with_operations();
    let report = scratch.spvlab("check sums differences").expect(1, "").text();
    assert!(report.ends_with("1 showed no difference, 1 failed, 0 could not be executed\n"), "{report}");
    scratch.spvlab("opt -O --check --out-dir optimized sums").ok();
    scratch.spvlab("check sums optimized").ok();
}

#[test]
fn what_cannot_be_executed_is_named_and_is_not_agreement() {
    let scratch = Scratch::new();
    let text = module(Compute, "!%pair = OpTypeVector %uint 2\n%now = OpReadClockKHR %pair %u3");
    let clock = r#"OpCapability ShaderClockKHR  OpExtension "SPV_KHR_shader_clock"  %std ="#;
    scratch.write("clock.spvasm", text.replacen("%std =", clock, 1));
    let report = scratch.spvlab("check clock.spvasm clock.spvasm").expect(3, "").text();
    assert!(report.contains("cannot execute OpReadClockKHR"), "{report}");
    scratch.spvlab("run clock.spvasm").expect(3, "cannot execute OpReadClockKHR");
    scratch.spvlab("opt -O --check clock.spvasm -o out.spv").expect(3, "cannot execute OpReadClockKHR");
}

#[test]
fn an_image_instruction_with_no_operand_is_named() {
    let scratch = Scratch::new();
    let text = module(Fragment, "%depth = OpDepthAttachmentReadEXT %float");
    let tiles = r#"OpCapability TileImageDepthReadAccessEXT  OpExtension "SPV_EXT_shader_tile_image"  %std ="#;
    scratch.write("tile.spvasm", text.replacen("%std =", tiles, 1));
    scratch.spvlab("run tile.spvasm").expect(3, "cannot execute OpDepthAttachmentReadEXT");
}

#[test]
fn a_buffer_whose_elements_overlap_is_named() {
    let scratch = Scratch::new();
    scratch.write("tight.spvasm", module(Compute, "OpStore %mine %me").replace("ArrayStride 4", "ArrayStride 2"));
    scratch
        .spvlab("run --skip-block-layout tight.spvasm")
        .expect(3, "`a`, whose layout puts parts on top of each other");
}

#[test]
fn different_interfaces_are_explained() {
    let scratch = Scratch::new();
    let (compute, fragment) = (module(Compute, "OpStore %mine %me"), module(Fragment, ""));
    for (before, after, message) in [
        (&compute, compute.replace("%a Binding 0", "%a Binding 5"), "AFTER uses `a` (buffer0_5), which BEFORE lacks"),
        (&compute, compute.replace("ArrayStride 4", "ArrayStride 8"), "`a` (buffer0_0) is laid out differently"),
        (&compute, compute.replace("LocalSize 4", "LocalSize 2"), "size is [4, 1, 1] in BEFORE and [2, 1, 1] in AFTER"),
        (&compute, fragment.clone(), "AFTER has no GLCompute entry point"),
        (
            &fragment,
            fragment.replace("Input %vec2", "Input %vec4").replace("OpLoad %vec2", "OpLoad %vec4"),
            "is [f32; 2] in BEFORE and [f32; 4]",
        ),
    ] {
        scratch.write("before.spvasm", before);
        scratch.write("after.spvasm", after);
        let report = scratch.spvlab("check before.spvasm after.spvasm").expect(1, "").text();
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn inputs_come_from_a_file_and_flags_override_it() {
    let scratch = with_operations();
    scratch.write("inputs.json", "\u{FEFF}{\"inputs\": {\"x\": 40, \"y\": 1}}\r\n");
    assert_eq!(scratch.spvlab("run sums/f.spvasm --inputs inputs.json --set y=2").ok().text(), "result = 42\n");
    scratch.write("inputs.json", r#"{"inputs": {"x": [1, 2]}}"#);
    scratch
        .spvlab("run sums/f.spvasm --inputs inputs.json")
        .expect(1, "`x` is of type u32, but was given an array of 2");
    scratch.write("inputs.json", r#"{"input": {}}"#);
    scratch.spvlab("run sums/f.spvasm --inputs inputs.json").expect(1, "did you mean `inputs`?");
}

#[test]
fn a_read_out_of_bounds_fails_but_shows_the_outputs() {
    let scratch = Scratch::new();
    scratch.write("copy.spvasm", module(Compute, "OpCopyMemory %mine %other"));
    let ran =
        scratch.spvlab("run copy.spvasm --set a.items=[0,0,0,0] --set b.items=[7,8]").expect(1, "reads out of bounds");
    assert_eq!(ran.text(), "a = {\"items\":[7,8,null,null]}\n");
}
