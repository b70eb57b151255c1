//! Measures one tool at one job, in this process and on this thread.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;

use nix::sys::resource::{UsageWho, getrusage};
use nix::time::ClockId;
use serde::{Deserialize, Serialize};
use spvlab::{OptimizeOptions, ValidateOptions};

use crate::Result;
use crate::spirv_tools::SpirvTools;

#[derive(Clone, Copy)]
pub enum Tool {
    Spvlab,
    SpirvTools,
}

#[derive(Clone, Copy)]
pub enum Job {
    /// `-O`, with validation off.
    Optimize,
    /// The universal rules, with scalar block layout.
    Validate,
}

impl Tool {
    pub const ALL: [Self; 2] = [Self::Spvlab, Self::SpirvTools];

    pub fn name(self) -> &'static str {
        ["spvlab", "spirv-tools"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }
}

impl Job {
    pub const ALL: [Self; 2] = [Self::Optimize, Self::Validate];

    pub fn name(self) -> &'static str {
        ["opt", "val"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|job| job.name() == name)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    /// Each module's least CPU time over the rounds; `None` if the tool refused it.
    pub seconds: BTreeMap<String, Option<f64>>,
    /// The process's largest resident size.
    pub peak_bytes: u64,
}

/// The CPU time of `work`, if it succeeds.
pub fn timed(work: impl FnOnce() -> bool) -> Option<f64> {
    let now = || std::time::Duration::from(ClockId::CLOCK_THREAD_CPUTIME_ID.now().expect("the clock exists"));
    let start = now();
    work().then(|| (now() - start).as_secs_f64())
}

pub fn measure(tool: Tool, job: Job, folder: &Path, rounds: usize) -> Result<Measurement> {
    let time = timer(tool, job)?;
    let mut seconds = BTreeMap::new();
    // A round goes through every module, so that none is timed with the caches that it warmed itself.
    for _ in 0..rounds {
        for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "spv") {
                let bytes = std::fs::read(&path)?;
                let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
                drop(bytes);
                let taken = time(&words);
                let least: &mut Option<f64> = seconds.entry(path.display().to_string()).or_insert(taken);
                *least = least.zip(taken).map(|(least, taken)| least.min(taken));
            }
        }
    }
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok(Measurement { seconds, peak_bytes: getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as u64 * unit })
}

type Timer = Box<dyn Fn(&[u32]) -> Option<f64>>;

fn timer(tool: Tool, job: Job) -> Result<Timer> {
    Ok(match (tool, job) {
        (Tool::Spvlab, Job::Optimize) => {
            let options = OptimizeOptions::from_flags(["-O", "--skip-validation"])?;
            Box::new(move |words| timed(|| black_box(spvlab::optimize(words, &options)).is_ok()))
        }
        (Tool::Spvlab, Job::Validate) => {
            let options = ValidateOptions::from_flags(["--scalar-block-layout"])?;
            Box::new(move |words| timed(|| spvlab::validate(words, &options).valid))
        }
        (Tool::SpirvTools, job) => {
            let peer = SpirvTools::load()?;
            Box::new(move |words| match job {
                Job::Optimize => peer.time_optimizer(words),
                Job::Validate => peer.time_validator(words),
            })
        }
    })
}
