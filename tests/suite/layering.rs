//! A folder imports only from those before it, and only the front ends touch the world.

use std::fs;

use crate::support::{files, root};

const ORDER: &[&str] = &[
    "diagnostic",
    "grammar",
    "binary",
    "text",
    "validate",
    "reduce",
    "ir",
    "analysis",
    "eval",
    "interface",
    "rules",
    "passes",
    "interpret",
    "prove",
    "code",
    "trace",
    "api",
    "cli",
    "c",
    "js",
    "wasm",
];
const IO: [&str; 6] = ["std::fs", "std::env", "std::process", "std::net", "println!", "io::std"];

/// Each source file's name, its folder's place in [`ORDER`], and its code without comments and tests.
fn sources() -> Vec<(String, usize, String)> {
    let src = root().join("src");
    let sources = files(&src, "rs").into_iter().filter_map(|path| {
        let name = path.strip_prefix(&src).unwrap().to_string_lossy().replace('\\', "/");
        let folder = name.split(['/', '.']).next().unwrap();
        if ["lib", "main"].contains(&folder) || name.split(['/', '.']).any(|part| part == "tests") {
            return None;
        }
        let layer = ORDER.iter().position(|&known| known == folder).unwrap_or_else(|| panic!("{folder} has no place"));
        let text = fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<&str> = product.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Some((name, layer, code.join("\n")))
    });
    sources.collect()
}

/// The first segment of each path that starts with `crate::`, or with enough `super::` to get there.
fn imports<'c>(name: &str, code: &'c str) -> Vec<&'c str> {
    let depth = name.trim_end_matches("/mod.rs").split('/').count();
    let after_root =
        code.split("crate::").skip(1).chain(code.split(&"super::".repeat(depth)).skip(1)).collect::<Vec<_>>();
    let paths = after_root.into_iter().flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

#[test]
fn folders_import_in_order() {
    assert_eq!(imports("ir/mod.rs", "use crate::{text::A, api};\nsuper::cli::f();"), ["text", "api", "cli"]);
    for (name, layer, code) in sources() {
        for import in imports(&name, &code) {
            assert!(!ORDER[layer + 1..].contains(&import), "{name} imports from {import}, which comes later");
        }
    }
}

#[test]
fn only_the_front_ends_do_io() {
    for (name, _, code) in sources().into_iter().filter(|&(_, layer, _)| !["cli", "c", "wasm"].contains(&ORDER[layer]))
    {
        assert_eq!(IO.iter().find(|mark| code.contains(**mark)), None, "{name}");
    }
}
