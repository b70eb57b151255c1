//! Snapshots of what users depend on. A line that goes or changes breaks someone; after adding to the surface,
//! run the tests with `UPDATE_EXPECT=1`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use expect_test::expect_file;
use serde_json::Value;

use crate::support::{SHADER, Scratch, root};

#[test]
fn flags() {
    let (scratch, mut lines) = (Scratch::new(), BTreeSet::new());
    for command in scratch.commands() {
        let help = scratch.spvlab(&format!("{command} --help")).ok().text();
        let spellings = help.lines().filter(|line| line.starts_with("  -")).filter_map(|line| line.split("  ").nth(1));
        lines.extend(spellings.map(|spelling| format!("{command} {spelling}\n")));
    }
    expect_file!["../snapshots/flags.txt"].assert_eq(&String::from_iter(lines));
}

/// Adds a line with the path and the type of each leaf.
fn add_shape(path: String, value: &Value, lines: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| add_shape(format!("{path}.{key}"), field, lines))
        }
        Value::Array(items) => items.iter().for_each(|item| add_shape(format!("{path}[]"), item, lines)),
        Value::Null => {}
        Value::Bool(_) => _ = lines.insert(format!("{path}: boolean\n")),
        Value::Number(_) => _ = lines.insert(format!("{path}: number\n")),
        Value::String(_) => _ = lines.insert(format!("{path}: string\n")),
    }
}

#[test]
fn json_shapes() {
    let (scratch, mut lines) = (Scratch::new(), BTreeSet::new());
    scratch.write("bad/vuid.spvasm", SHADER.replace("OriginUpperLeft", "OriginLowerLeft"));
    scratch.write("bad/note.spvasm", SHADER.replace("%plain = OpLabel", "%body = OpLabel"));
    scratch.write("before/shader.spvasm", SHADER);
    scratch.write("after/shader.spvasm", SHADER.replace("%float 0.1", "%float 0.2"));
    for command in ["val --target-env vulkan1.3 bad", "run --zero shader.spv", "check before after"] {
        for line in scratch.spvlab(&format!("{command} --json")).text().lines() {
            add_shape(command.split(' ').next().unwrap().into(), &serde_json::from_str(line).unwrap(), &mut lines);
        }
    }
    expect_file!["../snapshots/json.txt"].assert_eq(&String::from_iter(lines));
}

#[test]
fn rust_api_is_documented_and_unchanged() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("api");
    let mut doc = Command::new(env!("CARGO"));
    doc.args(["rustdoc", "--quiet", "--lib", "--no-default-features", "--features=rspirv", "--target-dir"])
        .arg(&target)
        .args(["--", "-Dwarnings", "-Dmissing_docs", "-Zunstable-options", "--output-format=json"]);
    // Rustdoc's JSON is unstable, but the toolchain is pinned.
    let done = doc.env("RUSTC_BOOTSTRAP", "spvlab").current_dir(root()).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));

    let api = public_api::Builder::from_rustdoc_json(target.join("doc/spvlab.json")).omit_blanket_impls(true);
    // Of the automatic traits, only Send and Sync are promised.
    let is_incidental = |line: &str| ["Freeze for", "Unpin for", "UnwindSafe for"].iter().any(|it| line.contains(it));
    let lines = api.build().unwrap().into_items().map(|item| format!("{item}\n")).filter(|line| !is_incidental(line));
    expect_file!["../snapshots/rust-api.txt"].assert_eq(&String::from_iter(lines));
}
