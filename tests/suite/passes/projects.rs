//! The pass lists of other projects, which `tests/pass-lists` holds as files for `-Oconfig`.

use std::fs;

use spvlab::{
    AssembleOptions, CheckOptions, OptimizeOptions, ValidateOptions, Verdict, assemble, check, optimize, validate,
};

use crate::support::{SHADER, files, root, words};

/// Each list's file name, and its flags.
fn lists() -> Vec<(String, Vec<String>)> {
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let flags = text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        (path.display().to_string(), flags.chain(["--target-env=vulkan1.3"]).map(String::from).collect())
    };
    files(&root().join("tests/pass-lists"), "cfg").into_iter().map(read).collect()
}

#[track_caller]
fn valid_output(name: &str, flags: &[String], input: &[u32]) -> Vec<u32> {
    let optimized = OptimizeOptions::from_flags(flags).and_then(|options| optimize(input, &options));
    let output = optimized.unwrap_or_else(|error| panic!("{name}: {error}")).binary;
    let verdict = validate(&output, &ValidateOptions::from_flags(["--target-env=vulkan1.3"]).unwrap());
    assert!(verdict.valid, "{name}: {:?}", verdict.diagnostics);
    output
}

#[test]
fn every_list_runs_and_keeps_the_results() {
    let (input, lists) = (words(SHADER), lists());
    assert!(lists.len() >= 6);
    for (name, flags) in lists {
        let output = valid_output(&name, &flags, &input);
        assert_eq!(check(&input, &output, &CheckOptions::default()).unwrap().verdict, Verdict::Same, "{name}");
    }
}

fn unlegalized(name: &str) -> Vec<u32> {
    let text = fs::read_to_string(root().join(format!("tests/cases/legalize/{name}.spvasm"))).unwrap();
    assemble(&text, &AssembleOptions::from_flags(["--target-env=vulkan1.1"]).unwrap()).unwrap()
}

#[test]
fn the_lists_that_legalize_mend_what_dxc_emits() {
    for (name, flags) in lists().into_iter().filter(|(_, flags)| flags.iter().any(|flag| flag == "--legalize-hlsl")) {
        for input in ["material-dxc", "offset-dxc"].map(unlegalized) {
            valid_output(&name, &flags, &input);
        }
    }
}

/// glslang never asks for `--legalize-hlsl`: it counts on the single passes.
#[test]
fn glslangs_list_mends_what_glslang_emits() {
    let (name, flags) = lists().into_iter().find(|(name, _)| name.ends_with("glslang.cfg")).unwrap();
    for input in ["material-glslang", "evalattr-glslang", "cbuffer-arg-glslang"].map(unlegalized) {
        valid_output(&name, &flags, &input);
    }
}
