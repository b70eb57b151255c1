//! Arithmetic that is really one extended instruction.

use std::f64::consts::PI;

use super::float::{PRODUCTS, product, scaled};
use super::operation::{mirrored, opposite};
use super::prelude::*;

pub static RULES: &[Rule] = &[
    Rule {
        name: "idiom.faceforward",
        algebra: "select(dot(I, Ng) < 0, N, -N) = FaceForward(N, I, Ng)",
        on: &[Op::Select],
        sees: &[Op::FNegate, Op::FSub, CONSTANT],
        needs: TRANSFORM.union(NOT_NAN).union(NO_SIGNED_ZERO),
        example: "vec3 n i g; float d = Dot i g; bool c = FOrdLessThan d 0.0; bvec3 b = CompositeConstruct c c c; \
            vec3 m = FNegate n; vec3 r = Select b n m",
        apply: |s| {
            let Choice { low: dot, high: zero, then: normal, otherwise, is_strict } = choice(s, false)?;
            let is_flipped = |s: &mut Site, n, m| is_negation(s, m, n) || is_negation(s, n, m);
            ensure(is_flipped(s, normal, otherwise))?;
            let multiply = if s.lanes_of(s.id) == 1 { Op::FMul } else { Op::Dot };
            let [incident, reference] = s.of(dot, multiply).filter(|&[incident, _]| s.m.ty(incident) == s.ty)?;
            s.require(s.is_real(zero, 0.0), "the product is not compared with zero")?;
            s.require(is_strict, "FaceForward flips N when the product is zero, and this does not")?;
            s.rewrite(ext::FaceForward, &[normal, incident, reference])
        },
    },
    Rule {
        name: "idiom.distance",
        algebra: "length(x - y) = Distance(x, y)",
        on: &[ext::Length],
        sees: &[Op::FSub],
        needs: TRANSFORM,
        example: "vec3 x y; vec3 d = FSub x y; float r = Length d",
        apply: |s| s.of::<2>(s.a, Op::FSub).and_then(|ends| s.rewrite(ext::Distance, &ends)),
    },
    Rule {
        name: "idiom.degrees",
        algebra: "x * (180 / pi) = Degrees(x)",
        on: PRODUCTS,
        sees: &[CONSTANT],
        needs: TRANSFORM,
        example: "float x; float r = FMul x 57.2957802",
        apply: |s| change_unit(s, 180.0 / PI, ext::Degrees),
    },
    Rule {
        name: "idiom.radians",
        algebra: "x * (pi / 180) = Radians(x)",
        on: PRODUCTS,
        sees: &[CONSTANT],
        needs: TRANSFORM,
        example: "vec2 v; vec2 r = VectorTimesScalar v 0.0174532924",
        apply: |s| change_unit(s, PI / 180.0, ext::Radians),
    },
    Rule {
        name: "idiom.length",
        algebra: "sqrt(dot(v, v)) = Length(v)",
        on: &[ext::Sqrt],
        sees: &[Op::Dot],
        needs: TRANSFORM,
        example: "vec3 v; float d = Dot v v; float r = Sqrt d",
        apply: |s| {
            let [v, _] = s.sole(s.a, Op::Dot).filter(|&[v, w]| v == w && s.float_of(v) == s.float_of(s.id))?;
            s.rewrite(ext::Length, &[v])
        },
    },
    Rule {
        name: "idiom.inverse-sqrt",
        algebra: "1 / sqrt(x) = InverseSqrt(x)",
        on: &[Op::FDiv],
        sees: &[ext::Sqrt],
        needs: REAL_ALGEBRA.union(FINITE),
        example: "float x; float q = Sqrt x; float r = FDiv 1.0 q",
        apply: |s| {
            ensure(s.is_real(s.a, 1.0))?;
            s.of::<1>(s.b, ext::Sqrt).and_then(|x| s.rewrite(ext::InverseSqrt, &x))
        },
    },
    Rule {
        name: "idiom.normalize",
        algebra: "v / length(v) = v * inversesqrt(dot(v, v)) = Normalize(v)",
        on: &[Op::FDiv, Op::VectorTimesScalar],
        sees: &[Op::CompositeConstruct, ext::InverseSqrt, Op::FDiv],
        needs: REAL_ALGEBRA.union(FINITE),
        example: "vec3 v; float l = Length v; vec3 w = CompositeConstruct l l l; vec3 r = FDiv v w",
        apply: |s| {
            if s.op == Op::FDiv {
                is_length(s, s.splat(s.b)?, s.a)?;
            } else if let Some([square]) = s.sole(s.b, ext::InverseSqrt) {
                ensure(s.of(square, Op::Dot)? == [s.a, s.a])?;
            } else {
                let [_, length] = s.of(s.b, Op::FDiv).filter(|&[one, _]| s.is_real(one, 1.0))?;
                is_length(s, length, s.a)?;
            }
            s.rewrite(ext::Normalize, &[s.a])
        },
    },
    Rule {
        name: "idiom.reflect",
        algebra: "I - N * (2 * dot(N, I)) = Reflect(I, N)",
        on: &[Op::FSub],
        sees: &[Op::VectorTimesScalar],
        needs: REAL_ALGEBRA,
        example: "vec3 i n; float d = Dot n i; float t = FMul d 2.0; vec3 v = VectorTimesScalar n t; vec3 r = FSub i v",
        apply: |s| {
            let normal = mirror_normal(s, s.b, s.a)?;
            s.rewrite(ext::Reflect, &[s.a, normal])
        },
    },
    Rule {
        name: "idiom.mix",
        algebra: "x + (y - x) * t = x * (1 - t) + y * t = FMix(x, y, t)",
        on: &[Op::FAdd],
        sees: PRODUCTS,
        needs: REAL_ALGEBRA.union(FINITE),
        example: "float x y t; float d = FSub y x; float p = FMul d t; float r = FAdd x p",
        apply: |s| {
            let [p, q] = product(s, s.b).filter(|_| s.is_sole(s.b))?;
            let [x, y, t] = [[p, q], [q, p]].into_iter().find_map(|[value, t]| {
                ensure(s.m.ty(value) == s.ty)?;
                if s.m.op(value) == Op::FSub && s.m.right(value) == s.a {
                    return s.sole(value, Op::FSub).map(|[y, x]| [x, y, t]);
                }
                let [u, v] = product(s, s.a).filter(|_| s.is_sole(s.a))?;
                [[u, v], [v, u]].into_iter().find_map(|[x, rest]| {
                    let [one, weight] = s.of(rest, Op::FSub)?;
                    (weight == t && s.is_real(one, 1.0) && s.m.ty(x) == s.ty).then_some([x, value, t])
                })
            })?;
            s.permit_operation(ext::FMix, s.ty, &[x, y])?;
            let t = s.broadcast(t)?;
            s.rewrite(ext::FMix, &[x, y, t])
        },
    },
    Rule {
        name: "idiom.fract",
        algebra: "x - floor(x) = Fract(x)",
        on: &[Op::FSub],
        sees: &[ext::Floor],
        needs: TRANSFORM,
        example: "float x; float f = Floor x; float r = FSub x f",
        apply: |s| ensure(s.sole(s.b, ext::Floor)? == [s.a]).and_then(|()| s.rewrite(ext::Fract, &[s.a])),
    },
    Rule {
        name: "idiom.float-min-max",
        algebra: "select(x < y, x, y) = FMin(x, y), and select(x < y, y, x) = FMax(x, y)",
        on: &[Op::Select],
        sees: ANYTHING,
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x y; bool c = FOrdLessThan x y; float r = Select c x y",
        apply: |s| {
            let choice = choice(s, false)?;
            choice.extreme(s, [ext::FMin, ext::FMax])
        },
    },
    Rule {
        name: "idiom.integer-min-max",
        algebra: "select(x < y, x, y) = min(x, y), and select(x < y, y, x) = max(x, y)",
        on: &[Op::Select],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "int x z; int y = BitwiseAnd z 7; bool c = SGreaterThan x y; int r = Select c x y",
        apply: |s| {
            let is_signed =
                matches!(s.m.op(s.a), Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual);
            ensure(s.lanes_of(s.a) == s.lanes_of(s.id) && s.splat(s.a).is_none())?;
            let choice = choice(s, true)?;
            choice.extreme(s, if is_signed { [ext::SMin, ext::SMax] } else { [ext::UMin, ext::UMax] })
        },
    },
    Rule {
        name: "idiom.abs",
        algebra: "select(x < 0, -x, x) = max(x, -x) = FAbs(x)",
        on: &[Op::Select, ext::FMax],
        sees: &[Op::FNegate, Op::FSub],
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x; bool c = FOrdLessThan x 0.0; float n = FNegate x; float r = Select c n x",
        apply: |s| {
            let (x, negation) = if s.op == ext::FMax {
                (s.a, s.b)
            } else {
                match choice(s, false)? {
                    Choice { low, high, then, otherwise, .. } if low == otherwise && s.is_real(high, 0.0) => {
                        (low, then)
                    }
                    Choice { low, high, then, otherwise, .. } if high == then && s.is_real(low, 0.0) => {
                        (high, otherwise)
                    }
                    _ => return None,
                }
            };
            ensure(is_negation(s, negation, x))?;
            s.rewrite(ext::FAbs, &[x])
        },
    },
    Rule {
        name: "idiom.integer-abs",
        algebra: "select(x < 0, -x, x) = SAbs(x)",
        on: &[Op::Select],
        sees: &[Op::SNegate],
        needs: ALWAYS,
        example: "int y; int x = BitwiseXor y 7; bool c = SLessThan x 0; int n = SNegate x; int r = Select c n x",
        apply: |s| {
            let [x, zero] = s.of(s.a, Op::SLessThan)?;
            ensure(x == s.c && s.is_zero(zero) && s.of(s.b, Op::SNegate)? == [x])?;
            s.rewrite(ext::SAbs, &[x])
        },
    },
    Rule {
        name: "idiom.step",
        algebra: "select(x < edge, 0, 1) = Step(edge, x)",
        on: &[Op::Select],
        sees: &[ZERO],
        needs: NOT_NAN,
        example: "float x edge; bool c = FOrdLessThan x edge; float r = Select c 0.0 1.0",
        apply: |s| {
            ensure(s.is_constant(s.b) && s.is_constant(s.c) && s.is_sole(s.a))?;
            let Choice { low, high, then, otherwise, is_strict } = choice(s, false)?;
            let (args, zero, one) =
                if is_strict { ([high, low], then, otherwise) } else { ([low, high], otherwise, then) };
            ensure(s.is_zero(zero) && s.is_real(one, 1.0) && s.m.ty(low) == s.ty)?;
            s.rewrite(ext::Step, &args)
        },
    },
    Rule {
        name: "idiom.float-clamp",
        algebra: "min(max(x, j), k) = max(min(x, k), j) = FClamp(x, j, k), for constants j <= k",
        on: &[ext::FMin, ext::FMax, ext::NMin, ext::NMax],
        sees: &[ext::FMin, ext::FMax, ext::NMin, ext::NMax],
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x; float m = FMax x 0.0; float r = FMin m 1.0",
        apply: |s| match s.op {
            ext::FMin | ext::FMax => clamp(s, [ext::FMin, ext::FMax, ext::FClamp], Op::FOrdLessThanEqual),
            _ => clamp(s, [ext::NMin, ext::NMax, ext::NClamp], Op::FOrdLessThanEqual),
        },
    },
    Rule {
        name: "idiom.integer-clamp",
        algebra: "min(max(x, j), k) = max(min(x, k), j) = clamp(x, j, k), for constants j <= k",
        on: &[ext::SMin, ext::SMax, ext::UMin, ext::UMax],
        sees: &[CONSTANT],
        needs: ALWAYS,
        example: "int x; int m = SMax x 0; int r = SMin m 255",
        apply: |s| match s.op {
            ext::SMin | ext::SMax => clamp(s, [ext::SMin, ext::SMax, ext::SClamp], Op::SLessThanEqual),
            _ => clamp(s, [ext::UMin, ext::UMax, ext::UClamp], Op::ULessThanEqual),
        },
    },
];

/// A select, read as `low < high ? then : otherwise`. For floats it takes no notice of NaN.
struct Choice {
    low: Id,
    high: Id,
    then: Id,
    otherwise: Id,
    /// `<`, not `<=`. It is `<=` only if the arms were written that way round.
    is_strict: bool,
}

fn choice(s: &mut Site, of_integers: bool) -> Option<Choice> {
    let condition = s.splat(s.a).unwrap_or(s.a);
    let op = s.m.op(condition);
    let (is_less, is_strict) =
        order(op).map(|is_strict| (true, is_strict)).or_else(|| Some((false, order(mirrored(op)?)?)))?;
    let [x, y] = s.of(condition, op)?;
    ensure(s.float_of(x).is_none() == of_integers && opposite(op).is_some())?;
    let (low, high) = if is_less { (x, y) } else { (y, x) };
    // `0 <= d ? b : c` is `d < 0 ? c : b`.
    Some(if !is_strict && s.is_constant(low) {
        Choice { low: high, high: low, then: s.c, otherwise: s.b, is_strict: true }
    } else {
        Choice { low, high, then: s.b, otherwise: s.c, is_strict }
    })
}

/// For a less-than of any kind, whether it is strict.
fn order(op: Op) -> Option<bool> {
    match op {
        Op::FOrdLessThan | Op::FUnordLessThan | Op::SLessThan | Op::ULessThan => Some(true),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual | Op::SLessThanEqual | Op::ULessThanEqual => Some(false),
        _ => None,
    }
}

impl Choice {
    fn extreme(&self, s: &mut Site, [min, max]: [Op; 2]) -> Option<Fired> {
        let arms = [self.then, self.otherwise];
        ensure(arms == [self.low, self.high] || arms == [self.high, self.low])?;
        s.rewrite(if self.then == self.low { min } else { max }, &arms)
    }
}

/// Whether `id` is `-x` or `0 - x`.
fn is_negation(s: &mut Site, id: Id, x: Id) -> bool {
    s.of(id, Op::FNegate) == Some([x])
        || s.of(id, Op::FSub).is_some_and(|[zero, value]| value == x && s.is_real(zero, 0.0))
        || (s.is_constant(id)
            && s.float_of(id).zip(s.m.constant_lanes(id).zip(s.m.constant_lanes(x))).is_some_and(
                |(float, (first, second))| first.iter().zip(&second).all(|(&a, &b)| float.real(a) == -float.real(b)),
            ))
}

fn change_unit(s: &mut Site, factor: f64, op: Op) -> Option<Fired> {
    let (bits, exact) = (s.bits(s.b)?, s.float_of(s.b)?.nearest(factor));
    ensure(bits.abs_diff(exact) <= 4)?;
    s.require(bits == exact, "the constant is not that number rounded to the type")?;
    s.rewrite(op, &[s.a])
}

fn is_length(s: &mut Site, id: Id, vector: Id) -> Option<()> {
    match s.of::<2>(id, ext::Distance) {
        Some(ends) => ensure(s.of(vector, Op::FSub)? == ends),
        None => ensure(s.of(id, ext::Length)? == [vector]),
    }
}

/// `N`, if `id` is `2 * dot(N, incident) * N` with its factors in any order.
fn mirror_normal(s: &mut Site, id: Id, incident: Id) -> Option<Id> {
    let [mut normal, mut dot] = s.sole(id, Op::VectorTimesScalar)?;
    if s.is_real(dot, 2.0) {
        [normal, dot] = s.of(normal, Op::VectorTimesScalar)?;
    } else {
        let doubled = if s.m.op(dot) == Op::Dot { &mut normal } else { &mut dot };
        *doubled = scaled(s, *doubled).filter(|&[_, two]| s.is_real(two, 2.0))?[0];
    }
    (s.is_sole(dot) && s.partner(dot, Op::Dot, normal)? == incident).then_some(normal)
}

fn clamp(s: &mut Site, [min, max, clamp]: [Op; 3], at_most: Op) -> Option<Fired> {
    ensure(s.is_constant(s.b) && s.is_sole(s.a))?;
    let [x, inner] = s.with_constant(s.a, if s.op == min { max } else { min })?;
    let (low, high) = if s.op == min { (inner, s.b) } else { (s.b, inner) };
    ensure(s.holds(at_most, low, high)? && s.m.ty(x) == s.ty && s.m.ty(inner) == s.ty && s.m.ty(s.b) == s.ty)?;
    s.rewrite(clamp, &[x, low, high])
}
