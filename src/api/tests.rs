//! Runs the example of every rule before and after the optimizer.
//!
//! Each integer input takes every 8-bit value, and each two float inputs every pair of edge values.
//! `SPVLAB_SWEEP=65536` takes two integers through every pair as well, which needs an optimized build.

use super::{CheckOptions, OptimizeOptions, check, trace};
use crate::interpret::Verdict;
use crate::rules::{self, Rule};

/// The square of the number of edge floats.
const SWEEP: &str = "676";

fn fault_of(rule: &Rule, fp: &str, sweep: &str) -> Option<String> {
    let example = rule.example();
    let trace = trace(&*example, &OptimizeOptions::from_flags(["-O", fp]).unwrap()).unwrap();
    let mut remarks = trace.passes().iter().flat_map(|pass| &pass.remarks);
    if !remarks.any(|remark| remark.fired && remark.rule == rule.name) {
        return (fp == "--fp=module").then(|| "it does not fire on its example".into());
    }
    [&["--trials=64"][..], &["--sweep", "--invocations=1", "--trials", sweep]].into_iter().find_map(|inputs| {
        let options = CheckOptions::from_flags([&[fp], inputs].concat()).unwrap();
        match check(&*example, &trace.optimized().binary, &options) {
            Ok(found) if found.verdict == Verdict::Same && found.entries[0].with_output > 0 => None,
            Ok(found) => Some(found.to_string()),
            Err(error) => Some(error.to_string()),
        }
    })
}

#[test]
fn every_rule_keeps_the_results_of_its_example() {
    let sweep = &std::env::var("SPVLAB_SWEEP").unwrap_or(SWEEP.into());
    let faults: Vec<String> = rules::all()
        .flat_map(|rule| {
            ["--fp=module", "--fp=strict"].map(|fp| Some(format!("{} {fp}: {}", rule.name, fault_of(rule, fp, sweep)?)))
        })
        .flatten()
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
