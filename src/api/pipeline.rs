//! The stages of one pipeline, optimized together.

use super::named::{Blamed, Named, each};
use super::reflect::load_without_groups;
use super::{OptimizeOptions, Optimized};
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::interface::stages::{self, Stage};
use crate::passes::{self, Argument, Request, Step};
use crate::text::Input;
use crate::{binary, ir};

/// Optimizes the stages of one graphics pipeline, and then removes what one passes to the next for nothing: outputs
/// and components that are never read, constants, and duplicates. The results work only with one another.
///
/// Each stage comes with the name that messages call it by. They may be in any order, which the results then have
/// too, but none may be left out between the first and the last. An input that is read and that the stage before does
/// not provide is an error.
///
/// ```
/// let vertex = std::fs::read("tests/fixtures/lit.vert.spvasm")?;
/// let fragment = std::fs::read("tests/fixtures/lit.frag.spvasm")?;
/// let stages = [("lit.vert", (&vertex).into()), ("lit.frag", (&fragment).into())];
/// let optimized = spvlab::optimize_pipeline(&stages, &Default::default())?;
/// assert_eq!(spvlab::reflect(&optimized[1].binary)?.entry_points[0].inputs.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn optimize_pipeline(stages: &[(&str, Input<'_>)], options: &OptimizeOptions) -> Result<Vec<Optimized>, Error> {
    options.run_pipeline(stages).map_err(|blamed| blamed.named(stages))
}

impl OptimizeOptions {
    pub(crate) fn run_pipeline(&self, modules: &[Named<'_>]) -> Result<Vec<Optimized>, Blamed> {
        if modules.len() < 2 {
            return Err(Error::usage("a pipeline needs two stages or more").into());
        }
        if self.passes.preserve_interface {
            return Err(Error::usage("--pipeline changes the interface, which --preserve-interface forbids").into());
        }
        let (mut first, mut last) = (self.clone(), self.clone());
        last.passes.requests = first.passes.take_webgpu_requests();
        if first.passes.requests.is_empty() {
            first.passes.requests.push(self.request(passes::NORMALIZE));
        }
        let sources = each(modules, |&(_, input)| self.read(input))?;
        let results = each(&sources, |source| first.run(source, Vec::new()))?;
        let declared = each(&sources, |source| Stage::new(load_without_groups(source)?))?;
        let names: Vec<&str> = modules.iter().map(|&(name, _)| name).collect();
        let boundaries = stages::boundaries(&declared, &names)?;
        let stages = each(&results, |result| load(&result.binary))?;
        let mut pipeline = Pipeline { cleaning: self.for_cleaning(), stages, results };
        pipeline.check(&boundaries, &declared, &names)?;
        // What is carried into a stage may make its own outputs constant, and what is trimmed from it may leave its
        // own inputs unread.
        boundaries.iter().try_for_each(|&boundary| pipeline.carry(boundary))?;
        boundaries.iter().rev().try_for_each(|&boundary| pipeline.trim(boundary))?;
        if !last.passes.requests.is_empty() {
            pipeline.results.iter_mut().try_for_each(|result| last.prepare(result))?;
        }
        Ok(pipeline.results)
    }

    /// Its warnings are about a module that the user has not seen, so they get no place.
    fn prepare(&self, result: &mut Optimized) -> Result<(), Error> {
        let prepared = super::optimize(&result.binary, self)?;
        (result.binary, result.stats.after) = (prepared.binary, prepared.stats.after);
        result.moved_bindings.extend(prepared.moved_bindings);
        for found in prepared.diagnostics {
            if result.diagnostics.iter().all(|known| known.message != found.message) {
                result.diagnostics.push(Diagnostic::warning(found.code, found.message));
            }
        }
        Ok(())
    }

    fn request(&self, step: Step) -> Request {
        Request { step, goal: self.passes.next_goal, argument: Argument::None }
    }

    /// What runs after each edit. Of the passes that were asked for, only `-O` and `-Os` are sure to bear repeating.
    fn for_cleaning(&self) -> Self {
        let mut cleaning = self.clone();
        let level = self.passes.requests.iter().rfind(|request| request.step == Step::Group(passes::PIPELINE));
        let least = || self.request(Step::Group(&[passes::SIMPLIFY, passes::DEAD_CODE, passes::UNUSED_GLOBALS]));
        cleaning.passes.requests = vec![level.cloned().unwrap_or_else(least)];
        cleaning
    }
}

fn load(words: &[u32]) -> Result<Stage, Error> {
    Stage::new(ir::Module::load(&binary::Module::parse(words)?)?)
}

struct Pipeline {
    cleaning: OptimizeOptions,
    /// Each is its result, loaded.
    stages: Vec<Stage>,
    results: Vec<Optimized>,
}

impl Pipeline {
    /// A warning goes to the stage whose input it is about.
    fn check(&mut self, boundaries: &[[usize; 2]], declared: &[Stage], names: &[&str]) -> Result<(), Error> {
        let is_error = |found: &Diagnostic| found.severity == Severity::Error;
        let mut errors = Vec::new();
        for &boundary in boundaries {
            let mismatches = |of: &[Stage]| {
                stages::mismatches(boundary.map(|at| &of[at]), &self.stages[boundary[1]], boundary.map(|at| names[at]))
            };
            let (mut found, warnings): (Vec<_>, Vec<_>) = mismatches(declared).into_iter().partition(is_error);
            // A pass may have changed the interface.
            if found.is_empty() {
                found.extend(mismatches(&self.stages).into_iter().filter(is_error));
            }
            errors.extend(found);
            self.results[boundary[1]].diagnostics.extend(warnings);
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::input(errors)) }
    }

    fn carry(&mut self, boundary: [usize; 2]) -> Result<(), Blamed> {
        let [producer, consumer] = self.stages.get_disjoint_mut(boundary).expect("they are two stages");
        if stages::carry(producer, consumer, self.cleaning.passes.fp) { self.clean(boundary[1]) } else { Ok(()) }
    }

    fn trim(&mut self, boundary: [usize; 2]) -> Result<(), Blamed> {
        let [producer, consumer] = self.stages.get_disjoint_mut(boundary).expect("they are two stages");
        let edited = boundary.into_iter().zip(stages::trim(producer, consumer));
        edited.filter(|&(_, is_edited)| is_edited).try_for_each(|(index, _)| self.clean(index))
    }

    /// An error here is about a module that the user has not seen, so it gets no excerpt.
    fn clean(&mut self, index: usize) -> Result<(), Blamed> {
        let (stage, result) = (&mut self.stages[index], &mut self.results[index]);
        stage.module.settle();
        let cleaned = super::optimize(&stage.module.write()?, &self.cleaning)?;
        (result.binary, result.stats.after) = (cleaned.binary, cleaned.stats.after);
        *stage = load(&result.binary)?;
        Ok(())
    }
}
