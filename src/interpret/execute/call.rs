//! Calls out of the shader. Each is an event, and its results are made up from the scene and its operands: smoothly
//! from the floats, so that a rounding error stays small, and at random from the rest.

use std::rc::Rc;

use super::invocation::Invocation;
use super::record::{Deed, MadeCall};
use super::world::World;
use crate::eval::{Lane, Scalar};
use crate::grammar::Op;
use crate::interpret::program::{Call, Field};
use crate::interpret::random::Random;

/// Made-up integers are below this, since they are mostly kinds and indices.
const INTEGERS: u32 = 4;

/// All that a call's results depend on.
#[derive(Clone, Copy)]
struct Digest {
    hash: u64,
    phase: f64,
}

impl Invocation {
    #[inline(never)]
    pub(super) fn call_out(&mut self, call: &Rc<Call>, step: usize, world: &mut World<'_, '_>) {
        let digest = self.digest(call, world);
        if !call.is_pure {
            self.history.calls += 1;
            self.log(Deed::Call(call.op), step, world);
            let lanes: Vec<Lane> = call.fields().flat_map(|field| self.lanes_of(field)).copied().collect();
            if let Some(log) = world.watcher.record.log_mut(self.history.global, lanes.len()) {
                log.calls.push(MadeCall { call: Rc::clone(call), lanes });
            }
            if let Some(state) = call.query {
                self.set(state, digest.map(|digest| digest.hash));
                self.set(state + 1, digest.map(|digest| digest.phase.to_bits()));
            }
        }
        let Some(result) = &call.result else { return };
        for (lane, leaf) in (0..).zip(&result.leaves) {
            self.set(result.slot + lane, digest.map(|digest| digest.result(lane, leaf.scalar)));
        }
    }

    fn lanes_of(&self, field: &Field) -> &[Lane] {
        &self.registers[field.slot as usize..][..field.leaves.len()]
    }

    /// `None` if an operand is undefined. Counting the calls lets a loop that traces until it misses come to an end.
    fn digest(&self, call: &Call, world: &World<'_, '_>) -> Option<Digest> {
        let mut digest = match call.query.filter(|_| call.op != Op::RayQueryInitializeKHR) {
            Some(state) => Digest { hash: self.get(state)?, phase: f64::from_bits(self.get(state + 1)?) },
            None => Digest { hash: Random::new(self.get(call.scene)?, self.history.calls).bits(), phase: 0.0 },
        };
        let mut weights = Random::new(call.op.0.into(), 0);
        digest.hash = Random::new(digest.hash, call.op.0.into()).bits();
        // A handle's bits depend on which other resources there are.
        for field in call.operands.iter().filter(|field| !world.watcher.types.is_handle(field.ty)) {
            for (&lane, leaf) in self.lanes_of(field).iter().zip(&field.leaves) {
                if leaf.scalar.is_float() {
                    digest.phase += weights.between(1.0, 4.0) * libm::atan(leaf.scalar.real(lane?));
                } else {
                    digest.hash = Random::new(digest.hash, lane?).bits();
                }
            }
        }
        Some(digest).filter(|digest| !digest.phase.is_nan())
    }
}

impl Digest {
    fn result(self, lane: u32, scalar: Scalar) -> u64 {
        let mut random = Random::new(self.hash, lane.into());
        if !scalar.is_float() {
            return u64::from(random.below(INTEGERS)) & scalar.mask();
        }
        // Shaders keep flags in floats, and test them for equality.
        let smooth = 0.3 + libm::sin(random.between(0.0, 7.0) + random.between(0.5, 1.5) * self.phase);
        scalar.nearest(random.pick(&[0.0, 1.0, smooth, smooth, smooth, smooth]).unwrap_or(smooth))
    }
}
