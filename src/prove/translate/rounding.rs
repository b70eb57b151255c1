//! Rounding to whole numbers, and conversions. Those that yield whole numbers are spelt out in bits, which a solver
//! gets through far sooner than its own versions of them.

use super::floats::{Floats, to_fp};
use super::values::Number;
use crate::eval::Scalar;
use crate::prove::smt::{FALSE, Function, Sort, Term};

/// A way to round to a whole number.
#[derive(Clone, Copy)]
pub enum Toward {
    Down,
    Up,
    Zero,
    Even,
}

impl Floats<'_> {
    /// `None` for ties to even over the reals.
    pub fn whole(self, scalar: Scalar, a: Term, toward: Toward) -> Option<Term> {
        let t = self.terms;
        if !self.is_real() {
            return Some(self.whole_in_bits(scalar, a, toward));
        }
        let floor = |x: Term| {
            let definition = Some("(to_real (to_int p0))".into());
            t.call(Function { definition, ..Function::opaque("floor".into(), Sort::Real) }, &[x])
        };
        let ceiling = self.negate(scalar, floor(self.negate(scalar, a)));
        match toward {
            Toward::Down => Some(floor(a)),
            Toward::Up => Some(ceiling),
            Toward::Zero => Some(t.choose(t.test("<", a, t.real(0.0)), ceiling, floor(a))),
            Toward::Even => None,
        }
    }

    /// The exponent of a magnitude that is one or more.
    fn exponent(self, scalar: Scalar, magnitude: Term) -> Term {
        let t = self.terms;
        let unbiased = t.apply("bvsub", &[magnitude, self.nearest(scalar, 1.0)]);
        t.apply("bvlshr", &[unbiased, self.literal(scalar, scalar.fraction_bits().into())])
    }

    fn whole_in_bits(self, scalar: Scalar, a: Term, toward: Toward) -> Term {
        let (t, bits) = (self.terms, |bits| self.literal(scalar, bits));
        let (magnitude, one) = (self.magnitude(scalar, a), self.nearest(scalar, 1.0));
        let below_point =
            t.apply("bvlshr", &[bits((1 << scalar.fraction_bits()) - 1), self.exponent(scalar, magnitude)]);
        let is_outward = match toward {
            Toward::Down => t.has_top_bit(a),
            Toward::Up => t.not(t.has_top_bit(a)),
            Toward::Zero | Toward::Even => FALSE,
        };
        // What is added before the bits below the point are cleared, and whether a number below one becomes one.
        let (nudge, reaches_one) = if let Toward::Even = toward {
            let is_even = t.is(t.apply("bvand", &[magnitude, t.apply("bvadd", &[below_point, bits(1)])]), 0);
            let nearly_half = t.apply("bvlshr", &[below_point, bits(1)]);
            let nudge = t.choose(is_even, nearly_half, t.apply("bvadd", &[nearly_half, bits(1)]));
            (t.apply("bvand", &[nudge, below_point]), t.test("bvugt", magnitude, self.nearest(scalar, 0.5)))
        } else {
            (t.choose(is_outward, below_point, bits(0)), t.unless(is_outward, t.is(magnitude, 0)))
        };
        let large = t.apply("bvand", &[t.apply("bvadd", &[magnitude, nudge]), t.apply("bvnot", &[below_point])]);
        let rounded = t.choose(t.test("bvult", magnitude, one), t.choose(reaches_one, one, bits(0)), large);
        let signed = t.apply("bvor", &[rounded, t.apply("bvand", &[a, bits(scalar.sign_bit())])]);
        t.choose(self.is_nan(scalar, a), bits(scalar.quiet_nan()), signed)
    }

    /// From one float type to another.
    pub fn convert(self, from: Scalar, to: Scalar, a: Term) -> Term {
        let t = self.terms;
        if !self.is_real() {
            return self.ieee(from, to, &format!("({} RNE a)", to_fp(to)), &[a]);
        }
        // A change of type is no algebra, so this rounding stays.
        let rounded = |scalar: Scalar| t.call(Function::opaque(format!("round {scalar:?}"), Sort::Real), &[a]);
        if to.bits() <= from.bits() {
            return rounded(to);
        }
        t.assume(a, t.equal(rounded(from), a));
        a
    }

    /// IEEE only, as is [`Self::to_integer`].
    pub fn of_integer(self, from: Scalar, to: Scalar, a: Term, signed: bool) -> Term {
        let operator = if signed { to_fp(to) } else { to_fp(to).replace("to_fp", "to_fp_unsigned") };
        self.ieee(from, to, &format!("({operator} RNE a)"), &[a])
    }

    /// Toward zero. It is undefined where the result is out of range.
    pub fn to_integer(self, from: Scalar, to: Scalar, a: Term, signed: bool) -> Number {
        let (t, whole) = (self.terms, self.whole_in_bits(from, a, Toward::Zero));
        let end = libm::exp2(f64::from(to.bits() - u32::from(signed)));
        let is_low = self.less(from, whole, self.nearest(from, if signed { -end } else { 0.0 }));
        let is_high = t.not(self.less(from, whole, self.nearest(from, end)));

        let (magnitude, point) = (self.magnitude(from, a), from.fraction_bits());
        let widened = |x: Term| t.resize(x, point + to.bits(), false);
        let significand = t.apply("bvor", &[widened(t.extract(a, 0, point)), t.bits(point + to.bits(), 1 << point)]);
        let scaled = t.apply("bvshl", &[significand, widened(self.exponent(from, magnitude))]);
        let is_small = t.test("bvult", magnitude, self.nearest(from, 1.0));
        let unsigned = t.choose(is_small, self.literal(to, 0), t.extract(scaled, point, to.bits()));
        Number {
            term: t.choose(t.has_top_bit(a), t.apply("bvneg", &[unsigned]), unsigned),
            undefined: t.any([is_low, is_high, self.is_infinite(from, a)]),
        }
    }
}
