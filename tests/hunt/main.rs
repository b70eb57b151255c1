//! Hunts for faults of the optimizer, with generated and mutated modules under random pipelines. `docs/hunting.md`
//! describes it. With no arguments, as under `cargo test`, it runs a short round that is always the same.

mod findings;
mod generate;
mod judge;
mod mutate;
mod trial;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use findings::Findings;
use judge::Judge;
use trial::Trial;

const SHORT_ROUND: u64 = 60;
/// The driver and the consumers take seconds, so they see one trial in this many.
const TRIALS_FOR_EACH_OUTSIDE_CHECK: u64 = 32;

struct Hunt {
    first_seed: u64,
    /// `None` for the short round.
    time: Option<Duration>,
    judge: Judge,
    /// Real modules to mutate.
    modules: Vec<PathBuf>,
    findings: Findings,
}

fn main() -> ExitCode {
    match Hunt::from_arguments(pico_args::Arguments::from_env()) {
        Ok(Some(hunt)) => hunt.run(),
        Ok(None) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn modules_in(folder: &Path) -> Result<Vec<PathBuf>, walkdir::Error> {
    let paths =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.map(|entry| entry.into_path()));
    let mut paths = paths.collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "spv" || extension == "spvasm"));
    Ok(paths)
}

impl Hunt {
    /// `None` if Cargo was asked for other tests.
    fn from_arguments(mut arguments: pico_args::Arguments) -> Result<Option<Self>, Box<dyn std::error::Error>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let minutes: Option<f64> = arguments.opt_value_from_str("--minutes")?;
        let first_seed =
            arguments.opt_value_from_str("--seed")?.unwrap_or_else(|| minutes.map_or(0, |_| fastrand::u32(..).into()));
        let optimizer = arguments.opt_value_from_str("--optimizer")?.unwrap_or(env!("CARGO_BIN_EXE_spvlab").into());
        let modules = modules_in(&arguments.opt_value_from_str("--modules")?.unwrap_or(root.join("web/src/examples")))?;
        let folder =
            arguments.opt_value_from_str("--out")?.unwrap_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("hunt"));
        let tools = Some(root.join("../shared/tools")).filter(|tools| minutes.is_some() && tools.is_dir());
        let rest = arguments.finish();
        if minutes.is_some() && !rest.is_empty() {
            return Err(format!("{rest:?} is not among the flags in docs/hunting.md").into());
        }
        let is_filtered_out =
            rest.iter().filter_map(|word| word.to_str()).any(|word| !word.starts_with('-') && !"hunt".contains(word));
        Ok((!is_filtered_out).then_some(Self {
            first_seed,
            time: minutes.map(|minutes| Duration::try_from_secs_f64(minutes * 60.0)).transpose()?,
            judge: Judge::new(optimizer, tools)?,
            modules,
            findings: Findings::new(folder),
        }))
    }

    fn run(mut self) -> ExitCode {
        let (start, mut tried, mut compared) = (Instant::now(), 0, 0);
        println!("hunting from seed {}", self.first_seed);
        while self.time.map_or(tried < SHORT_ROUND, |time| start.elapsed() < time) {
            let trial = Trial::new(self.first_seed + tried, &self.modules);
            tried += 1;
            match self.judge.judge(&trial, &trial.module, tried % TRIALS_FOR_EACH_OUTSIDE_CHECK == 0) {
                Ok(has_output) => compared += u64::from(has_output),
                Err(fault) => self.findings.add(&self.judge, &trial, &fault),
            }
        }
        println!(
            "{tried} trials, of which {compared} had results to compare; {} kinds of fault",
            self.findings.kinds()
        );
        // A round in which little ran has shown little.
        let is_thorough = self.time.is_some() || compared * 10 >= tried * 7;
        ExitCode::from(u8::from(self.findings.kinds() > 0 || !is_thorough))
    }
}
