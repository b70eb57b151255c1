//! Instructions that only move lanes about.

use super::geometry::transposed;
use super::integers::exceeds;
use super::values::{Lane, Number};
use super::walker::Walker;
use crate::grammar::Op;
use crate::interpret::decode::TypeId;
use crate::prove::smt::TRUE;

impl Walker<'_, '_> {
    /// The lanes of a result of type `ty`.
    pub fn composite(&mut self, op: Op, ty: TypeId, args: &[u32]) -> Option<Vec<Lane>> {
        let (t, types) = (self.t, self.types);
        let count = types[ty].lanes as usize;
        if matches!(op, Op::CompositeConstruct | Op::CompositeConstructReplicateEXT) {
            return Some(self.joined(args)?.into_iter().cycle().take(count).collect());
        }
        let first = self.value(*args.first()?)?;
        let start_of = |whole: TypeId, indices: &[u32]| Some(types.nested_part(whole, indices)?.first_lane as usize);
        Some(match op {
            Op::CopyObject | Op::CopyLogical => first.lanes.to_vec(),
            Op::Transpose => transposed(&first.lanes, types.shape(first.ty)?.rows.into()),
            Op::CompositeExtract => first.lanes.get(start_of(first.ty, &args[1..])?..)?.get(..count)?.to_vec(),
            Op::CompositeInsert => {
                let mut lanes = self.joined(args.get(1..2)?)?;
                lanes
                    .get_mut(start_of(ty, &args[2..])?..)?
                    .get_mut(..first.lanes.len())?
                    .clone_from_slice(&first.lanes);
                lanes
            }
            Op::VectorShuffle => {
                let lanes = self.joined(args.get(..2)?)?;
                let pick = |&at: &u32| lanes.get(at as usize).cloned().unwrap_or_else(|| lanes[0].spoilt(t, TRUE));
                args[2..].iter().map(pick).collect()
            }
            Op::VectorExtractDynamic => {
                let (index, lanes) = (self.number(args[1])?, first.numbers()?);
                let pick = |rest, (&lane, at): (&Number, u64)| Number::choose(t, t.is(index.term, at), lane, rest);
                let is_astray = t.or(index.undefined, exceeds(t, index.term, lanes.len() as u64 - 1));
                vec![Lane::Number(lanes[1..].iter().zip(1..).fold(lanes[0], pick)).spoilt(t, is_astray)]
            }
            Op::VectorInsertDynamic => {
                let (new, index) = (self.number(args[1])?, self.number(args[2])?);
                let is_astray = t.or(index.undefined, exceeds(t, index.term, count as u64 - 1));
                let place = |(old, at)| Lane::Number(Number::choose(t, t.is(index.term, at), new, old));
                first.numbers()?.into_iter().zip(0..).map(place).map(|lane| lane.spoilt(t, is_astray)).collect()
            }
            Op::Select => {
                let (conditions, arms) = (first.numbers()?, self.joined(args.get(1..3)?)?);
                let (then, otherwise) = arms.split_at_checked(count)?;
                let lanes = conditions.iter().cycle().zip(then.iter().zip(otherwise));
                lanes
                    .map(|(&condition, (then, otherwise))| self.select(condition, then, otherwise))
                    .collect::<Option<_>>()?
            }
            _ => return None,
        })
    }

    fn joined(&mut self, ids: &[u32]) -> Option<Vec<Lane>> {
        let mut lanes = Vec::new();
        for &id in ids {
            lanes.extend_from_slice(&self.value(id)?.lanes);
        }
        Some(lanes)
    }

    /// An undefined condition does no harm where the arms are equal.
    fn select(&self, condition: Number, then: &Lane, otherwise: &Lane) -> Option<Lane> {
        let t = self.t;
        let are_equal = match (then, otherwise) {
            (Lane::Number(a), Lane::Number(b)) => t.unless(t.equal(a.term, b.term), t.or(a.undefined, b.undefined)),
            _ => t.truth(then == otherwise),
        };
        Some(Lane::choose(t, condition.term, then, otherwise)?.spoilt(t, t.unless(condition.undefined, are_equal)))
    }
}
