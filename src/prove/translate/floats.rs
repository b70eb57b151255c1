//! The basic operations on floats, as IEEE 754 has them or over the reals.

use super::freedom::Freedom;
use super::memory::size_of;
use crate::eval::Scalar;
use crate::prove::smt::{FALSE, Function, Sort, Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatModel {
    /// A float is its bits. The freedom that every operation is known to have is not used; any more than that is.
    Ieee { unused: Freedom },
    /// A float is any real number, and nothing is rounded.
    Real,
}

#[derive(Clone, Copy)]
pub struct Floats<'t> {
    pub terms: &'t Terms,
    pub model: FloatModel,
}

/// The operator of SMT-LIB that makes a float of this type.
pub fn to_fp(scalar: Scalar) -> String {
    format!("(_ to_fp {} {})", scalar.bits() - scalar.fraction_bits() - 1, scalar.fraction_bits() + 1)
}

impl Floats<'_> {
    pub fn is_real(self) -> bool {
        self.model == FloatModel::Real
    }

    pub fn sort(self, scalar: Scalar) -> Sort {
        match scalar {
            Scalar::Bool => Sort::Bool,
            _ if scalar.is_float() && self.is_real() => Sort::Real,
            _ => Sort::Bits(scalar.bits()),
        }
    }

    /// The number of any type that has these bits.
    pub fn literal(self, scalar: Scalar, bits: u64) -> Term {
        self.with_bits(scalar, self.terms.bits(8 * size_of(scalar) as u32, bits))
    }

    /// The bits of a constant of any type.
    pub fn literal_bits(self, scalar: Scalar, term: Term) -> Option<u64> {
        let bits = self.terms.value(term)?;
        Some(if self.sort(scalar) == Sort::Real { scalar.nearest(f64::from_bits(bits)) } else { bits })
    }

    pub fn nearest(self, scalar: Scalar, value: f64) -> Term {
        self.literal(scalar, scalar.nearest(value))
    }

    /// A number of any type, as memory holds it.
    pub fn to_bits(self, scalar: Scalar, term: Term) -> Term {
        let t = self.terms;
        match (self.sort(scalar), self.literal_bits(scalar, term)) {
            (Sort::Bool, _) => t.choose(term, t.bits(8, 1), t.bits(8, 0)),
            (Sort::Bits(_), _) => term,
            (Sort::Real, Some(bits)) => t.bits(scalar.bits(), bits),
            (Sort::Real, None) => t.argument_of(&format!("real {scalar:?}"), term).unwrap_or_else(|| {
                t.call(Function::opaque(format!("bits {scalar:?}"), Sort::Bits(scalar.bits())), &[term])
            }),
        }
    }

    /// The reverse of [`Self::to_bits`].
    pub fn with_bits(self, scalar: Scalar, bits: Term) -> Term {
        let t = self.terms;
        match (self.sort(scalar), t.value(bits)) {
            (Sort::Bool, _) => t.not(t.is(bits, 0)),
            (Sort::Bits(_), _) => bits,
            (Sort::Real, Some(known)) if scalar.real(known).is_finite() => t.real(scalar.real(known)),
            (Sort::Real, _) => t
                .argument_of(&format!("bits {scalar:?}"), bits)
                .unwrap_or_else(|| t.call(Function::opaque(format!("real {scalar:?}"), Sort::Real), &[bits])),
        }
    }

    /// An IEEE operation, given in SMT-LIB over `a`, `b` and `c`. Like the interpreter, it makes one quiet NaN.
    pub fn ieee(self, from: Scalar, to: Scalar, body: &str, args: &[Term]) -> Term {
        let width = to.bits();
        let parameter = |(at, name): (usize, &str)| match from.is_float() {
            true => format!("({name} ({} p{at}))", to_fp(from)),
            false => format!("({name} p{at})"),
        };
        let parameters: String = ["a", "b", "c"].into_iter().take(args.len()).enumerate().map(parameter).collect();
        let result = format!("(ite (fp.isNaN r) (_ bv{} {width}) (fp.to_ieee_bv r))", to.quiet_nan());
        let function = Function {
            name: format!("{from:?} {body}"),
            result: Sort::Bits(width),
            definition: Some(format!("(let ({parameters}) (let ((r {body})) {result}))")),
            commutes: ["(fp.add ", "(fp.mul ", "(fp.fma "].iter().any(|start| body.starts_with(start)),
        };
        self.terms.call(function, args)
    }

    fn arithmetic(self, scalar: Scalar, real: &'static str, ieee: &str, args: [Term; 2]) -> Term {
        match self.is_real() {
            true => self.terms.apply(real, &args),
            false => self.ieee(scalar, scalar, &format!("({ieee} RNE a b)"), &args),
        }
    }

    pub fn add(self, scalar: Scalar, a: Term, b: Term) -> Term {
        self.arithmetic(scalar, "+", "fp.add", [a.min(b), a.max(b)])
    }

    pub fn subtract(self, scalar: Scalar, a: Term, b: Term) -> Term {
        self.arithmetic(scalar, "-", "fp.sub", [a, b])
    }

    pub fn multiply(self, scalar: Scalar, a: Term, b: Term) -> Term {
        self.arithmetic(scalar, "*", "fp.mul", [a.min(b), a.max(b)])
    }

    pub fn divide(self, scalar: Scalar, a: Term, b: Term) -> Term {
        let t = self.terms;
        if !self.is_real() || t.value(b).is_some_and(|bits| bits != 0) {
            return self.arithmetic(scalar, "/", "fp.div", [a, b]);
        }
        // As a product, a quotient takes part when polynomials are multiplied out.
        let reciprocal = t.call(Function::opaque("reciprocal".into(), Sort::Real), &[b]);
        t.assume(reciprocal, t.or(t.equal(b, t.real(0.0)), t.equal(t.apply("*", &[b, reciprocal]), t.real(1.0))));
        self.multiply(scalar, a, reciprocal)
    }

    pub fn fused(self, scalar: Scalar, a: Term, b: Term, c: Term) -> Term {
        match self.is_real() {
            true => self.add(scalar, self.multiply(scalar, a, b), c),
            false => self.ieee(scalar, scalar, "(fp.fma RNE a b c)", &[a, b, c]),
        }
    }

    pub fn negate(self, scalar: Scalar, a: Term) -> Term {
        let t = self.terms;
        if self.is_real() {
            t.apply("-", &[a])
        } else {
            t.apply("bvxor", &[a, self.literal(scalar, scalar.sign_bit())])
        }
    }

    pub fn magnitude(self, scalar: Scalar, a: Term) -> Term {
        let t = self.terms;
        match self.is_real() {
            true => t.choose(t.test("<", a, t.real(0.0)), self.negate(scalar, a), a),
            false => t.apply("bvand", &[a, self.literal(scalar, scalar.sign_bit() - 1)]),
        }
    }

    pub fn is_nan(self, scalar: Scalar, a: Term) -> Term {
        match self.is_real() {
            true => FALSE,
            false => self.terms.test("bvugt", self.magnitude(scalar, a), self.literal(scalar, scalar.infinity())),
        }
    }

    pub fn is_infinite(self, scalar: Scalar, a: Term) -> Term {
        if self.is_real() { FALSE } else { self.terms.is(self.magnitude(scalar, a), scalar.infinity()) }
    }

    pub fn unordered(self, scalar: Scalar, a: Term, b: Term) -> Term {
        self.terms.or(self.is_nan(scalar, a), self.is_nan(scalar, b))
    }

    /// Whether `a` comes before `b`, where -0 comes before +0 and neither is a NaN.
    pub fn precedes(self, scalar: Scalar, a: Term, b: Term) -> Term {
        let t = self.terms;
        if self.is_real() {
            return t.test("<", a, b);
        }
        let rank = |x: Term| t.choose(t.has_top_bit(x), t.apply("bvnot", &[x]), self.negate(scalar, x));
        t.test("bvult", rank(a), rank(b))
    }

    fn are_zeros(self, scalar: Scalar, a: Term, b: Term) -> Term {
        let t = self.terms;
        if self.is_real() { FALSE } else { t.all([a, b].map(|x| t.is(self.magnitude(scalar, x), 0))) }
    }

    /// Ordered, as is [`Self::equal`].
    pub fn less(self, scalar: Scalar, a: Term, b: Term) -> Term {
        let t = self.terms;
        t.unless(self.precedes(scalar, a, b), t.or(self.unordered(scalar, a, b), self.are_zeros(scalar, a, b)))
    }

    pub fn equal(self, scalar: Scalar, a: Term, b: Term) -> Term {
        let t = self.terms;
        t.unless(t.or(t.equal(a, b), self.are_zeros(scalar, a, b)), self.unordered(scalar, a, b))
    }

    /// Over the reals only. It means nothing for a negative number.
    pub fn square_root(self, a: Term) -> Term {
        let (t, zero) = (self.terms, self.terms.real(0.0));
        let root = t.call(Function::opaque("root".into(), Sort::Real), &[a]);
        let is_root = t.and(t.test(">=", root, zero), t.equal(t.apply("*", &[root, root]), a));
        t.assume(root, t.or(t.test("<", a, zero), is_root));
        root
    }
}
