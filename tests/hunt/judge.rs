//! Runs the optimizer as a command, so that any release can be hunted in, and says what is wrong with the outcome.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use spvlab::{CheckOptions, Verdict, assemble, check, validate};
use wait_timeout::ChildExt;

use crate::trial::Trial;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Fault {
    /// The same for failures that probably have one cause.
    pub kind: String,
    pub details: String,
    /// Found by the driver or a consumer.
    pub is_outside: bool,
}

pub struct Judge {
    optimizer: PathBuf,
    /// The folder of `same-on-driver` and `through-consumers`.
    tools: Option<PathBuf>,
    scratch: tempfile::TempDir,
}

/// How a command ended: its exit status unless it was killed, and all that it printed.
struct Ran {
    status: Option<i32>,
    printed: String,
}

fn fault(kind: impl Into<String>, details: impl Into<String>) -> Fault {
    Fault { kind: kind.into(), details: details.into(), is_outside: false }
}

/// A message without its ids, names and numbers.
fn gist(message: &str) -> String {
    let is_plain = |word: &&str| word.chars().all(|c| c.is_ascii_alphabetic() || ",:;'".contains(c));
    message.split_whitespace().filter(is_plain).take(12).collect::<Vec<_>>().join(" ")
}

impl Judge {
    pub fn new(optimizer: PathBuf, tools: Option<PathBuf>) -> io::Result<Self> {
        let judge = Self { optimizer, tools, scratch: tempfile::tempdir()? };
        Command::new(&judge.optimizer).arg("--version").output()?;
        Ok(judge)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn run(&self, command: &mut Command) -> Ran {
        let log = File::create(self.path("log")).unwrap();
        let mut child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let status = child.wait_timeout(PATIENCE).unwrap();
        if status.is_none() {
            child.kill().unwrap();
        }
        let status = child.wait().unwrap().code();
        Ran { status, printed: String::from_utf8_lossy(&fs::read(self.path("log")).unwrap()).into_owned() }
    }

    /// Optimizes `module` with the trial's flags. Without a fault, says whether there were results to compare.
    pub fn judge(&self, trial: &Trial, module: &[u32], asks_outside: bool) -> Result<bool, Fault> {
        let Some(output) = self.optimize(trial, module)? else { return Ok(false) };
        if let Some(error) = validate(&output, &trial.validation()).diagnostics.first() {
            return Err(fault(format!("invalid output: {}", error.code), error.to_string()));
        }
        let flags = trial.environment.iter().map(String::as_str).chain([
            &*trial.float_mode,
            "--trials=16",
            "--max-steps=200000",
        ]);
        let comparison = check(module, &output, &CheckOptions::from_flags(flags).unwrap()).unwrap();
        if comparison.verdict == Verdict::Different {
            let text = comparison.to_string();
            return Err(fault(format!("check: {}", gist(text.lines().nth(1).unwrap_or(&text))), text));
        }
        if let Some(tools) = self.tools.as_ref().filter(|_| asks_outside && trial.float_mode != "--fp=fast") {
            self.ask_outside(tools, trial).map_err(|found| Fault { is_outside: true, ..found })?;
        }
        Ok(comparison.entries.iter().any(|entry| entry.with_output > 0))
    }

    /// `None` if this release of the optimizer lacks one of the flags.
    fn optimize(&self, trial: &Trial, module: &[u32]) -> Result<Option<Vec<u32>>, Fault> {
        let (input, output) = (self.path("in.spv"), self.path("out.spv"));
        fs::write(&input, module.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>()).unwrap();
        let mut command = Command::new(&self.optimizer);
        command.args(["opt", "--validate-after-all", &trial.float_mode]).args(&trial.environment).args(&trial.passes);
        let Ran { status, printed } = self.run(command.arg(input).arg("-o").arg(&output));
        match status {
            Some(0) => Ok(Some(assemble(&fs::read(output).unwrap(), &Default::default()).unwrap())),
            Some(2) => Ok(None),
            Some(1) => {
                let pass = printed.split('`').nth(1).unwrap_or_default();
                let code = printed.split("error[").nth(2).and_then(|rest| rest.split(']').next());
                let cause = code
                    .map_or_else(|| gist(printed.split_once("of one").map_or(&printed, |parts| parts.1)), String::from);
                Err(fault(format!("{pass} breaks the module: {cause}"), &*printed))
            }
            _ => Err(fault(format!("crash or hang: {}", gist(&printed)), printed)),
        }
    }

    fn ask_outside(&self, tools: &Path, trial: &Trial) -> Result<(), Fault> {
        let (input, output, kept) = (self.path("in.spv"), self.path("out.spv"), self.path("translated"));
        let on_driver = |before: &Path, after: &Path| {
            self.run(
                Command::new(tools.join("same-on-driver/same-on-driver")).args(["--seeds", "4"]).arg(before).arg(after),
            )
        };
        let direct = on_driver(&input, &output);
        assert_ne!(direct.status, Some(2), "same-on-driver cannot start: {}", direct.printed);
        if direct.status == Some(1) {
            return Err(fault("the driver's results differ", direct.printed));
        }
        if !trial.is_whole_level() {
            return Ok(());
        }
        _ = fs::remove_dir_all(&kept);
        let mut command = Command::new(tools.join("through-consumers"));
        let Ran { printed, .. } =
            self.run(command.args(["--seeds", "4", "--keep"]).arg(&kept).arg(&input).arg(&output));
        assert!(!printed.contains("Traceback"), "through-consumers cannot run: {printed}");
        for line in printed.lines() {
            let (route, verdict) = line.split_once(' ').unwrap_or_default();
            // A consumer may mistranslate the input itself.
            let was_right = || on_driver(&input, &kept.join(route).join("before/in.spv")).printed.starts_with("1 same");
            if verdict.starts_with("REFUSED") {
                return Err(fault(format!("{route} refuses the output: {}", gist(verdict)), line));
            } else if verdict.starts_with("DIFFERENT") && was_right() {
                return Err(fault(format!("{route} mistranslates the output"), line));
            }
        }
        Ok(())
    }
}
