//! And, or, exclusive or, not, and shifts.

use super::known_bits::possible_bits;
use super::prelude::*;

const SHIFTS: &[Op] = &[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic];

pub static RULES: &[Rule] = &[
    Rule {
        name: "bitwise.same-operands",
        algebra: "x & x = x | x = x",
        on: &[Op::BitwiseAnd, Op::BitwiseOr],
        sees: &[SAME],
        needs: ALWAYS,
        example: "int x; int r = BitwiseAnd x x",
        apply: |s| ensure(s.a == s.b).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "bitwise.xor-self",
        algebra: "x ^ x = 0",
        on: &[Op::BitwiseXor],
        sees: &[SAME],
        needs: ALWAYS,
        example: "int x; int r = BitwiseXor x x",
        apply: |s| ensure(s.a == s.b).and_then(|()| s.constant(0)),
    },
    Rule {
        name: "bitwise.identity",
        algebra: "x & ~0 = x | 0 = x ^ 0 = x",
        on: &[Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "ivec3 x; ivec3 r = BitwiseOr x ivec3(0)",
        apply: |s| {
            ensure(if s.op == Op::BitwiseAnd { s.is_ones(s.b) } else { s.is_zero(s.b) })?;
            s.replace(s.a)
        },
    },
    Rule {
        name: "bitwise.absorbing-constant",
        algebra: "x & 0 = 0, and x | ~0 = ~0",
        on: &[Op::BitwiseAnd, Op::BitwiseOr],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int r = BitwiseOr x -1",
        apply: |s| {
            ensure(if s.op == Op::BitwiseAnd { s.is_zero(s.b) } else { s.is_ones(s.b) })?;
            s.constant(s.bits(s.b)?)
        },
    },
    Rule {
        name: "bitwise.redundant-mask",
        algebra: "x & k = x if k covers every bit that x may have, as after a zero extension; 0 if it covers none",
        on: &[Op::BitwiseAnd],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "uint x; uint high = ShiftRightLogical x 24u; uint r = BitwiseAnd high 255u",
        apply: |s| {
            ensure(s.is_constant(s.b))?;
            let (masks, possible) = (s.m.constant_lanes(s.b)?, possible_bits(s.m, s.a));
            if masks.iter().all(|mask| possible & !mask == 0) {
                return s.replace(s.a);
            }
            ensure(masks.iter().all(|mask| possible & mask == 0))?;
            s.constant(0)
        },
    },
    Rule {
        name: "bitwise.masked-away",
        algebra: "(x | y) & k = x & k, if y has none of k's bits",
        on: &[Op::BitwiseAnd],
        sees: &[Op::BitwiseOr, Op::BitwiseXor],
        needs: ALWAYS,
        example: "uint x y; uint high = ShiftLeftLogical y 8u; uint both = BitwiseOr x high; \
            uint r = BitwiseAnd both 255u",
        apply: |s| {
            let mask = s.bits(s.b)?;
            let [x, y] = s.of(s.a, Op::BitwiseOr).or_else(|| s.of(s.a, Op::BitwiseXor))?;
            let [kept, _] = [[x, y], [y, x]].into_iter().find(|&[_, other]| possible_bits(s.m, other) & mask == 0)?;
            s.rewrite(Op::BitwiseAnd, &[kept, s.b])
        },
    },
    Rule {
        name: "bitwise.not-not",
        algebra: "~~x = x",
        on: &[Op::Not],
        sees: &[Op::Not],
        needs: ALWAYS,
        example: "int x; int n = Not x; int r = Not n",
        apply: |s| s.of(s.a, Op::Not).and_then(|[x]| s.replace(x)),
    },
    Rule {
        name: "bitwise.complement",
        algebra: "x & ~x = 0, and x | ~x = x ^ ~x = ~0",
        on: &[Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor],
        sees: &[Op::Not],
        needs: ALWAYS,
        example: "int x; int n = Not x; int r = BitwiseAnd x n",
        apply: |s| {
            ensure(s.of(s.b, Op::Not)? == [s.a])?;
            s.constant(if s.op == Op::BitwiseAnd { 0 } else { u64::MAX })
        },
    },
    Rule {
        name: "bitwise.absorption",
        algebra: "x & (x | y) = x | (x & y) = x, and x & (x & y) = x & y",
        on: &[Op::BitwiseAnd, Op::BitwiseOr],
        sees: &[Op::BitwiseAnd, Op::BitwiseOr],
        needs: ALWAYS,
        example: "int x y; int o = BitwiseOr x y; int r = BitwiseAnd x o",
        apply: |s| absorption(s, if s.op == Op::BitwiseAnd { Op::BitwiseOr } else { Op::BitwiseAnd }),
    },
    Rule {
        name: "bitwise.xor-twice",
        algebra: "x ^ (x ^ y) = y",
        on: &[Op::BitwiseXor],
        sees: &[Op::BitwiseXor],
        needs: ALWAYS,
        example: "int x y; int d = BitwiseXor x y; int r = BitwiseXor x d",
        apply: |s| s.partner(s.b, Op::BitwiseXor, s.a).and_then(|y| s.replace(y)),
    },
    Rule {
        name: "bitwise.common-operand",
        algebra: "(x & y) | (x & z) = x & (y | z), and the like",
        on: &[Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor],
        sees: &[Op::BitwiseAnd, Op::BitwiseOr],
        needs: ALWAYS,
        example: "int x y z; int a = BitwiseAnd x y; int b = BitwiseAnd x z; int r = BitwiseOr a b",
        apply: |s| factor(s, if s.op == Op::BitwiseAnd { Op::BitwiseOr } else { Op::BitwiseAnd }),
    },
    Rule {
        name: "bitwise.shift-zero",
        algebra: "x << 0 = x >> 0 = x",
        on: SHIFTS,
        sees: &[ZERO],
        needs: ALWAYS,
        example: "int x; int r = ShiftRightArithmetic x 0",
        apply: |s| ensure(s.is_zero(s.b)).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "bitwise.shift-twice",
        algebra: "(x << j) << k = x << (j + k), and likewise to the right",
        on: SHIFTS,
        sees: SHIFTS,
        needs: ALWAYS,
        example: "int x; int h = ShiftLeftLogical x 2; int r = ShiftLeftLogical h 3",
        apply: |s| {
            let [x, first] = s.of(s.a, s.op)?;
            let (total, width) = (amount(s, first)? + amount(s, s.b)?, u64::from(s.width_of(s.id)));
            if total >= width && s.op != Op::ShiftRightArithmetic {
                return s.constant(0);
            }
            let total = s.literal(s.m.ty(s.b), &[total.min(width - 1)])?;
            s.rewrite(s.op, &[x, total])
        },
    },
    Rule {
        name: "bitwise.shift-back",
        algebra: "(x << k) >> k = x & (~0 >> k), and (x >> k) << k = x & (~0 << k)",
        on: &[Op::ShiftLeftLogical, Op::ShiftRightLogical],
        sees: &[Op::ShiftLeftLogical, Op::ShiftRightLogical],
        needs: ALWAYS,
        example: "uint x; uint h = ShiftRightLogical x 4u; uint r = ShiftLeftLogical h 4u",
        apply: |s| {
            let is_left = s.op == Op::ShiftLeftLogical;
            let [x, first] = s.of(s.a, if is_left { Op::ShiftRightLogical } else { Op::ShiftLeftLogical })?;
            let (by, all) = (amount(s, s.b).filter(|&by| s.bits(first) == Some(by))?, s.mask_of(s.id));
            let mask = s.literal(s.ty, &[if is_left { all << by } else { all >> by }])?;
            s.rewrite(Op::BitwiseAnd, &[x, mask])
        },
    },
    Rule {
        name: "bitwise.shifted-out",
        algebra: "(x & m) >> k = x >> k, if m clears only bits that are shifted out; 0 if all bits are",
        on: &[Op::ShiftLeftLogical, Op::ShiftRightLogical],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "uint x; uint low = BitwiseAnd x 255u; uint r = ShiftLeftLogical low 24u",
        apply: |s| {
            let (by, all) = (amount(s, s.b)?, s.mask_of(s.id));
            let kept = if s.op == Op::ShiftLeftLogical { all >> by } else { all << by & all };
            if possible_bits(s.m, s.a) & kept == 0 {
                return s.constant(0);
            }
            let [x, mask] = s.with_constant(s.a, Op::BitwiseAnd)?;
            ensure(kept & !s.bits(mask)? == 0)?;
            s.rewrite(s.op, &[x, s.b])
        },
    },
    Rule {
        name: "bitwise.reverse",
        algebra: "exchanging neighbouring groups of 16, 8, 4, 2 and 1 bits = BitReverse(x), in a shader",
        on: &[Op::BitwiseOr],
        sees: &[Op::ShiftLeftLogical, Op::BitwiseAnd],
        needs: ALWAYS,
        example: "uint z; uint x = BitFieldInsert z z 8u 8u; \
            uint a = ShiftLeftLogical x 16u; uint b = ShiftRightLogical x 16u; uint c = BitwiseOr a b; \
            uint d = BitwiseAnd c 1431655765u; uint e = ShiftLeftLogical d 1u; uint f = ShiftRightLogical c 1u; \
            uint g = BitwiseAnd f 1431655765u; uint h = BitwiseOr e g; \
            uint i = BitwiseAnd h 858993459u; uint j = ShiftLeftLogical i 2u; uint k = ShiftRightLogical h 2u; \
            uint l = BitwiseAnd k 858993459u; uint m = BitwiseOr j l; \
            uint n = BitwiseAnd m 252645135u; uint o = ShiftLeftLogical n 4u; uint p = ShiftRightLogical m 4u; \
            uint q = BitwiseAnd p 252645135u; uint t = BitwiseOr o q; \
            uint u = BitwiseAnd t 16711935u; uint v = ShiftLeftLogical u 8u; uint w = ShiftRightLogical t 8u; \
            uint y = BitwiseAnd w 16711935u; uint r = BitwiseOr v y",
        apply: |s| {
            ensure(!s.m.is_kernel() && s.width_of(s.id) == 32)?;
            let (mut x, mut sizes) = (s.id, 0);
            for _ in 0..5 {
                let (inner, size) = exchanged_groups(s, x)?;
                (x, sizes) = (inner, sizes | size);
            }
            ensure(sizes == 31 && s.m.ty(x) == s.ty)?;
            s.rewrite(Op::BitReverse, &[x])
        },
    },
];

/// `x` and the size of the groups, if `id` is the 32-bit `x` with neighbouring groups of bits exchanged.
fn exchanged_groups(s: &mut Site, id: Id) -> Option<(Id, u64)> {
    let [p, q] = s.of(id, Op::BitwiseOr)?;
    [[p, q], [q, p]].into_iter().find_map(|[left, right]| {
        let (x, size, upper) = masked_shift(s, left, Op::ShiftLeftLogical)?;
        let lower = u64::from(u32::MAX) / ((1 << size) + 1);
        let is_exchange = size.is_power_of_two()
            && upper == lower << size
            && masked_shift(s, right, Op::ShiftRightLogical)? == (x, size, lower);
        is_exchange.then_some((x, size))
    })
}

/// The base and the amount of a shift that may be masked before or after, and the bits of the result that it keeps.
fn masked_shift(s: &mut Site, id: Id, op: Op) -> Option<(Id, u64, u64)> {
    let all = s.mask_of(s.id);
    let unmask = |s: &mut Site, id| {
        s.with_constant(id, Op::BitwiseAnd).and_then(|[x, mask]| Some((x, s.bits(mask)?))).unwrap_or((id, all))
    };
    let (shift, after) = unmask(s, id);
    let [base, by] = s.of(shift, op)?;
    let ((x, before), by) = (unmask(s, base), amount(s, by)?);
    Some((x, by, after & if op == Op::ShiftLeftLogical { before << by } else { before >> by }))
}

/// A constant shift amount that has a defined result.
pub fn amount(s: &Site, id: Id) -> Option<u64> {
    s.bits(id).filter(|&amount| amount < s.width_of(s.id).into())
}

/// The laws of an and or an or, whose other kind is `dual`.
pub fn absorption(s: &mut Site, dual: Op) -> Option<Fired> {
    if s.partner(s.b, s.op, s.a).is_some() {
        return s.replace(s.b);
    }
    s.partner(s.b, dual, s.a).and_then(|_| s.replace(s.a))
}

/// `(x inner y) op (x inner z) = x inner (y op z)`, for a commutative `inner`.
pub fn factor(s: &mut Site, inner: Op) -> Option<Fired> {
    let ([p, q], [r, t]) = (s.sole(s.a, inner)?, s.sole(s.b, inner)?);
    let [x, y, _, z] =
        [[p, q, r, t], [p, q, t, r], [q, p, r, t], [q, p, t, r]].into_iter().find(|order| order[0] == order[2])?;
    let rest = s.emit(s.op, s.ty, &[y, z])?;
    s.rewrite(inner, &[x, rest])
}
