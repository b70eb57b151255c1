//! The rewrites of sums that integers and floats share.

use super::prelude::*;

pub struct Arithmetic {
    add: Op,
    subtract: Op,
    negate: Op,
}

pub const INTEGERS: Arithmetic = Arithmetic { add: Op::IAdd, subtract: Op::ISub, negate: Op::SNegate };
pub const FLOATS: Arithmetic = Arithmetic { add: Op::FAdd, subtract: Op::FSub, negate: Op::FNegate };

/// A value, and whether it is subtracted.
type Term = (Id, bool);

impl Arithmetic {
    /// The two terms of `id`, which is itself added or subtracted.
    fn terms(&self, s: &mut Site, (id, minus): Term) -> Option<[Term; 2]> {
        let op = s.m.op(id);
        ensure(op == self.add || op == self.subtract)?;
        let [x, y] = s.of(id, op)?;
        Some([(x, minus), (y, minus != (op == self.subtract))])
    }

    /// As [`Arithmetic::terms`], with a constant second.
    fn offset(&self, s: &mut Site, term: Term) -> Option<[Term; 2]> {
        let [x, y] = self.terms(s, term)?;
        if s.is_constant(y.0) { Some([x, y]) } else { s.is_constant(x.0).then_some([y, x]) }
    }

    fn own_terms(&self, s: &Site) -> [Term; 2] {
        [(s.a, false), (s.b, s.op == self.subtract)]
    }

    /// One operation that gives the sum of two terms, or its negation.
    fn join(&self, (x, x_minus): Term, (y, y_minus): Term) -> (Op, [Id; 2], bool) {
        match (x_minus, y_minus) {
            (false, true) => (self.subtract, [x, y], false),
            (true, false) => (self.subtract, [y, x], false),
            _ => (self.add, [x, y], x_minus),
        }
    }

    /// Makes the result `x + j + k`, for constants `j` and `k`.
    fn finish(&self, s: &mut Site, x: Term, j: Term, k: Term) -> Option<Fired> {
        let (op, constants, minus) = self.join(j, k);
        let mut total = (s.compute(op, s.ty, &constants)?, minus);
        if minus && x.1 {
            total = (s.compute(self.negate, s.ty, &[total.0])?, false);
        }
        let (op, args, _) = self.join(x, total);
        s.rewrite(op, &args)
    }
}

pub fn add_negation(s: &mut Site, ops: &Arithmetic) -> Option<Fired> {
    let [y] = s.of(s.b, ops.negate)?;
    s.rewrite(if s.op == ops.add { ops.subtract } else { ops.add }, &[s.a, y])
}

pub fn cancel(s: &mut Site, ops: &Arithmetic) -> Option<Fired> {
    let [left, right] = ops.own_terms(s);
    [(left, right), (right, left)].into_iter().find_map(|(sum, (y, y_minus))| {
        ensure(s.m.left(sum.0) == y || s.m.right(sum.0) == y)?;
        let [p, q] = ops.terms(s, sum)?;
        let [_, (x, minus)] = [[p, q], [q, p]].into_iter().find(|order| order[0] == (y, !y_minus))?;
        if minus { s.rewrite(ops.negate, &[x]) } else { s.replace(x) }
    })
}

pub fn add_constants(s: &mut Site, ops: &Arithmetic) -> Option<Fired> {
    let [left, right] = ops.own_terms(s);
    let (sum, k) =
        if s.is_constant(right.0) { (left, right) } else { s.is_constant(left.0).then_some((right, left))? };
    let [x, j] = ops.offset(s, sum)?;
    ops.finish(s, x, j, k)
}

pub fn gather_constants(s: &mut Site, ops: &Arithmetic) -> Option<Fired> {
    ensure(s.is_sole(s.a) && s.is_sole(s.b))?;
    let [left, right] = ops.own_terms(s);
    let ([x, j], [y, k]) = (ops.offset(s, left)?, ops.offset(s, right)?);
    let (op, constants, _) = ops.join(j, k);
    s.compute(op, s.ty, &constants)?;
    let (op, args, minus) = ops.join(x, y);
    let sum = s.emit(op, s.ty, &args)?;
    ops.finish(s, (sum, minus), j, k)
}
