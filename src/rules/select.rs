//! Selects.

use super::logic::{is_freely_negated, negation};
use super::operation::{LANEWISE, is_lanewise, mirrored};
use super::prelude::*;
use crate::grammar::Version;
use crate::ir::Scalar;

pub static RULES: &[Rule] = &[
    Rule {
        name: "select.constant-condition",
        algebra: "select(true, x, y) = x; lanes that differ make a shuffle",
        on: &[Op::Select],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "vec2 v w; vec2 r = Select bvec2(true,false) v w",
        apply: |s| {
            ensure(s.is_constant(s.a))?;
            if let Some(condition) = s.bits(s.a) {
                return s.replace(if condition == 1 { s.b } else { s.c });
            }
            let lanes = s.m.constant_lanes(s.a)?;
            let picks: Vec<u32> = (0..)
                .zip(&lanes)
                .map(|(lane, &holds)| lane + if holds == 1 { 0 } else { lanes.len() as u32 })
                .collect();
            s.rewrite_indexed(Op::VectorShuffle, &[s.b, s.c], &picks)
        },
    },
    Rule {
        name: "select.same-arms",
        algebra: "select(p, x, x) = select(p, x, undefined) = x",
        on: &[Op::Select],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x; bool p = FOrdLessThan x 1.0; float r = Select p x x",
        apply: |s| match (s.m.is_undef(s.b), s.b == s.c || s.m.is_undef(s.c)) {
            (_, true) => s.replace(s.b),
            (true, _) => s.replace(s.c),
            _ => None,
        },
    },
    Rule {
        name: "select.negated-condition",
        algebra: "select(!p, x, y) = select(p, y, x)",
        on: &[Op::Select],
        sees: &[Op::LogicalNot],
        needs: ALWAYS,
        example: "float x y; bool p = IsNan x; bool n = LogicalNot p; float r = Select n x y",
        apply: |s| s.of(s.a, Op::LogicalNot).and_then(|[p]| s.rewrite(Op::Select, &[p, s.c, s.b])),
    },
    Rule {
        name: "select.scalar-condition",
        algebra: "select({p, p}, v, w) = select(p, v, w), from SPIR-V 1.4",
        on: &[Op::Select],
        sees: &[Op::CompositeConstruct],
        needs: ALWAYS,
        example: "float x; vec2 v w; bool p = IsNan x; bvec2 both = CompositeConstruct p p; vec2 r = Select both v w",
        apply: |s| {
            let condition = s.splat(s.a).filter(|_| s.m.header.version >= Version::V1_4)?;
            s.rewrite(Op::Select, &[condition, s.b, s.c])
        },
    },
    Rule {
        name: "select.of-booleans",
        algebra: "select(p, q, false) = p && q, select(p, true, q) = p || q, and the like",
        on: &[Op::Select],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x y; bool p = FOrdLessThan x 1.0; bool q = FOrdLessThan y 1.0; bool r = Select p q false",
        apply: |s| {
            ensure(s.shape?.scalar == Scalar::Bool && s.m.ty(s.a) == s.ty)?;
            let known = |arm: Id, if_condition: u64| if arm == s.a { Some(if_condition) } else { s.bits(arm) };
            let (op, other) = match (known(s.b, 1), known(s.c, 0)) {
                (Some(0), Some(1)) => return s.rewrite(Op::LogicalNot, &[s.a]),
                (Some(1), _) => return s.rewrite(Op::LogicalOr, &[s.a, s.c]),
                (_, Some(0)) => return s.rewrite(Op::LogicalAnd, &[s.a, s.b]),
                (Some(_), _) => (Op::LogicalAnd, s.c),
                (_, Some(_)) => (Op::LogicalOr, s.b),
                _ => return None,
            };
            ensure(is_freely_negated(s, s.a))?;
            let unless = negation(s, s.a)?;
            s.rewrite(op, &[unless, other])
        },
    },
    Rule {
        name: "select.same-condition",
        algebra: "select(p, select(p, x, y), z) = select(p, x, z)",
        on: &[Op::Select],
        sees: &[Op::Select],
        needs: ALWAYS,
        example: "float x y z; bool p = IsNan x; float t = Select p x y; float r = Select p t z",
        apply: |s| {
            let (condition, then, otherwise) = (s.a, s.b, s.c);
            let mut decided = |arm, index: usize| {
                s.of::<3>(arm, Op::Select).filter(|inner| inner[0] == condition).map_or(arm, |inner| inner[index])
            };
            let args = [condition, decided(then, 1), decided(otherwise, 2)];
            ensure(args[1..] != [then, otherwise])?;
            s.rewrite(Op::Select, &args)
        },
    },
    Rule {
        name: "select.of-equals",
        algebra: "select(x == y, x, y) = y, for integers",
        on: &[Op::Select],
        sees: &[Op::IEqual, Op::INotEqual],
        needs: ALWAYS,
        example: "int x y; bool p = IEqual x y; int r = Select p x y",
        apply: |s| {
            let op = Some(s.m.op(s.a)).filter(|op| matches!(*op, Op::IEqual | Op::INotEqual))?;
            ensure(s.partner(s.a, op, s.b)? == s.c)?;
            s.replace(if op == Op::IEqual { s.c } else { s.b })
        },
    },
    Rule {
        name: "select.operation-on-constants",
        algebra: "op(select(p, i, j), k) = select(p, op(i, k), op(j, k)), for constants",
        on: LANEWISE,
        sees: &[Op::Select],
        needs: ALWAYS,
        example: "float x; bool p = IsNan x; int i = Select p 1 0; bool r = INotEqual i 0",
        apply: |s| {
            ensure(
                s.m.op(s.a) == Op::Select
                    && s.op != Op::Select
                    && s.c.is_none()
                    && (s.b.is_none() || s.is_constant(s.b)),
            )?;
            let [condition, then, otherwise] = s.of(s.a, Op::Select)?;
            ensure(s.is_constant(then) && s.is_constant(otherwise) && is_lanewise(s.m, s.id))?;
            ensure(s.uses(s.a) == 1 || s.shape?.scalar == Scalar::Bool)?;
            let (select, id) = (s.a, s.id);
            let mut with =
                |arm| super::fold(s.m, s.floats, id, &|operand| if operand == select { arm } else { operand });
            let args = [condition, with(then)?, with(otherwise)?];
            s.rewrite(Op::Select, &args)
        },
    },
    Rule {
        name: "select.common-operation",
        algebra: "select(p, op(x, y), op(x, z)) = op(x, select(p, y, z))",
        on: &[Op::Select],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x y z; bool p = IsNan x; float a = FAdd x y; float b = FAdd x z; float r = Select p a b",
        apply: |s| {
            let op = s.op_of(s.b);
            ensure(
                op == s.op_of(s.c) && s.is_sole(s.b) && s.is_sole(s.c) && op != Op::Select && is_lanewise(s.m, s.b),
            )?;
            let (mut args, mut others) = (s.args(s.b), s.args(s.c));
            ensure(args.len() == others.len() && s.m.same_decorations(s.b, s.c))?;
            if mirrored(op) == Some(op) && args.len() > 1 && (args[0] == others[1] || args[1] == others[0]) {
                others.swap(0, 1);
            }
            let mut differing = (0..args.len()).filter(|&index| args[index] != others[index]);
            let index = differing.next().filter(|_| differing.next().is_none())?;
            let ty = s.m.ty(args[index]);
            // A division by a constant is much cheaper than one by a variable.
            let is_division = matches!(op, Op::FDiv | Op::FMod | Op::FRem | ext::Pow) && s.is_constant(args[index]);
            ensure(ty == s.m.ty(others[index]) && s.m.is_plain_data(ty) && !is_division)?;
            // The select has no float permissions of its own to give to the operation.
            ensure(!s.m.is_decorated(s.b, crate::grammar::Decoration::FPFastMathMode))?;
            s.absorb(s.b).and(s.absorb(s.c))?;
            s.permit_operation(op, s.ty, &args)?;
            args[index] = s.emit(Op::Select, ty, &[s.a, args[index], others[index]])?;
            s.rewrite(op, &args)
        },
    },
    Rule {
        name: "select.scaled-arm",
        algebra: "select(p, v * j, v * k) = v * select(p, j, k), for a vector v; a computed v alone counts as v * 1",
        on: &[Op::Select],
        sees: &[Op::VectorTimesScalar],
        needs: TRANSFORM,
        example: "float x; vec3 t u; vec3 v = FAdd t u; bool p = FOrdLessThan x 1.0; vec3 w = VectorTimesScalar v x; \
            bvec3 all = CompositeConstruct p p p; vec3 r = Select all w v",
        apply: |s| {
            // Whether a branch becomes a select depends on all that its arms do, which must not bear on the position.
            ensure(!s.floats.position().contains(s.id))?;
            let condition = if s.lanes_of(s.a) == 1 { s.a } else { s.splat(s.a)? };
            let (vector, factors) = match [s.b, s.c].map(|arm| s.sole::<2>(arm, Op::VectorTimesScalar)) {
                [Some([v, j]), Some([w, k])] if v == w => (v, [Some(j), Some(k)]),
                [Some([v, j]), _] if v == s.c && is_computed(s, v) => (v, [Some(j), None]),
                [_, Some([v, k])] if v == s.b && is_computed(s, v) => (v, [None, Some(k)]),
                _ => return None,
            };
            let ty = s.shape?.scalar_type;
            s.permit_operation(Op::VectorTimesScalar, s.ty, &[vector])?;
            let [j, k] = factors.map(|factor| factor.unwrap_or_else(|| super::float_constant(s.m, ty, 1.0)));
            let factor = s.emit(Op::Select, ty, &[condition, j, k])?;
            s.rewrite(Op::VectorTimesScalar, &[vector, factor])
        },
    },
];

/// What was only loaded or cast may be bits that a multiplication by one would flush or quiet.
fn is_computed(s: &Site, value: Id) -> bool {
    matches!(s.op_of(value), Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::MatrixTimesVector)
}
