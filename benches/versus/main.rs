//! Times spvlab against SPIRV-Tools, in one run. `docs/benchmarks.md` describes the method.
//!
//! This process starts a copy of itself for each tool, job and folder, so that each has its own peak memory. One
//! tool alone gets a copy too: on Linux a process's peak starts at that of its parent, and cargo's is large.

mod spirv_tools;
mod worker;

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

use serde_json::json;

use worker::{Job, Measurement, Tool};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
usage: cargo bench --bench versus -- [--only opt|val] [--rounds N] [--json] FOLDER...
       cargo bench --bench versus -- --alone spvlab|spirv-tools --only opt|val [--rounds N] FOLDER

SPIRV-Tools' shared libraries are looked for in $SPIRV_TOOLS_LIB, or in ../lib from the spirv-opt on PATH.
--alone measures one tool, and prints {\"seconds\": {module: time or null}, \"peakBytes\": n}.";

struct Settings {
    jobs: Vec<Job>,
    rounds: usize,
    json: bool,
    alone: Option<Tool>,
    is_copy: bool,
    folders: Vec<String>,
}

fn main() -> ExitCode {
    match settings().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn settings() -> Result<Settings> {
    let mut settings =
        Settings { jobs: Job::ALL.into(), rounds: 3, json: false, alone: None, is_copy: false, folders: Vec::new() };
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(USAGE);
        match word.as_str() {
            "--only" => settings.jobs = vec![Job::named(&value()?).ok_or(USAGE)?],
            "--alone" => settings.alone = Some(Tool::named(&value()?).ok_or(USAGE)?),
            "--copy" => settings.is_copy = true,
            "--rounds" => settings.rounds = value()?.parse().ok().filter(|&rounds| rounds > 0).ok_or(USAGE)?,
            "--json" => settings.json = true,
            // Cargo adds this.
            "--bench" => {}
            _ if word.starts_with('-') => return Err(USAGE.into()),
            _ => settings.folders.push(word),
        }
    }
    Ok(settings)
}

fn run(settings: Settings) -> Result<()> {
    match (settings.alone, &settings.jobs[..], &settings.folders[..]) {
        (Some(tool), &[job], [folder]) => {
            let measurement = if settings.is_copy {
                worker::measure(tool, job, folder.as_ref(), settings.rounds)?
            } else {
                in_own_process(tool, job, folder, settings.rounds)?
            };
            println!("{}", json!(measurement));
            return Ok(());
        }
        (None, _, [_, ..]) => {}
        _ => return Err(USAGE.into()),
    }
    if !settings.json {
        println!("| Job | Folder | Modules | spvlab ms | SPIRV-Tools ms | Ratio | spvlab MiB | SPIRV-Tools MiB |");
        println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    }
    for &job in &settings.jobs {
        for folder in &settings.folders {
            let [ours, theirs] = Tool::ALL.map(|tool| in_own_process(tool, job, folder, settings.rounds));
            report(job, folder, &ours?, &theirs?, settings.json)?;
        }
    }
    Ok(())
}

fn in_own_process(tool: Tool, job: Job, folder: &str, rounds: usize) -> Result<Measurement> {
    let arguments = ["--copy", "--alone", tool.name(), "--only", job.name(), "--rounds", &rounds.to_string(), folder];
    let done = Command::new(std::env::current_exe()?).args(arguments).stderr(Stdio::inherit()).output()?;
    if !done.status.success() {
        return Err(format!("measuring {} on {folder} failed: {}", tool.name(), done.status).into());
    }
    Ok(serde_json::from_slice(&done.stdout)?)
}

/// Only modules that both tools took are counted, and the others are named.
fn report(job: Job, folder: &str, ours: &Measurement, theirs: &Measurement, as_json: bool) -> Result<()> {
    let (mut modules, mut our_time, mut their_time) = (0, 0.0, 0.0);
    for (name, &our_seconds) in &ours.seconds {
        match (our_seconds, theirs.seconds.get(name).copied().flatten()) {
            (Some(our_seconds), Some(their_seconds)) => {
                modules += 1;
                our_time += our_seconds;
                their_time += their_seconds;
            }
            (Some(_), None) => eprintln!("left out, as SPIRV-Tools refuses it: {name}"),
            (None, Some(_)) => eprintln!("left out, as spvlab refuses it: {name}"),
            (None, None) => eprintln!("left out, as both refuse it: {name}"),
        }
    }
    if modules == 0 {
        return Err(format!("{folder} holds no module that both tools take").into());
    }
    let (job, ratio) = (job.name(), their_time / our_time);
    if as_json {
        let [ours, theirs] = [(our_time, ours), (their_time, theirs)]
            .map(|(seconds, all)| json!({ "seconds": seconds, "peakBytes": all.peak_bytes }));
        let line = json!({
            "job": job, "folder": folder, "modules": modules, "ratio": ratio, "spvlab": ours, "spirvTools": theirs,
        });
        println!("{line}");
    } else {
        let [ours, theirs] = [ours, theirs].map(|all| all.peak_bytes as f64 / f64::from(1 << 20));
        let times = format!("{:.1} | {:.1}", our_time * 1e3, their_time * 1e3);
        println!("| {job} | {folder} | {modules} | {times} | {ratio:.1} | {ours:.1} | {theirs:.1} |");
    }
    Ok(())
}
