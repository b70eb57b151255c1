//! Each module in `tests/cases` says in its header what the optimizer must make of it.
//!
//! | Header | Meaning |
//! | --- | --- |
//! | `; env: ENV`, `; flags: ...` | The target environment, and more flags for `opt` |
//! | `; expect: P`, `; reject: P` | Some line of the output matches the regular expression; none does |
//! | `; expect-count: N P`, `; expect-min: N P` | Exactly N lines match; at least N |
//! | `; error: P` | The optimizer fails, and its message matches |

use std::fs;

use fancy_regex::Regex;
use spvlab::{AssembleOptions, DisassembleOptions, OptimizeOptions, assemble, disassemble, optimize};

use crate::support::{files, root};

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(text).unwrap()
}

fn run_case(text: &str, level: &[&str]) -> Result<(), String> {
    let header: Vec<(&str, &str)> = text.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")).collect();
    let value = |key| header.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
    let env = format!("--target-env={}", value("env").unwrap());
    let words = assemble(text, &AssembleOptions::from_flags([&env]).unwrap()).unwrap();
    let flags = level.iter().copied().chain([&*env]).chain(value("flags").unwrap_or_default().split_whitespace());
    let binary = match (optimize(&words, &OptimizeOptions::from_flags(flags).unwrap()), value("error")) {
        (Ok(optimized), None) => optimized.binary,
        (Err(error), Some(pattern)) if matches(pattern, &error.to_string()) => return Ok(()),
        (Ok(_), Some(_)) => return Err("it was accepted".into()),
        (Err(error), _) => return Err(error.to_string()),
    };
    let verdict = spvlab::validate(&binary, &spvlab::ValidateOptions::from_flags([&env]).unwrap());
    if !verdict.valid {
        return Err(format!("the output is invalid: {:?}", verdict.diagnostics));
    }
    let output =
        disassemble(&binary, &DisassembleOptions::from_flags(["--no-header", "--no-indent"]).unwrap()).unwrap();
    for (key, value) in header {
        let counted =
            || value.split_once(' ').map(|(count, pattern)| (count.parse::<usize>().unwrap(), pattern)).unwrap();
        let (allowed, pattern) = match key {
            "expect" => (1..=usize::MAX, value),
            "reject" => (0..=0, value),
            "expect-count" => (counted().0..=counted().0, counted().1),
            "expect-min" => (counted().0..=usize::MAX, counted().1),
            _ => continue,
        };
        let pattern = Regex::new(pattern).unwrap();
        let count = output.lines().filter(|line| pattern.is_match(line).unwrap()).count();
        if !allowed.contains(&count) {
            return Err(format!("{key}: {value}, but {count} lines match in\n{output}"));
        }
    }
    Ok(())
}

fn run_folder(folder: &str, level: &[&str]) {
    let paths = files(&root().join("tests/cases").join(folder), "spvasm");
    let failure = |path: &std::path::PathBuf| {
        let reason = run_case(&fs::read_to_string(path).unwrap(), level).err()?;
        Some(format!("{} with {level:?}: {reason}", path.display()))
    };
    let failures: Vec<String> = paths.iter().filter_map(failure).collect();
    assert!(!paths.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn rules_fire_where_they_should_and_nowhere_else() {
    run_folder("rules", &["-O"]);
    run_folder("rules", &["-Os", "--skip-validation"]);
}

#[test]
fn no_trap_is_fallen_into() {
    run_folder("traps", &["-O"]);
    run_folder("traps", &["-Os"]);
}
