//! Booleans.

use super::bitwise::{absorption, factor};
use super::operation::opposite;
use super::prelude::*;

const CONNECTIVES: &[Op] = &[Op::LogicalAnd, Op::LogicalOr];

pub static RULES: &[Rule] = &[
    Rule {
        name: "logic.constant-operand",
        algebra: "p && true = p || false = p, p && false = false, and p || true = true",
        on: CONNECTIVES,
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "float x; bool p = FOrdLessThan x 1.0; bool r = LogicalAnd p true",
        apply: |s| {
            let is_neutral = (s.bits(s.b)? == 1) == (s.op == Op::LogicalAnd);
            s.replace(if is_neutral { s.a } else { s.b })
        },
    },
    Rule {
        name: "logic.compare-with-constant",
        algebra: "(p == true) = (p != false) = p, and (p == false) = !p",
        on: &[Op::LogicalEqual, Op::LogicalNotEqual],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "float x; bool p = FOrdLessThan x 1.0; bool r = LogicalEqual p true",
        apply: |s| {
            let is_same = (s.bits(s.b)? == 1) == (s.op == Op::LogicalEqual);
            if is_same { s.replace(s.a) } else { s.rewrite(Op::LogicalNot, &[s.a]) }
        },
    },
    Rule {
        name: "logic.same-operands",
        algebra: "p && p = p || p = p, p && !p = false, and p || !p = true",
        on: CONNECTIVES,
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x; bool p = FOrdLessThan x 1.0; bool r = LogicalOr p p",
        apply: |s| {
            if s.a == s.b {
                return s.replace(s.a);
            }
            ensure(are_opposite(s, s.a, s.b))?;
            s.constant((s.op == Op::LogicalOr).into())
        },
    },
    Rule {
        name: "logic.absorption",
        algebra: "p && (p || q) = p || (p && q) = p, and p && (p && q) = p && q",
        on: CONNECTIVES,
        sees: CONNECTIVES,
        needs: ALWAYS,
        example: "float x y; bool p = FOrdLessThan x 1.0; bool q = FOrdLessThan y 1.0; bool o = LogicalOr p q; \
            bool r = LogicalAnd p o",
        apply: |s| absorption(s, dual(s.op)),
    },
    Rule {
        name: "logic.already-decided",
        algebra: "p || (!p && q) = p || q, and p && (!p || q) = p && q",
        on: CONNECTIVES,
        sees: CONNECTIVES,
        needs: ALWAYS,
        example: "int x y; bool p = IEqual x 1; bool n = INotEqual x 1; bool q = IEqual y 1; \
            bool a = LogicalAnd n q; bool r = LogicalOr p a",
        apply: |s| {
            let [x, y] = s.of(s.b, dual(s.op))?;
            let [_, q] = [[x, y], [y, x]]
                .into_iter()
                .find(|order| are_opposite(s, s.a, order[0]) || are_opposite(s, order[0], s.a))?;
            s.rewrite(s.op, &[s.a, q])
        },
    },
    Rule {
        name: "logic.common-operand",
        algebra: "(p && q) || (p && r) = p && (q || r), and its dual",
        on: CONNECTIVES,
        sees: CONNECTIVES,
        needs: ALWAYS,
        example: "int x y z; bool p = IEqual x 1; bool q = IEqual y 1; bool t = IEqual z 1; \
            bool a = LogicalAnd p q; bool b = LogicalAnd p t; bool r = LogicalOr a b",
        apply: |s| factor(s, dual(s.op)),
    },
    Rule {
        name: "logic.not",
        algebra: "!!p = p, and !(x < y) = (x >= y), which is unordered for floats",
        on: &[Op::LogicalNot],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "int x y; bool p = SLessThan x y; bool r = LogicalNot p",
        apply: |s| {
            if let Some([p]) = s.of(s.a, Op::LogicalNot) {
                return s.replace(p);
            }
            let op = s.m.op(s.a);
            let (inverse, args) = (opposite(op)?, s.of::<2>(s.a, op).filter(|_| s.uses(s.a) == 1)?);
            s.rewrite(inverse, &args)
        },
    },
    Rule {
        name: "logic.de-morgan",
        algebra: "!(p && q) = !p || !q, when both negations are free",
        on: &[Op::LogicalNot],
        sees: CONNECTIVES,
        needs: ALWAYS,
        example: "int x y; bool p = SLessThan x 1; bool q = SLessThan y 1; bool a = LogicalAnd p q; \
            bool r = LogicalNot a",
        apply: |s| {
            let op = Some(s.m.op(s.a)).filter(|op| CONNECTIVES.contains(op))?;
            let [p, q] = s.sole(s.a, op)?;
            ensure(is_freely_negated(s, p) && is_freely_negated(s, q))?;
            s.absorb(p).and(s.absorb(q))?;
            let args = [negation(s, p)?, negation(s, q)?];
            s.rewrite(dual(op), &args)
        },
    },
    Rule {
        name: "logic.both-negated",
        algebra: "!p && !q = !(p || q), and its dual",
        on: CONNECTIVES,
        sees: &[Op::LogicalNot],
        needs: ALWAYS,
        example: "float x y; bool p = IsNan x; bool q = IsNan y; bool a = LogicalNot p; bool b = LogicalNot q; \
            bool r = LogicalAnd a b",
        apply: |s| {
            let ([p], [q]) = (s.sole(s.a, Op::LogicalNot)?, s.sole(s.b, Op::LogicalNot)?);
            let either = s.emit(dual(s.op), s.ty, &[p, q])?;
            s.rewrite(Op::LogicalNot, &[either])
        },
    },
    Rule {
        name: "logic.reduce-splat",
        algebra: "any({p, p}) = all({p, p}) = p",
        on: &[Op::Any, Op::All],
        sees: &[Op::CompositeConstruct],
        needs: ALWAYS,
        example: "float x; bool p = FOrdLessThan x 1.0; bvec2 v = CompositeConstruct p p; bool r = Any v",
        apply: |s| s.splat(s.a).and_then(|p| s.replace(p)),
    },
];

fn dual(op: Op) -> Op {
    if op == Op::LogicalAnd { Op::LogicalOr } else { Op::LogicalAnd }
}

/// Whether `q` is `!p`.
fn are_opposite(s: &mut Site, p: Id, q: Id) -> bool {
    let op = s.m.op(p);
    s.of(q, Op::LogicalNot) == Some([p])
        || (opposite(op) == Some(s.m.op(q)) && s.m.args(p).eq(s.m.args(q)) && s.absorb(p).and(s.absorb(q)).is_some())
}

/// Whether [`negation`] leaves the number of instructions as it is.
pub fn is_freely_negated(s: &Site, p: Id) -> bool {
    s.m.op(p) == Op::LogicalNot || (s.is_sole(p) && opposite(s.m.op(p)).is_some())
}

pub fn negation(s: &mut Site, p: Id) -> Option<Id> {
    let op = s.m.op(p);
    let [x, y] = s.of(p, op)?;
    if op == Op::LogicalNot { Some(x) } else { s.emit(opposite(op)?, s.m.ty(p), &[x, y]) }
}
