//! Whether, on one input, the second module does something that the first might have done.

use super::{CheckSettings, Halt, Side};
use crate::eval::{Lane, Scalar};
use crate::interpret::decode::Leaf;
use crate::interpret::execute::{Fault, FaultKind, Machine, Outcome};
use crate::interpret::interface::Interface;
use crate::interpret::memory::Object;
use crate::interpret::random::Random;
use crate::ir::FpMode;

/// How many shaken runs of the first module a difference must survive.
pub const SHAKES: u32 = 48;
/// A float may be this many times as far from the first module's value as a shaken run has been.
const TOLERANCE: f64 = 4.0;
/// The steps that a run gets at first. Generated inputs often make loops endless, so this grows only on need.
const FIRST_STEP_LIMIT: u64 = 250_000;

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
    Output(Mismatch),
}

#[derive(Clone, Copy)]
pub struct Mismatch {
    pub object: usize,
    pub leaf: Leaf,
    pub before: u64,
    pub after: Lane,
}

pub struct Judge<'j> {
    pub interface: &'j Interface<'j>,
    pub machines: [Machine<'j>; 2],
    /// The blocks of the first module that the latest input reached.
    pub reached: Vec<bool>,
    pub executed: u64,
    /// As `executed`, with a charge for handling the inputs.
    pub spent: u64,
    may_shake: bool,
    step_limit: u64,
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
            machines,
            reached: Vec::new(),
            executed: 0,
            spent: 0,
            may_shake: settings.fp != FpMode::Strict,
            step_limit: FIRST_STEP_LIMIT.min(max_steps),
            max_steps,
            longest: None,
            timeouts_at_max: 0,
        }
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
        let before = self.run(Side::Before, inputs, self.step_limit, None)?;
        self.adapt_step_limit(&before);
        if let Some(fault) = before.fault {
            return Ok(Judgement::LeftOut(fault));
        }
        self.reached.clone_from(&self.machines[0].reached);
        let after = self.run(Side::After, inputs, self.max_steps.max(before.steps.saturating_mul(8)), None)?;
        let new_fault =
            |outcome: &Outcome| outcome.fault.or(outcome.stray_read.filter(|_| before.stray_read.is_none()));
        let fault = new_fault(&after);
        let mut mismatches =
            if fault.is_some() { Vec::new() } else { self.mismatches(&before.objects, &after.objects) };
        if let (Some(stray_read), Some(_)) = (before.stray_read, fault) {
            return Ok(Judgement::LeftOut(stray_read));
        }
        for attempt in 0..if self.may_shake { shakes } else { 0 } {
            if fault.is_none() && mismatches.is_empty() {
                break;
            }
            let steps = before.steps.saturating_mul(4).saturating_add(10_000);
            let shaken = self.run(Side::Before, inputs, steps, Some(Random::new(attempt.into(), 0)))?;
            if let Some(fault) = new_fault(&shaken) {
                return Ok(Judgement::LeftOut(fault));
            }
            mismatches.retain(|mismatch| !mismatch.is_excused_by(&shaken.objects));
        }
        Ok(match fault.map(Finding::Fault).or(mismatches.first().copied().map(Finding::Output)) {
            Some(finding) => Judgement::Differs(finding),
            None => {
                let is_news = |(now, was): (&Object, &Object)| now.written && now.bytes.has_news_since(&was.bytes);
                Judgement::Same { has_output: before.objects.iter().zip(inputs).any(is_news) }
            }
        })
    }

    fn mismatches(&self, before: &[Object], after: &[Object]) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        for resource in &self.interface.resources {
            for object in resource.objects.clone() {
                let (old, new) = (&before[object], &after[object]);
                if !(old.written || new.written) || old.bytes == new.bytes {
                    continue;
                }
                for &leaf in &resource.leaves {
                    let after = new.bytes.read(leaf.offset, leaf.scalar);
                    let before =
                        old.bytes.read(leaf.offset, leaf.scalar).filter(|&before| !refines(leaf.scalar, before, after));
                    mismatches.extend(before.map(|before| Mismatch { object, leaf, before, after }));
                }
            }
        }
        mismatches
    }
}

/// Equal bits, or any quiet NaN for one that arithmetic made, whose sign and payload nothing fixes.
fn refines(scalar: Scalar, before: u64, after: Lane) -> bool {
    let is_made_nan = || scalar.is_float() && before & !scalar.sign_bit() == scalar.quiet_nan();
    after.is_some_and(|after| after == before || is_made_nan() && after & scalar.quiet_nan() == scalar.quiet_nan())
}

impl Mismatch {
    fn is_excused_by(&self, shaken: &[Object]) -> bool {
        let scalar = self.leaf.scalar;
        let Some(moved) = shaken[self.object].bytes.read(self.leaf.offset, scalar) else { return true };
        if moved == self.before {
            return false;
        }
        let Some(after) = self.after else { return false };
        let distance = |lane: u64| (scalar.real(lane) - scalar.real(self.before)).abs();
        !scalar.is_float() || !distance(moved).is_finite() || distance(after) <= TOLERANCE * distance(moved)
    }
}
