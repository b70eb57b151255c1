//! Putting vectors together, and operations on vectors that were put together.

use super::lanes::{self, Origin, Source, Sources};
use super::operation::{LANEWISE, LANEWISE_OR_SCALED, is_lanewise};
use super::prelude::*;

const GATHERS: &[Op] = &[Op::CompositeConstruct, Op::CompositeInsert, Op::VectorShuffle];

pub static RULES: &[Rule] = &[
    Rule {
        name: "vector.gather",
        algebra: "extracts, inserts, constructs and shuffles = the vector itself, or one shuffle, construct or insert",
        on: GATHERS,
        sees: ANYTHING,
        needs: ALWAYS,
        example: "vec3 v; float x = CompositeExtract v #0; float y = CompositeExtract v #1; \
            float z = CompositeExtract v #2; vec4 r = CompositeConstruct x y z 1.0",
        apply: gather,
    },
    Rule {
        name: "vector.shuffle-shuffle",
        algebra: "shuffle(v.zyx, w) = shuffle(v, w), with other lanes",
        on: &[Op::VectorShuffle],
        sees: &[Op::VectorShuffle],
        needs: ALWAYS,
        example: "vec2 u v w; vec2 a = VectorShuffle u v #0 #2; vec2 b = VectorShuffle w w #1 #0; \
            vec3 r = VectorShuffle a b #0 #1 #2",
        apply: |s| {
            let [first, second] = [s.a, s.b];
            let mut through = |operand: Id| {
                s.of::<0>(operand, Op::VectorShuffle)?;
                let source = |lane| match lanes::step(s.m, s.id, lane)? {
                    Origin::Lane(vector, lane) if vector != operand => {
                        Some(Source { vector, lane, ..Source::default() })
                    }
                    origin => Some(Source::trace(s.m, origin)),
                };
                let sources: Sources = (0..s.shape?.lanes).map(source).collect::<Option<_>>()?;
                shuffle(s, &sources)
            };
            through(first).or_else(|| through(second))
        },
    },
    Rule {
        name: "vector.scale",
        algebra: "v * {s, s, s} = v * s",
        on: &[Op::FMul],
        sees: &[Op::CompositeConstruct],
        needs: ALWAYS,
        example: "vec3 v; float s; vec3 w = CompositeConstruct s s s; vec3 r = FMul v w",
        apply: |s| s.splat(s.b).and_then(|scalar| s.rewrite(Op::VectorTimesScalar, &[s.a, scalar])),
    },
    Rule {
        name: "vector.operation-on-splats",
        algebra: "op({x, x}, {y, y}) = {op(x, y), op(x, y)}",
        on: LANEWISE,
        sees: &[Op::CompositeConstruct],
        needs: ALWAYS,
        example: "float x y; vec2 v = CompositeConstruct x x; vec2 w = CompositeConstruct y y; vec2 r = FAdd v w",
        apply: |s| {
            let shape = s.shape.filter(|shape| shape.lanes > 1)?;
            ensure(s.splat(s.a).is_some() || s.is_constant(s.a))?;
            let mut args = s.args(s.id);
            ensure(args.iter().all(|&arg| s.splat(arg).is_some() || s.bits(arg).is_some()))?;
            ensure(args.iter().any(|&arg| s.is_sole(arg)) && is_lanewise(s.m, s.id))?;
            let op = s.op_of(s.id);
            s.permit_operation(op, s.ty, &args)?;
            for arg in &mut args {
                *arg = s.splat(*arg).or_else(|| s.m.constant_member(*arg, 0))?;
            }
            let scalar = s.emit(op, shape.scalar_type, &args)?;
            s.rewrite(Op::CompositeConstruct, &Ids::from_elem(scalar, shape.lanes as usize))
        },
    },
    Rule {
        name: "vector.operation-on-swizzles",
        algebra: "op(v.xy, w.xy) = op(v, w).xy",
        on: LANEWISE,
        sees: &[Op::VectorShuffle],
        needs: ALWAYS,
        example: "vec4 v w; vec3 a = VectorShuffle v v #0 #1 #2; vec3 b = VectorShuffle w w #0 #1 #2; \
            vec3 r = FSub a b",
        apply: |s| {
            let ([v, v_again], [w, w_again]) = (s.sole(s.a, Op::VectorShuffle)?, s.sole(s.b, Op::VectorShuffle)?);
            ensure(
                s.c.is_none()
                    && v == v_again
                    && w == w_again
                    && s.m.ty(v) == s.m.ty(w)
                    && s.m.lits(s.a).eq(s.m.lits(s.b)),
            )?;
            // A GPU's compiler drops the extra lane. A kernel may run on a CPU, or have many.
            ensure(!s.m.is_kernel() && s.lanes_of(v) <= s.lanes_of(s.id) + 1 && is_lanewise(s.m, s.id))?;
            let (ty, picks): (Id, Vec<u32>) =
                (s.m.vector_type(s.shape?.scalar_type, s.lanes_of(v)), s.m.lits(s.a).collect());
            let whole = s.emit(s.op, ty, &[v, w])?;
            s.rewrite_indexed(Op::VectorShuffle, &[whole, whole], &picks)
        },
    },
    Rule {
        name: "vector.one-lane-of-operation",
        algebra: "op({x, y}, v)[0] = op(x, v[0])",
        on: &[Op::CompositeExtract],
        sees: LANEWISE_OR_SCALED,
        needs: ALWAYS,
        example: "float x y; vec2 v = CompositeConstruct x y; vec2 w = FAdd v vec2(1.0,2.0); \
            float r = CompositeExtract w #1",
        apply: |s| {
            ensure(s.is_sole(s.a))?;
            let (op, lane, mut args) = (s.op_of(s.a), s.m.extract_index(s.id), s.args(s.a));
            ensure(lane < s.lanes_of(s.a) && (op == Op::VectorTimesScalar || is_lanewise(s.m, s.a)))?;
            let is_at_hand = |arg: Id| {
                let source = Source::trace(s.m, Origin::Lane(arg, lane));
                s.lanes_of(arg) == 1 || source.bits.is_some() || !source.scalar.is_none()
            };
            ensure(args.iter().filter(|&&arg| !is_at_hand(arg)).count() <= 1)?;
            s.absorb(s.a)?;
            s.permit_operation(op, s.m.ty(s.a), &args)?;
            for arg in &mut args {
                if let Some(shape) = s.shape_of(*arg).filter(|shape| shape.lanes > 1) {
                    ensure(s.m.can_compute_with(shape.scalar))?;
                    *arg = s.emit_indexed(Op::CompositeExtract, shape.scalar_type, &[*arg], &[lane])?;
                }
            }
            s.rewrite(if op == Op::VectorTimesScalar { Op::FMul } else { op }, &args)
        },
    },
];

fn gather(s: &mut Site) -> Option<Fired> {
    let shape = s.shape?;
    ensure(may_gather_better(s, shape.lanes))?;
    let sources = lanes::sources(s.m, s.id)?;
    if sources.iter().all(|source| source.bits.is_some() || source.is_undefined()) {
        let constant = s.literal(s.ty, &lanes::constant_lanes(&sources))?;
        return s.replace(constant);
    }
    if let Some(vector) = lanes::whole_vector(s.m, &sources) {
        return s.replace(vector);
    }
    // A splat of a scalar that stays anyway is of more use to other rules than a shuffle.
    ensure(s.splat(s.id).is_none_or(|scalar| s.uses(scalar) == shape.lanes))?;
    let can_shuffle = lanes::shuffled_vectors(&sources).is_some();
    let is_extracted = |part: &Id| sources.iter().any(|source| source.scalar == *part && !source.vector.is_none());
    match lanes::constituents(s.m, shape.scalar_type, &sources) {
        Some(parts) if !can_shuffle || !parts.iter().any(is_extracted) => {
            s.rewrite(Op::CompositeConstruct, &parts).or_else(|| insert(s, &sources))
        }
        _ if can_shuffle => shuffle(s, &sources),
        _ => insert(s, &sources),
    }
}

/// A quick look, since most of these instructions are as simple as they can be.
fn may_gather_better(s: &Site, lanes: u32) -> bool {
    let is_transparent = |arg| match s.m.op(arg) {
        Op::CompositeExtract => s.m.op(s.m.ty(s.m.extracted_from(arg))) == Op::TypeVector,
        op => op == Op::Undef || GATHERS.contains(&op),
    };
    if s.op != Op::VectorShuffle {
        return s.m.args(s.id).any(is_transparent) || (s.op == Op::CompositeInsert && s.is_constant(s.b));
    }
    let width = s.m.element_count(s.m.ty(s.a));
    let from_first = s.m.lits(s.id).filter(|&pick| pick < width).count() as u32;
    let is_plain = match s.a == s.b {
        true => from_first == lanes && (lanes != width || !s.m.lits(s.id).eq(0..lanes)),
        false => (1..lanes).contains(&from_first) && s.m.lits(s.id).all(|pick| pick != u32::MAX),
    };
    !is_plain || is_transparent(s.a) || is_transparent(s.b)
}

fn shuffle(s: &mut Site, sources: &[Source]) -> Option<Fired> {
    let operands = lanes::shuffle_operands(s.m, s.ty, sources)?;
    s.rewrite_operands(Op::VectorShuffle, &operands)
}

/// All lanes but one are those of a vector of this type.
fn insert(s: &mut Site, sources: &[Source]) -> Option<Fired> {
    let lane = sources.iter().position(|source| source.vector.is_none() && !source.is_undefined())?;
    let mut others = Sources::from_slice(sources);
    let scalar = std::mem::take(&mut others[lane]).scalar;
    let base = lanes::whole_vector(s.m, &others)?;
    s.rewrite_indexed(Op::CompositeInsert, &[scalar, base], &[lane as u32])
}
