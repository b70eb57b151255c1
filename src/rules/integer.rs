//! Integer arithmetic. It wraps, so the laws of a ring all hold.

use super::bitwise::{amount, factor};
use super::known_bits::possible_bits;
use super::prelude::*;
use super::sum::{self, INTEGERS};

pub static RULES: &[Rule] = &[
    Rule {
        name: "integer.add-zero",
        algebra: "x + 0 = x - 0 = x",
        on: &[Op::IAdd, Op::ISub],
        sees: &[ZERO],
        needs: ALWAYS,
        example: "int x; int r = IAdd x 0",
        apply: |s| ensure(s.is_zero(s.b)).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "integer.subtract-self",
        algebra: "x - x = 0",
        on: &[Op::ISub],
        sees: &[SAME],
        needs: ALWAYS,
        example: "int x; int r = ISub x x",
        apply: |s| ensure(s.a == s.b).and_then(|()| s.constant(0)),
    },
    Rule {
        name: "integer.times-one",
        algebra: "x * 1 = x / 1 = x",
        on: &[Op::IMul, Op::SDiv, Op::UDiv],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int r = IMul x 1",
        apply: |s| ensure(s.bits(s.b)? == 1).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "integer.times-zero",
        algebra: "x * 0 = x % 1 = 0",
        on: &[Op::IMul, Op::UMod, Op::SMod, Op::SRem],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int r = IMul x 0",
        apply: |s| ensure(s.bits(s.b)? == u64::from(s.op != Op::IMul)).and_then(|()| s.constant(0)),
    },
    Rule {
        name: "integer.negation",
        algebra: "0 - x = x * -1 = -x",
        on: &[Op::ISub, Op::IMul],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int r = ISub 0 x",
        apply: |s| {
            ensure(if s.op == Op::ISub { s.is_zero(s.a) } else { s.is_ones(s.a) })?;
            s.rewrite(Op::SNegate, &[s.b])
        },
    },
    Rule {
        name: "integer.negate",
        algebra: "-(-x) = x, -(x - y) = y - x, and -(x * k) = x * -k",
        on: &[Op::SNegate],
        sees: &[Op::SNegate, Op::ISub, Op::IMul],
        needs: ALWAYS,
        example: "int x y; int d = ISub x y; int r = SNegate d",
        apply: |s| match s.op_of(s.a) {
            Op::SNegate => s.of(s.a, Op::SNegate).and_then(|[x]| s.replace(x)),
            Op::ISub => s.of(s.a, Op::ISub).and_then(|[x, y]| s.rewrite(Op::ISub, &[y, x])),
            _ if s.is_sole(s.a) => {
                s.with_constant(s.a, Op::IMul).and_then(|[x, k]| s.rewrite_with(Op::IMul, x, Op::SNegate, &[k]))
            }
            _ => None,
        },
    },
    Rule {
        name: "integer.add-negation",
        algebra: "x + -y = x - y, and x - -y = x + y",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::SNegate],
        needs: ALWAYS,
        example: "int x y; int n = SNegate y; int r = IAdd x n",
        apply: |s| sum::add_negation(s, &INTEGERS),
    },
    Rule {
        name: "integer.cancel",
        algebra: "(x + y) - y = (x - y) + y = x, and the like",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::IAdd, Op::ISub],
        needs: ALWAYS,
        example: "int x y; int t = IAdd x y; int r = ISub t y",
        apply: |s| sum::cancel(s, &INTEGERS),
    },
    Rule {
        name: "integer.add-constants",
        algebra: "(x + j) + k = x + (j + k), with any signs",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::IAdd, Op::ISub],
        needs: ALWAYS,
        example: "int x; int t = ISub x 1; int r = IAdd t 5",
        apply: |s| sum::add_constants(s, &INTEGERS),
    },
    Rule {
        name: "integer.gather-constants",
        algebra: "(x + j) + (y + k) = (x + y) + (j + k)",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::IAdd, Op::ISub],
        needs: ALWAYS,
        example: "int x y; int t = IAdd x 1; int u = IAdd y 2; int r = IAdd t u",
        apply: |s| sum::gather_constants(s, &INTEGERS),
    },
    Rule {
        name: "integer.combine-constants",
        algebra: "(x op j) op k = x op (j op k), for *, &, |, ^, min and max",
        on: &[Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, ext::SMin, ext::SMax, ext::UMin, ext::UMax],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int t = IMul x 3; int r = IMul t 5",
        apply: |s| {
            ensure(s.is_constant(s.b))?;
            let [x, k] = s.with_constant(s.a, s.op)?;
            s.rewrite_with(s.op, x, s.op, &[k, s.b])
        },
    },
    Rule {
        name: "integer.scale-twice",
        algebra: "(x * j) << k = (x << k) * j = x * (j << k)",
        on: &[Op::IMul, Op::ShiftLeftLogical],
        sees: &[Op::IMul, Op::ShiftLeftLogical],
        needs: ALWAYS,
        example: "int x; int t = IMul x 3; int r = ShiftLeftLogical t 2",
        apply: |s| {
            ensure(s.is_constant(s.b) && s.is_sole(s.a))?;
            let ((x, inner), (_, outer)) = (multiple(s, s.a)?, multiple(s, s.id)?);
            times(s, x, inner.wrapping_mul(outer))
        },
    },
    Rule {
        name: "integer.add-multiples",
        algebra: "x * j + x = x * (j + 1)",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::IMul, Op::ShiftLeftLogical],
        needs: ALWAYS,
        example: "int x; int t = IMul x 6; int r = IAdd t x",
        apply: |s| {
            ensure(s.is_sole(s.a))?;
            let (x, j) = multiple(s, s.a)?;
            let k = if x == s.b { 1 } else { multiple(s, s.b).filter(|other| other.0 == x)?.1 };
            times(s, x, if s.op == Op::IAdd { j.wrapping_add(k) } else { j.wrapping_sub(k) })
        },
    },
    Rule {
        name: "integer.offset-through-scale",
        algebra: "(x + i) * j + k = x * j + (i * j + k)",
        on: &[Op::IAdd],
        sees: &[Op::IMul, Op::ShiftLeftLogical],
        needs: ALWAYS,
        example: "int x; int t = IAdd x 1; int u = IMul t 3; int r = IAdd u 2",
        apply: |s| {
            let k = s.bits(s.b).filter(|_| s.is_sole(s.a))?;
            let (sum, j) = multiple(s, s.a)?;
            let [x, i] = s.with_constant(sum, Op::IAdd).filter(|_| s.is_sole(sum))?;
            let offset = s.literal(s.ty, &[s.bits(i)?.wrapping_mul(j).wrapping_add(k)])?;
            let factor = s.literal(s.ty, &[j])?;
            let scaled = s.emit(Op::IMul, s.ty, &[x, factor])?;
            s.rewrite(Op::IAdd, &[scaled, offset])
        },
    },
    Rule {
        name: "integer.common-factor",
        algebra: "x * y + x * z = x * (y + z)",
        on: &[Op::IAdd, Op::ISub],
        sees: &[Op::IMul],
        needs: ALWAYS,
        example: "int x y z; int a = IMul x y; int b = IMul x z; int r = IAdd a b",
        apply: |s| factor(s, Op::IMul),
    },
    Rule {
        name: "integer.divide-by-power-of-two",
        algebra: "x / 2^k = x >> k, and x % 2^k = x & (2^k - 1), when x is unsigned or not negative",
        on: &[Op::UDiv, Op::UMod, Op::SDiv, Op::SRem, Op::SMod],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "uint x; uint r = UDiv x 16u",
        apply: |s| {
            let divisor = s.bits(s.b).filter(|divisor| divisor.is_power_of_two())?;
            let is_unsigned = matches!(s.op, Op::UDiv | Op::UMod);
            ensure(is_unsigned || (possible_bits(s.m, s.a) | divisor) <= s.mask_of(s.id) >> 1)?;
            let (op, bits) = match s.op {
                Op::UDiv => (Op::ShiftRightLogical, divisor.ilog2().into()),
                Op::SDiv => (Op::ShiftRightArithmetic, divisor.ilog2().into()),
                _ => (Op::BitwiseAnd, divisor - 1),
            };
            let constant = s.literal(s.ty, &[bits])?;
            s.rewrite(op, &[s.a, constant])
        },
    },
    Rule {
        name: "integer.remainder",
        algebra: "x - (x / y) * y = x % y",
        on: &[Op::ISub],
        sees: &[Op::IMul],
        needs: ALWAYS,
        example: "uint x; uint q = UDiv x 7u; uint t = IMul q 7u; uint r = ISub x t",
        apply: |s| {
            let [p, q] = s.sole(s.b, Op::IMul)?;
            // Vulkan leaves the remainder of a negative number undefined.
            let forms = [(Op::UDiv, Op::UMod), (Op::SDiv, Op::SRem)].into_iter().take(1 + usize::from(s.m.is_kernel()));
            forms.flat_map(|form| [(form, p, q), (form, q, p)]).find_map(|((divide, remainder), quotient, y)| {
                ensure(s.sole(quotient, divide)? == [s.a, y] && s.m.ty(quotient) == s.ty)?;
                s.rewrite(remainder, &[s.a, y])
            })
        },
    },
    Rule {
        name: "integer.within-bound",
        algebra: "min(x, k) = x % (k + 1) = x, if x cannot be above k",
        on: &[ext::UMin, Op::UMod],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "uint x; uint low = BitwiseAnd x 7u; uint r = UMin low 9u",
        apply: |s| {
            let bound = s.bits(s.b)?.checked_sub((s.op == Op::UMod).into())?;
            ensure(possible_bits(s.m, s.a) <= bound)?;
            s.replace(s.a)
        },
    },
];

/// `id` as a value times a constant.
fn multiple(s: &mut Site, id: Id) -> Option<(Id, u64)> {
    if let Some([x, by]) = s.of(id, Op::ShiftLeftLogical) {
        return Some((x, 1 << amount(s, by)?));
    }
    let [x, factor] = s.with_constant(id, Op::IMul)?;
    Some((x, s.bits(factor)?))
}

fn times(s: &mut Site, x: Id, factor: u64) -> Option<Fired> {
    let factor = s.literal(s.ty, &[factor])?;
    s.rewrite(Op::IMul, &[x, factor])
}
