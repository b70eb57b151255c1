//! Each module in `tests/cases` says in its header what the optimizer must make of it.
//!
//! | Header | Meaning |
//! | --- | --- |
//! | `; env: ENV` | The target environment |
//! | `; passes: ...`, `; flags: ...` | Flags for `opt` in place of the level; more flags |
//! | `; expect: P`, `; reject: P` | Some line of the output matches the regular expression; none does |
//! | `; expect-count: N P`, `; expect-min: N P` | Exactly N lines match; at least N |
//! | `; reject-text: P` | The output as a whole does not match, where `.` matches a newline |
//! | `; same: check` | `check` finds the input and the output the same |
//! | `; same: driver`, `; through: ROUTES` | `check` finds no difference. `.ci/measure` asks the driver, or the tools of these routes |
//! | `; unchecked: WHY` | Why `passes/alone.rs` does not ask `check` |
//! | `; reports: P` | A warning, or the report of a moved binding, matches |
//! | `; error: P` | The optimizer fails, and its message matches |

use std::fs;

use fancy_regex::Regex;
use spvlab::{AssembleOptions, CheckOptions, DisassembleOptions, OptimizeOptions, Optimized, Verdict};
use spvlab::{assemble, check, disassemble, optimize};

use crate::support::{files, root};

const ROUTES: [&str; 7] = ["glsl", "webgl1", "webgl2", "hlsl", "msl", "wgsl", "llvm"];

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(text).unwrap()
}

pub fn header(text: &str) -> Vec<(&str, &str)> {
    let is_key = |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    text.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")).filter(|entry| is_key(entry.0)).collect()
}

struct Outcome {
    input: Vec<u32>,
    output: Vec<u32>,
    listing: String,
    check_flags: Vec<String>,
}

impl Outcome {
    fn new(input: Vec<u32>, output: Vec<u32>, check_flags: Vec<String>) -> Self {
        let options = DisassembleOptions::from_flags(["--no-header", "--no-indent"]).unwrap();
        Self { listing: disassemble(&output, &options).unwrap(), input, output, check_flags }
    }

    fn verdict(&self) -> Verdict {
        check(&self.input, &self.output, &CheckOptions::from_flags(&self.check_flags).unwrap()).unwrap().verdict
    }

    fn count(&self, pattern: &str) -> usize {
        let pattern = Regex::new(pattern).unwrap();
        self.listing.lines().filter(|line| pattern.is_match(line).unwrap()).count()
    }

    /// `None` for a line of the header that is not known.
    fn meets(&self, key: &str, value: &str) -> Option<bool> {
        let counted =
            || value.split_once(' ').and_then(|(count, pattern)| Some((count.parse().ok()?, self.count(pattern))));
        Some(match (key, value) {
            ("env" | "passes" | "flags" | "unchecked", _) => true,
            ("expect", _) => self.count(value) > 0,
            ("reject", _) => self.count(value) == 0,
            ("expect-count", _) => counted().map(|(wanted, found): (usize, _)| found == wanted)?,
            ("expect-min", _) => counted().map(|(wanted, found)| found >= wanted)?,
            ("reject-text", _) => !matches(&format!("(?ms){value}"), &self.listing),
            ("same", "check") => self.verdict() == Verdict::Same,
            ("same", "driver") => self.verdict() != Verdict::Different,
            ("through", _) if value.split(',').all(|route| ROUTES.contains(&route)) => {
                self.verdict() != Verdict::Different
            }
            _ => return None,
        })
    }
}

fn reports(optimized: &Optimized) -> String {
    let warnings = optimized.diagnostics.iter().map(|warning| format!("{warning}\n"));
    warnings.chain(optimized.moved_bindings.iter().map(|moved| format!("{moved}\n"))).collect()
}

pub fn run_case(text: &str, level: &str) -> Result<(), String> {
    let header = header(text);
    let value = |key| header.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
    let env = format!("--target-env={}", value("env").ok_or("it has no env")?);
    let input = assemble(text, &AssembleOptions::from_flags([&env]).unwrap()).unwrap();
    let flags = [value("passes").unwrap_or(level), &env, value("flags").unwrap_or_default()].join(" ");
    let (output, reports) =
        match (optimize(&input, &OptimizeOptions::from_flags(flags.split_whitespace()).unwrap()), value("error")) {
            (Ok(optimized), None) => (optimized.binary.clone(), reports(&optimized)),
            (Err(error), Some(pattern)) if matches(pattern, &error.to_string()) => return Ok(()),
            (Ok(_), Some(_)) => return Err("it was accepted".into()),
            (Err(error), _) => return Err(format!("{:?}", error.diagnostics)),
        };
    let float_mode = flags.split_whitespace().filter(|flag| flag.starts_with("--fp=")).map(String::from);
    let outcome = Outcome::new(input, output, float_mode.chain([env]).collect());
    header.iter().try_for_each(|&(key, value)| match outcome.meets(key, value) {
        _ if key == "reports" => {
            matches(value, &reports).then_some(()).ok_or(format!("`{value}` is not in\n{reports}"))
        }
        Some(true) => Ok(()),
        Some(false) => Err(format!("`{key}: {value}` does not hold of\n{}", outcome.listing)),
        None => Err(format!("`{key}: {value}` is not a known header")),
    })
}

/// Whether the header has a pattern that the case's own module does not meet, so that it asks for a change.
pub fn expects_a_change(text: &str) -> bool {
    let unchanged = Outcome::new(Vec::new(), crate::support::words(text), Vec::new());
    let mut patterns =
        header(text).into_iter().filter(|(key, _)| key.starts_with("expect") || key.starts_with("reject"));
    let expects_a_message = header(text).iter().any(|(key, _)| matches!(*key, "reports" | "error"));
    expects_a_message || patterns.any(|(key, value)| unchanged.meets(key, value) == Some(false))
}

fn run_folder(folder: &str, levels: &[&str]) {
    let paths = files(&root().join("tests/cases").join(folder), "spvasm");
    let mut failures = Vec::new();
    for (path, level) in paths.iter().flat_map(|path| levels.iter().map(move |level| (path, level))) {
        if let Err(reason) = run_case(&fs::read_to_string(path).unwrap(), level) {
            failures.push(format!("{} with {level}: {reason}", path.display()));
        }
    }
    assert!(!paths.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn rules_fire_where_they_should_and_nowhere_else() {
    run_folder("rules", &["-O", "-Os", "-Os --skip-validation"]);
}

#[test]
fn no_trap_is_fallen_into() {
    run_folder("traps", &["-O", "-Os"]);
}

#[test]
fn no_fault_comes_back() {
    run_folder("faults", &["-O", "-Os"]);
}

#[test]
fn the_output_suits_the_tools_that_read_it() {
    run_folder("consumers", &["-O", "-Os"]);
}

#[test]
fn hlsl_is_made_legal_or_the_reason_is_given() {
    run_folder("legalize", &[""]);
}

#[test]
fn descriptors_are_regrouped_and_prepared_for_webgpu() {
    run_folder("resources", &[""]);
}

#[test]
fn work_is_saved_where_a_gpu_would_gain() {
    run_folder("gpu", &["-O"]);
}

#[test]
fn a_header_is_held_to_and_an_unknown_one_is_refused() {
    let with = |line: &str| run_case(&format!("; env: vulkan1.3\n; {line}\n{}", crate::support::SHADER), "-O");
    assert_eq!(with("reject-text: ^OpFunctionEnd$.*^OpCapability"), Ok(()));
    assert!(with("reject-text: ^OpCapability.*^OpFunctionEnd$").unwrap_err().contains("does not hold"));
    assert!(with("reports: moved").unwrap_err().contains("is not in"));
    for unknown in ["expects: OpStore", "same: always", "through: dxil", "expect-count: many OpStore"] {
        assert!(with(unknown).unwrap_err().contains("not a known header"), "{unknown}");
    }
}
