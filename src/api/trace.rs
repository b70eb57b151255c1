//! An optimization, with a record of what each pass did.

use std::ops::Range;

use serde::Serialize;

use super::optimize::{OptimizeOptions, Optimized, Size};
use crate::binary::HEADER_WORDS;
use crate::diagnostic::Error;
use crate::passes::{Observer, Pass, Remark, Snapshot};
use crate::text::{Input, Names, Source};
use crate::trace::{self, Counts, Diff, FunctionGraph, HistoryEvent, Line, Stage};

/// What each pass did. Text and diffs are computed when they are asked for.
///
/// A *stage* is a number: 0 is the input, and `n` is the module after `passes()[n - 1]`. The methods panic at a stage
/// past the last. An *identity* is a number that an instruction keeps through all stages; the input's instruction `i`
/// has the identity `i + 1`.
pub struct Trace {
    optimized: Optimized,
    passes: Vec<TracedPass>,
    /// The input and each stage that a pass changed, by rising stage.
    pub(crate) snapshots: Vec<(usize, Snapshot)>,
    pub(crate) names: Names,
}

/// One run of one pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    let (source, mut recorder) = (options.read(input.into())?, Recorder::new(&clock));
    let optimized = options.run(&source, vec![&mut recorder])?;
    recorder.finish(&source, optimized)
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

    /// What differs from one stage to another. With a `context`, only that many unchanged rows stand around each change.
    pub fn diff(&self, from: usize, to: usize, context: Option<usize>) -> Diff {
        trace::diff(&self.stage(from), &self.stage(to), context)
    }

    /// Each stage at which an instruction appeared, changed, moved or went.
    pub fn history(&self, identity: u32) -> Vec<HistoryEvent> {
        trace::history(&mut self.snapshots.iter().map(|&(stage, _)| (stage, self.stage(stage))), identity)
    }

    /// The control-flow graph of each function at a stage.
    pub fn control_flow(&self, stage: usize) -> Vec<FunctionGraph> {
        trace::graphs(&self.stage(stage))
    }

    pub(crate) fn stage(&self, stage: usize) -> Stage<'_> {
        let Snapshot { words, identities } = self.snapshot(stage);
        Stage::new(words, identities, &self.names).expect("each snapshot was parsed when it was recorded")
    }

    fn snapshot(&self, stage: usize) -> &Snapshot {
        assert!(stage <= self.passes.len(), "there is no stage {stage}: the last is {}", self.passes.len());
        &self.snapshots[self.snapshots.partition_point(|&(first, _)| first <= stage) - 1].1
    }
}

/// The observer that a [`Trace`] is made from.
pub(crate) struct Recorder<'a> {
    /// In milliseconds.
    clock: &'a dyn Fn() -> f64,
    started: f64,
    milliseconds: f64,
    runs: Vec<Run>,
}

struct Run {
    pass: &'static Pass,
    milliseconds: f64,
    snapshot: Option<Snapshot>,
    remarks: Vec<Remark>,
}

impl<'a> Recorder<'a> {
    pub fn new(clock: &'a dyn Fn() -> f64) -> Self {
        Self { clock, started: 0.0, milliseconds: 0.0, runs: Vec::new() }
    }

    pub fn finish(self, source: &Source, optimized: Optimized) -> Result<Trace, Error> {
        let input = source.module()?;
        let (mut names, unnamed) = (source.names(&input), Names::default());
        let identities = (1..=input.len() as u32).collect();
        let mut snapshots = vec![(0, Snapshot { words: source.words().to_vec(), identities })];
        let (mut passes, mut size) = (Vec::new(), optimized.stats.before);
        for Run { pass, milliseconds, snapshot, remarks } in self.runs {
            let latest = &snapshots[snapshots.len() - 1].1;
            // Edits can cancel out, and the header's bound grows with ids that were made and dropped again.
            let snapshot = snapshot.filter(|snapshot| differs(snapshot, latest));
            let (changed, mut counts) = (snapshot.is_some(), Counts::default());
            if let Some(snapshot) = snapshot {
                let before = Stage::new(&latest.words, &latest.identities, &unnamed)?;
                let after = Stage::new(&snapshot.words, &snapshot.identities, &unnamed)?;
                names.extend(&after.module);
                (counts, size) = (trace::counts(&before, &after), Size::of(&snapshot.words));
                snapshots.push((passes.len() + 1, snapshot));
            }
            passes.push(TracedPass { name: pass.name, changed, milliseconds, size, counts, remarks });
        }
        Ok(Trace { optimized, passes, snapshots, names })
    }
}

fn differs(a: &Snapshot, b: &Snapshot) -> bool {
    a.identities != b.identities || a.words[HEADER_WORDS..] != b.words[HEADER_WORDS..]
}

impl Observer for Recorder<'_> {
    fn pass_started(&mut self, _: &'static Pass) {
        self.started = (self.clock)();
    }

    fn pass_finished(&mut self, _: &'static Pass) {
        self.milliseconds = (self.clock)() - self.started;
    }

    fn pass_result(
        &mut self,
        pass: &'static Pass,
        snapshot: Option<Snapshot>,
        remarks: Vec<Remark>,
    ) -> Result<(), Error> {
        self.runs.push(Run { pass, milliseconds: self.milliseconds, snapshot, remarks });
        Ok(())
    }
}
