//! One lane of an operation on integers or truth values.

use super::values::Number;
use crate::eval::Code;
use crate::grammar::{GlslOp as G, Op};
use crate::prove::smt::{FALSE, Term, Terms};

/// The result's `undefined` says where defined operands give no result. `width` is the result's.
pub fn formula(t: &Terms, code: Code, width: u32, x: &[Term]) -> Option<Number> {
    match (code, x) {
        (Code::Core(op), &[a]) => unary(t, op, width, a).map(Number::defined),
        (Code::Core(op), &[a, b]) => binary(t, op, a, b).map(Number::defined).or_else(|| partial(t, op, a, b)),
        (Code::Core(op), _) => bit_field(t, op, x),
        (Code::Glsl(op), _) => extended(t, op, width, x),
        _ => None,
    }
}

fn bit(t: &Terms, a: Term, at: u32) -> Term {
    t.extract(a, at, 1)
}

fn unary(t: &Terms, op: Op, width: u32, a: Term) -> Option<Term> {
    let bits = (0..t.width(a)).map(|at| bit(t, a, at));
    match op {
        Op::SNegate => Some(t.apply("bvneg", &[a])),
        Op::Not => Some(t.apply("bvnot", &[a])),
        Op::LogicalNot => Some(t.not(a)),
        Op::UConvert | Op::SConvert => Some(t.resize(a, width, op == Op::SConvert)),
        Op::BitReverse => t.join(bits.rev()),
        Op::BitCount => bits.map(|bit| t.resize(bit, width, false)).reduce(|sum, bit| t.apply("bvadd", &[sum, bit])),
        _ => None,
    }
}

fn binary(t: &Terms, op: Op, a: Term, b: Term) -> Option<Term> {
    let either_way = |name| t.apply(name, &[a.min(b), a.max(b)]);
    Some(match op {
        Op::IAdd | Op::IAddCarry => either_way("bvadd"),
        Op::ISub | Op::ISubBorrow => t.apply("bvsub", &[a, b]),
        Op::IMul | Op::UMulExtended | Op::SMulExtended => either_way("bvmul"),
        Op::BitwiseAnd => either_way("bvand"),
        Op::BitwiseOr => either_way("bvor"),
        Op::BitwiseXor => either_way("bvxor"),
        Op::LogicalAnd => t.and(a, b),
        Op::LogicalOr => t.or(a, b),
        Op::IEqual | Op::LogicalEqual => t.equal(a, b),
        Op::INotEqual | Op::LogicalNotEqual => t.not(t.equal(a, b)),
        Op::ULessThan => t.test("bvult", a, b),
        Op::ULessThanEqual => t.test("bvule", a, b),
        Op::UGreaterThan => t.test("bvugt", a, b),
        Op::UGreaterThanEqual => t.test("bvuge", a, b),
        Op::SLessThan => t.test("bvslt", a, b),
        Op::SLessThanEqual => t.test("bvsle", a, b),
        Op::SGreaterThan => t.test("bvsgt", a, b),
        Op::SGreaterThanEqual => t.test("bvsge", a, b),
        _ => return None,
    })
}

/// The second member of a result that is a pair.
pub fn second(t: &Terms, op: Op, a: Term, b: Term) -> Option<Term> {
    let width = t.width(a);
    let (name, signed) = match op {
        Op::IAddCarry => ("bvadd", false),
        Op::ISubBorrow => return Some(t.choose(t.test("bvult", a, b), t.bits(width, 1), t.bits(width, 0))),
        Op::UMulExtended | Op::SMulExtended => ("bvmul", op == Op::SMulExtended),
        _ => return None,
    };
    Some(t.extract(t.apply(name, &[a, b].map(|x| t.resize(x, 2 * width, signed))), width, width))
}

fn partial(t: &Terms, op: Op, a: Term, b: Term) -> Option<Number> {
    let width = t.width(a);
    let shift = |name| Number {
        term: t.apply(name, &[a, t.resize(b, width, false)]),
        undefined: exceeds(t, b, u64::from(width) - 1),
    };
    // A remainder is written as its definition, since solvers cannot relate their own to the quotient.
    let remainder = |divide| t.apply("bvsub", &[a, t.apply("bvmul", &[t.apply(divide, &[a, b]), b])]);
    let term = match op {
        Op::ShiftLeftLogical => return Some(shift("bvshl")),
        Op::ShiftRightLogical => return Some(shift("bvlshr")),
        Op::ShiftRightArithmetic => return Some(shift("bvashr")),
        Op::UDiv => t.apply("bvudiv", &[a, b]),
        Op::UMod => remainder("bvudiv"),
        Op::SDiv => t.apply("bvsdiv", &[a, b]),
        Op::SRem => remainder("bvsdiv"),
        Op::SMod => {
            let rest = remainder("bvsdiv");
            let is_right = t.or(t.is(rest, 0), t.equal(t.has_top_bit(a), t.has_top_bit(b)));
            t.choose(is_right, rest, t.apply("bvadd", &[rest, b]))
        }
        _ => return None,
    };
    Some(Number { term, undefined: cannot_divide(t, op, [a, b].map(Number::defined))? })
}

/// Where a division may be by zero or overflow. `None` for any other operation.
pub fn cannot_divide(t: &Terms, op: Op, [a, b]: [Number; 2]) -> Option<Term> {
    let may_be = |x: Number, value: u64| t.or(x.undefined, t.is(x.term, value));
    match op {
        Op::UDiv | Op::UMod => Some(may_be(b, 0)),
        Op::SDiv | Op::SRem | Op::SMod => {
            Some(t.or(may_be(b, 0), t.and(may_be(a, 1 << (t.width(a.term) - 1)), may_be(b, u64::MAX))))
        }
        _ => None,
    }
}

/// Whether `a`, read as unsigned, is above `limit`.
pub fn exceeds(t: &Terms, a: Term, limit: u64) -> Term {
    match t.value(a) {
        Some(known) => t.truth(known > limit),
        None if limit >= u64::MAX >> 64u32.saturating_sub(t.width(a)) => FALSE,
        None => t.test("bvugt", a, t.bits(t.width(a), limit)),
    }
}

/// Whether the true result does not fit. `None` for an operation that no-wrap promises are not about.
pub fn wraps(t: &Terms, op: Op, x: &[Term], signed: bool) -> Option<Term> {
    let width = t.width(x[0]);
    let (name, room) = match op {
        Op::IAdd => ("bvadd", 1),
        Op::ISub => ("bvsub", 1),
        Op::SNegate => ("bvneg", 1),
        Op::IMul => ("bvmul", width),
        Op::ShiftLeftLogical => ("bvshl", width),
        _ => return None,
    };
    let exact = t.apply(name, &x.iter().map(|&x| t.resize(x, width + room, signed)).collect::<Vec<_>>());
    Some(t.not(t.equal(exact, t.resize(t.extract(exact, 0, width), width + room, signed))))
}

fn bit_field(t: &Terms, op: Op, x: &[Term]) -> Option<Number> {
    let (&[base, ..], &[offset, count]) = (x, x.last_chunk()?) else { return None };
    let width = t.width(base);
    let undefined = match (t.value(offset), t.value(count)) {
        (Some(offset), Some(count)) => t.truth(offset.saturating_add(count) > width.into()),
        _ => exceeds(t, t.apply("bvadd", &[offset, count].map(|x| t.resize(x, 65, false))), width.into()),
    };
    let [offset, count] = [offset, count].map(|x| t.resize(x, width, false));
    let low_mask = t.apply("bvnot", &[t.apply("bvshl", &[t.bits(width, u64::MAX), count])]);
    let field = t.apply("bvand", &[t.apply("bvlshr", &[base, offset]), low_mask]);
    let term = match op {
        Op::BitFieldUExtract => field,
        Op::BitFieldSExtract => {
            let spare = t.apply("bvsub", &[t.bits(width, width.into()), count]);
            t.apply("bvashr", &[t.apply("bvshl", &[field, spare]), spare])
        }
        Op::BitFieldInsert => {
            let cleared = t.apply("bvand", &[base, t.apply("bvnot", &[t.apply("bvshl", &[low_mask, offset])])]);
            t.apply("bvor", &[cleared, t.apply("bvshl", &[t.apply("bvand", &[x[1], low_mask]), offset])])
        }
        _ => return None,
    };
    Some(Number { term, undefined })
}

fn extended(t: &Terms, op: G, width: u32, x: &[Term]) -> Option<Number> {
    let less = if matches!(op, G::SMin | G::SMax | G::SClamp) { "bvslt" } else { "bvult" };
    let minimum = |a, b| t.choose(t.test(less, b, a), b, a);
    let maximum = |a, b| t.choose(t.test(less, a, b), b, a);
    // The last of these positions that holds a one, or -1.
    let last_set = |a: Term, positions: &mut dyn Iterator<Item = u32>| {
        positions
            .fold(t.bits(width, u64::MAX), |rest, at| t.choose(t.is(bit(t, a, at), 1), t.bits(width, at.into()), rest))
    };
    Some(Number::defined(match (op, x) {
        (G::SMin | G::UMin, &[a, b]) => minimum(a, b),
        (G::SMax | G::UMax, &[a, b]) => maximum(a, b),
        (G::SClamp | G::UClamp, &[a, low, high]) => {
            return Some(Number { term: minimum(maximum(a, low), high), undefined: t.test(less, high, low) });
        }
        (G::SAbs, &[a]) => t.choose(t.has_top_bit(a), t.apply("bvneg", &[a]), a),
        (G::SSign, &[a]) => {
            t.choose(t.has_top_bit(a), t.bits(width, u64::MAX), t.choose(t.is(a, 0), a, t.bits(width, 1)))
        }
        (G::FindILsb, &[a]) => last_set(a, &mut (0..t.width(a)).rev()),
        (G::FindUMsb, &[a]) => last_set(a, &mut (0..t.width(a))),
        (G::FindSMsb, &[a]) => last_set(t.choose(t.has_top_bit(a), t.apply("bvnot", &[a]), a), &mut (0..t.width(a))),
        _ => return None,
    }))
}
