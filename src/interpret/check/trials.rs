//! Which inputs one entry point is tried on, and for how long: generated ones first, then guided ones.

use super::counterexample::Context;
use super::guide::{Guide, Input};
use super::judge::{Judge, Judgement, SHAKES};
use super::{EntryComparison, Halt, Share, Side};
use crate::diagnostic::{Diagnostic, Error};
use crate::interpret::cannot_execute;
use crate::interpret::decode::Purpose;
use crate::interpret::execute::{Fault, FaultKind, Machine};
use crate::interpret::generate::{Style, cross, generate};

const DEFAULT_TRIALS: u32 = 256;
/// The steps that generated inputs get unless the number of trials is given: a few hundredths of a second.
const EFFORT: u64 = 2_000_000;
/// How many inputs with outputs to compare before effort counts as a reason to stop.
const LEAST_TRIALS: u32 = 4;
/// The steps that guided inputs get for each block that the generated ones did not reach, and at most.
const GUIDED_EFFORT: u64 = 250_000;
const MAX_GUIDED_EFFORT: u64 = 100_000_000;

pub(super) struct Trials<'t> {
    context: Context<'t>,
    share: Share,
    judge: Judge<'t>,
    report: &'t mut EntryComparison,
    /// Under any specialization.
    reached: &'t mut [bool],
    /// The inputs that reached new blocks.
    pioneers: Vec<Input>,
    generated: u32,
    guided: u32,
    compared: u32,
    with_output: u32,
    last_left_out: Option<(Input, Fault)>,
}

/// What came of an input on which the modules did not differ.
enum Yield {
    NewBlocks,
    Nothing,
    LeftOut(Fault),
}

impl<'t> Trials<'t> {
    pub fn new(
        context: Context<'t>,
        share: Share,
        judge: Judge<'t>,
        report: &'t mut EntryComparison,
        reached: &'t mut [bool],
    ) -> Self {
        let (pioneers, last_left_out) = (Vec::new(), None);
        Self {
            context,
            share,
            judge,
            report,
            reached,
            pioneers,
            generated: 0,
            guided: 0,
            compared: 0,
            with_output: 0,
            last_left_out,
        }
    }

    /// Of a number of trials that is given, up to half are guided.
    pub fn run(mut self) -> Result<(), Halt> {
        if let Some(trials) = self.context.settings.trials.map(|trials| trials.div_ceil(self.share.of)) {
            self.generate(trials.div_ceil(2))?;
            self.guide(trials / 2, u64::MAX)?;
            self.generate(trials - self.guided)?;
        } else {
            self.generate(DEFAULT_TRIALS.div_ceil(self.share.of))?;
            let effort = GUIDED_EFFORT * u64::from(self.report.blocks - self.report.blocks_reached);
            self.guide(u32::MAX, effort.min(MAX_GUIDED_EFFORT) / u64::from(self.share.of))?;
        }
        self.report.instructions += self.judge.executed;
        match self.last_left_out {
            Some((_, fault)) if self.compared == 0 => Err(Halt::Failed(Side::Before, nothing_compared(fault))),
            _ => Ok(()),
        }
    }

    fn is_complete(&self) -> bool {
        self.report.blocks_reached == self.report.blocks
    }

    fn has_generated_enough(&self) -> bool {
        let (effort, spent) = (EFFORT / u64::from(self.share.of), self.judge.spent);
        let has_outputs = self.with_output >= LEAST_TRIALS.div_ceil(self.share.of);
        let is_tired = has_outputs && spent >= effort || self.compared > 0 && spent >= 10 * effort;
        is_tired && self.context.settings.trials.is_none() || self.judge.is_hopeless()
    }

    fn generate(&mut self, total: u32) -> Result<(), Halt> {
        while self.generated < total && !self.has_generated_enough() {
            let input = self.generated_input(self.generated);
            self.generated += 1;
            self.try_input(&input)?;
        }
        Ok(())
    }

    fn generated_input(&self, trial: u32) -> Input {
        let (settings, interface) = (self.context.settings, self.judge.interface);
        let seed =
            settings.common.seed.wrapping_mul(1_000_003).wrapping_add(trial * self.share.of + self.share.variant);
        if let Some(given) = &settings.given {
            return Input { objects: given.objects(interface).into(), seed };
        }
        let style = if settings.sweep { Style::Sweep(trial) } else { Style::of_trial(trial) };
        let mut objects = generate(interface, &self.judge.machines[0].program.constants, style, seed);
        // While blocks remain, every other input builds on the last that reached a new one. The turns shift with
        // each round of styles, so that every style is also tried whole.
        let is_exploring = !self.is_complete() && !settings.sweep && (trial + trial / 16) % 2 == 1;
        if let Some(pioneer) = self.pioneers.last().filter(|_| is_exploring && trial >= LEAST_TRIALS) {
            cross(interface, &mut objects, &pioneer.objects, seed);
        }
        Input { objects: objects.into(), seed }
    }

    fn guide(&mut self, trials: u32, effort: u64) -> Result<(), Halt> {
        let (Context { pair, entries, settings }, interface) = (self.context, self.judge.interface);
        if self.is_complete() || settings.sweep || settings.given.is_some() || self.judge.is_hopeless() {
            return Ok(());
        }
        // What is too large to follow has still been tried.
        let Ok(program) = pair.globals[0].decode_for(Purpose::Following, entries[0], settings.fp) else {
            return Ok(());
        };
        let Ok(mut machine) = Machine::new(&pair.globals[0], &program, interface, settings.common.max_bytes) else {
            return Ok(());
        };
        self.judge.expect_guided(true);
        machine.max_turn = self.judge.machines[0].max_turn;
        // With all zero, indices are in bounds and loops are short.
        let zeros = Input { objects: generate(interface, &[], Style::Zero, 0).into(), seed: 0 };
        let pioneers = [zeros].into_iter().chain(self.pioneers.clone()).collect();
        let mut guide = Guide::new(interface, machine, pioneers, settings.common.seed);
        if let Some((input, fault)) = self.last_left_out.clone().filter(|_| self.with_output == 0) {
            guide.repair(input, fault, self.judge.step_limit());
        }
        let limit = self.judge.spent.saturating_add(effort);
        while self.guided < trials && !self.is_complete() {
            let left = limit.saturating_sub(self.judge.spent);
            let Some(input) = guide.next(self.reached, self.judge.step_limit(), left) else { break };
            self.guided += 1;
            match self.try_input(&input)? {
                Yield::NewBlocks => guide.build_on(input),
                Yield::LeftOut(fault) => guide.repair(input, fault, self.judge.step_limit()),
                Yield::Nothing => {}
            }
        }
        self.judge.expect_guided(false);
        Ok(())
    }

    fn try_input(&mut self, input: &Input) -> Result<Yield, Halt> {
        match self.judge.judge(&input.objects, SHAKES)? {
            Judgement::LeftOut(fault) => {
                self.report.left_out += 1;
                self.last_left_out = Some((input.clone(), fault));
                Ok(Yield::LeftOut(fault))
            }
            Judgement::Same { has_output } => {
                self.compared += 1;
                self.with_output += u32::from(has_output);
                self.reached.iter_mut().zip(&self.judge.reached).for_each(|(ever, now)| *ever |= now);
                let known = self.report.blocks_reached;
                self.report.count(has_output, self.reached);
                if self.report.blocks_reached == known {
                    return Ok(Yield::Nothing);
                }
                self.pioneers.push(input.clone());
                Ok(Yield::NewBlocks)
            }
            Judgement::Differs(finding) => {
                Err(self.context.explain(&mut self.judge, input.objects.to_vec(), input.seed, finding))
            }
        }
    }
}

fn nothing_compared(fault: Fault) -> Error {
    let message = format!("no input could be compared: on the last, the module {}", fault.deed());
    let code = if fault.kind == FaultKind::OutOfSteps { "run.budget" } else { "check.no-input" };
    cannot_execute(Diagnostic { message, code, ..fault.diagnostic() })
}
