//! `spvlab check --prove`: its flags, and the running of the solver.

use std::io;
use std::time::Duration;

use super::host::{Child, Ending, Finished, Host};
use super::{Console, Status};
use crate::api::CheckOptions;
use crate::api::flags::{Arguments, Flag, Given};
use crate::diagnostic::Error;
use crate::interpret::Side;
use crate::prove::{Proof, ProofVerdict, Prover};
use crate::text::Input;

const PROVE: Flag = Flag::switch("--prove", "Ask the solver z3 whether any input differs; for code without loops");
const SOLVER: Flag = Flag::valued("--solver", "PROGRAM", "With --prove, run this z3 and not the one on PATH");
const STEPS: Flag =
    Flag::valued("--solver-steps", "MILLIONS", "Let the solver take this many steps on a question; the default is 30");
const TIMEOUT: Flag =
    Flag::valued("--solver-timeout", "SECONDS", "Stop a solver that takes longer on a question; the default is 60");
pub(super) const FLAGS: [Flag; 4] = [PROVE, SOLVER, STEPS, TIMEOUT];

const MILLION: u32 = 1_000_000;
/// The first run only shows that the solver starts, so it need not end.
const PROBE_TIME: Duration = Duration::from_secs(1);
const HOW_TO_GET: &str = "`apt-get install z3`, `brew install z3` or `pip install z3-solver` gets one";

pub(super) struct Solver<'h> {
    host: &'h dyn Host,
    program: String,
    steps: u32,
    time_limit: Duration,
}

impl<'h> Solver<'h> {
    /// Takes [`FLAGS`] from the arguments. With `--prove` among them, it makes sure that the solver can be started.
    pub fn take(console: &Console<'h>, arguments: &mut Arguments) -> Result<Option<Self>, Error> {
        let [prove, program, steps, timeout] = FLAGS.map(|flag| arguments.take(&[flag.name]));
        if prove.is_none() {
            let stray = [program, steps, timeout].into_iter().flatten().next();
            return stray.map_or(Ok(None), |flag| Err(Error::usage(format!("{} needs --prove", flag.name))));
        }
        let number = |flag: Option<Given>, default: u32, most: u32| match flag {
            None => Ok(default),
            Some(flag) => {
                let number = flag.number().ok().filter(|number| (1..=most).contains(number));
                number.ok_or_else(|| flag.expected(&format!("a whole number from 1 to {most}")))
            }
        };
        let solver = Self {
            host: console.host,
            program: program.as_ref().map_or("z3", Given::value).into(),
            steps: number(steps, 30, u32::MAX / MILLION)? * MILLION,
            time_limit: Duration::from_secs(number(timeout, 60, MILLION)?.into()),
        };
        match solver.run("-version", "", PROBE_TIME) {
            Ok(_) => Ok(Some(solver)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && program.is_none() => {
                Err(Error::usage(format!("--prove needs the solver z3, and there is none on PATH; {HOW_TO_GET}")))
            }
            Err(error) => {
                Err(Error::usage(format!("cannot run the solver `{}`: {error}; {HOW_TO_GET}", solver.program)))
            }
        }
    }

    fn run(&self, argument: &str, input: &str, time_limit: Duration) -> io::Result<Finished> {
        let program = &self.program;
        self.host.run(&Child { program, arguments: &[argument.into()], input: input.as_bytes(), time_limit })
    }

    fn answer(&self, script: &str) -> Result<String, String> {
        let done = self
            .run("-in", script, self.time_limit)
            .map_err(|error| format!("the solver could not be run: {error}"))?;
        match done.ending {
            // z3 exits 1 when asked for the values of what is impossible.
            Ending::Exited(0 | 1) if !done.stdout.is_empty() => Ok(String::from_utf8_lossy(&done.stdout).into_owned()),
            Ending::Exited(status) => {
                let words = String::from_utf8_lossy(&done.stderr).lines().next().map(|line| format!(": {line}"));
                Err(format!("the solver exited {status} with no answer{}", words.unwrap_or_default()))
            }
            Ending::TimedOut => Err(format!(
                "the solver was stopped after {} s, which --solver-timeout raises",
                self.time_limit.as_secs()
            )),
            Ending::Crashed | Ending::Interrupted => Err("the solver was ended by a signal".into()),
        }
    }

    pub fn prove(&self, options: &CheckOptions, inputs: [Input<'_>; 2]) -> Result<Proof, (Option<Side>, Error)> {
        options.prove(inputs, &Prover { solver: &|script| self.answer(script), steps: self.steps })
    }
}

pub(super) fn status(proof: &Proof) -> Status {
    match proof.verdict() {
        ProofVerdict::Proved => Status::Success,
        ProofVerdict::Different => Status::Failure,
        ProofVerdict::Unknown => Status::CannotExecute,
    }
}

/// Even in a batch each entry has its line, since that says what kind of proof it has.
pub(super) fn report(mut proof: Proof, names: [&str; 2], as_json: bool, is_batch: bool) -> String {
    if as_json {
        let mut line = proof.json();
        if is_batch {
            line["file"] = names[0].into();
        }
        return format!("{line}\n");
    }
    if is_batch {
        proof.entries.iter_mut().for_each(|entry| entry.name = format!("{} {}", names[0], entry.name));
    }
    proof.entries.iter().map(|entry| entry.text(names)).collect()
}
