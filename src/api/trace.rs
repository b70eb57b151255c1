//! An optimization, with a record of what each pass did.

use std::ops::Range;

use serde::Serialize;

use super::optimize::{OptimizeOptions, Optimized, Size};
use crate::binary::{HEADER_WORDS, Origins};
use crate::code::Hints;
use crate::diagnostic::Error;
use crate::interpret::Comparison;
use crate::passes::{Observer, Pass, Remark, Snapshot};
use crate::text::{Input, Names, Source};
use crate::trace::{self, Counts, Diff, FunctionGraph, History, HistoryEvent, Line, PassRecord, Places, Stage};

/// What each pass did. Text and diffs are computed when they are asked for.
///
/// A *stage* is a number: 0 is the input, and `n` is the module after `passes()[n - 1]`. The methods panic at a stage
/// past the last. An *identity* is a number that an instruction keeps through all stages; the input's instruction `i`
/// has the identity `i + 1`.
pub struct Trace {
    optimized: Optimized,
    passes: Vec<TracedPass>,
    /// The input and each stage that a pass changed, by rising stage.
    snapshots: Vec<(usize, Snapshot)>,
    pub(crate) names: Names,
    pub(crate) hints: Hints,
}

/// One run of one pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "PassRun"))]
#[non_exhaustive]
pub struct TracedPass {
    /// As its flag has it.
    pub name: &'static str,
    /// Whether the module differs from that of the stage before.
    pub changed: bool,
    /// The pass's own time, without that of tracing and checking it.
    pub milliseconds: f64,
    /// The module's size after the pass.
    pub size: Size,
    /// What it did to the instructions.
    pub counts: Counts,
    /// Why it did so, or did not.
    pub remarks: Vec<Remark>,
    /// With `--check`, the module before the pass against the one after it, if they differ.
    #[serde(skip)]
    pub check: Option<Comparison>,
}

/// Optimizes as [`optimize`](crate::optimize) does, and records what each pass did.
///
/// ```
/// use spvlab::DiffRow;
///
/// let library = r#"
///     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
///     OpDecorate %f LinkageAttributes "f" Export
///     %int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int
///     %f = OpFunction %int None %signature  %x = OpFunctionParameter %int
///     %start = OpLabel  %unused = OpIMul %int %x %x  OpReturnValue %x  OpFunctionEnd"#;
/// let trace = spvlab::trace(library, &Default::default())?;
/// let diff = trace.diff(0, trace.passes().len(), Some(0));
/// let DiffRow::Removed { before } = &diff.rows[1] else { panic!("{diff:?}") };
/// assert_eq!(before.text, "%unused = OpIMul %int %x %x");
/// # Ok::<(), spvlab::Error>(())
/// ```
pub fn trace<'a>(input: impl Into<Input<'a>>, options: &OptimizeOptions) -> Result<Trace, Error> {
    // The standard library has no clock on bare wasm.
    let start = (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(std::time::Instant::now);
    let clock = || start.map_or(0.0, |start| start.elapsed().as_secs_f64() * 1000.0);
    let source = options.read(input.into())?;
    options.record(&source, Recorder::new(&source, &clock)?, None)
}

impl Trace {
    /// The result, as [`optimize`](crate::optimize) gives it.
    pub fn optimized(&self) -> &Optimized {
        &self.optimized
    }

    /// The passes, as they ran. A pipeline may repeat some.
    pub fn passes(&self) -> &[TracedPass] {
        &self.passes
    }

    /// The module at a stage: a complete binary, with the input's own ids.
    pub fn binary(&self, stage: usize) -> &[u32] {
        &self.snapshot(stage).words
    }

    /// As many of these instructions as the stage has.
    pub fn listing(&self, stage: usize, instructions: Range<usize>) -> Vec<Line> {
        self.stage(stage).lines(instructions)
    }

    /// A stage as assembly with the trace's names. A name that is a number is that id in the stage's binary, which for
    /// the last stage is the result's, and each other result has its id in a comment.
    pub fn assembly(&self, stage: usize) -> String {
        let binary = if stage == self.passes.len() { &self.optimized.binary } else { self.binary(stage) };
        trace::written_text(&self.stage(stage), binary).expect("the result has the last snapshot's instructions")
    }

    /// What differs from one stage to another. With a `context`, only that many unchanged rows stand around each change.
    pub fn diff(&self, from: usize, to: usize, context: Option<usize>) -> Diff {
        trace::diff(&self.stage(from), &self.stage(to), context)
    }

    /// Each stage at which an instruction appeared, changed, moved or went.
    pub fn history(&self, identity: u32) -> Vec<HistoryEvent> {
        let record = |stage: usize| {
            let TracedPass { name, remarks, .. } = &self.passes[stage - 1];
            PassRecord { name: (*name).into(), remarks: remarks.iter().map(Into::into).collect() }
        };
        let (mut history, mut before) = (History::new(identity), None);
        for &(stage, _) in &self.snapshots {
            let after = self.stage(stage);
            history.step(stage, before.as_ref(), &after, &|| record(stage));
            before = Some(after);
        }
        history.events
    }

    /// The control-flow graph of each function at a stage.
    pub fn control_flow(&self, stage: usize) -> Vec<FunctionGraph> {
        trace::graphs(&self.stage(stage))
    }

    pub(crate) fn stage(&self, stage: usize) -> Stage<'_> {
        stage_of(self.snapshot(stage), &self.names).expect("each snapshot was parsed when it was recorded")
    }

    fn snapshot(&self, stage: usize) -> &Snapshot {
        assert!(stage <= self.passes.len(), "there is no stage {stage}: the last is {}", self.passes.len());
        &self.snapshots[self.snapshots.partition_point(|&(first, _)| first <= stage) - 1].1
    }
}

pub(crate) fn stage_of<'a>(snapshot: &'a Snapshot, names: &'a Names) -> Result<Stage<'a>, Error> {
    Ok(Stage::new(&snapshot.words, &snapshot.identities, names)?.with_successors(&snapshot.successors))
}

impl OptimizeOptions {
    /// Traces `source`. Where the options ask for a check, each verdict is recorded, and none stops the run.
    pub(crate) fn record<'a>(
        &'a self,
        source: &Source,
        mut recorder: Recorder<'a>,
        progress: Option<&mut dyn Observer>,
    ) -> Result<Trace, Error> {
        recorder.checks = self.check.then_some(self);
        let mut observers: Vec<&mut dyn Observer> = vec![&mut recorder];
        // First, so that its time is not the pass's.
        progress.into_iter().for_each(|progress| observers.insert(0, progress));
        let unchecked = Self { check: false, skip_validation: self.skip_validation && !self.check, ..self.clone() };
        let optimized = unchecked.run(source, observers)?;
        Ok(recorder.finish(optimized))
    }
}

/// The observer that a [`Trace`] is made from.
pub(crate) struct Recorder<'a> {
    /// In milliseconds.
    clock: &'a dyn Fn() -> f64,
    started: f64,
    milliseconds: f64,
    cost: u64,
    /// The options to compare stages under, if they are to be compared.
    checks: Option<&'a OptimizeOptions>,
    passes: Vec<TracedPass>,
    snapshots: Vec<(usize, Snapshot)>,
    names: Names,
    hints: Hints,
    has_source_lines: bool,
    /// If there is one, it gets each pass with its remarks and its snapshot, and the trace keeps neither.
    pub receiver: Option<Receiver<'a>>,
}

type Receiver<'a> = &'a dyn Fn(&TracedPass, Option<&Snapshot>);

impl<'a> Recorder<'a> {
    pub fn new(source: &Source, clock: &'a dyn Fn() -> f64) -> Result<Self, Error> {
        let module = source.module()?;
        let input = Snapshot {
            words: module.words().to_vec(),
            identities: (1..=module.len() as u32).collect(),
            ..Snapshot::default()
        };
        Ok(Self {
            clock,
            started: 0.0,
            milliseconds: 0.0,
            cost: 0,
            checks: None,
            passes: Vec::new(),
            snapshots: vec![(0, input)],
            names: source.names(&module),
            hints: Hints::default(),
            has_source_lines: Origins::new(&module).any(),
            receiver: None,
        })
    }

    #[cfg(feature = "wasm")]
    pub fn input(&self) -> &Snapshot {
        &self.snapshots[0].1
    }

    pub fn finish(self, optimized: Optimized) -> Trace {
        Trace { optimized, passes: self.passes, snapshots: self.snapshots, names: self.names, hints: self.hints }
    }
}

impl Observer for Recorder<'_> {
    fn pass_started(&mut self, _: &'static Pass) {
        self.started = (self.clock)();
    }

    fn pass_finished(&mut self, _: &'static Pass) {
        self.milliseconds = (self.clock)() - self.started;
    }

    fn pass_cost(&mut self, cost: u64) {
        self.cost = cost;
    }

    fn pass_result(
        &mut self,
        pass: &'static Pass,
        snapshot: Option<Snapshot>,
        remarks: Vec<Remark>,
    ) -> Result<(), Error> {
        let latest = &self.snapshots[self.snapshots.len() - 1].1;
        // A pass's edits can cancel out, leaving at most a higher bound in the header.
        let snapshot = snapshot.filter(|snapshot| {
            snapshot.identities != latest.identities || snapshot.words[HEADER_WORDS..] != latest.words[HEADER_WORDS..]
        });
        let mut traced = TracedPass {
            name: pass.name,
            changed: snapshot.is_some(),
            milliseconds: self.milliseconds,
            size: Size::of(&snapshot.as_ref().unwrap_or(latest).words, self.cost),
            counts: Counts::default(),
            remarks,
            check: None,
        };
        let places_remarks = self.has_source_lines && !traced.remarks.is_empty();
        if traced.changed || places_remarks {
            let unnamed = Names::default();
            let before = stage_of(latest, &unnamed)?;
            let after = snapshot.as_ref().map(|snapshot| stage_of(snapshot, &unnamed)).transpose()?;
            if places_remarks {
                let places = Places::new(&before, after.as_ref().unwrap_or(&before));
                traced.remarks.iter_mut().for_each(|remark| places.give_source_line(remark));
            }
            if let Some(after) = after {
                self.names.extend(&after.module);
                trace::learn_variables(&mut self.hints, &before, &after);
                traced.counts = trace::counts(&before, &after);
                let checks = self.checks.filter(|_| !pass.changes_results());
                traced.check =
                    checks.map(|options| options.compare_stages(&latest.words, after.module.words())).transpose()?;
            }
        }
        self.snapshots.extend(snapshot.map(|snapshot| (self.passes.len() + 1, snapshot)));
        if let Some(receive) = self.receiver {
            self.snapshots.drain(..self.snapshots.len() - 1);
            receive(&traced, traced.changed.then_some(&self.snapshots[0].1));
            traced.remarks = Vec::new();
        }
        self.passes.push(traced);
        Ok(())
    }
}
