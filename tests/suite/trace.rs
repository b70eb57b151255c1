//! The trace, through the library and through `opt --diff --remarks`.

use std::collections::HashMap;

use spvlab::{DiffRow, HistoryKind, OptimizeOptions};

use crate::support::{SHADER, Scratch, files, root, words};

const LIBRARY: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    %file = OpString "two
lines.comp"
    OpDecorate %f LinkageAttributes "f" Export
    %int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int
    %f = OpFunction %int None %signature  %x = OpFunctionParameter %int
    %start = OpLabel  OpLine %file 3 1  %same = OpBitwiseAnd %int %x %x  OpReturnValue %same  OpFunctionEnd"#;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("library.spvasm", LIBRARY);
    scratch
}

#[test]
fn tracing_changes_nothing_and_every_stage_is_valid() {
    let options = OptimizeOptions::default();
    let trace = spvlab::trace(SHADER, &options).unwrap();
    assert_eq!(trace.optimized(), &spvlab::optimize(SHADER, &options).unwrap());
    for (index, pass) in trace.passes().iter().enumerate() {
        assert!(spvlab::validate(trace.binary(index + 1), &Default::default()).valid, "{}", pass.name);
        assert_eq!(trace.diff(index, index + 1, None).counts, pass.counts);
        assert_eq!(pass.changed, pass.counts != Default::default(), "{}", pass.name);
    }
}

#[test]
fn renumbering_is_no_change() {
    let input = spvlab::AssembleOptions::default().preserve_numeric_ids(true);
    let sparse = spvlab::assemble(&LIBRARY.replace("%int", "%500"), &input).unwrap();
    let trace = spvlab::trace(&sparse, &OptimizeOptions::from_flags(["--compact-ids"]).unwrap()).unwrap();
    assert!(trace.optimized().binary[3] < 500);
    assert!(matches!(trace.diff(0, trace.passes().len(), Some(0)).rows[..], [DiffRow::Skipped { .. }]));
}

#[test]
fn a_remark_leads_to_the_pass_that_removed_its_instruction() {
    let trace = spvlab::trace(LIBRARY, &Default::default()).unwrap();
    let stage = 1 + trace.passes().iter().position(|pass| !pass.remarks.is_empty()).unwrap();
    let history = trace.history(trace.passes()[stage - 1].remarks[0].instructions[0]);
    let steps: Vec<_> = history.iter().map(|event| (event.stage, event.kind)).collect();
    assert_eq!(steps, [(0, HistoryKind::Input), (stage, HistoryKind::Removed)]);
}

#[test]
fn the_command_prints_the_diff_and_the_remarks() {
    let text = scratch().spvlab("opt -O --diff --remarks library.spvasm").ok().text();
    for expected in [
        "@@ instruction 8 in %f\n  %x = OpFunctionParameter %int\n",
        "- %same = OpBitwiseAnd %int %x %x\n- OpReturnValue %same\n+ OpReturnValue %x\n",
        "fired bitwise.same-operands: ",
        "\ntwo\\nlines.comp:3: fired bitwise.same-operands",
        "library.spvasm: 14 -> 13 instructions",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
    }
}

#[test]
fn each_flag_prints_only_its_part_and_colour_marks_operands() {
    let scratch = scratch();
    assert!(!scratch.spvlab("opt -O --remarks library.spvasm").ok().text().contains("OpReturnValue"));
    let diff = scratch.spvlab("opt -O --diff --color library.spvasm").ok().text();
    assert!(diff.contains("\x1b[32;7m%x\x1b[0m") && !diff.contains("fired"), "{diff}");
}

#[test]
fn the_trace_does_not_spoil_a_binary_on_standard_output() {
    let ran = scratch().spvlab("opt -O --diff library.spvasm -o -").expect(0, "+ OpReturnValue %x");
    let expected = spvlab::optimize(&words(LIBRARY), &Default::default()).unwrap().binary;
    assert_eq!(ran.stdout, crate::support::bytes(&expected));
}

#[test]
fn a_stage_s_assembly_has_the_user_s_names_and_the_written_ids() {
    let numbered = SHADER.replace("%count ", "%900 ");
    for flags in [&["-O"][..], &["-O", "--compact-ids"]] {
        let trace = spvlab::trace(&numbered, &OptimizeOptions::from_flags(flags).unwrap()).unwrap();
        let last = trace.passes().len();
        for (stage, binary) in [(0, trace.binary(0)), (last, &trace.optimized().binary)] {
            let text = trace.assembly(stage);
            assert!(text.contains("\n%main = OpFunction %void ") && !text.contains("%900"), "{text}");
            // With each name replaced by the id in its comment, the text is the binary's own.
            let ids: HashMap<&str, &str> =
                text.lines().filter_map(|line| Some((line.split_once(" = ")?.0, line.rsplit_once(" ; ")?.1))).collect();
            let by_id = |line: &str| {
                let words = line.split(" ; ").next().unwrap().split(' ');
                words.map(|word| ids.get(word).copied().unwrap_or(word)).collect::<Vec<_>>().join(" ") + "\n"
            };
            let raw = spvlab::DisassembleOptions::default().friendly_names(false).header(false).indent(false);
            assert_eq!(text.lines().skip(2).map(by_id).collect::<String>(), spvlab::disassemble(binary, &raw).unwrap());
        }
    }
    let old = spvlab::trace(&format!("; Version: 1.2\n{LIBRARY}"), &Default::default()).unwrap();
    assert_eq!(words(&old.assembly(0))[1], 0x0001_0200);
}

#[test]
fn a_switch_s_edges_have_their_values() {
    let text = "OpCapability Shader  OpCapability Linkage  OpCapability Int64  OpMemoryModel Logical GLSL450
        %long = OpTypeInt 64 1  %signature = OpTypeFunction %long %long
        %f = OpFunction %long None %signature  %x = OpFunctionParameter %long
        %start = OpLabel  OpSelectionMerge %end None  OpSwitch %x %end -1 %case 9007199254740993 %case
        %case = OpLabel  OpBranch %end  %end = OpLabel  OpReturnValue %x  OpFunctionEnd";
    let graphs = spvlab::trace(text, &Default::default()).unwrap().control_flow(0);
    let edges: Vec<_> = graphs[0].blocks[0].edges.iter().map(|edge| (edge.to, edge.value)).collect();
    assert_eq!(edges, [(2, None), (2, None), (1, Some(-1)), (1, Some(9_007_199_254_740_993))]);
}

/// The event at which the instruction whose text starts so in the input was removed.
fn removal(trace: &spvlab::Trace, start: &str) -> spvlab::HistoryEvent {
    let line = trace.listing(0, 0..usize::MAX).into_iter().find(|line| line.text.starts_with(start)).expect(start);
    trace.history(line.identity).into_iter().find(|event| event.kind == HistoryKind::Removed).expect(start)
}

#[test]
fn every_removal_has_a_reason() {
    let modules =
        ["tests/fixtures", "web/src/examples"].into_iter().flat_map(|folder| files(&root().join(folder), "spvasm"));
    let mut removals = 0;
    for path in modules.filter(|path| !path.ends_with("invalid.spvasm")) {
        let options = OptimizeOptions::from_flags(["-O", "--strip-debug"]).unwrap();
        let trace = spvlab::trace(&std::fs::read(&path).unwrap(), &options).unwrap();
        for (index, pass) in trace.passes().iter().enumerate().filter(|(_, pass)| pass.counts.removed > 0) {
            for row in trace.diff(index, index + 1, Some(0)).rows {
                let DiffRow::Removed { before } = row else { continue };
                let event = trace.history(before.identity).into_iter().find(|event| event.stage == index + 1).unwrap();
                assert!(
                    event.reason.is_some_and(|reason| !reason.is_empty()),
                    "{path:?}, {}: {}",
                    pass.name,
                    before.text
                );
                removals += 1;
            }
        }
    }
    assert!(removals > 300, "{removals}");
}

#[test]
fn a_removal_leads_to_the_value_or_the_copies_that_took_its_place() {
    let trace = spvlab::trace(SHADER, &Default::default()).unwrap();
    let successors = |start| Vec::from_iter(removal(&trace, start).successors.into_iter().map(|next| next.line.text));
    assert_eq!(successors("%same ="), ["%which = OpLoad %int %mode"]);
    assert!(matches!(&successors("%count =")[..], [phi] if phi.contains("OpPhi %int %zero")));
    assert!(matches!(&successors("%shaded =")[..], [value] if value.contains("FAbs")));
    let unrolled = spvlab::trace(
        &SHADER
            .replace("%count %steps", "%count %one")
            .replace("OpSLessThan ", "OpSLessThanEqual ")
            .replace("%next None", "%next Unroll"),
        &Default::default(),
    );
    let copies = removal(&unrolled.unwrap(), "%scaled =").successors;
    assert!(
        copies.len() == 2 && copies.iter().all(|copy| copy.line.text.contains("OpVectorTimesScalar")),
        "{copies:?}"
    );

    let reason = |start| removal(&trace, start).reason.unwrap();
    assert!(reason("OpReturnValue %size").starts_with("its function `%shade` was removed: nothing calls it"));
    assert!(reason("OpName %shade").starts_with("its target `%shade` was removed: nothing calls it"));
}
