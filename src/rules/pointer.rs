//! Access chains and pointer casts.

use super::prelude::*;

/// A longer chain is not made, so that a chain of chains stays linear in size.
const MAX_INDICES: usize = 16;

const CHAINS: &[Op] = &[Op::AccessChain, Op::InBoundsAccessChain];
const ELEMENT_CHAINS: &[Op] = &[Op::PtrAccessChain, Op::InBoundsPtrAccessChain];

pub static RULES: &[Rule] = &[
    Rule {
        name: "pointer.empty-chain",
        algebra: "&*p = p",
        on: CHAINS,
        needs: ALWAYS,
        example: "vec2 v; *vec2 p = AccessChain &v; vec2 r = Load p",
        apply: |s| ensure(s.b.is_none()).and_then(|()| s.replace(s.a)),
    },
    Rule {
        name: "pointer.chain-of-chain",
        algebra: "&(&p[i])[j] = &p[i][j]",
        on: CHAINS,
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
        needs: ALWAYS,
        example: "kernel; *float p; *float q = InBoundsPtrAccessChain p 1u; *float t = InBoundsPtrAccessChain q 2u; float r = Load t",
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
];

fn is_in_bounds(op: Op) -> bool {
    matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain)
}

fn chain(has_element: bool, in_bounds: bool) -> Op {
    (if has_element { ELEMENT_CHAINS } else { CHAINS })[usize::from(in_bounds)]
}
