//! Conversions and bitcasts.

use super::known_bits::possible_bits;
use super::prelude::*;
use crate::analysis::operands::{gives_either_signedness, takes_either_signedness};

const RESIZES: &[Op] = &[Op::UConvert, Op::SConvert];

/// Those that [take either signedness](takes_either_signedness) for some operand.
#[rustfmt::skip]
const ANY_SIGNEDNESS: &[Op] = &[
    Op::IAdd, Op::ISub, Op::IMul, Op::SNegate, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::Not,
    Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::SDiv, Op::SRem, Op::SMod, Op::SConvert,
    Op::ConvertFToS,
    Op::UConvert, Op::ConvertSToF, Op::ConvertUToF, Op::IEqual, Op::INotEqual, Op::ULessThan, Op::ULessThanEqual,
    Op::UGreaterThan, Op::UGreaterThanEqual, Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan,
    Op::SGreaterThanEqual, Op::AccessChain, Op::InBoundsAccessChain, Op::VectorExtractDynamic,
];

pub static RULES: &[Rule] = &[
    Rule {
        name: "convert.bitcast-twice",
        algebra: "bitcast(bitcast(x)) = bitcast(x), or x if it has the type",
        on: &[Op::Bitcast],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "float x; uint u = Bitcast x; float r = Bitcast u",
        apply: |s| {
            if s.m.ty(s.a) == s.ty {
                return s.replace(s.a);
            }
            let [x] = s.of(s.a, Op::Bitcast)?;
            let class = |id| s.m.storage_class(id);
            let are_numbers = s.shape.is_some() && s.lanes_of(s.a) > 0 && s.lanes_of(x) > 0;
            let are_pointers = class(x).is_some() && class(x) == class(s.a) && class(x) == class(s.id);
            // The lanes of one type must divide those of the other.
            let (from, to) = (s.lanes_of(x), s.lanes_of(s.id));
            ensure(are_pointers || (are_numbers && from.max(to) % from.min(to) == 0))?;
            if s.m.ty(x) == s.ty { s.replace(x) } else { s.rewrite(Op::Bitcast, &[x]) }
        },
    },
    Rule {
        name: "convert.operand-signedness",
        algebra: "op(bitcast(x)) = op(x), if the opcode says how to read the sign",
        on: ANY_SIGNEDNESS,
        sees: &[Op::Bitcast],
        needs: ALWAYS,
        example: "int x; uint u = Bitcast x; bool r = ULessThan u 10u",
        apply: |s| {
            ensure(s.m.args(s.id).any(|arg| s.m.op(arg) == Op::Bitcast))?;
            let mut args = s.args(s.id);
            for (index, arg) in args.iter_mut().enumerate() {
                if takes_either_signedness(s.m.op(s.id), index)
                    && s.are_alike_integers(s.m.ty(*arg), s.m.ty(s.m.source(*arg)))
                    && let Some([x]) = s.of(*arg, Op::Bitcast)
                {
                    *arg = x;
                }
            }
            s.rewrite(s.m.op(s.id), &args)
        },
    },
    Rule {
        name: "convert.result-signedness",
        algebra: "bitcast(op(x, y)) = op(x, y), with the other signedness",
        on: &[Op::Bitcast],
        sees: ANYTHING,
        needs: ALWAYS,
        example: "int x y; int t = IAdd x y; uint r = Bitcast t",
        apply: |s| {
            let op = s.m.op(s.a);
            ensure(s.is_sole(s.a) && s.are_alike_integers(s.ty, s.m.ty(s.a)))?;
            ensure(gives_either_signedness(op))?;
            s.absorb(s.a)?;
            s.rewrite(op, &s.args(s.a))
        },
    },
    Rule {
        name: "convert.resize-twice",
        algebra: "two changes of an integer's width are one, none, or a mask",
        on: RESIZES,
        sees: RESIZES,
        needs: ALWAYS,
        example: "kernel; uint x; ulong w = SConvert x; uint r = UConvert w",
        apply: |s| {
            let inner = Some(s.m.op(s.a)).filter(|op| RESIZES.contains(op))?;
            let [x] = s.of(s.a, inner)?;
            let (from, between, to) = (s.width_of(x), s.width_of(s.a), s.width_of(s.id));
            ensure(s.m.can_compute_with(s.shape_of(x)?.scalar))?;
            let op = if to < between {
                if to < from { s.op } else { inner }
            } else if from < between {
                ensure(s.op == Op::SConvert || inner == Op::UConvert)?;
                inner
            } else {
                ensure(from == to && s.op == Op::UConvert)?;
                let mask = s.literal(s.ty, &[s.mask_of(s.a)])?;
                return s.rewrite(Op::BitwiseAnd, &[x, mask]);
            };
            if from == to {
                return s.replace(x);
            }
            // OpUConvert's result must be unsigned.
            ensure(op == Op::SConvert || s.m.signedness(s.shape?.scalar_type) == 0)?;
            s.rewrite(op, &[x])
        },
    },
    Rule {
        name: "convert.truncate-mask",
        algebra: "truncate(x & m) = truncate(x), if m clears only bits that are cut off",
        on: RESIZES,
        sees: &[Op::BitwiseAnd],
        needs: ALWAYS,
        example: "kernel; uint x; uint low = BitwiseAnd x 255u; uchar r = UConvert low",
        apply: |s| {
            let [x, mask] = s.with_constant(s.a, Op::BitwiseAnd)?;
            ensure(s.width_of(s.id) < s.width_of(x) && s.mask_of(s.id) & !s.bits(mask)? == 0)?;
            s.rewrite(s.op, &[x])
        },
    },
    Rule {
        name: "convert.extended-to-float",
        algebra: "float(extend(x)) = float(x)",
        on: &[Op::ConvertSToF, Op::ConvertUToF],
        sees: RESIZES,
        needs: ALWAYS,
        example: "kernel; uchar x; uint w = UConvert x; float r = ConvertSToF w",
        apply: |s| {
            let inner = Some(s.m.op(s.a)).filter(|op| RESIZES.contains(op))?;
            let [x] = s.of(s.a, inner)?;
            ensure(s.width_of(x) < s.width_of(s.a) && s.m.can_compute_with(s.shape_of(x)?.scalar))?;
            ensure(inner == Op::UConvert || s.op == Op::ConvertSToF)?;
            s.rewrite(if inner == Op::UConvert { Op::ConvertUToF } else { Op::ConvertSToF }, &[x])
        },
    },
    Rule {
        name: "convert.float-round-trip",
        algebra: "narrow(widen(x)) = x",
        on: &[Op::FConvert],
        sees: &[Op::FConvert],
        needs: NOT_NAN,
        example: "float x; double w = FConvert x; float r = FConvert w",
        apply: |s| {
            let [x] = s.of(s.a, Op::FConvert)?;
            ensure(s.m.ty(x) == s.ty && s.width_of(x) < s.width_of(s.a))?;
            s.replace(x)
        },
    },
    Rule {
        name: "convert.integer-round-trip",
        algebra: "int(float(x)) = x, if the float holds every value that x may have",
        on: &[Op::ConvertFToS, Op::ConvertFToU],
        sees: &[Op::ConvertSToF, Op::ConvertUToF],
        needs: ALWAYS,
        example: "uint x; uint low = BitwiseAnd x 255u; float f = ConvertUToF low; uint r = ConvertFToU f",
        apply: |s| {
            let [x] = s.of(s.a, Op::ConvertUToF).or_else(|| s.of(s.a, Op::ConvertSToF))?;
            let exact = (1 << s.float_of(s.a)?.fraction_bits()).min(s.mask_of(x) >> 1);
            ensure(possible_bits(s.m, x) <= exact)?;
            s.replace(x)
        },
    },
    Rule {
        name: "convert.truncated-already",
        algebra: "int(trunc(x)) = int(x)",
        on: &[Op::ConvertFToS, Op::ConvertFToU],
        sees: &[ext::Trunc],
        needs: ALWAYS,
        example: "float x; float t = Trunc x; int r = ConvertFToS t",
        apply: |s| s.of::<1>(s.a, ext::Trunc).and_then(|x| s.rewrite(s.op, &x)),
    },
];
