//! These tests need z3 on `PATH`.

mod modules;
mod refuted;
mod unknown;
mod upheld;

use std::io::Write;
use std::process::{Command, Stdio};

pub use super::report::Arithmetic;
use super::{Outcome, Prover};
use crate::binary::Module;
use crate::interpret::CheckSettings;
use crate::ir::FpMode;
use crate::text::Input;

const STEPS: u32 = 30_000_000;

/// Its count of steps is what limits it, so its answers do not depend on the machine. The time limit is for a hang.
pub fn z3(script: &str) -> Result<String, String> {
    let child = Command::new("z3").args(["-in", "-T:600"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("the tests of proofs need z3 on PATH: `apt-get install z3`");
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    Ok(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap())
}

/// What the solver alone makes of two modules with one entry: no generated input is tried first.
pub fn outcome(before: &[u32], after: &[u32], fp: FpMode, steps: u32) -> Outcome {
    for words in [before, after] {
        let validation = crate::validate(Input::from(words), &Default::default());
        assert!(validation.valid, "{:?}", validation.diagnostics);
    }
    let settings = CheckSettings { fp, trials: Some(0), ..CheckSettings::default() };
    let [before, after] = [before, after].map(|words| Module::parse(words).unwrap());
    Prover { solver: &z3, steps }.prove([&before, &after], &settings).unwrap().entries.remove(0).outcome
}

/// The outcome for two modules in the notation of [`modules`].
fn compare(before: &str, after: &str, fp: FpMode) -> Outcome {
    outcome(&modules::words(before), &modules::words(after), fp, STEPS)
}
