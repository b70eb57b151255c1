//! One slip in the text, or one cut in a binary, gives one error and hides no other.

use spvlab::{Diagnostic, ValidateOptions, validate};

use crate::support::{SHADER, Scratch, words};

const MODULES: [(&str, &str); 3] = [
    (SHADER, "vulkan1.3"),
    (include_str!("../fixtures/debug-info.spvasm"), "spv1.6"),
    (include_str!("../fixtures/kernels.spvasm"), "spv1.6"),
];

fn errors(text: &str) -> Vec<Diagnostic> {
    validate(text, &Default::default()).diagnostics
}

/// The line, from one, that holds `part`.
fn line_of(text: &str, part: &str) -> Option<u32> {
    Some(text.lines().position(|line| line.contains(part)).unwrap_or_else(|| panic!("no {part}")) as u32 + 1)
}

/// What can go wrong in typing a line.
fn slips(line: &str) -> impl Iterator<Item = String> {
    let slipped = [
        line.replacen("Op", "Opp", 1),
        line.replacen("Op", "OpX", 1),
        format!("{line} ?"),
        line.replacen(" = ", "= ", 1),
        line.replacen(" = ", " =", 1),
        line.replacen(" = ", "=", 1),
        line.replacen(" = ", " ", 1),
        line.replacen('%', "", 1),
    ];
    slipped.into_iter().filter(move |slipped| slipped != line)
}

#[test]
fn a_slip_in_any_line_gives_errors_at_that_line_alone() {
    for (text, env) in MODULES {
        let options = ValidateOptions::default().target_env(env.parse().unwrap());
        assert!(validate(text, &options).valid);
        let lines: Vec<&str> = text.lines().collect();
        let is_plain = |line: &str| line.matches("Op").count() == 1 && !line.contains([';', '"']);
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| is_plain(line)) {
            for slipped in slips(line) {
                let text = [&lines[..index], &[&slipped], &lines[index + 1..]].concat().join("\n");
                let found = validate(&text, &options).diagnostics;
                let places: Vec<_> = found.iter().map(|error| error.place.line).collect();
                assert_eq!(places, [Some(index as u32 + 1)], "{slipped}: {found:?}");
            }
        }
    }
}

#[test]
fn a_typo_hides_no_other_error() {
    let wrong = SHADER.replace("%int %count %one", "%int %count %color").replace("%result %final", "%result %finale");
    let alone: Vec<_> = errors(&wrong).into_iter().map(|error| (error.place.line, error.code)).collect();
    assert_eq!(alone.len(), 2, "{alone:?}");
    for (right, typo) in [("OpReturn\n", "OpRetrun\n"), ("Shader", "Shadr"), ("OpDecorate", "OpDecorat")] {
        let found = errors(&wrong.replacen(right, typo, 1));
        let others = found.iter().filter(|error| !error.code.starts_with("text."));
        assert_eq!(others.map(|error| (error.place.line, error.code)).collect::<Vec<_>>(), alone, "{typo}");
        assert!(found.len() == 3 && found.is_sorted_by_key(|error| error.place.line), "{found:#?}");
    }

    let scratch = Scratch::new();
    scratch.write("bad.spvasm", wrong.replace("OpReturn\n", "OpRetrun\n"));
    for command in ["val", "opt -O -o out.spv", "run", "check shader.spv"] {
        let shown = scratch.spvlab(&format!("{command} bad.spvasm")).expect(1, "`OpRetrun`").stderr;
        assert_eq!(shown.matches("error[").count(), 3, "{command}: {shown}");
    }
}

#[test]
fn the_definition_that_is_wrong_is_blamed_and_not_its_users() {
    let text = r#"OpCapability Shader  OpCapability Linkage
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        %int = OpTypeInt 32 1
        %float = OpTypeFloat 32
        %signature = OpTypeFunction %int
        %ten = OpConstant %int 10  %twenty = OpConstant %int 20
        %half = OpConstant %float 0.5  %two = OpConstant %float 2
        %f = OpFunction %int None %signature  %start = OpLabel
        %least = OpExtInst %int %glsl SMin %ten %twenty  %most = OpExtInst %int %glsl SMax %ten %twenty
        %sum = OpIAdd %int %least %most
        OpSelectionMerge %end None  OpSwitch %sum %end 1 %end
        %end = OpLabel  OpReturnValue %sum  OpFunctionEnd"#;
    assert_eq!(errors(text), []);
    let cases = [("std.450", "std.45"), ("Int 32", "Int 3"), ("Float 32", "Float 23"), ("IAdd %int", "IAdd %itn")];
    for (right, wrong) in cases {
        let found = errors(&text.replace(right, wrong));
        assert_eq!(Vec::from_iter(found.iter().map(|error| error.place.line)), [line_of(text, right)], "{found:#?}");
    }
    let misnamed = errors(&text.replace("%float =", "%flaot ="));
    assert!(matches!(&misnamed[..], [error] if error.notes[0].message.contains("%flaot")), "{misnamed:#?}");
}

#[test]
fn a_binary_cut_between_any_two_instructions_first_says_so() {
    for (text, _) in MODULES {
        let (module, mut end) = (words(text), 5);
        while end < module.len() {
            let verdict = validate(&module[..end], &Default::default());
            if let Some(first) = verdict.diagnostics.first() {
                assert!(first.code == "binary.truncated" && first.message.contains("cut off"), "{end}: {first}");
                assert!(verdict.diagnostics.iter().all(|error| error.code != "id.undefined"), "{verdict:#?}");
            }
            end += module[end] as usize >> 16;
        }
    }
    let whole_but_wrong = words(&SHADER.replace("OpBranch %next", "OpBranch %nowhere"));
    assert_eq!(validate(&whole_but_wrong, &Default::default()).diagnostics[0].code, "id.undefined");
}
