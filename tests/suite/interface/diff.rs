use std::collections::HashMap;

use fastrand::Rng;
use spvlab::{DiffOptions, DiffRow, ModuleDiff};

use super::{fixture, text};
use crate::support::{SHADER, Scratch, files, root, words};

/// The same module with other ids, and its decorations and functions in another order.
fn shuffled(module: &[u32], random: &mut Rng) -> Vec<u32> {
    let options = spvlab::DisassembleOptions::default().indent(false).friendly_names(false);
    let listing = spvlab::disassemble(module, &options).unwrap();
    let mut lines: Vec<&str> = listing.lines().collect();
    lines
        .chunk_by_mut(|a, b| a.starts_with("OpDecorate") && b.starts_with("OpDecorate"))
        .for_each(|run| random.shuffle(run));
    let first = lines.iter().position(|line| line.contains("= OpFunction ")).unwrap_or(lines.len());
    let mut functions: Vec<&[&str]> = lines[first..].split_inclusive(|line| *line == "OpFunctionEnd").collect();
    random.shuffle(&mut functions);
    let (mut ids, mut free): (HashMap<String, u32>, Vec<u32>) = (HashMap::new(), (1..2 * module[3]).collect());
    random.shuffle(&mut free);
    let renamed = fancy_regex::Regex::new(r"%\d+").unwrap();
    let listing = [&lines[..first], &functions.concat()].concat().join("\n");
    let listing = renamed.replace_all(&listing, |id: &fancy_regex::Captures<'_, str>| {
        format!("%{}", ids.entry(id[0].to_owned()).or_insert_with(|| free.pop().unwrap()))
    });
    let mut words =
        spvlab::assemble(&*listing, &spvlab::AssembleOptions::from_flags(["--preserve-numeric-ids"]).unwrap()).unwrap();
    words[1] = module[1];
    words
}

fn changes(diff: &ModuleDiff) -> Vec<String> {
    let shown = |row: &DiffRow| match row {
        DiffRow::Changed { before, after } => Some(format!("{} -> {}", before.text, after.text)),
        DiffRow::Removed { before } | DiffRow::MovedFrom { before } => Some(format!("- {}", before.text)),
        DiffRow::Added { after } | DiffRow::MovedTo { after } => Some(format!("+ {}", after.text)),
        _ => None,
    };
    diff.rows.iter().filter_map(shown).collect()
}

fn stripped(module: &[u32]) -> Option<Vec<u32>> {
    let options = spvlab::OptimizeOptions::from_flags(["--strip-debug"]).unwrap();
    spvlab::optimize(module, &options).ok().map(|optimized| optimized.binary)
}

#[test]
fn ids_and_order_are_no_difference_and_every_instruction_has_a_row() {
    let (mut random, mut compared) = (Rng::with_seed(3), 0);
    let mut previous = words(SHADER);
    for path in files(&root().join("tests/cases"), "spvasm").iter().step_by(3) {
        let Some(module) = spvlab::assemble(&std::fs::read(path).unwrap(), &Default::default())
            .ok()
            .and_then(|words| stripped(&words))
        else {
            continue;
        };
        if spvlab::disassemble(&module, &Default::default()).is_err() {
            continue;
        }
        let diff = spvlab::diff(&module, &shuffled(&module, &mut random), &DiffOptions::default()).unwrap();
        assert!(diff.same, "{}: {:#?}", path.display(), changes(&diff));

        let unrelated = spvlab::diff(&previous, &module, &DiffOptions::default()).unwrap();
        let lengths =
            [&previous, &module].map(|words| spvlab::diff(words, words, &DiffOptions::default()).unwrap().rows.len());
        assert_eq!(unrelated.rows.len(), lengths[0] + unrelated.counts.added + unrelated.counts.moved);
        assert_eq!(unrelated.rows.len(), lengths[1] + unrelated.counts.removed + unrelated.counts.moved);
        (previous, compared) = (module, compared + 1);
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn an_edit_shows_as_itself_alone() {
    let edits: [(&str, &str, &[&str]); 5] = [
        (
            "OpIAdd %int %count %one",
            "OpISub %int %count %one",
            &["%counted = OpIAdd %int %count %one -> %counted = OpISub %int %count %one"],
        ),
        ("%mode Location 1", "%mode Location 2", &["OpDecorate %mode Location 1 -> OpDecorate %mode Location 2"]),
        ("%steps \"steps\"", "%steps \"trips\"", &["OpName %steps \"steps\" -> OpName %steps \"trips\""]),
        ("OpStore %i %zero", "", &["- OpStore %i %zero"]),
        (
            "%float 0.1",
            "%float 0.5",
            &[
                "- %tenth = OpConstant %float 0.100000001",
                "+ %float_0_5 = OpConstant %float 0.5",
                "%scaled = OpVectorTimesScalar %vec4 %value %tenth -> %scaled = OpVectorTimesScalar %vec4 %value %float_0_5",
            ],
        ),
    ];
    for (old, new, expected) in edits {
        let edited = spvlab::assemble(&SHADER.replace(old, new), &Default::default()).unwrap();
        let diff = spvlab::diff(SHADER, &shuffled(&edited, &mut Rng::with_seed(1)), &DiffOptions::default()).unwrap();
        assert_eq!(changes(&diff), expected);
    }
}

#[test]
fn a_struct_that_gains_a_member_is_found_with_or_without_names() {
    let before = words(&fixture("lit.vert"));
    let grown = fixture("lit.vert").replace("OpTypeStruct %mat4 %vec4", "OpTypeStruct %mat4 %vec4 %float");
    let after = words(
        &grown.replace("OpDecorate %Camera Block", "OpDecorate %Camera Block OpMemberDecorate %Camera 2 Offset 80"),
    );
    for [before, after] in [[&before, &after].map(Vec::clone), [&before, &after].map(|words| stripped(words).unwrap())]
    {
        let counts = spvlab::diff(&before, &after, &DiffOptions::default()).unwrap().counts;
        assert_eq!([counts.added, counts.removed, counts.changed], [1, 0, 1], "{}", text(&after));
    }
}

#[test]
fn the_command_takes_the_flags_of_spirv_diff() {
    let scratch = Scratch::new();
    let variables = |decoration: &str, [a, b]: [u32; 2]| {
        format!(
            "OpDecorate %a {decoration} {a}  OpDecorate %b {decoration} {b}  %float = OpTypeFloat 32  %int = OpTypeInt 32 1
             %pa = OpTypePointer Input %float  %pb = OpTypePointer Input %int  %a = OpVariable %pa Input  %b = OpVariable %pb Input"
        )
    };
    for (decoration, flag) in [("Location", "--ignore-location"), ("Binding", "--ignore-set-binding")] {
        scratch.write("a.spvasm", variables(decoration, [0, 1]));
        scratch.write("b.spvasm", variables(decoration, [1, 0]));
        assert!(scratch.spvlab("diff a.spvasm b.spvasm").ok().text().contains("+ %a = OpVariable %pb Input"));
        let ignoring = scratch.spvlab(&format!("diff {flag} --no-indent a.spvasm b.spvasm")).ok().text();
        assert!(ignoring.contains(&format!("+ OpDecorate %a {decoration} 1")), "{ignoring}");
    }
    assert_eq!(scratch.spvlab("diff --exit-code shader.spv shader.spvasm").ok().text(), "no instruction differs\n");
    assert!(
        scratch.spvlab("diff --no-header --with-id-map shader.spv shader.spv").ok().text().starts_with("%1 -> %1\n")
    );
    scratch.write("old.spvasm", format!("; SPIR-V\n; Version: 1.3\n{SHADER}"));
    assert!(scratch.spvlab("diff --exit-code old.spvasm shader.spv").expect(1, "").text().contains("- ; Version: 1.3"));
    assert!(
        scratch
            .spvlab("diff --json old.spvasm shader.spv")
            .ok()
            .text()
            .starts_with(r#"{"same":false,"versions":["1.3","1.6"]"#)
    );
    scratch.write("typo.spvasm", "OpCapability Shadr");
    scratch.spvlab("diff shader.spv typo.spvasm").expect(1, "--> typo.spvasm:1:14");
    scratch.spvlab("diff shader.spv").expect(2, "name two modules");
}
