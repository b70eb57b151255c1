//! Float arithmetic.

use super::bitwise::factor;
use super::prelude::*;
use super::sum::{self, FLOATS};
use crate::analysis::Permissions;

pub const PRODUCTS: &[Op] = &[Op::FMul, Op::VectorTimesScalar];
const SCALINGS: &[Op] = &[Op::FMul, Op::VectorTimesScalar, Op::FDiv];

pub static RULES: &[Rule] = &[
    Rule {
        name: "float.add-zero",
        algebra: "x + 0 = x - 0 = x",
        on: &[Op::FAdd, Op::FSub],
        sees: &[ZERO],
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x; float r = FAdd x 0.0",
        apply: |s| ensure(s.is_real(s.b, 0.0)).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "float.times-one",
        algebra: "x * 1 = x / 1 = x",
        on: &[Op::FMul, Op::VectorTimesScalar, Op::FDiv, Op::MatrixTimesScalar],
        sees: &[CONSTANT],
        needs: NOT_NAN,
        example: "vec3 v; vec3 r = VectorTimesScalar v 1.0",
        apply: |s| match s.op {
            Op::VectorTimesScalar if s.is_real(s.a, 1.0) => s.broadcast(s.b).and_then(|splat| s.replace(splat)),
            _ => ensure(s.is_real(s.b, 1.0)).and_then(|()| s.replace(s.a)),
        },
    },
    Rule {
        name: "float.times-zero",
        algebra: "x * 0 = 0 / x = dot(x, 0) = 0",
        on: &[Op::FMul, Op::VectorTimesScalar, Op::FDiv, Op::Dot, Op::MatrixTimesVector, Op::VectorTimesMatrix],
        sees: &[ZERO],
        needs: FINITE.union(NO_SIGNED_ZERO),
        example: "float x; float r = FMul x 0.0",
        apply: |s| {
            ensure(s.is_real(s.a, 0.0) || (s.op != Op::FDiv && s.is_real(s.b, 0.0))).and_then(|()| s.constant(0))
        },
    },
    Rule {
        name: "float.subtract-self",
        algebra: "x - x = 0",
        on: &[Op::FSub],
        sees: &[SAME],
        needs: FINITE,
        example: "float x; float r = FSub x x",
        apply: |s| ensure(s.a == s.b).and_then(|()| s.constant(0)),
    },
    Rule {
        name: "float.negation",
        algebra: "0 - x = x * -1 = x / -1 = -x",
        on: &[Op::FSub, Op::FMul, Op::VectorTimesScalar, Op::FDiv],
        sees: &[CONSTANT],
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x; float r = FMul x -1.0",
        apply: |s| {
            let (constant, value, x) = if s.op == Op::FSub { (s.a, 0.0, s.b) } else { (s.b, -1.0, s.a) };
            ensure(s.is_real(constant, value))?;
            s.rewrite(Op::FNegate, &[x])
        },
    },
    Rule {
        name: "float.negate-twice",
        algebra: "-(-x) = x",
        on: &[Op::FNegate],
        sees: &[Op::FNegate],
        needs: ALWAYS,
        example: "float x; float n = FNegate x; float r = FNegate n",
        apply: |s| s.of(s.a, Op::FNegate).and_then(|[x]| s.replace(x)),
    },
    Rule {
        name: "float.negate-difference",
        algebra: "-(x - y) = y - x, and -(x + k) = -k - x",
        on: &[Op::FNegate],
        sees: &[Op::FSub, Op::FAdd],
        needs: NO_SIGNED_ZERO,
        example: "float x y; float d = FSub x y; float r = FNegate d",
        apply: |s| {
            if let Some([x, y]) = s.sole(s.a, Op::FSub) {
                return s.rewrite(Op::FSub, &[y, x]);
            }
            let [x, k] = s.with_constant(s.a, Op::FAdd).filter(|_| s.is_sole(s.a))?;
            let negated = s.compute(Op::FNegate, s.ty, &[k])?;
            s.rewrite(Op::FSub, &[negated, x])
        },
    },
    Rule {
        name: "float.negate-product",
        algebra: "-(x * k) = x * -k, and -(x * -y) = x * y",
        on: &[Op::FNegate],
        sees: SCALINGS,
        needs: NOT_NAN,
        example: "float x; float t = FMul x 3.0; float r = FNegate t",
        apply: |s| {
            let op = Some(s.m.op(s.a)).filter(|op| SCALINGS.contains(op))?;
            let mut args: [Id; 2] = s.sole(s.a, op)?;
            let index = args.iter().position(|&arg| is_easily_negated(s, arg))?;
            args[index] = negated(s, args[index])?;
            s.rewrite(op, &args)
        },
    },
    Rule {
        name: "float.product-of-negations",
        algebra: "-x * -y = x * y, and -x * k = x * -k",
        on: &[Op::FMul, Op::VectorTimesScalar, Op::FDiv, Op::Dot],
        sees: &[Op::FNegate],
        needs: NOT_NAN,
        example: "float x; float n = FNegate x; float r = FMul n 3.0",
        apply: |s| {
            ensure(s.m.op(s.a) == Op::FNegate || s.m.op(s.b) == Op::FNegate)?;
            ensure(is_easily_negated(s, s.a) && is_easily_negated(s, s.b))?;
            let args = [negated(s, s.a)?, negated(s, s.b)?];
            s.rewrite(s.op, &args)
        },
    },
    Rule {
        name: "float.add-negation",
        algebra: "x + -y = x - y, and x - -y = x + y",
        on: &[Op::FAdd, Op::FSub],
        sees: &[Op::FNegate],
        needs: NOT_NAN,
        example: "float x y; float n = FNegate y; float r = FAdd x n",
        apply: |s| sum::add_negation(s, &FLOATS),
    },
    Rule {
        name: "float.cancel",
        algebra: "(x + y) - y = (x - y) + y = x, and the like",
        on: &[Op::FAdd, Op::FSub],
        sees: &[Op::FAdd, Op::FSub],
        needs: REASSOCIATE.union(FINITE),
        example: "float x y; float t = FAdd x y; float r = FSub t y",
        apply: |s| sum::cancel(s, &FLOATS),
    },
    Rule {
        name: "float.add-constants",
        algebra: "(x + j) + k = x + (j + k), with any signs",
        on: &[Op::FAdd, Op::FSub],
        sees: &[CONSTANT],
        needs: REASSOCIATE,
        example: "float x; float t = FSub 1.0 x; float r = FAdd t 2.5",
        apply: |s| sum::add_constants(s, &FLOATS),
    },
    Rule {
        name: "float.gather-constants",
        algebra: "(x + j) + (y + k) = (x + y) + (j + k)",
        on: &[Op::FAdd, Op::FSub],
        sees: &[Op::FAdd, Op::FSub],
        needs: REASSOCIATE,
        example: "float x y; float t = FAdd x 1.0; float u = FAdd y 2.0; float r = FAdd t u",
        apply: |s| sum::gather_constants(s, &FLOATS),
    },
    Rule {
        name: "float.divide-by-constant",
        algebra: "x / k = x * (1 / k)",
        on: &[Op::FDiv],
        sees: &[CONSTANT],
        needs: Permissions::RECIPROCAL,
        example: "float x; float r = FDiv x 4.0",
        apply: |s| {
            ensure(s.is_constant(s.b))?;
            let (float, divisors) = (s.float_of(s.b)?, s.m.constant_lanes(s.b)?);
            let reciprocals: crate::ir::Lanes =
                divisors.iter().map(|&lane| float.nearest(1.0 / float.real(lane))).collect();
            ensure(reciprocals.iter().all(|&lane| float.real(lane).is_normal() && !float.is_subnormal(lane)))?;
            let factor = s.literal(s.ty, &reciprocals)?;
            s.rewrite(Op::FMul, &[s.a, factor])
        },
    },
    Rule {
        name: "float.multiply-constants",
        algebra: "(x * j) * k = x * (j * k), and (j / x) * k = (j * k) / x",
        on: PRODUCTS,
        sees: SCALINGS,
        needs: REASSOCIATE,
        example: "float x; float t = FMul x 3.0; float r = FMul t 0.5",
        apply: |s| {
            ensure(s.is_constant(s.b))?;
            if let Some([j, x]) = s.sole(s.a, Op::FDiv) {
                let numerator = constant_product(s, j, s.b)?;
                return s.rewrite(Op::FDiv, &[numerator, x]);
            }
            let [x, j] = scaled(s, s.a)?;
            let constant = constant_product(s, j, s.b)?;
            multiply(s, x, constant)
        },
    },
    Rule {
        name: "float.gather-factors",
        algebra: "(x * j) * (y * k) = (x * y) * (j * k), and (x * j) * y * k likewise",
        on: PRODUCTS,
        sees: PRODUCTS,
        needs: REASSOCIATE,
        example: "float x y; float t = FMul x 3.0; float u = FMul y 0.5; float r = FMul t u",
        apply: |s| {
            ensure(s.is_sole(s.a))?;
            let ([x, j], [y, k]) = if s.is_constant(s.b) {
                let [p, q] = product(s, s.a)?;
                let (first, y) = [(p, q), (q, p)]
                    .into_iter()
                    .find_map(|(p, q)| Some((scaled(s, p).filter(|_| s.is_sole(p))?, q)))?;
                (first, [y, s.b])
            } else {
                ensure(s.is_sole(s.b))?;
                (scaled(s, s.a)?, scaled(s, s.b)?)
            };
            let constant = constant_product(s, j, k)?;
            let (op, args) = product_of(s, x, y);
            let both = s.emit(op, s.m.ty(args[0]), &args)?;
            multiply(s, both, constant)
        },
    },
    Rule {
        name: "float.times-reciprocal",
        algebra: "x * (1 / y) = x / y",
        on: &[Op::FMul],
        sees: &[Op::FDiv],
        needs: Permissions::RECIPROCAL,
        example: "float x y; float i = FDiv 1.0 y; float r = FMul x i",
        apply: |s| {
            let [_, y] = s.sole(s.b, Op::FDiv).filter(|&[one, _]| s.is_real(one, 1.0))?;
            s.rewrite(Op::FDiv, &[s.a, y])
        },
    },
    Rule {
        name: "float.offset-through-scale",
        algebra: "(x * i + j) * k = x * (i * k) + j * k",
        on: PRODUCTS,
        sees: &[Op::FAdd, Op::FSub],
        needs: REASSOCIATE,
        example: "float x; float t = FMul x 2.0; float u = FAdd t 1.0; float r = FMul u 3.0",
        apply: |s| {
            ensure(s.is_constant(s.b) && s.is_sole(s.a))?;
            let op = Some(s.m.op(s.a)).filter(|op| matches!(*op, Op::FAdd | Op::FSub))?;
            let [term, j] = s.with_constant(s.a, op)?;
            let [x, i] = scaled(s, term).filter(|_| s.is_sole(term))?;
            let (scale, offset) = (constant_product(s, i, s.b)?, constant_product(s, j, s.b)?);
            let (multiply, args) = product_of(s, x, scale);
            let term = s.emit(multiply, s.ty, &args)?;
            s.rewrite(op, &[term, offset])
        },
    },
    Rule {
        name: "float.common-factor",
        algebra: "x * y + x * z = x * (y + z)",
        on: &[Op::FAdd, Op::FSub],
        sees: PRODUCTS,
        needs: REASSOCIATE.union(FINITE),
        example: "vec3 v w; float t; vec3 a = VectorTimesScalar v t; vec3 b = VectorTimesScalar w t; vec3 r = FAdd a b",
        apply: |s| {
            let Some([v, t]) = s.sole(s.a, Op::VectorTimesScalar) else { return factor(s, Op::FMul) };
            let [w, u] = s.sole(s.b, Op::VectorTimesScalar)?;
            let args = match (v == w, t == u) {
                (true, _) => [v, s.emit(s.op, s.m.ty(t), &[t, u])?],
                (_, true) => [s.emit(s.op, s.ty, &[v, w])?, t],
                _ => return None,
            };
            s.rewrite(Op::VectorTimesScalar, &args)
        },
    },
    Rule {
        name: "float.dot-with-axis",
        algebra: "dot(v, {0, 1, 0}) = v[1]",
        on: &[Op::Dot],
        sees: &[CONSTANT],
        needs: FINITE.union(NO_SIGNED_ZERO),
        example: "vec3 v; float r = Dot v vec3(0.0,1.0,0.0)",
        apply: |s| {
            ensure(s.is_constant(s.b) && s.shape_of(s.b)?.scalar_type == s.ty)?;
            let (lanes, one) = (s.m.constant_lanes(s.b)?, s.float_of(s.b)?.nearest(1.0));
            let lane = lanes.iter().position(|&lane| lane == one)?;
            ensure(lanes.iter().filter(|&&lane| lane != 0).count() == 1)?;
            s.rewrite_indexed(Op::CompositeExtract, &[s.a], &[lane as u32])
        },
    },
];

fn is_easily_negated(s: &Site, id: Id) -> bool {
    s.is_constant(id) || s.m.op(id) == Op::FNegate
}

/// `-id`, without a new instruction.
pub fn negated(s: &mut Site, id: Id) -> Option<Id> {
    if s.is_constant(id) { s.compute(Op::FNegate, s.m.ty(id), &[id]) } else { s.of(id, Op::FNegate).map(|[x]| x) }
}

/// The factors of either kind of product.
pub fn product(s: &mut Site, id: Id) -> Option<[Id; 2]> {
    let op = s.m.op(id);
    ensure(PRODUCTS.contains(&op))?;
    s.of(id, op)
}

/// `id` as a value and a constant factor, either of which may be a scalar.
pub fn scaled(s: &mut Site, id: Id) -> Option<[Id; 2]> {
    let [x, y] = product(s, id)?;
    if s.is_constant(y) { Some([x, y]) } else { s.is_constant(x).then_some([y, x]) }
}

/// The operation that multiplies two scalars or vectors, with the wider first.
fn product_of(s: &Site, x: Id, y: Id) -> (Op, [Id; 2]) {
    match s.lanes_of(x).cmp(&s.lanes_of(y)) {
        std::cmp::Ordering::Equal => (Op::FMul, [x, y]),
        std::cmp::Ordering::Greater => (Op::VectorTimesScalar, [x, y]),
        std::cmp::Ordering::Less => (Op::VectorTimesScalar, [y, x]),
    }
}

fn constant_product(s: &mut Site, j: Id, k: Id) -> Option<Id> {
    let (op, args) = product_of(s, j, k);
    s.compute(op, s.m.ty(args[0]), &args)
}

fn multiply(s: &mut Site, x: Id, y: Id) -> Option<Fired> {
    let (op, args) = product_of(s, x, y);
    s.rewrite(op, &args)
}
