//! Tries each step's sites, many at a time, until none gives a smaller module that passes the test.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Edit;
use super::listing::{Line, Listing};
use super::mend;
use super::steps::{STEPS, Site, Step};
use crate::binary::Module;
use crate::diagnostic::Severity;
use crate::validate::{Options, validate};

/// What a test says of a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// It still shows the fault, and so is the best yet.
    Keep,
    Reject,
    /// End the search with the best so far.
    Stop,
}

/// The last module that `test` kept, or else `module`. Each candidate is valid under `options`, is simpler than the
/// last one kept, and is asked about once. `module` is taken to be valid and to pass.
pub fn reduce(module: &Module<'_>, options: &Options, test: &mut dyn FnMut(&[u32]) -> Answer) -> Vec<u32> {
    let best = Candidate { listing: Listing::read(module), words: module.words().to_vec() };
    let mut search = Search { options, test, best, rejected: FxHashSet::default() };
    _ = search.run();
    search.best.words
}

struct Candidate {
    listing: Listing,
    words: Vec<u32>,
}

impl Candidate {
    /// Every candidate costs less than the best, so the search ends. Code counts double, since trading an
    /// instruction for a constant is a step forward.
    fn cost(&self) -> (usize, usize, u32) {
        let Listing { lines, header, .. } = &self.listing;
        (2 * lines.len() - self.listing.code_start(), self.words.len(), header.bound)
    }
}

struct Search<'s> {
    options: &'s Options,
    test: &'s mut dyn FnMut(&[u32]) -> Answer,
    best: Candidate,
    /// The hashes of the candidates that failed the test.
    rejected: FxHashSet<u64>,
}

impl Search<'_> {
    fn run(&mut self) -> ControlFlow<()> {
        // At first most of the module can go. What is left after that is mostly needed, so it is tried piece by piece.
        let mut first_batch = usize::MAX;
        loop {
            let before = self.best.cost();
            STEPS.iter().try_for_each(|step| self.try_step(step, first_batch))?;
            if self.best.cost() == before {
                break;
            }
            first_batch = 1;
        }
        // This comes last so that a test can look for an id.
        if let Some(candidate) = self.admit(renumbered(&self.best.listing)) {
            self.offer(candidate)?;
        }
        ControlFlow::Continue(())
    }

    /// Goes through the sites from the last, since users come after what they use. A batch that passes doubles the
    /// next one, and a batch that fails is halved until the site that must stay is found.
    fn try_step(&mut self, step: &Step, first_batch: usize) -> ControlFlow<()> {
        let (mut batch, mut staying, mut suspects) = (first_batch, 0, 0usize);
        let mut sites = self.sites(step);
        while let Some(open) = sites.get(staying..).filter(|open| !open.is_empty()) {
            let wanted = if suspects > 0 { suspects.div_ceil(2) } else { batch };
            let tried = &open[..wanted.min(open.len()).min(step.most_at_once)];
            let (count, (candidate, invalid)) = (tried.len(), self.valid_part(step, tried));
            let Some(candidate) = candidate else {
                (staying, suspects) = (staying + count, suspects.saturating_sub(count));
                continue;
            };
            if self.offer(candidate)? {
                batch = if suspects == 0 { batch.saturating_mul(2) } else { batch };
                (staying, suspects) = (staying + invalid, suspects.saturating_sub(count));
                sites = self.sites(step);
            } else if count - invalid > 1 {
                suspects = count;
            } else {
                (batch, staying, suspects) = (1, staying + count, 0);
            }
        }
        ControlFlow::Continue(())
    }

    fn sites(&self, step: &Step) -> Vec<Site> {
        (step.sites)(&self.best.listing).into_iter().rev().collect()
    }

    /// The candidate that edits as many of these sites as the validator allows, and how many it leaves out. The
    /// validator is far cheaper than a test, so it is worth asking often.
    fn valid_part(&self, step: &Step, sites: &[Site]) -> (Option<Candidate>, usize) {
        let (mut candidate, mut taken, mut parts) = (None, Vec::new(), vec![sites]);
        while let Some(part) = parts.pop() {
            let together = [&taken, part].concat();
            match self.admit(self.edited(step, &together)) {
                Some(valid) => (candidate, taken) = (Some(valid), together),
                None if part.len() > 1 => parts.extend(part.chunks(part.len().div_ceil(2)).rev()),
                None => {}
            }
        }
        (candidate, sites.len() - taken.len())
    }

    fn edited(&self, step: &Step, sites: &[Site]) -> Listing {
        let mut edit = Edit::new(&self.best.listing);
        (step.edit)(&mut edit, sites);
        if step.sweeps { mend::sweep(edit.finish(), &self.best.listing) } else { edit.finish() }
    }

    /// The listing as a candidate, if it is valid and simpler than the best.
    fn admit(&self, listing: Listing) -> Option<Candidate> {
        let candidate = Candidate { words: listing.words()?, listing };
        let is_valid = |module: Module<'_>| {
            validate(&module, self.options, &|_| String::new()).iter().all(|found| found.severity != Severity::Error)
        };
        (candidate.cost() < self.best.cost() && Module::parse(&candidate.words).is_ok_and(is_valid))
            .then_some(candidate)
    }

    /// Tests a candidate, and says whether it is now the best.
    fn offer(&mut self, candidate: Candidate) -> ControlFlow<(), bool> {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&candidate.words);
        let answer = if self.rejected.contains(&hash) { Answer::Reject } else { (self.test)(&candidate.words) };
        match answer {
            Answer::Keep => self.best = candidate,
            Answer::Reject => _ = self.rejected.insert(hash),
            Answer::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(answer == Answer::Keep)
    }
}

/// The listing with its ids numbered from 1, in the order of their definitions.
fn renumbered(listing: &Listing) -> Listing {
    let numbers: FxHashMap<u32, u32> =
        listing.lines.iter().map(|line| line.id).filter(|&id| id != 0).zip(1..).collect();
    let mut lines = listing.lines.clone();
    for Line { type_id, id, args, .. } in &mut lines {
        let operands = args.iter_mut().filter(|word| word.is_id()).map(|word| &mut word.value);
        operands.chain([type_id, id]).for_each(|id| *id = numbers.get(id).copied().unwrap_or(0));
    }
    let mut header = listing.header;
    header.bound = numbers.len() as u32 + 1;
    Listing::new(header, lines)
}
