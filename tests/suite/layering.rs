//! A folder imports only from those before it, two folders have no circles within, and only the front ends touch the world.

use std::collections::{BTreeMap, BTreeSet};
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

/// The first segment of each path that goes on from `prefix`.
fn names_after<'c>(prefix: &str, code: &'c str) -> Vec<&'c str> {
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let names = paths.filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.filter(|name| !name.is_empty()).collect()
}

/// What the file `name` takes from the module `root`, by that path or by enough `super::` to get there.
fn imports<'c>(root: &str, name: &str, code: &'c str) -> Vec<&'c str> {
    let depth = name.trim_end_matches("/mod.rs").split('/').count();
    [names_after(&format!("{root}::"), code), names_after(&"super::".repeat(depth), code)].concat()
}

/// Each file or folder in `folder`, with the others that it imports from.
fn parts_of(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let sources = sources();
    let files = sources.iter().filter_map(|(name, _, code)| Some((name.strip_prefix(&format!("{folder}/"))?, code)));
    let index = files.clone().find(|(name, _)| *name == "mod.rs").unwrap().1;
    let exporter = |name: &str| {
        let mut parts = names_after("pub use ", index).into_iter();
        parts.find(|part| names_after(&format!("pub use {part}::"), index).contains(&name))
    };
    let mut parts = BTreeMap::<String, BTreeSet<String>>::new();
    for (name, code) in files.filter(|(name, _)| *name != "mod.rs") {
        let part = name.split(['/', '.']).next().unwrap();
        let imported = imports(&format!("crate::{folder}"), name, code);
        let others = imported.into_iter().map(|name| exporter(name).unwrap_or(name)).filter(|other| *other != part);
        parts.entry(part.into()).or_default().extend(others.map(String::from));
    }
    parts
}

/// What is defined in a `mod.rs`, which imports all its parts, makes a circle with any of them that uses it.
#[test]
fn eval_and_analysis_have_no_import_circles() {
    for folder in ["eval", "analysis"] {
        let mut left = parts_of(folder);
        assert!(left.values().any(|imported| !imported.is_empty()));
        while let Some(free) = left.iter().find(|(_, imported)| imported.is_empty()).map(|(part, _)| part.clone()) {
            left.remove(&free);
            left.values_mut().for_each(|imported| _ = imported.remove(&free));
        }
        assert!(left.is_empty(), "these parts of {folder} are in a circle, or import from one: {left:#?}");
    }
}

#[test]
fn folders_import_in_order() {
    assert_eq!(imports("crate", "ir/mod.rs", "use crate::{text::A, api};\nsuper::cli::f();"), ["text", "api", "cli"]);
    for (name, layer, code) in sources() {
        for import in imports("crate", &name, &code) {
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
