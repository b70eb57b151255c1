//! Whether, on one input, the second module does something that the first might have done.

use super::mismatch::{Mismatch, mismatches};
use super::ordering::{self, Disorder, Suspect};
use super::{CheckSettings, Halt, Side};
use crate::interpret::execute::{Breach, Fault, FaultKind, Latitude, Machine, Outcome};
use crate::interpret::interface::Interface;
use crate::interpret::memory::Object;
use crate::interpret::random::Random;

/// How many shaken runs of the first module a difference must survive.
pub const SHAKES: u32 = 48;
/// The steps that a run gets at first. Generated inputs often make loops endless, so this grows only on need.
const FIRST_STEP_LIMIT: u64 = 250_000;
/// On a guided input, the least that an invocation gets on average, and before it must end or wait.
const GUIDED_STEPS: u64 = 4_000;
const SHORTEST_TURN: u64 = 10_000;

pub enum Judgement {
    /// The first module promises nothing for this input.
    LeftOut(Fault),
    Same {
        has_output: bool,
    },
    Differs(Finding),
}

#[derive(Clone, Copy)]
pub enum Finding {
    /// Of the second module alone.
    Fault(Fault),
    Events(Disorder),
    Output(Mismatch),
}

pub struct Judge<'j> {
    pub interface: &'j Interface<'j>,
    pub machines: [Machine<'j>; 2],
    /// The blocks of the first module that the latest input reached.
    pub reached: Vec<bool>,
    pub executed: u64,
    /// As `executed`, with a charge for handling the inputs.
    pub spent: u64,
    /// The first module's.
    latitude: Latitude,
    step_limit: u64,
    least_steps: u64,
    max_steps: u64,
    /// The longest run that has ended.
    longest: Option<u64>,
    timeouts_at_max: u32,
}

impl<'j> Judge<'j> {
    pub fn new(interface: &'j Interface<'j>, machines: [Machine<'j>; 2], settings: &CheckSettings) -> Self {
        let max_steps = settings.common.max_steps;
        Self {
            interface,
            latitude: machines[0].program.latitude,
            machines,
            reached: Vec::new(),
            executed: 0,
            spent: 0,
            step_limit: FIRST_STEP_LIMIT.min(max_steps),
            least_steps: 0,
            max_steps,
            longest: None,
            timeouts_at_max: 0,
        }
    }

    /// A guided input goes deeper than any before it, so it gets more steps. It also often makes a loop endless,
    /// which a limit on each invocation tells sooner.
    pub fn expect_guided(&mut self, is_guided: bool) {
        let invocations = self.interface.dispatch.invocations();
        let turn = SHORTEST_TURN + self.longest.unwrap_or(self.step_limit).saturating_mul(4) / invocations;
        self.machines[0].max_turn = if is_guided { turn } else { u64::MAX };
        self.least_steps = if is_guided { invocations.saturating_mul(GUIDED_STEPS) } else { 0 };
    }

    /// The steps that the first module gets.
    pub fn step_limit(&self) -> u64 {
        self.step_limit.max(self.least_steps).min(self.max_steps)
    }

    pub fn is_hopeless(&self) -> bool {
        self.longest.is_none() && self.timeouts_at_max > 0
    }

    fn run(&mut self, side: Side, inputs: &[Object], steps: u64, shaker: Option<Random>) -> Result<Outcome, Halt> {
        let outcome = self.machines[side as usize].run(inputs, steps, shaker);
        self.executed += outcome.steps;
        self.spent += outcome.steps + inputs.iter().map(|object| 4 + object.bytes.len() as u64 / 8).sum::<u64>();
        match outcome.fault {
            Some(fault) if fault.kind == FaultKind::Recursion => Err(Halt::Failed(side, fault.into())),
            _ => Ok(outcome),
        }
    }

    fn shake(&mut self, side: Side, inputs: &[Object], plain: &Outcome, attempt: u32) -> Result<Outcome, Halt> {
        let steps = plain.steps.saturating_mul(4).saturating_add(10_000);
        self.run(side, inputs, steps, Some(Random::new(attempt.into(), 0)))
    }

    fn adapt_step_limit(&mut self, before: &Outcome) {
        match (before.fault.map(|fault| fault.kind), self.longest) {
            (None, longest) => {
                let longest = *self.longest.insert(longest.unwrap_or(0).max(before.steps));
                self.step_limit = longest.saturating_mul(4).max(FIRST_STEP_LIMIT).min(self.max_steps);
            }
            (Some(FaultKind::OutOfSteps), None) => {
                self.timeouts_at_max += u32::from(self.step_limit == self.max_steps);
                self.step_limit = self.step_limit.saturating_mul(2).min(self.max_steps);
            }
            _ => {}
        }
    }

    pub(super) fn judge(&mut self, inputs: &[Object], shakes: u32) -> Result<Judgement, Halt> {
        let (judgement, suspects) = self.judge_once(inputs, shakes)?;
        for suspect in suspects {
            for intrusion in suspect.intrusions {
                self.machines.iter_mut().for_each(|machine| machine.intrusion = Some(intrusion));
                let intruded = self.judge_once(inputs, shakes);
                self.machines.iter_mut().for_each(|machine| machine.intrusion = None);
                if let (Judgement::Differs(_), _) = intruded? {
                    return Ok(Judgement::Differs(Finding::Events(suspect.disorder)));
                }
            }
        }
        Ok(judgement)
    }

    /// Where the modules agree, it also gives the reads on which they might not if another shader wrote memory.
    fn judge_once(&mut self, inputs: &[Object], shakes: u32) -> Result<(Judgement, Vec<Suspect>), Halt> {
        let before = self.run(Side::Before, inputs, self.step_limit(), None)?;
        self.adapt_step_limit(&before);
        if let Some(fault) = before.fault {
            return Ok((Judgement::LeftOut(fault), Vec::new()));
        }
        if self.machines[0].intrusion.is_none() {
            self.reached.clone_from(&self.machines[0].reached);
        }
        let after = self.run(Side::After, inputs, self.max_steps.max(before.steps.saturating_mul(8)), None)?;
        let judgement = self.weigh(inputs, &before, &after, shakes)?;
        let is_same = matches!(judgement, Judgement::Same { .. });
        Ok((judgement, if is_same { ordering::suspects([&before.record, &after.record]) } else { Vec::new() }))
    }

    fn disorder(&self, before: &Outcome, after: &Outcome) -> Option<Disorder> {
        ordering::disorder([&before.record, &after.record], self.machines[0].program.has_volatile_parameter)
    }

    fn differences(&self, before: &Outcome, after: &Outcome) -> Differences {
        if let Some(fault) = new_fault(before, after) {
            return Differences { fault: Some(fault), ..Differences::default() };
        }
        let disorder = self.disorder(before, after);
        let mut breaches = after.record.breaches.clone();
        breaches.retain(|breach| !is_excused_by(*breach, before));
        Differences {
            fault: None,
            breaches,
            disorder,
            mismatches: mismatches(self.interface, self.latitude, before, after),
        }
    }

    /// Takes away the differences that the first module's latitude accounts for.
    fn weigh(&mut self, inputs: &[Object], before: &Outcome, after: &Outcome, shakes: u32) -> Result<Judgement, Halt> {
        let mut left = self.differences(before, after);
        if let Some(excuse) = left.excuse(before) {
            return Ok(Judgement::LeftOut(excuse));
        }
        for attempt in 0..if self.latitude == Latitude::NONE { 0 } else { shakes } {
            if left.finding().is_none() {
                break;
            }
            let shaken = self.shake(Side::Before, inputs, before, attempt)?;
            if let Some(fault) = new_fault(before, &shaken) {
                return Ok(Judgement::LeftOut(fault));
            }
            left.breaches.retain(|breach| !is_excused_by(*breach, &shaken));
            left.disorder.take_if(|_| self.disorder(before, &shaken).is_some());
            left.mismatches.retain(|mismatch| !mismatch.is_excused_by(&shaken));
        }
        // Where noise meets a threshold, the second module may have hit a window too narrow for those runs to find.
        for attempt in 0..if self.latitude.has(Latitude::ROUNDING) { shakes / 4 } else { 0 } {
            if left.mismatches.is_empty() && left.disorder.is_none() {
                break;
            }
            let shaken = self.shake(Side::After, inputs, after, attempt)?;
            if shaken.fault.is_none() {
                left.disorder.take_if(|_| self.disorder(before, &shaken).is_none());
                left.mismatches.retain(|mismatch| !mismatch.vanishes_in(&shaken));
            }
        }
        Ok(left
            .finding()
            .map_or_else(|| Judgement::Same { has_output: has_output(before, inputs) }, Judgement::Differs))
    }
}

/// All that the second module does and the first does not.
#[derive(Default)]
struct Differences {
    fault: Option<Fault>,
    breaches: Vec<Breach>,
    disorder: Option<Disorder>,
    mismatches: Vec<Mismatch>,
}

impl Differences {
    fn finding(&self) -> Option<Finding> {
        let fault = self.fault.or(self.breaches.first().map(|breach| breach.fault)).map(Finding::Fault);
        fault.or(self.disorder.map(Finding::Events)).or(self.mismatches.first().copied().map(Finding::Output))
    }

    /// What the first module did that lets the second differ so. An optimizer may rely on Uniform and on no wrapping.
    fn excuse(&self, before: &Outcome) -> Option<Fault> {
        let stray_read = before.stray_read.filter(|_| self.fault.is_some());
        let mut faults = before.record.breaches.iter().map(|breach| breach.fault);
        let broken = faults.find(|fault| matches!(fault.kind, FaultKind::Wraps | FaultKind::NotUniform));
        stray_read.or(broken.filter(|_| self.finding().is_some()))
    }
}

fn new_fault(before: &Outcome, other: &Outcome) -> Option<Fault> {
    other.fault.or(other.stray_read.filter(|_| before.stray_read.is_none()))
}

/// Whether a run of the first module broke the same promise, at least as badly.
fn is_excused_by(breach: Breach, before: &Outcome) -> bool {
    let covers = |old: FaultKind| match (old, breach.fault.kind) {
        (FaultKind::MayWrap, FaultKind::Wraps) | (FaultKind::Wraps, FaultKind::MayWrap) => true,
        (FaultKind::DivergentDescriptor, FaultKind::MisplacedNonUniform) => true,
        (old, new) => old == new,
    };
    before.record.breaches.iter().any(|old| old.subject == breach.subject && covers(old.fault.kind))
}

fn has_output(outcome: &Outcome, inputs: &[Object]) -> bool {
    let is_news = |(now, was): (&Object, &Object)| now.written && now.bytes.has_news_since(&was.bytes);
    outcome.objects.iter().zip(inputs).any(is_news) || outcome.record.invocations() > 0
}
