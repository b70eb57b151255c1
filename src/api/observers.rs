//! Observers of the passes that the options ask for, and the way to have several.

use super::validate::{ValidateOptions, Validation};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::passes::{Observer, Pass, Remark, STILL_ILLEGAL, Snapshot};
use crate::text::{Names, instruction_text};

/// Several observers as one.
pub struct Everyone<'o>(Vec<&'o mut dyn Observer>);

impl<'o> Everyone<'o> {
    pub fn new<'longer: 'o>(observers: Vec<&'longer mut dyn Observer>) -> Self {
        Self(observers.into_iter().map(|observer| observer as &'o mut dyn Observer).collect())
    }

    pub fn add(&mut self, observer: Option<&'o mut impl Observer>) {
        self.0.extend(observer.map(|observer| observer as &mut dyn Observer));
    }

    /// `None` if there is nobody, so that the passes make no snapshots.
    pub fn observer(&mut self) -> Option<&mut dyn Observer> {
        if self.0.is_empty() { None } else { Some(self) }
    }
}

impl Observer for Everyone<'_> {
    fn pass_started(&mut self, pass: &'static Pass) {
        self.0.iter_mut().for_each(|observer| observer.pass_started(pass));
    }

    fn pass_finished(&mut self, pass: &'static Pass) {
        self.0.iter_mut().for_each(|observer| observer.pass_finished(pass));
    }

    fn pass_cost(&mut self, cost: u64) {
        self.0.iter_mut().for_each(|observer| observer.pass_cost(cost));
    }

    fn pass_result(
        &mut self,
        pass: &'static Pass,
        snapshot: Option<Snapshot>,
        remarks: Vec<Remark>,
    ) -> Result<(), Error> {
        let Some((last, others)) = self.0.split_last_mut() else { return Ok(()) };
        others.iter_mut().try_for_each(|observer| observer.pass_result(pass, snapshot.clone(), remarks.clone()))?;
        last.pass_result(pass, snapshot, remarks)
    }
}

/// Blames the first pass that leaves the module invalid.
pub struct ValidateAfterAll<'o> {
    options: &'o ValidateOptions,
    names: Names,
}

impl<'o> ValidateAfterAll<'o> {
    pub fn new(options: &'o ValidateOptions, names: Names) -> Self {
        Self { options, names }
    }

    /// The error for an output that is invalid though no pass left it so. Its ids are not those that have names.
    pub fn blame_writer(self, output: &[u32]) -> Error {
        let blame =
            Diagnostic::error("internal.invalid-after-pass", "the module became invalid when its ids were numbered");
        Error::input([vec![blame], Self { names: Names::default(), ..self }.errors(output)].concat())
    }

    /// The error for an output in which legalization has left what the input had wrong.
    pub fn blame_input(self, output: &[u32]) -> Error {
        let blame = Diagnostic::error(STILL_ILLEGAL, "the module cannot be made legal: what follows is left in it");
        Error::input([vec![blame], Self { names: Names::default(), ..self }.errors(output)].concat())
    }

    /// The errors in `words`. Their places are not the input's, so each is replaced by the instruction's text.
    fn errors(&self, words: &[u32]) -> Vec<Diagnostic> {
        let module = match Module::parse(words) {
            Ok(module) => module,
            Err(error) => return error.diagnostics.into_iter().map(without_places).collect(),
        };
        let verdict = Validation::new(crate::validate::validate(&module, &self.options.0, &|id| self.names.name(id)));
        let quoted = |error: Diagnostic| match error.place.instruction.map(|index| module.instruction(index as usize)) {
            Some(at) => error.note(format!("in `{}`", instruction_text(&module, at, &self.names)), Place::default()),
            None => error,
        };
        verdict.diagnostics.into_iter().filter(|_| !verdict.valid).map(quoted).map(without_places).collect()
    }
}

fn without_places(mut error: Diagnostic) -> Diagnostic {
    error.notes.retain(|note| note.place.instruction.is_none());
    error.at(Place::default())
}

impl Observer for ValidateAfterAll<'_> {
    fn pass_result(&mut self, pass: &'static Pass, snapshot: Option<Snapshot>, _: Vec<Remark>) -> Result<(), Error> {
        let mut errors = snapshot
            .filter(|snapshot| !snapshot.is_provisional)
            .map(|snapshot| self.errors(&snapshot.words))
            .unwrap_or_default();
        if errors.is_empty() {
            return Ok(());
        }
        errors.insert(0, pass.blame());
        Err(Error::input(errors))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::PASSES;
    use crate::text::assemble;

    #[test]
    fn the_pass_that_breaks_a_module_is_named() {
        let options = ValidateOptions::default();
        let mut observer = ValidateAfterAll::new(&options, Names::default());
        let mut after_pass = |types: &str| {
            let text = format!("OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450  {types}");
            let snapshot = Snapshot { words: assemble(&text).unwrap(), ..Snapshot::default() };
            observer.pass_result(&PASSES[1], Some(snapshot), Vec::new())
        };
        assert_eq!(after_pass("%1 = OpTypeInt 32 0"), Ok(()));
        let errors = after_pass("%1 = OpTypeInt 7 0").unwrap_err().diagnostics;
        assert!(errors[0].message.contains(PASSES[1].name));
        assert_eq!(errors[1].notes.last().unwrap().message, "in `%1 = OpTypeInt 7 0`");
    }
}
