//! `spvlab reduce` and `spvlab opt --reduce-to`, as a shell sees them.

use std::os::unix::fs::symlink;

use crate::support::{Ran, SHADER, Scratch, bytes, words};

const HAS_SWITCH: &str = r#"spvlab dis "$1" | grep OpSwitch"#;

/// Reduces the test shader, with a script that logs a line to `runs` and then does `test`.
fn reduce(scratch: &Scratch, flags: &str, test: &str) -> Ran {
    scratch.write("test.sh", format!("echo \"$1\" >> runs\n{test}\n"));
    scratch.shell(&format!("spvlab reduce shader.spv {flags} -- sh test.sh; exit $?"))
}

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[test]
fn the_result_is_a_binary_or_assembly_or_goes_to_a_pipe() {
    let scratch = Scratch::new();
    let done = reduce(&scratch, "-o small.spv", HAS_SWITCH).expect(0, "to 15 instructions");
    assert_eq!(done.text(), "", "the command's output is not shown");
    let runs = text(&scratch, "runs");
    assert!(done.stderr.contains(&format!("with {} candidates", runs.lines().count() - 1)), "{}", done.stderr);
    assert!(!std::path::Path::new(runs.lines().next().unwrap()).parent().unwrap().exists(), "the folder is left");

    assert_eq!(reduce(&scratch, "-o -", HAS_SWITCH).ok().stdout, scratch.read("small.spv"));
    reduce(&scratch, "-o small.spvasm", HAS_SWITCH).ok();
    assert_eq!(scratch.read("small.spvasm"), scratch.spvlab("dis small.spv").ok().stdout);
}

#[test]
fn a_command_that_does_not_pass_the_original_is_explained() {
    let scratch = Scratch::new();
    scratch.write("out.spv", "precious");
    reduce(&scratch, "-o out.spv", "echo no driver >&2; exit 4").expect(1, "exits 4 on the").expect(1, "no driver");
    reduce(&scratch, "-o out.spv", "kill -9 $$").expect(1, "ended by a signal");
    reduce(&scratch, "-o out.spv --timeout 0.05", "sleep 600").expect(1, "does not end within 50ms");
    scratch.spvlab("reduce shader.spv -o out.spv -- no-such-program").expect(2, "cannot start `no-such-program`");
    scratch.spvlab("reduce shader.spv -o out.spv -- test.sh").expect(2, "did you mean `./test.sh`?");
    scratch.spvlab("reduce shader.spv -o out.spv -- ./test.sh").expect(2, "chmod +x");
    assert_eq!(text(&scratch, "out.spv"), "precious");
}

#[test]
fn wrong_usage_and_bad_input_run_nothing() {
    let scratch = Scratch::new();
    scratch.spvlab("reduce shader.spv -o out.spv").expect(2, "and a command");
    reduce(&scratch, "", "").expect(2, "no output");
    reduce(&scratch, "-o out.spv --timeout -1", "").expect(2, "a positive number of seconds");
    reduce(&scratch, "-o .", "").expect(1, "cannot write `.`");
    reduce(&scratch, "-o out.spv --target-env vulkan1.0", "").expect(1, "environment.version");
    assert!(!scratch.path("runs").exists());
}

#[test]
fn the_input_is_never_changed() {
    let scratch = Scratch::new();
    symlink("shader.spv", scratch.path("link.spv")).unwrap();
    std::fs::hard_link(scratch.path("shader.spv"), scratch.path("twin.spv")).unwrap();
    for output in ["shader.spv", "./shader.spv", "link.spv", "twin.spv"] {
        reduce(&scratch, &format!("-o {output}"), "").expect(2, "is the input");
        scratch.spvlab(&format!("opt -O --check shader.spv --reduce-to {output}")).expect(2, "is the input");
    }
    reduce(&scratch, "-o out.spv", r#"echo spoilt > "$1""#).expect(0, "succeeded on every candidate");
    scratch.spvlab("val out.spv").ok();
    assert_eq!(scratch.read("shader.spv"), bytes(&words(SHADER)));
}

#[test]
fn a_candidate_that_hangs_is_a_failure() {
    let scratch = Scratch::new();
    let test = format!("[ $(wc -l < runs) = 2 ] && sleep 600\n{HAS_SWITCH}");
    reduce(&scratch, "-o out.spv --timeout 3", &test).expect(0, "did not end within 3.0s on");
    assert!(scratch.spvlab("dis out.spv").text().contains("OpSwitch"));
}

#[test]
fn stopping_early_keeps_the_best_so_far() {
    for (flags, stop, status, message) in [
        ("--step-limit 2", "true", 0, "stopped at the step limit"),
        ("", "kill -INT $PPID; sleep 600", 130, "interrupted"),
        ("", "kill -TERM $PPID; sleep 600", 130, "interrupted"),
        ("", "rm -r $(dirname $1); kill -KILL $PPID; exit", 137, ""),
    ] {
        let scratch = Scratch::new();
        let test = format!("if [ $(wc -l < runs) = 4 ]; then {stop}; fi\n{HAS_SWITCH} && cp \"$1\" best.spv");
        reduce(&scratch, &format!("-o out.spv {flags}"), &test).expect(status, message);
        assert_eq!(scratch.read("out.spv"), scratch.read("best.spv"));
        assert!(scratch.read("out.spv").len() < scratch.read("shader.spv").len());
    }
}

/// The limit stands for a fault of the optimizer's: inlining passes it, by putting one construct in another.
#[test]
fn opt_reduces_its_own_failure() {
    let scratch = Scratch::new();
    let branch = "OpSelectionMerge %join None  OpBranchConditional %choice %side %join
                  %side = OpLabel  OpBranch %join  %join = OpLabel  OpReturnValue %size";
    let shader = SHADER.replace("OpReturnValue %size", branch);
    scratch.write("deep.spvasm", shader.replace("%tenth = ", "%choice = OpSpecConstantTrue %bool  %tenth = "));
    let opt = "opt --inline-entry-points-exhaustive --max-control-flow-nesting-depth 1";
    for check in ["--validate-after-all", "--check"] {
        scratch.spvlab(&format!("{opt} {check} deep.spvasm --reduce-to bug.spvasm")).expect(1, "reduced from");
        scratch.spvlab(&format!("{opt} --validate-after-all bug.spvasm -o -")).expect(1, "limit.control-flow-depth");
        assert!(!text(&scratch, "bug.spvasm").contains("OpVariable"));
    }
}

#[test]
fn opt_reduces_nothing_unless_a_pass_is_blamed() {
    let scratch = Scratch::new();
    scratch.spvlab("opt -O --check shader.spv -o out.spv --reduce-to bug.spv").ok();
    scratch.spvlab("opt -O --check --target-env vulkan1.0 shader.spv --reduce-to bug.spv").expect(1, "version");
    scratch.spvlab("opt -O shader.spv --reduce-to bug.spv").expect(2, "needs --check");
    scratch.spvlab("opt -O --check - --reduce-to bug.spv").expect(2, "one input");
    assert!(scratch.path("out.spv").exists() && !scratch.path("bug.spv").exists());
}
