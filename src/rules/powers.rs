//! Powers, roots, exponentials and logarithms that combine. Sums of logarithms stay, since a program writes those to
//! keep a product in range.

use super::prelude::*;
use super::ranges::range;
use crate::analysis::Permissions;

const OVER_THE_REALS: Permissions = REAL_ALGEBRA.union(FINITE).union(NO_SIGNED_ZERO);
/// A power is three instructions, of which two run on a unit of their own, beside the other arithmetic.
const MAX_PRODUCTS: u32 = 3;
const EXPONENTIALS: &[Op] = &[ext::Exp, ext::Exp2];
const INVERSES: [(Op, Op); 4] =
    [(ext::Exp, ext::Log), (ext::Log, ext::Exp), (ext::Exp2, ext::Log2), (ext::Log2, ext::Exp2)];

pub static RULES: &[Rule] = &[
    Rule {
        name: "power.by-products",
        algebra: "pow(x, 4) = (x * x) * (x * x), and likewise with up to three products, if x cannot be negative",
        on: &[ext::Pow],
        sees: &[CONSTANT],
        needs: OVER_THE_REALS,
        example: "float x; float a = FMax x 0.0; float r = Pow a 5.0",
        apply: |s| {
            let exponent = s.real(s.b).filter(|real| real.fract() == 0.0 && (3.0..=256.0).contains(real))? as u32;
            let products = exponent.ilog2() + exponent.count_ones() - 1;
            ensure(s.is_for_speed && s.is_precise(s.id) && products <= MAX_PRODUCTS)?;
            // Drivers make NaN of a negative base, and some shaders count on a later `max` to drop that.
            ensure(range(s, s.a).low >= 0.0)?;
            let mut factors = [s.a; 2];
            for bit in (0..exponent.ilog2()).rev() {
                if exponent >> bit & 1 == 1 {
                    factors = [s.emit(Op::FMul, s.ty, &factors)?, s.a];
                }
                if bit > 0 {
                    factors = [s.emit(Op::FMul, s.ty, &factors)?; 2];
                }
            }
            s.rewrite(Op::FMul, &factors)
        },
    },
    Rule {
        name: "power.of-power",
        algebra: "pow(pow(x, y), z) = pow(x, y * z), and pow(exp(y), z) = exp(y * z), for x >= 0 and z >= 1",
        on: &[ext::Pow],
        sees: &[ext::Pow, ext::Exp, ext::Exp2],
        needs: OVER_THE_REALS,
        example: "float y; float p = Exp2 y; float r = Pow p 2.5",
        apply: |s| {
            let op = Some(s.op_of(s.a)).filter(|op| *op == ext::Pow || EXPONENTIALS.contains(op))?;
            let (mut args, _) = (s.args(s.a), s.sole::<0>(s.a, op)?);
            // An even power drops a base's sign, and a root does not bring back what has underflowed.
            ensure(s.is_precise(s.id) && (op != ext::Pow || range(s, args[0]).low >= 0.0) && range(s, s.b).low >= 1.0)?;
            s.permit_operation(op, s.ty, &args)?;
            let exponent = args.last_mut()?;
            *exponent = s.emit(Op::FMul, s.ty, &[*exponent, s.b])?;
            s.rewrite(op, &args)
        },
    },
    Rule {
        name: "power.product",
        algebra: "exp(y) * exp(z) = exp(y + z), and pow(x, y) * pow(x, z) = pow(x, y + z); a quotient subtracts",
        on: &[Op::FMul, Op::FDiv],
        sees: &[ext::Pow, ext::Exp, ext::Exp2],
        needs: OVER_THE_REALS,
        example: "float y z; float p = Exp2 y; float q = Exp2 z; float r = FMul p q",
        apply: |s| {
            let op = Some(s.op_of(s.a)).filter(|op| *op == ext::Pow || EXPONENTIALS.contains(op))?;
            s.sole::<0>(s.a, op).and(s.sole::<0>(s.b, op))?;
            let (mut args, mut others) = (s.args(s.a), s.args(s.b));
            s.permit_operation(op, s.ty, &args)?;
            let exponents = [args.pop()?, others.pop()?];
            ensure(args == others && s.is_precise(s.id))?;
            args.push(s.emit(if s.op == Op::FMul { Op::FAdd } else { Op::FSub }, s.ty, &exponents)?);
            s.rewrite(op, &args)
        },
    },
    Rule {
        name: "power.inverse",
        algebra: "exp(log(x)) = log(exp(x)) = x, and likewise in base 2",
        on: &[ext::Exp, ext::Exp2, ext::Log, ext::Log2],
        sees: &[ext::Exp, ext::Exp2, ext::Log, ext::Log2],
        needs: OVER_THE_REALS,
        example: "float x; float e = Exp2 x; float r = Log2 e",
        apply: |s| {
            let (_, inverse) = INVERSES.into_iter().find(|pair| pair.0 == s.op)?;
            s.of(s.a, inverse).and_then(|[x]| s.replace(x))
        },
    },
    Rule {
        name: "power.logarithm",
        algebra: "log(pow(x, y)) = y * log(x) for x >= 0, and likewise in base 2",
        on: &[ext::Log, ext::Log2],
        sees: &[ext::Pow],
        needs: OVER_THE_REALS,
        example: "float x y; float a = FAbs x; float p = Pow a y; float r = Log2 p",
        apply: |s| {
            let [x, y] = s.sole(s.a, ext::Pow)?;
            ensure(range(s, x).low >= 0.0)?;
            let logarithm = s.emit(s.op, s.ty, &[x])?;
            s.rewrite(Op::FMul, &[y, logarithm])
        },
    },
    Rule {
        name: "power.square-of-sqrt",
        algebra: "sqrt(x) * sqrt(x) = x, if x cannot be negative",
        on: &[Op::FMul],
        sees: &[SAME],
        needs: OVER_THE_REALS,
        example: "float x; float a = FAbs x; float q = Sqrt a; float r = FMul q q",
        apply: |s| {
            let [x] = s.of(s.a, ext::Sqrt).filter(|_| s.a == s.b)?;
            ensure(range(s, x).low >= 0.0)?;
            s.replace(x)
        },
    },
];
