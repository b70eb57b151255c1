//! Whether, on one input, the second module does something that the first might have done.

use super::{CheckSettings, Halt, Side};
use crate::eval::{Lane, Scalar};
use crate::interpret::decode::Leaf;
use crate::interpret::execute::{Fault, FaultKind, Latitude, Machine, Outcome};
use crate::interpret::interface::Interface;
use crate::interpret::memory::Object;
use crate::interpret::random::Random;

/// How many shaken runs of the first module a difference must survive.
pub const SHAKES: u32 = 48;
/// A float may be this many times as far from the first module's value as a shaken run has been.
const TOLERANCE: f64 = 4.0;
/// A difference above this share of the value is a jump, which no rounding error makes by itself.
const JUMP: f64 = 1.0 / 256.0;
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
    /// The first module's.
    latitude: Latitude,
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
            latitude: machines[0].program.latitude,
            machines,
            reached: Vec::new(),
            executed: 0,
            spent: 0,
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
        for attempt in 0..if self.latitude == Latitude::NONE { 0 } else { shakes } {
            if fault.is_none() && mismatches.is_empty() {
                break;
            }
            let shaken = self.shake(Side::Before, inputs, &before, attempt)?;
            if let Some(fault) = new_fault(&shaken) {
                return Ok(Judgement::LeftOut(fault));
            }
            mismatches.retain(|mismatch| !mismatch.is_excused_by(&shaken.objects));
        }
        // Where noise meets a threshold, the second module may have hit a window too narrow for those runs to find.
        for attempt in 0..if self.latitude.has(Latitude::ROUNDING) { shakes / 4 } else { 0 } {
            if mismatches.is_empty() {
                break;
            }
            let shaken = self.shake(Side::After, inputs, &after, attempt)?;
            mismatches.retain(|mismatch| shaken.fault.is_some() || !mismatch.vanishes_in(&shaken.objects));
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
                    let before = old
                        .bytes
                        .read(leaf.offset, leaf.scalar)
                        .filter(|&before| !self.refines(leaf.scalar, before, after));
                    mismatches.extend(before.map(|before| Mismatch { object, leaf, before, after }));
                }
            }
        }
        mismatches
    }

    fn refines(&self, scalar: Scalar, before: u64, after: Lane) -> bool {
        let Some(after) = after.filter(|_| scalar.is_float()) else { return after == Some(before) };
        match before & !scalar.sign_bit() {
            // A zero's sign can change with no arithmetic on it, as when `x < 0 ? -x : x` becomes `abs(x)`.
            0 if self.latitude.has(Latitude::ANY_ZERO) => after & !scalar.sign_bit() == 0,
            // Nothing fixes the sign or the payload of a NaN that arithmetic made.
            nan if nan == scalar.quiet_nan() => after & nan == nan,
            _ => after == before,
        }
    }
}

impl Mismatch {
    fn distance(&self, lane: u64) -> f64 {
        (self.leaf.scalar.real(lane) - self.leaf.scalar.real(self.before)).abs()
    }

    /// Whether the difference is a jump that a shaken run of the second module does not make.
    fn vanishes_in(&self, shaken: &[Object]) -> bool {
        let scalar = self.leaf.scalar;
        match (self.after, shaken[self.object].bytes.read(self.leaf.offset, scalar)) {
            (Some(after), Some(moved)) if scalar.is_float() => {
                let jump = self.distance(after);
                jump > JUMP * scalar.real(self.before).abs() && jump.is_finite() && self.distance(moved) < JUMP * jump
            }
            (_, moved) => moved == Some(self.before),
        }
    }

    fn is_excused_by(&self, shaken: &[Object]) -> bool {
        let scalar = self.leaf.scalar;
        let Some(moved) = shaken[self.object].bytes.read(self.leaf.offset, scalar) else { return true };
        if moved == self.before {
            return false;
        }
        let Some(after) = self.after else { return false };
        !scalar.is_float()
            || !self.distance(moved).is_finite()
            || self.distance(after) <= TOLERANCE * self.distance(moved)
    }
}
