//! Bounds on a float's value, in every lane, that hold at any precision. They say nothing of NaN, so an operation
//! that makes one of ordinary operands has none: a clamp may be there to catch it.

use super::prelude::*;
use super::real_lanes;

/// How many operations back the search looks.
const DEPTH: u32 = 5;
/// More than the relative error of an operation in half precision, and than that of a driver's sine.
const SLACK: f64 = 1.0 / 256.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY };
const NOT_NEGATIVE: Range = Range { low: 0.0, high: f64::INFINITY };

impl Range {
    fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let points =
            values.into_iter().map(|value| if value.is_nan() { ANY } else { Self { low: value, high: value } });
        points.reduce(Self::join).unwrap_or(ANY)
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    fn plus(self, other: Self) -> Self {
        Self::around([self.low + other.low, self.high + other.high]).rounded()
    }

    fn times(self, other: Self) -> Self {
        let product = |x: f64, y: f64| if x == 0.0 || y == 0.0 { 0.0 } else { x * y };
        let corners = [self.low, self.high].map(|x| [other.low, other.high].map(|y| product(x, y)));
        Self::around(corners.into_iter().flatten()).rounded()
    }

    fn at_least(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    fn at_most(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    /// Rounding cannot pass a bound that every float type can hold. A tiny one may be flushed to zero.
    fn rounded(self) -> Self {
        let raised = |x: f64| match x {
            _ if x != 0.0 && x.abs() < SLACK => (SLACK * x.signum()).max(0.0),
            _ if half::f16::from_f64(x).to_f64() == x => x,
            _ => x + x.abs() * SLACK,
        };
        Self { low: -raised(-self.low), high: raised(self.high) }
    }
}

/// Absorbs the operations that the bounds rest on.
pub fn range(s: &mut Site, id: Id) -> Range {
    search(s, id, DEPTH).unwrap_or(ANY)
}

fn search(s: &mut Site, id: Id, depth: u32) -> Option<Range> {
    if s.is_constant(id) {
        return real_lanes(s.m, id).map(Range::around);
    }
    let (op, args) = (s.op_of(id), s.args(id));
    let mut of = |index: usize| args.get(index).and_then(|&arg| search(s, arg, depth.checked_sub(1)?)).unwrap_or(ANY);
    let found = match op {
        ext::FClamp | ext::NClamp => of(0).at_least(of(1)).at_most(of(2)),
        ext::FMax | ext::NMax => of(0).at_least(of(1)),
        ext::FMin | ext::NMin => of(0).at_most(of(1)),
        ext::Step | ext::Fract => Range { low: 0.0, high: 1.0 },
        ext::SmoothStep => Range { low: 0.0, high: 1.0 + SLACK },
        ext::Sin | ext::Cos => Range { low: -1.0 - SLACK, high: 1.0 + SLACK },
        ext::FAbs => Some(of(0)).map(|x| x.at_least(x.negated()).at_least(Range::around([0.0])))?,
        Op::ConvertUToF | ext::Exp | ext::Exp2 | ext::Length | ext::Distance => NOT_NEGATIVE,
        ext::Sqrt if of(0).low >= 0.0 => NOT_NEGATIVE,
        ext::Pow if of(0).low >= 0.0 && of(1).low > 0.0 => NOT_NEGATIVE,
        Op::Dot if args[0] == args[1] => NOT_NEGATIVE,
        Op::FMul if args[0] == args[1] => Some(of(0)).map(|x| x.times(x).at_least(Range::around([0.0])))?,
        Op::FMul | Op::VectorTimesScalar => of(0).times(of(1)),
        Op::FAdd => of(0).plus(of(1)),
        Op::FSub => of(0).plus(of(1).negated()),
        Op::FNegate => of(0).negated(),
        Op::Select => of(1).join(of(2)),
        Op::CompositeExtract => of(0),
        Op::CompositeConstruct if args.len() <= 4 => (0..args.len()).map(of).reduce(Range::join)?,
        _ => return None,
    };
    ensure(found != ANY && s.float_of(id).is_some())?;
    s.absorb(id).map(|()| found)
}
