//! Lengths and unit vectors, which a driver no longer sees once it has scalarized.

use super::compare::OF_FLOATS;
use super::prelude::*;
use super::ranges::range;

/// How many operations back a unit vector is recognized.
const DEPTH: u32 = 4;

pub static RULES: &[Rule] = &[
    Rule {
        name: "geometry.unit-vector",
        algebra: "normalize(u) = u and length(u) = dot(u, u) = 1, if u is normalized, or a reflection of such in such",
        on: &[ext::Normalize, ext::Length, Op::Dot],
        sees: &[ext::Normalize, ext::Reflect, Op::FNegate, Op::Select],
        needs: REAL_ALGEBRA.union(FINITE),
        example: "vec2 v; vec2 n = Normalize v; float r = Dot n n",
        apply: |s| {
            ensure((s.op != Op::Dot || s.a == s.b) && s.is_precise(s.id) && !s.m.is_kernel())?;
            absorb_unit(s, s.a, DEPTH)?;
            let value = if s.op == ext::Normalize { s.a } else { super::float_constant(s.m, s.ty, 1.0) };
            s.replace(value)
        },
    },
    Rule {
        name: "geometry.saturate",
        algebra: "max(x, 0) = clamp(x, 0, 1), which is free on a GPU, if x cannot pass 1, as with a dot of unit vectors",
        on: &[ext::FMax],
        sees: &[ZERO],
        needs: REAL_ALGEBRA.union(FINITE),
        example: "vec2 v; vec2 n = Normalize v; float d = Dot n vec2(0.6,-0.8); float r = FMax d 0.0",
        apply: |s| {
            ensure(s.is_for_speed && s.is_real(s.b, 0.0) && !s.m.is_kernel() && s.is_precise(s.id))?;
            match s.of::<2>(s.a, Op::Dot) {
                Some(vectors) => vectors.into_iter().try_for_each(|vector| absorb_unit(s, vector, DEPTH))?,
                None => ensure(range(s, s.a).high <= 1.0)?,
            }
            s.permit_operation(ext::FClamp, s.ty, &[s.a])?;
            let one = super::float_constant(s.m, s.ty, 1.0);
            s.rewrite(ext::FClamp, &[s.a, s.b, one])
        },
    },
    Rule {
        name: "geometry.compare-length",
        algebra: "(length(v) < k) = (dot(v, v) < k * k), and likewise for distances, and for two lengths",
        on: OF_FLOATS,
        sees: &[ext::Length, ext::Distance],
        needs: REAL_ALGEBRA.union(FINITE),
        example: "vec2 v; float l = Length v; bool r = FOrdLessThan l 2.0",
        apply: |s| {
            // OpenCL's length takes care that the square does not overflow.
            ensure(!s.m.is_kernel() && is_squarable(s, s.a))?;
            let bound = if s.real(s.b).is_some_and(|bound| bound >= 0.0) {
                s.compute(Op::FMul, s.m.ty(s.b), &[s.b, s.b])?
            } else {
                ensure(is_squarable(s, s.b))?;
                square(s, s.b)?
            };
            let square = square(s, s.a)?;
            s.rewrite(s.op, &[square, bound])
        },
    },
];

fn absorb_unit(s: &mut Site, id: Id, depth: u32) -> Option<()> {
    if let Some(lanes) = super::real_lanes(s.m, id) {
        // As near to 1 as the constant's type lets a normalized vector come.
        let slack = if s.width_of(id) == 32 { f32::EPSILON.into() } else { f64::EPSILON };
        return ensure((lanes.iter().map(|lane| lane * lane).sum::<f64>() - 1.0).abs() <= 2.0 * slack);
    }
    let op = s.op_of(id);
    let [x, y, z] = s.of(id, op).filter(|_| depth > 0 && s.is_precise(id))?;
    let units: &[Id] = match op {
        ext::Normalize => &[],
        Op::FNegate => &[x],
        ext::Reflect => &[x, y],
        Op::Select if s.lanes_of(x) == 1 || s.splat(x).is_some() => &[y, z],
        _ => return None,
    };
    units.iter().try_for_each(|&unit| absorb_unit(s, unit, depth - 1))
}

fn is_squarable(s: &mut Site, length: Id) -> bool {
    let op = s.op_of(length);
    (op == ext::Length || (op == ext::Distance && s.is_for_speed))
        && s.sole(length, op).is_some_and(|[v]| s.lanes_of(v) > 1 && s.is_precise(length))
}

fn square(s: &mut Site, length: Id) -> Option<Id> {
    let args = s.args(length);
    let v = if args.len() == 2 { s.emit(Op::FSub, s.m.ty(args[0]), &args)? } else { args[0] };
    s.emit(Op::Dot, s.m.ty(length), &[v, v])
}
