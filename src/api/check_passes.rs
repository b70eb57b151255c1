//! `opt --check`: runs the module before and after each pass.

use serde_json::Value;

use super::OptimizeOptions;
use crate::binary::{Instruction, Module, decode_string};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Place, Severity};
use crate::grammar::{Decoration, Op};
use crate::interpret::{self, CheckSettings, Comparison, Verdict};
use crate::passes::{Argument, FREEZE, Observer, Pass, Remark, Snapshot, SpecConstant};
use crate::text::{NumberType, parse_word};

impl OptimizeOptions {
    /// Compares two stages of an optimization with these options, allowing for what the options themselves change.
    /// The first must be valid.
    pub(crate) fn compare_stages(&self, before: &[u32], after: &[u32]) -> Result<Comparison, Error> {
        let (before, after) = (Module::parse(before)?, Module::parse(after)?);
        let errors = crate::validate::validate(&after, &self.validation.0, &|id| id.to_string());
        if let Some(error) = errors.iter().find(|found| found.severity == Severity::Error) {
            let message =
                format!("a pass made the module invalid, which --validate-after-all explains: {}", error.message);
            return Err(Diagnostic::error("internal.invalid-after-pass", message).into());
        }
        interpret::check(&before, &after, &self.check_settings(&before))
    }

    /// How to run `before` and what these options make of it, so that both should give the same results.
    pub(super) fn check_settings(&self, before: &Module<'_>) -> CheckSettings {
        let mut settings =
            CheckSettings { fp: self.passes.fp, default_spec: self.passes.freezes_constants(), ..Default::default() };
        let mut frozen = Vec::new();
        for request in &self.passes.requests {
            match &request.argument {
                Argument::Frozen(constants) => frozen.extend(constants.iter().flat_map(|it| spec_ids(before, it))),
                Argument::Defaults(defaults) => {
                    for (constant, text) in defaults {
                        let open = spec_ids(before, constant).into_iter().filter(|id| !frozen.contains(id));
                        settings
                            .common
                            .spec
                            .extend(open.filter_map(|id| Some((id.to_string(), bits(before, id, text)?))));
                    }
                }
                // Once all are frozen, a later default changes nothing.
                _ if request.step == FREEZE => break,
                _ => {}
            }
        }
        settings
    }
}

/// A new default as the interpreter takes it. `opt` spells numbers as assembly does, so `0x1p4` is a float's value.
fn bits(module: &Module<'_>, spec_id: u32, text: &str) -> Option<Value> {
    let is_its = |it: &Instruction| it.op() == Op::Decorate && it.args()[1..] == [Decoration::SpecId.0, spec_id];
    let ty = module.definition(module.definition(module.instructions().find(is_its)?.arg(0))?.type_id())?;
    let Some(number) = NumberType::declared_by(ty.op(), ty.args()) else {
        return text.parse().ok().or(parse_word(text).map(|word| word != 0)).map(Value::Bool);
    };
    let unused = u64::BITS - number.width();
    number.parse(text).ok().map(|bits| format!("{:#x}", bits << unused >> unused).into())
}

/// The SpecIds that `constant` stands for in a module.
fn spec_ids(module: &Module<'_>, constant: &SpecConstant) -> Vec<u32> {
    let has_name = |target, name: &str| {
        module
            .instructions()
            .any(|it| it.op() == Op::Name && it.arg(0) == target && decode_string(&it.args()[1..]) == name)
    };
    let decorations = module.instructions().filter(|it| it.op() == Op::Decorate && it.arg(1) == Decoration::SpecId.0);
    let matching = decorations.filter(|it| match constant {
        SpecConstant::Id(id) => it.arg(2) == *id,
        SpecConstant::Name(name) => has_name(it.arg(0), name),
    });
    matching.map(|it| it.arg(2)).collect()
}

/// Stops at the first pass that changes the results.
pub struct CheckAfterAll<'o> {
    options: &'o OptimizeOptions,
    latest: Vec<u32>,
    /// Why entries of the first stage that had any could not be executed.
    unchecked: Vec<Diagnostic>,
    /// A warning for each pass that was left out.
    skipped: Vec<Diagnostic>,
}

impl<'o> CheckAfterAll<'o> {
    pub fn new(options: &'o OptimizeOptions, input: &[u32]) -> Self {
        Self { options, latest: input.to_vec(), unchecked: Vec::new(), skipped: Vec::new() }
    }

    /// What could not be executed has not been checked, so it fails too, once the rest has had its turn. Returns the
    /// warnings.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        if self.unchecked.is_empty() {
            return Ok(self.skipped);
        }
        Err(Error { kind: ErrorKind::CannotExecute, diagnostics: self.unchecked })
    }
}

impl Observer for CheckAfterAll<'_> {
    fn pass_result(&mut self, pass: &'static Pass, snapshot: Option<Snapshot>, _: Vec<Remark>) -> Result<(), Error> {
        let Some(Snapshot { words, is_provisional: false, .. }) = snapshot else { return Ok(()) };
        let before = std::mem::replace(&mut self.latest, words);
        if pass.changes_results() {
            let message =
                format!("the pass `{}` was not checked, since it is meant to change what is compared", pass.name);
            self.skipped.push(Diagnostic::warning("check.skipped", message));
            return Ok(());
        }
        let mut comparison = self.options.compare_stages(&before, &self.latest)?;
        let verdict = comparison.verdict;
        comparison.entries.retain(|entry| entry.verdict == verdict);
        match verdict {
            Verdict::Different => {
                let message = format!("the pass `{}` changed the results; this is a fault in spvlab", pass.name);
                let hint = "BEFORE and AFTER are the module on each side of that pass, which --print-all shows";
                let error = Diagnostic::error("check.different", message)
                    .note(comparison.to_string().trim_end(), Place::default());
                return Err(error.note(hint, Place::default()).into());
            }
            Verdict::CannotExecute if self.unchecked.is_empty() => {
                self.unchecked.extend(comparison.entries.into_iter().filter_map(|entry| {
                    let Diagnostic { code, message, .. } = entry.diagnostic?;
                    let what = if entry.name.is_empty() { "the module".into() } else { format!("`{}`", entry.name) };
                    Some(Diagnostic::error(code, format!("{what} was not checked: {message}")))
                }));
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::PASSES;
    use crate::text::assemble;

    #[test]
    fn the_first_pass_that_changes_the_results_is_named() {
        let library = |op: &str| {
            let text = format!(
                r#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
                OpDecorate %f LinkageAttributes "f" Export
                %int = OpTypeInt 32 1  %type = OpTypeFunction %int %int
                %f = OpFunction %int None %type  %x = OpFunctionParameter %int
                %start = OpLabel  %y = {op} %int %x %x  OpReturnValue %y  OpFunctionEnd"#
            );
            assemble(&text).unwrap()
        };
        let options = OptimizeOptions::default();
        let mut observer = CheckAfterAll::new(&options, &library("OpBitwiseAnd"));
        let mut after = |pass: usize, op| {
            observer.pass_result(
                &PASSES[pass],
                Some(Snapshot { words: library(op), ..Snapshot::default() }),
                Vec::new(),
            )
        };
        assert_eq!(after(0, "OpBitwiseOr"), Ok(()));
        let error = &after(1, "OpBitwiseXor").unwrap_err().diagnostics[0];
        assert!(error.message.contains(PASSES[1].name), "{error}");
        assert!(error.notes[0].message.contains("result is 1 in BEFORE and 0 in AFTER"), "{error:?}");
    }
}
