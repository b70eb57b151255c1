//! Rules that run last, because each hides a pattern from the other rules or an operation from value numbering.

use super::aggregate::{copy_by_members, join_extracts};
use super::bitwise::amount;
use super::float::{negated, product};
use super::lanes::{self, Origin, Source, Sources};
use super::prelude::*;
use crate::analysis::{Permissions, Portability};
use crate::ir::Scalar;

pub static RULES: &[Rule] = &[
    Rule {
        name: "fuse.multiply-add",
        algebra: "x * y + z = Fma(x, y, z)",
        on: &[Op::FAdd, Op::FSub],
        sees: &[Op::FMul, Op::VectorTimesScalar],
        needs: Permissions::CONTRACT,
        example: "vec3 x y z; vec3 p = FMul x y; vec3 r = FAdd p z",
        apply: |s| {
            let is_fusable = |id| {
                let scalar = s.m.right(id);
                let spreads_freely =
                    s.is_constant(scalar) || (s.uses(scalar) == 1 && lane_of_vector(s, scalar).is_some());
                let is_product = s.m.op(id) == Op::FMul || (s.m.op(id) == Op::VectorTimesScalar && spreads_freely);
                is_product && s.uses(id) == 1
            };
            // A subtraction needs a constant to take the sign.
            let is_subtracted = s.op == Op::FSub && !(is_fusable(s.a) && s.is_constant(s.b));
            let (term, mut addend) = if is_subtracted { (s.b, s.a) } else { (s.a, s.b) };
            ensure(is_fusable(term))?;
            // A driver that unrolls the loop is free to regroup a running sum, but not a chain of Fma.
            ensure(!(s.is_for_speed && s.m.op(addend) == Op::Phi && s.m.is_loop_header(s.m.block_of(addend))))?;
            let [mut x, mut y] = product(s, term)?;
            if s.is_constant(x) && s.m.ty(y) == s.ty {
                (x, y) = (y, x);
            }
            ensure(!is_subtracted || s.is_constant(y))?;
            s.permit_operation(ext::Fma, s.ty, &[x, y, addend])?;
            if is_subtracted {
                y = negated(s, y)?;
            } else if s.op == Op::FSub {
                addend = negated(s, addend)?;
            }
            let y = match lane_of_vector(s, y).filter(|_| s.m.ty(y) != s.ty) {
                Some((vector, lane)) => {
                    s.emit_indexed(Op::VectorShuffle, s.ty, &[vector, vector], &vec![lane; s.lanes_of(x) as usize])?
                }
                None => s.broadcast(y)?,
            };
            s.rewrite(ext::Fma, &[x, y, addend])
        },
    },
    Rule {
        name: "fuse.bit-field",
        algebra: "(x >> k) & (2^n - 1) = BitFieldUExtract(x, k, n), for 32 bits in a shader",
        on: &[Op::BitwiseAnd],
        sees: &[Op::ShiftRightLogical, Op::ShiftRightArithmetic],
        needs: ALWAYS,
        example: "uint y; uint x = BitReverse y; uint h = ShiftRightLogical x 8u; uint r = BitwiseAnd h 255u",
        apply: |s| {
            let mask = s.bits(s.b).filter(|mask| mask.wrapping_add(1).is_power_of_two())?;
            let [x, by] = s.sole(s.a, Op::ShiftRightLogical).or_else(|| s.sole(s.a, Op::ShiftRightArithmetic))?;
            bit_field(s, Op::BitFieldUExtract, x, amount(s, by)?, mask.count_ones().into())
        },
    },
    Rule {
        name: "fuse.shifted-bit-field",
        algebra: "(x << j) >> k = BitFieldExtract(x, k - j, 32 - k), for 32 bits in a shader",
        on: &[Op::ShiftRightLogical, Op::ShiftRightArithmetic],
        sees: &[Op::ShiftLeftLogical],
        needs: ALWAYS,
        example: "int y; int x = BitReverse y; int h = ShiftLeftLogical x 16; int r = ShiftRightArithmetic h 24",
        apply: |s| {
            let [x, left] = s.sole(s.a, Op::ShiftLeftLogical)?;
            let (left, right) = (amount(s, left)?, amount(s, s.b)?);
            let op = if s.op == Op::ShiftRightLogical { Op::BitFieldUExtract } else { Op::BitFieldSExtract };
            bit_field(s, op, x, right.checked_sub(left)?, 32u64.checked_sub(right)?)
        },
    },
    Rule {
        name: "fuse.extract-extract",
        algebra: "c[i][j] = c[i, j]",
        on: &[Op::CompositeExtract],
        sees: &[Op::CompositeExtract],
        needs: ALWAYS,
        example: "mat2 m; vec2 c = CompositeExtract m #1; float r = CompositeExtract c #0",
        apply: |s| s.of(s.a, Op::CompositeExtract).and_then(|[whole]| join_extracts(s, whole)),
    },
    Rule {
        name: "fuse.logical-copy",
        algebra: "copy_logical(c) = {c[0], c[1]}, where naga might read it, which has no such copy",
        on: &[Op::CopyLogical],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "pair p; twin r = CopyLogical p",
        apply: |s| ensure(Portability::suits_naga(s.m)).and_then(|()| copy_by_members(s)),
    },
    Rule {
        name: "fuse.run-of-lanes",
        algebra: "{v[2], v[0], x} = {v.zx, x}",
        on: &[Op::CompositeConstruct],
        sees: &[Op::CompositeExtract],
        needs: ALWAYS,
        example: "vec4 v; float x; float a = CompositeExtract v #2; float b = CompositeExtract v #0; \
            vec3 r = CompositeConstruct a b x",
        apply: |s| {
            let shape = s.shape.filter(|shape| shape.lanes > 2 && Portability::allows_vector_constituents(s.m))?;
            let mut parts = s.args(s.id);
            let is_freed = |part: Id| s.uses(part) as usize == parts.iter().filter(|&&other| other == part).count();
            let source = |&part: &Id| match s.m.op(part) {
                Op::CompositeExtract if s.lanes_of(part) == 1 => Source::trace(s.m, Origin::Scalar(part)),
                _ => Source { scalar: part, ..Source::default() },
            };
            let sources: Sources = parts.iter().map(source).collect();
            let gain =
                |run: &[Id]| (0..run.len()).filter(|&at| is_freed(run[at]) && !run[..at].contains(&run[at])).count();
            let mut runs = (2..=parts.len().min(4))
                .rev()
                .flat_map(|length| (0..=parts.len() - length).map(move |start| start..start + length));
            let run = runs.find(|run| {
                gain(&parts[run.clone()]) > 1
                    && lanes::shuffled_vectors(&sources[run.clone()]).is_some()
                    && sources[run.clone()].iter().all(|source| !source.vector.is_none())
            })?;
            ensure(run.len() < shape.lanes as usize)?;
            let ty = s.m.vector_type(shape.scalar_type, run.len() as u32);
            let operands = lanes::shuffle_operands(s.m, ty, &sources[run.clone()])?;
            parts[run.start] = s.emit_operands(Op::VectorShuffle, ty, &operands)?;
            parts.drain(run.start + 1..run.end);
            s.rewrite(Op::CompositeConstruct, &parts)
        },
    },
];

fn lane_of_vector(s: &Site, scalar: Id) -> Option<(Id, u32)> {
    let vector = s.m.extracted_from(scalar);
    (s.m.op(scalar) == Op::CompositeExtract && s.lanes_of(vector) > 1).then(|| (vector, s.m.extract_index(scalar)))
}

/// Vulkan has the bit-field instructions for 32 bits only, and a kernel needs an extension for them.
fn bit_field(s: &mut Site, op: Op, x: Id, offset: u64, count: u64) -> Option<Fired> {
    let shape = s.shape.filter(|shape| shape.scalar == Scalar::Int(32))?;
    ensure(!s.m.is_kernel() && s.m.ty(x) == s.ty && count > 0 && offset + count <= 32)?;
    s.permit_operation(op, s.ty, &[x])?;
    let args = [x, s.literal(shape.scalar_type, &[offset])?, s.literal(shape.scalar_type, &[count])?];
    s.rewrite(op, &args)
}
