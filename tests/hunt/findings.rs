//! Saves each failure as assembly, with the command that repeats it. The first few of each kind are reduced.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use spvlab::{disassemble, reduce};

use crate::judge::{Fault, Judge};
use crate::trial::Trial;

/// One kind may hide several causes, which show only once the modules are small.
const REDUCED_OF_EACH_KIND: usize = 3;
const TIME_TO_REDUCE: Duration = Duration::from_secs(60);

pub struct Findings {
    folder: PathBuf,
    counts: BTreeMap<String, usize>,
}

impl Findings {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, counts: BTreeMap::new() }
    }

    pub fn kinds(&self) -> usize {
        self.counts.len()
    }

    pub fn add(&mut self, judge: &Judge, trial: &Trial, fault: &Fault) {
        let count = self.counts.entry(fault.kind.clone()).or_default();
        *count += 1;
        let (start, mut details) = (Instant::now(), fault.details.clone());
        let shows_fault = |module: &[u32]| {
            let found = (start.elapsed() < TIME_TO_REDUCE).then(|| judge.judge(trial, module, fault.is_outside).err());
            found.flatten().filter(|found| found.kind == fault.kind).map(|found| details = found.details).is_some()
        };
        let reduced =
            (*count <= REDUCED_OF_EACH_KIND).then(|| reduce(&trial.module, &trial.validation(), shows_fault).ok());
        let listing = disassemble(reduced.flatten().as_ref().unwrap_or(&trial.module), &Default::default()).unwrap();

        let flags = [&trial.environment[..], std::slice::from_ref(&trial.float_mode), &trial.passes].concat().join(" ");
        let heading = format!("{}\nspvlab opt --validate-after-all --check {flags}\n\n{details}", fault.kind);
        let comments: String = heading.lines().map(|line| format!("; {line}\n")).collect();
        let path = self.folder.join(format!("{}.spvasm", trial.seed));
        fs::create_dir_all(&self.folder).unwrap();
        fs::write(&path, format!("{listing}\n{comments}")).unwrap();
        println!("{}: {}", path.display(), fault.kind);
    }
}
