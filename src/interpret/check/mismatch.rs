//! Numbers that two runs leave different, in their outputs or in their calls out of the shader.

use crate::eval::{Lane, Scalar};
use crate::interpret::decode::Leaf;
use crate::interpret::execute::{Latitude, Outcome};
use crate::interpret::interface::Interface;

/// A float may be this many times as far from the first module's value as a shaken run has been.
const TOLERANCE: f64 = 4.0;
/// A difference above this share of the value is a jump, which no rounding error makes by itself.
const JUMP: f64 = 1.0 / 256.0;

#[derive(Clone, Copy)]
pub struct Mismatch {
    pub holder: Holder,
    pub leaf: Leaf,
    pub before: u64,
    pub after: Lane,
}

#[derive(Clone, Copy)]
pub enum Holder {
    Object(usize),
    /// A lane of the field with this label, in one of an invocation's calls.
    Call {
        invocation: usize,
        index: usize,
        label: u64,
        lane: usize,
    },
}

impl Holder {
    fn read(self, leaf: Leaf, outcome: &Outcome) -> Lane {
        match self {
            Self::Object(object) => outcome.objects[object].bytes.read(leaf.offset, leaf.scalar),
            Self::Call { invocation, index, label, lane } => {
                let mut fields = outcome.record.calls(invocation).get(index)?.fields();
                *fields.find(|(field, _)| field.label == label)?.1.get(lane)?
            }
        }
    }
}

/// `latitude` is the first module's.
pub fn mismatches(interface: &Interface<'_>, latitude: Latitude, before: &Outcome, after: &Outcome) -> Vec<Mismatch> {
    let mut mismatches = Vec::new();
    let mut compare = |holder: Holder, leaf: Leaf| {
        let after = holder.read(leaf, after);
        let before = holder.read(leaf, before).filter(|&before| !refines(latitude, leaf.scalar, before, after));
        mismatches.extend(before.map(|before| Mismatch { holder, leaf, before, after }));
    };
    // What a call is given comes first, since its results follow from that.
    for invocation in 0..before.record.invocations() {
        let calls = before.record.calls(invocation).iter().take(after.record.calls(invocation).len());
        for (index, made) in calls.enumerate() {
            for field in made.call.fields() {
                for (lane, &leaf) in field.leaves.iter().enumerate() {
                    compare(Holder::Call { invocation, index, label: field.label, lane }, leaf);
                }
            }
        }
    }
    for resource in &interface.resources {
        for object in resource.objects.clone() {
            let (old, new) = (&before.objects[object], &after.objects[object]);
            if (old.written || new.written) && old.bytes != new.bytes {
                resource.leaves.iter().for_each(|&leaf| compare(Holder::Object(object), leaf));
            }
        }
    }
    mismatches
}

fn refines(latitude: Latitude, scalar: Scalar, before: u64, after: Lane) -> bool {
    let Some(after) = after.filter(|_| scalar.is_float()) else { return after == Some(before) };
    match before & !scalar.sign_bit() {
        // A zero's sign can change with no arithmetic on it, as when `x < 0 ? -x : x` becomes `abs(x)`.
        0 if latitude.has(Latitude::ANY_ZERO) => after & !scalar.sign_bit() == 0,
        // Nothing fixes the sign or the payload of a NaN that arithmetic made.
        nan if nan == scalar.quiet_nan() => after & nan == nan,
        _ => after == before,
    }
}

impl Mismatch {
    fn distance(&self, lane: u64) -> f64 {
        (self.leaf.scalar.real(lane) - self.leaf.scalar.real(self.before)).abs()
    }

    /// Whether the difference is a jump that a shaken run of the second module does not make.
    pub fn vanishes_in(&self, shaken: &Outcome) -> bool {
        let scalar = self.leaf.scalar;
        match (self.after, self.holder.read(self.leaf, shaken)) {
            (Some(after), Some(moved)) if scalar.is_float() => {
                let jump = self.distance(after);
                jump > JUMP * scalar.real(self.before).abs() && jump.is_finite() && self.distance(moved) < JUMP * jump
            }
            (_, moved) => moved == Some(self.before),
        }
    }

    pub fn is_excused_by(&self, shaken: &Outcome) -> bool {
        let scalar = self.leaf.scalar;
        let Some(moved) = self.holder.read(self.leaf, shaken) else { return true };
        if moved == self.before {
            return false;
        }
        let Some(after) = self.after else { return false };
        !scalar.is_float()
            || !self.distance(moved).is_finite()
            || self.distance(after) <= TOLERANCE * self.distance(moved)
    }
}
