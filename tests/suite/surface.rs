//! Snapshots of what users depend on. A line that goes or changes breaks someone; after adding to the surface,
//! run the tests with `UPDATE_EXPECT=1`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::expect_file;
use serde_json::Value;

use crate::support::{SHADER, Scratch, files, root};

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

/// The text of each element that opens with `open`, on one line.
fn elements(html: &str, open: &str, close: &str) -> Vec<String> {
    let text = |element: &str| {
        let untagged: String =
            element.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect();
        let plain = untagged.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").replace("&#39;", "'");
        plain.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(").replace(", )", ")")
    };
    html.split(open).skip(1).map(|rest| text(rest.split(close).next().unwrap())).collect()
}

/// Stable Rust describes an API only as rustdoc's pages, so the signatures are read from those.
#[test]
fn rust_api_is_documented_and_unchanged() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("api");
    let mut doc = Command::new(env!("CARGO"));
    doc.args(["rustdoc", "--quiet", "--lib", "--no-default-features", "--features=rspirv", "--target-dir"])
        .arg(&target);
    let done = doc.args(["--", "-Dwarnings", "-Dmissing_docs"]).current_dir(root()).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));

    let mut api = String::new();
    for page in files(&target.join("doc/spvlab"), "html") {
        let html = fs::read_to_string(page).unwrap();
        let own = html.split("id=\"blanket-implementations\"").next().unwrap();
        let (written, automatic) = own.split_once("id=\"synthetic-implementations\"").unwrap_or((own, ""));
        let headers = |html| elements(html, "class=\"code-header\">", "</h").into_iter();
        let is_promise =
            |line: &String| line.starts_with("pub ") || line.starts_with("impl") && !line.contains("Structural");
        let is_thread_safety = |line: &String| line.contains("Send for") || line.contains("Sync for");
        let members: BTreeSet<String> =
            headers(written).filter(is_promise).chain(headers(automatic).filter(is_thread_safety)).collect();
        api.extend(elements(own, "<pre class=\"rust item-decl\">", "</pre>").iter().map(|item| format!("{item}\n")));
        api.extend(members.iter().map(|member| format!("    {member}\n")));
    }
    expect_file!["../snapshots/rust-api.txt"].assert_eq(&api);
}
