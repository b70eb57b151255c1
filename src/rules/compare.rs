//! Comparisons. Each is also tried with its operands exchanged, so `k > x` meets the rules for `x < k`.

use super::known_bits::possible_bits;
use super::operation::mirrored;
use super::prelude::*;

const EQUALITIES: &[Op] = &[Op::IEqual, Op::INotEqual];

#[rustfmt::skip]
const OF_INTEGERS: &[Op] = &[
    Op::IEqual, Op::INotEqual, Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan, Op::UGreaterThanEqual,
    Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual,
];

#[rustfmt::skip]
pub const OF_FLOATS: &[Op] = &[
    Op::FOrdEqual, Op::FOrdNotEqual, Op::FOrdLessThan, Op::FOrdLessThanEqual, Op::FOrdGreaterThan,
    Op::FOrdGreaterThanEqual, Op::FUnordEqual, Op::FUnordNotEqual, Op::FUnordLessThan, Op::FUnordLessThanEqual,
    Op::FUnordGreaterThan, Op::FUnordGreaterThanEqual,
];

pub static RULES: &[Rule] = &[
    Rule {
        name: "compare.same-operands",
        algebra: "x == x is true, x < x is false, and so on, for integers",
        on: OF_INTEGERS,
        sees: &[SAME],
        needs: ALWAYS,
        example: "int x; bool r = SLessThanEqual x x",
        apply: |s| ensure(s.a == s.b).and_then(|()| s.constant(decide(s.op, 0, 0).into())),
    },
    Rule {
        name: "compare.known-range",
        algebra: "x < k is true if x's possible bits keep it below k, and the like",
        on: OF_INTEGERS,
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "uint x; uint low = BitwiseAnd x 15u; bool r = ULessThan low 16u",
        apply: |s| {
            let (k, possible, all) = (s.bits(s.b)?, possible_bits(s.m, s.a), s.mask_of(s.a));
            if EQUALITIES.contains(&s.op) {
                return ensure(k & !possible != 0).and_then(|()| s.constant((s.op == Op::INotEqual).into()));
            }
            let is_signed = is_signed(s.op);
            let value =
                |bits: u64| i128::from(bits) - if is_signed && bits > all >> 1 { i128::from(all) + 1 } else { 0 };
            let [least, most] = if value(possible) < 0 { [(all >> 1) + 1, all >> 1] } else { [0, possible] };
            let outcome = decide(s.op, value(least), value(k));
            ensure(outcome == decide(s.op, value(most), value(k)))?;
            s.constant(outcome.into())
        },
    },
    Rule {
        name: "compare.difference-with-zero",
        algebra: "(x - y == 0) = (x ^ y == 0) = (x == y)",
        on: EQUALITIES,
        sees: &[Op::ISub, Op::BitwiseXor],
        needs: ALWAYS,
        example: "int x y; int d = ISub x y; bool r = IEqual d 0",
        apply: |s| {
            ensure(s.is_zero(s.b))?;
            let args: [Id; 2] = s.sole(s.a, Op::ISub).or_else(|| s.sole(s.a, Op::BitwiseXor))?;
            s.rewrite(s.op, &args)
        },
    },
    Rule {
        name: "compare.move-constant",
        algebra: "(x + j == k) = (x == k - j), and likewise for - and ^",
        on: EQUALITIES,
        sees: &[Op::IAdd, Op::ISub, Op::BitwiseXor],
        needs: ALWAYS,
        example: "int x; int t = IAdd x 1; bool r = IEqual t 5",
        apply: |s| {
            ensure(s.is_constant(s.b) && s.is_sole(s.a))?;
            let inverses = [(Op::IAdd, Op::ISub), (Op::ISub, Op::IAdd), (Op::BitwiseXor, Op::BitwiseXor)];
            let (op, inverse) = inverses.into_iter().find(|pair| pair.0 == s.m.op(s.a))?;
            let [x, j] = s.with_constant(s.a, op)?;
            let k = s.compute(inverse, s.m.ty(x), &[s.b, j])?;
            s.rewrite(s.op, &[x, k])
        },
    },
    Rule {
        name: "compare.extended",
        algebra: "extend(x) < extend(y) is x < y, and likewise with a constant that fits",
        on: OF_INTEGERS,
        sees: &[Op::UConvert, Op::SConvert],
        needs: ALWAYS,
        example: "kernel; uint x; ulong w = UConvert x; bool r = ULessThan w ulong(10)",
        apply: |s| {
            let extend = Some(s.m.op(s.a)).filter(|op| matches!(*op, Op::UConvert | Op::SConvert))?;
            let [x] = s.of(s.a, extend)?;
            let (narrow, wide) = (s.mask_of(x), s.mask_of(s.a));
            ensure(narrow < wide && s.m.can_compute_with(s.shape_of(x)?.scalar))?;
            ensure(extend == Op::SConvert || !is_signed(s.op))?;
            let y = match s.bits(s.b) {
                Some(k) if extend == Op::UConvert && k <= narrow => s.literal(s.m.ty(x), &[k])?,
                Some(k) if extend == Op::SConvert && (k <= narrow >> 1 || k >= wide - (narrow >> 1)) => {
                    s.literal(s.m.ty(x), &[k])?
                }
                _ => s.of(s.b, extend).filter(|&[y]| s.mask_of(y) == narrow)?[0],
            };
            s.rewrite(s.op, &[x, y])
        },
    },
    Rule {
        name: "compare.negated",
        algebra: "(-x < k) = (x > -k), and (-x < -y) = (x > y)",
        on: OF_FLOATS,
        sees: &[Op::FNegate],
        needs: ALWAYS,
        example: "float x; float n = FNegate x; bool r = FOrdLessThan n 2.0",
        apply: |s| {
            let [x] = s.of(s.a, Op::FNegate)?;
            let y = super::float::negated(s, s.b)?;
            s.rewrite(mirrored(s.op)?, &[x, y])
        },
    },
    Rule {
        name: "compare.float-difference",
        algebra: "(x - y < 0) = (x < y)",
        on: OF_FLOATS,
        sees: &[Op::FSub],
        needs: TRANSFORM.union(FINITE),
        example: "float x y; float d = FSub x y; bool r = FOrdLessThan d 0.0",
        apply: |s| {
            ensure(s.is_real(s.b, 0.0))?;
            s.sole::<2>(s.a, Op::FSub).and_then(|args| s.rewrite(s.op, &args))
        },
    },
];

fn is_signed(op: Op) -> bool {
    matches!(op, Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual)
}

fn decide(op: Op, x: i128, y: i128) -> bool {
    match op {
        Op::IEqual => x == y,
        Op::INotEqual => x != y,
        Op::ULessThan | Op::SLessThan => x < y,
        Op::ULessThanEqual | Op::SLessThanEqual => x <= y,
        Op::UGreaterThan | Op::SGreaterThan => x > y,
        _ => x >= y,
    }
}
