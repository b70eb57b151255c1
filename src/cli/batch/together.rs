//! Runs a command's work on all its files at once.

use std::path::Path;

use super::{Plan, Product};
use crate::api::Optimized;
use crate::api::named::{Blamed, Named};
use crate::cli::Status;
use crate::cli::console::{Console, File};
use crate::diagnostic::Error;

pub struct Inputs(Vec<File>);

impl Inputs {
    pub fn read<'p>(console: &Console<'_>, paths: impl Iterator<Item = &'p Path>) -> Result<Self, Error> {
        paths.map(|path| console.read(path)).collect::<Result<_, _>>().map(Self)
    }

    pub fn named(&self) -> Vec<Named<'_>> {
        self.0.iter().map(|file| (&*file.name, file.input())).collect()
    }

    /// Shows an error about one file with excerpts of it, and passes any other on.
    pub fn report(&self, console: &Console<'_>, Blamed { module, error }: Blamed) -> Result<Status, Error> {
        let Some(index) = module else { return Err(error) };
        console.eprint(&console.render(Some(&self.0[index]), &error.diagnostics));
        Ok(error.kind.into())
    }
}

/// Gives one result for each module.
type Work<'w> = dyn Fn(&[Named<'_>]) -> Result<Vec<Optimized>, Blamed> + 'w;

impl Plan {
    /// Nothing is written unless the work succeeds.
    pub fn run_together(&self, console: &Console<'_>, work: &Work<'_>) -> Result<Status, Error> {
        let inputs = Inputs::read(console, self.jobs.iter().map(|job| &*job.input))?;
        let results = match work(&inputs.named()) {
            Ok(results) => results,
            Err(blamed) => return inputs.report(console, blamed),
        };
        for ((job, file), result) in self.jobs.iter().zip(&inputs.0).zip(results) {
            console.eprint(&console.render(Some(file), &result.diagnostics));
            console.eprint(&Product::moves(file, &result));
            self.save(console, job, &Product::binary(&result.binary).output)?;
        }
        Ok(Status::Success)
    }
}
