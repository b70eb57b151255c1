//! Access chains and pointer casts.

use super::prelude::*;
use crate::grammar::Decoration;

/// A longer chain is not made, so that a chain of chains stays linear in size.
const MAX_INDICES: usize = 16;

const CHAINS: &[Op] = &[Op::AccessChain, Op::InBoundsAccessChain];
const ELEMENT_CHAINS: &[Op] = &[Op::PtrAccessChain, Op::InBoundsPtrAccessChain];

pub static RULES: &[Rule] = &[
    Rule {
        name: "pointer.empty-chain",
        algebra: "&*p = p",
        on: CHAINS,
        sees: &[ALONE],
        needs: ALWAYS,
        example: "vec2 v; *vec2 p = AccessChain &v; vec2 r = Load p",
        apply: |s| ensure(s.b.is_none()).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "pointer.chain-of-chain",
        algebra: "&(&p[i])[j] = &p[i][j]",
        on: CHAINS,
        sees: &[Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain, Op::InBoundsPtrAccessChain],
        needs: ALWAYS,
        example: "mat2 m; *vec2 p = AccessChain &m 1; *float q = AccessChain p 0; float r = Load q",
        apply: |s| {
            let inner = s.m.op(s.a);
            ensure(CHAINS.contains(&inner) || ELEMENT_CHAINS.contains(&inner))?;
            s.absorb(s.a)?;
            // A physical address that has other users would be worked out twice.
            let is_free = s.m.has_logical_pointers() || s.m.args(s.a).skip(1).all(|index| s.is_constant(index));
            let args: Ids = s.m.args(s.a).chain(s.m.args(s.id).skip(1)).collect();
            ensure((is_free || s.is_sole(s.a)) && args.len() <= MAX_INDICES)?;
            s.rewrite(chain(ELEMENT_CHAINS.contains(&inner), is_in_bounds(inner) && is_in_bounds(s.op)), &args)
        },
    },
    Rule {
        name: "pointer.zero-element",
        algebra: "&(p + 0)[i] = &p[i]",
        on: ELEMENT_CHAINS,
        sees: &[ZERO],
        needs: ALWAYS,
        example: "kernel; *vec4 p; *float q = InBoundsPtrAccessChain p 0u 1u; float r = Load q",
        apply: |s| {
            ensure(s.is_zero(s.b))?;
            let mut args = s.args(s.id);
            args.remove(1);
            s.rewrite(chain(false, is_in_bounds(s.op)), &args)
        },
    },
    Rule {
        name: "pointer.add-elements",
        algebra: "(p + j) + k = p + (j + k), for constants",
        on: ELEMENT_CHAINS,
        sees: &[Op::PtrAccessChain, Op::InBoundsPtrAccessChain],
        needs: ALWAYS,
        example: "kernel; *float p; *float q = InBoundsPtrAccessChain p 1u; *float t = InBoundsPtrAccessChain q 2u; \
            float r = Load t",
        apply: |s| {
            let inner = s.m.op(s.a);
            ensure(ELEMENT_CHAINS.contains(&inner) && s.m.operand_count(s.a) == 2)?;
            let [base, element] = s.of(s.a, inner)?;
            let sum = u64::from(s.m.constant_index(element)?) + u64::from(s.m.constant_index(s.b)?);
            ensure(s.m.ty(base) == s.m.ty(s.a) && sum <= s.mask_of(s.b) >> 1)?;
            let mut args = s.args(s.id);
            (args[0], args[1]) = (base, s.literal(s.m.ty(s.b), &[sum])?);
            s.rewrite(chain(true, is_in_bounds(inner) && is_in_bounds(s.op)), &args)
        },
    },
    Rule {
        name: "pointer.extended-index",
        algebra: "&p[sign_extend(i)] = &p[i], since an index is read as signed",
        on: &[Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain, Op::InBoundsPtrAccessChain],
        sees: &[Op::SConvert],
        needs: ALWAYS,
        example: "kernel; *float p; uint i; ulong w = SConvert i; *float q = InBoundsPtrAccessChain p w; \
            float r = Load q",
        apply: |s| {
            let is_extended = |&index: &Id| {
                s.m.op(index) == Op::SConvert && s.width_of(index) == 64 && s.width_of(s.m.source(index)) == 32
            };
            let at = s.m.args(s.id).position(|index| is_extended(&index))?;
            let mut args = s.args(s.id);
            [args[at]] = s.of(args[at], Op::SConvert)?;
            s.rewrite(s.op, &args)
        },
    },
    Rule {
        name: "pointer.constant-offset",
        algebra: "p + (i + k) = (p + i) + k, so that neighbouring elements share p + i",
        on: ELEMENT_CHAINS,
        sees: &[Op::IAdd],
        needs: ALWAYS,
        example: "kernel; *float p; ulong i; ulong j = IAdd i ulong(1); ulong k = IAdd i ulong(2); \
            *float q = PtrAccessChain p j; *float t = PtrAccessChain p k; float x = Load q; float y = Load t; \
            float r = FAdd x y",
        apply: |s| {
            let [index, offset] = s.with_constant(s.b, Op::IAdd)?;
            let cannot_wrap = s.width_of(s.b) == 64 || s.m.is_decorated(s.b, Decoration::NoSignedWrap);
            ensure(cannot_wrap && s.uses(s.b) == 1 && s.uses(index) > 1 && s.m.is_kernel())?;
            // `p + i` itself may be out of bounds.
            let mut args = s.args(s.id);
            (args[0], args[1]) = (s.emit(Op::PtrAccessChain, s.m.ty(s.a), &[s.a, index])?, offset);
            s.rewrite(Op::PtrAccessChain, &args)
        },
    },
];

fn is_in_bounds(op: Op) -> bool {
    matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain)
}

fn chain(has_element: bool, in_bounds: bool) -> Op {
    (if has_element { ELEMENT_CHAINS } else { CHAINS })[usize::from(in_bounds)]
}
