//! What invocations compute together.

use smallvec::SmallVec;

use super::invocation::Invocation;
use crate::eval::Lane;
use crate::grammar::{GroupOperation, Op};
use crate::interpret::program::{Collective, SUBGROUP_SIZE};

/// `active` lists, in rising order, the members of `group` that take part.
pub fn execute(step: &Collective, group: &mut [Invocation], active: &[usize]) {
    for &me in active {
        for lane in 0..step.to.shape.lanes() as u32 {
            let result = View { step, group, active, me, lane }.result();
            group[me].set(step.to.slot + lane, result);
        }
    }
}

/// The operation as one invocation sees it, for one lane of the result.
struct View<'a> {
    step: &'a Collective,
    group: &'a [Invocation],
    active: &'a [usize],
    me: usize,
    lane: u32,
}

impl View<'_> {
    fn value_of(&self, member: usize, lane: u32) -> Lane {
        self.active.binary_search(&member).ok()?;
        self.group[member].get(self.step.value.slot + lane)
    }

    fn combine(&self, a: Lane, b: Lane) -> Lane {
        self.step.combine?.0.apply([a?, b?, 0, 0])
    }

    fn result(&self) -> Lane {
        let Self { step, me, active, .. } = *self;
        let from = |member: usize| self.value_of(member, self.lane);
        let argument = || usize::try_from(self.group[me].get(step.argument)?).ok();
        let ballot = || Some(self.value_of(me, 0)? & ((1 << SUBGROUP_SIZE) - 1));
        let quad = me & !3;
        match step.op {
            // A quad is laid out as two rows of two.
            Op::DPdxFine => self.combine(from(me | 1), from(me & !1)),
            Op::DPdyFine => self.combine(from(me | 2), from(me & !2)),
            Op::DPdxCoarse => self.combine(from(quad + 1), from(quad)),
            Op::DPdyCoarse => self.combine(from(quad + 2), from(quad)),
            Op::GroupNonUniformElect => Some((me == active[0]).into()),
            Op::GroupNonUniformBroadcastFirst => from(active[0]),
            Op::GroupNonUniformShuffle => from(argument()?),
            Op::GroupNonUniformShuffleXor => from(me ^ argument()?),
            Op::GroupNonUniformShuffleUp => from(me.checked_sub(argument()?)?),
            Op::GroupNonUniformShuffleDown => from(me.checked_add(argument()?)?),
            Op::GroupNonUniformRotateKHR => from(me.wrapping_add(argument()?) % SUBGROUP_SIZE),
            Op::GroupNonUniformQuadBroadcast => from(quad + argument().filter(|&index| index < 4)?),
            Op::GroupNonUniformQuadSwap => from(me ^ (argument().filter(|&direction| direction < 3)? + 1)),
            Op::GroupNonUniformBallot if self.lane > 0 => Some(0),
            Op::GroupNonUniformBallot => {
                active.iter().try_fold(0, |bits, &member| Some(bits | from(member)? << (member % 32)))
            }
            Op::GroupNonUniformInverseBallot => Some(ballot()? >> (me % 32) & 1),
            Op::GroupNonUniformBallotBitExtract => {
                Some(ballot()? >> argument().filter(|&bit| bit < SUBGROUP_SIZE)? & 1)
            }
            Op::GroupNonUniformBallotBitCount => {
                let bits = ballot()?;
                Some((0..SUBGROUP_SIZE).filter(|&bit| bits >> bit & 1 != 0 && self.includes(bit, 1)).count() as u64)
            }
            Op::GroupNonUniformBallotFindLSB => {
                ballot().filter(|&bits| bits != 0).map(|bits| bits.trailing_zeros().into())
            }
            Op::GroupNonUniformBallotFindMSB => ballot()?.checked_ilog2().map(u64::from),
            Op::GroupNonUniformAllEqual => {
                let pairs = active
                    .iter()
                    .flat_map(|&member| (0..step.value.shape.lanes() as u32).map(move |lane| (member, lane)));
                pairs.into_iter().try_fold(1, |all, (member, lane)| {
                    Some(all & self.combine(self.value_of(member, lane), self.value_of(active[0], lane))?)
                })
            }
            _ => {
                let cluster = argument()?.max(1);
                let values: SmallVec<[Lane; 8]> = active
                    .iter()
                    .filter(|&&member| self.includes(member, cluster))
                    .map(|&member| from(member))
                    .collect();
                values.into_iter().reduce(|a, b| self.combine(a, b)).unwrap_or(Some(step.combine?.1))
            }
        }
    }

    fn includes(&self, member: usize, cluster: usize) -> bool {
        match self.step.scan {
            GroupOperation::InclusiveScan => member <= self.me,
            GroupOperation::ExclusiveScan => member < self.me,
            GroupOperation::ClusteredReduce => member / cluster == self.me / cluster,
            _ => true,
        }
    }
}
