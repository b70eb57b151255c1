//! Identities of the extended instructions.

use super::prelude::*;
use super::ranges::{Range, range};

const EXTREMES: &[Op] = &[ext::FMin, ext::FMax, ext::NMin, ext::NMax, ext::SMin, ext::SMax, ext::UMin, ext::UMax];
const ROUNDINGS: &[Op] = &[ext::Floor, ext::Ceil, ext::Trunc, ext::RoundEven];

pub static RULES: &[Rule] = &[
    Rule {
        name: "math.extreme-of-same",
        algebra: "min(x, x) = x, and min(x, min(x, y)) = min(x, y); likewise max",
        on: EXTREMES,
        sees: ANYTHING,
        needs: ALWAYS,
        example: "int x; int r = SMax x x",
        apply: |s| {
            ensure(s.a == s.b || s.partner(s.b, s.op, s.a).is_some())?;
            let is_float = s.float_of(s.id).is_some();
            ensure(!is_float || s.floats.permissions(s.m, s.id).contains(NOT_NAN | NO_SIGNED_ZERO))?;
            s.replace(s.b)
        },
    },
    Rule {
        name: "math.within-bound",
        algebra: "max(x, k) = x if x cannot be below k, and likewise min, clamp and abs",
        on: &[ext::FMax, ext::NMax, ext::FMin, ext::NMin, ext::FClamp, ext::NClamp, ext::FAbs],
        sees: ANYTHING,
        needs: NOT_NAN.union(NO_SIGNED_ZERO),
        example: "float x; float a = FAbs x; float r = FMax a 0.0",
        apply: |s| {
            let (least, most) = match s.op {
                ext::FMax | ext::NMax => (s.real(s.b)?, f64::INFINITY),
                ext::FMin | ext::NMin => (f64::NEG_INFINITY, s.real(s.b)?),
                ext::FAbs => (0.0, f64::INFINITY),
                _ => (s.real(s.b)?, s.real(s.c)?),
            };
            // A shader chooses the N forms in order to be rid of NaN.
            let drops_nan = |op| matches!(op, ext::NMin | ext::NMax | ext::NClamp);
            ensure(!drops_nan(s.op) || drops_nan(s.op_of(s.a)) || s.m.is_kernel())?;
            let Range { low, high } = range(s, s.a);
            ensure(least <= low && high <= most)?;
            s.replace(s.a)
        },
    },
    Rule {
        name: "math.even-function",
        algebra: "abs(-x) = abs(abs(x)) = abs(x), and likewise cos and length",
        on: &[ext::FAbs, ext::Cos, ext::Length],
        sees: &[Op::FNegate, ext::FAbs],
        needs: NOT_NAN,
        example: "float x; float n = FNegate x; float r = Cos n",
        apply: |s| {
            let x: [Id; 1] = s.of(s.a, Op::FNegate).or_else(|| s.of(s.a, ext::FAbs))?;
            s.rewrite(s.op, &x)
        },
    },
    Rule {
        name: "math.round-whole-number",
        algebra: "floor(x) = x if x is a whole number, and likewise ceil, trunc and round",
        on: ROUNDINGS,
        sees: ANYTHING,
        needs: ALWAYS,
        example: "int i; float x = ConvertSToF i; float r = Floor x",
        apply: |s| {
            let inner = s.op_of(s.a);
            ensure(ROUNDINGS.contains(&inner) || matches!(inner, Op::ConvertSToF | Op::ConvertUToF))?;
            s.replace(s.a)
        },
    },
    Rule {
        name: "math.normalize-twice",
        algebra: "normalize(normalize(v)) = normalize(v), also through a negation",
        on: &[ext::Normalize],
        sees: &[ext::Normalize, Op::FNegate],
        needs: REAL_ALGEBRA,
        example: "vec3 v; vec3 n = Normalize v; vec3 r = Normalize n",
        apply: |s| {
            let [inner] = s.of(s.a, Op::FNegate).unwrap_or([s.a]);
            s.of::<0>(inner, ext::Normalize).and_then(|_| s.replace(s.a))
        },
    },
    Rule {
        name: "math.small-power",
        algebra: "pow(x, 1) = x, pow(x, 2) = x * x, pow(x, 0.5) = sqrt(x), and pow(2, x) = exp2(x)",
        on: &[ext::Pow],
        sees: &[CONSTANT],
        needs: REAL_ALGEBRA.union(FINITE).union(NO_SIGNED_ZERO),
        example: "float x; float r = Pow x 2.0",
        apply: |s| match s.real(s.b) {
            Some(1.0) => s.replace(s.a),
            Some(2.0) => s.rewrite(Op::FMul, &[s.a, s.a]),
            Some(0.5) => s.rewrite(ext::Sqrt, &[s.a]),
            _ => ensure(s.is_real(s.a, 2.0)).and_then(|()| s.rewrite(ext::Exp2, &[s.b])),
        },
    },
    Rule {
        name: "math.square-of-root",
        algebra: "length(v) * length(v) = dot(v, v), and abs(x) * abs(x) = x * x",
        on: &[Op::FMul],
        sees: &[SAME],
        needs: REAL_ALGEBRA,
        example: "vec3 v; float l = Length v; float r = FMul l l",
        apply: |s| {
            ensure(s.a == s.b)?;
            if let Some([x]) = s.of(s.a, ext::FAbs) {
                return s.rewrite(Op::FMul, &[x, x]);
            }
            let [v] = s.of(s.a, ext::Length).filter(|&[v]| s.uses(s.a) == 2 && s.lanes_of(v) > 1)?;
            s.rewrite(Op::Dot, &[v, v])
        },
    },
    Rule {
        name: "math.mix-at-an-end",
        algebra: "mix(x, y, 0) = mix(x, x, t) = x, mix(x, y, 1) = y, and mix(0, y, t) = y * t",
        on: &[ext::FMix],
        sees: &[CONSTANT, SAME],
        needs: FINITE.union(NO_SIGNED_ZERO),
        example: "float y t; float r = FMix 0.0 y t",
        apply: |s| match s.real(s.c) {
            Some(0.0) => s.replace(s.a),
            Some(1.0) => s.replace(s.b),
            _ if s.a == s.b => s.replace(s.a),
            _ => ensure(s.is_real(s.a, 0.0)).and_then(|()| s.rewrite(Op::FMul, &[s.b, s.c])),
        },
    },
    Rule {
        name: "math.fma-identity",
        algebra: "fma(x, 0, z) = z, fma(x, 1, z) = x + z, and fma(x, y, 0) = x * y",
        on: &[ext::Fma],
        sees: &[CONSTANT],
        needs: FINITE.union(NO_SIGNED_ZERO),
        example: "float x z; float r = Fma x 1.0 z",
        apply: |s| match s.real(s.b) {
            Some(0.0) => s.replace(s.c),
            Some(1.0) => s.rewrite(Op::FAdd, &[s.a, s.c]),
            Some(-1.0) => s.rewrite(Op::FSub, &[s.c, s.a]),
            _ => ensure(s.is_real(s.c, 0.0)).and_then(|()| s.rewrite(Op::FMul, &[s.a, s.b])),
        },
    },
];
