//! `spvlab check --prove`, with z3 and with solvers that are missing or broken.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

const DIVIDE: &str = include_str!("../fixtures/divide.spvasm");
const SHIFT: &str = include_str!("../fixtures/shift.spvasm");

/// It differs from `DIVIDE` on one input, which is near none of its constants.
fn needle() -> String {
    let constants = "%bool = OpTypeBool  %odd = OpConstant %uint 2654435761  %key = OpConstant %uint 305419896
        %signature = ";
    let code = "%hash = OpIMul %uint %x %odd  %is_key = OpIEqual %bool %hash %key
        %wrong = OpSelect %uint %is_key %x %result  OpReturnValue %wrong";
    DIVIDE.replace("%signature = ", constants).replace("OpReturnValue %result", code)
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("divide.spvasm", DIVIDE);
    scratch.write("shift.spvasm", SHIFT);
    scratch.write("needle.spvasm", needle());
    scratch.write("never.spvasm", SHIFT.replace("%uint 2", "%uint 32"));
    scratch
}

fn entry(ran: &Ran) -> Value {
    serde_json::from_slice::<Value>(&ran.stdout).unwrap()["entries"][0].take()
}

#[test]
fn a_proof_exits_0() {
    let ran = scratch().spvlab("check --prove --json divide.spvasm shift.spvasm").ok();
    assert_eq!(entry(&ran), json!({ "name": "quarter", "verdict": "proved", "arithmetic": "exact" }));
}

#[test]
fn the_solver_finds_what_testing_misses_and_run_repeats_it() {
    let scratch = scratch();
    scratch.spvlab("check divide.spvasm needle.spvasm").ok();
    let found = entry(&scratch.spvlab("check --prove --json divide.spvasm needle.spvasm").expect(1, ""));
    assert_eq!((&found["verdict"], &found["foundBy"]), (&json!("different"), &json!("solver")));
    let x = found["counterexample"]["inputs"][0]["value"].as_u64().unwrap() as u32;
    assert_eq!(x.wrapping_mul(2654435761), 305419896);

    let text = scratch.spvlab("check --prove divide.spvasm needle.spvasm").text();
    let commands = text.lines().filter_map(|line| line.trim().strip_prefix("spvlab "));
    let results: Vec<String> = commands.map(|command| scratch.spvlab(command).ok().text()).collect();
    assert_eq!(results, [x / 4, x].map(|result| format!("result = {result}\n")));
}

#[test]
fn unknown_exits_3_with_its_reason() {
    let scratch = scratch();
    let ran = scratch.spvlab("check --prove never.spvasm divide.spvasm").expect(3, "");
    assert!(ran.text().starts_with("quarter: unknown: BEFORE gives no defined result"), "{}", ran.text());

    let volatile = "%start = OpLabel  %v = OpVariable %pointer Function\nOpStore %v %x Volatile";
    let text = DIVIDE.replace("%signature = ", "%pointer = OpTypePointer Function %uint  %signature = ");
    scratch.write("volatile.spvasm", text.replace("%start = OpLabel", volatile));
    let found = entry(&scratch.spvlab("check --prove --json volatile.spvasm volatile.spvasm").expect(3, ""));
    assert_eq!((&found["module"], &found["diagnostic"]["line"]), (&json!("before"), &json!(12)));
}

#[test]
fn a_batch_counts_each_answer() {
    let scratch = scratch();
    for (name, before, after) in [("a", DIVIDE, SHIFT), ("b", &SHIFT.replace("%uint 2", "%uint 32"), SHIFT)] {
        scratch.write(&format!("before/{name}.spvasm"), before);
        scratch.write(&format!("after/{name}.spvasm"), after);
    }
    assert!(
        scratch.spvlab("check --prove before after").expect(3, "").text().ends_with("1 proved, 0 failed, 1 unknown\n")
    );
}

#[test]
fn wrong_usage_and_bad_input_are_named() {
    let scratch = scratch();
    let pair = "divide.spvasm shift.spvasm";
    scratch
        .shell(&format!("own=$(command -v spvlab); PATH=. $own check --prove {pair}"))
        .expect(2, "pip install z3-solver");
    scratch.spvlab(&format!("check --prove --solver ./missing {pair}")).expect(2, "cannot run the solver `./missing`");
    scratch.spvlab(&format!("check --solver z3 {pair}")).expect(2, "--solver needs --prove");
    scratch.spvlab(&format!("check --prove --solver-steps 0 {pair}")).expect(2, "from 1 to");
    scratch
        .spvlab(&format!("check --prove --entry half {pair}"))
        .expect(2, "no entry point or exported function `half`");
    scratch.write("invalid.spvasm", DIVIDE.replace("OpUDiv", "OpFDiv"));
    scratch.spvlab("check --prove divide.spvasm invalid.spvasm").expect(1, "invalid.spvasm");
}

#[test]
#[cfg(unix)]
fn a_solver_that_hangs_or_fails_gives_unknown() {
    let scratch = scratch();
    for (script, reason) in [
        ("exec sleep 600", "stopped after 1 s"),
        ("echo unsat; kill -9 $$", "ended by a signal"),
        ("echo out of memory >&2; exit 101", "exited 101 with no answer: out of memory"),
        ("echo hello", "no answer, but `hello`"),
    ] {
        scratch.write("solver.txt", format!("#!/bin/sh\n[ $1 = -version ] && exit\n{script}\n"));
        let command = "spvlab check --prove --solver ./solver --solver-timeout 1 divide.spvasm shift.spvasm";
        let text = scratch.shell(&format!("install solver.txt solver && {command}")).expect(3, "").text();
        assert!(text.starts_with("quarter: unknown: ") && text.contains(reason), "{text}");
    }
}
