//! Peephole rules, and constant folding.
//!
//! A rule's one definition feeds the optimizer, its remarks, `docs/rules.md`, the playground and a test. To add a
//! rule, add it to its family's file.

mod aggregate;
mod bitwise;
mod compare;
mod convert;
mod engine;
#[cfg(any(test, feature = "wasm"))]
mod example;
pub mod ext;
mod float;
mod fold;
mod fuse;
mod geometry;
mod idiom;
mod integer;
mod known_bits;
mod lanes;
mod logic;
mod math;
mod matrix;
mod noise;
mod operation;
mod pointer;
mod powers;
mod ranges;
mod select;
mod site;
mod sum;
#[cfg(test)]
mod tests;
mod uses;
mod vector;
mod vectorize;

pub use engine::Engine;
pub use fold::{float_constant, fold, real_lanes, real_value};
pub use lanes::{Origin, step};
pub use noise::Noise;
pub use operation::{is_lanewise, is_move, value_operands};

use crate::analysis::Permissions;
use crate::grammar::Op;
use site::{Fired, Site};
use uses::Uses;

/// What the families of rules import.
mod prelude {
    pub(super) use super::site::{Fired, Site, ensure};
    pub(super) use super::{ALONE, ANYTHING, CONSTANT, Rule, SAME, ZERO, ext};
    pub(super) use super::{ALWAYS, FINITE, NO_SIGNED_ZERO, NOT_NAN, REAL_ALGEBRA, REASSOCIATE, TRANSFORM};
    pub(super) use crate::grammar::Op;
    pub(super) use crate::ir::{Id, Ids, Operand, Operands};
}

const ALWAYS: Permissions = Permissions::empty();
const NOT_NAN: Permissions = Permissions::NOT_NAN;
const FINITE: Permissions = NOT_NAN.union(Permissions::NOT_INF);
const NO_SIGNED_ZERO: Permissions = Permissions::NO_SIGNED_ZERO;
const REASSOCIATE: Permissions = Permissions::REASSOCIATE.union(NO_SIGNED_ZERO);
const TRANSFORM: Permissions = Permissions::TRANSFORM;
/// For a rewrite that rounds differently.
const REAL_ALGEBRA: Permissions = TRANSFORM.union(Permissions::REASSOCIATE);

const ANYTHING: &[Op] = &[];
const CONSTANT: Op = Op::Constant;
/// A constant that starts with a zero of either sign.
const ZERO: Op = Op::ConstantNull;
/// The same value as the operand before it.
const SAME: Op = Op(ext::FIRST - 1);
/// The only operand.
const ALONE: Op = Op(ext::FIRST - 2);

pub struct Rule {
    /// The family, a dot and the rule. It is stable.
    pub name: &'static str,
    /// The rewrite in one line.
    pub algebra: &'static str,
    /// The operations that it starts from. One whose operands may be exchanged is tried both ways round.
    on: &'static [Op],
    /// What one of the operands must be, or the rule is not tried: an operation, or one of the constants above.
    sees: &'static [Op],
    /// Asked of every operation that the rule absorbs.
    needs: Permissions,
    /// In the notation of `example.rs`.
    #[cfg_attr(not(any(test, feature = "wasm")), expect(dead_code, reason = "only the playground shows examples"))]
    example: &'static str,
    apply: fn(&mut Site) -> Option<Fired>,
}

#[cfg(any(test, feature = "wasm"))]
impl Rule {
    /// The float permissions that it needs, in words, or empty.
    pub fn permission(&self) -> String {
        let words = [
            (Permissions::NOT_NAN, "no NaN"),
            (Permissions::NOT_INF, "no infinity"),
            (Permissions::NO_SIGNED_ZERO, "no signed zero"),
            (Permissions::RECIPROCAL, "reciprocal"),
            (Permissions::CONTRACT, "contraction"),
            (Permissions::REASSOCIATE, "reassociation"),
            (Permissions::TRANSFORM, "real algebra"),
        ];
        let needed = words.into_iter().filter(|&(permission, _)| self.needs.contains(permission));
        needed.map(|(_, word)| word).collect::<Vec<_>>().join(", ")
    }

    /// A complete module, in assembly, on which it fires.
    pub fn example(&self) -> String {
        format!("; {}: {}\n{}", self.name, self.algebra, example::module(self.example))
    }
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Simplify,
    /// Once scalar code has settled. It goes backwards, to meet the whole of a sum before its parts.
    Vectorize,
    /// Last, since its rules hide patterns from the others, and operations from value numbering.
    Fuse,
}

/// An instruction meets its rules in this order.
static FAMILIES: &[(Stage, &[Rule])] = &[
    (Stage::Simplify, fold::RULES),
    (Stage::Simplify, aggregate::RULES),
    (Stage::Simplify, pointer::RULES),
    (Stage::Simplify, bitwise::RULES),
    (Stage::Simplify, integer::RULES),
    (Stage::Simplify, idiom::RULES),
    (Stage::Simplify, float::RULES),
    (Stage::Simplify, math::RULES),
    (Stage::Simplify, powers::RULES),
    (Stage::Simplify, geometry::RULES),
    (Stage::Simplify, compare::RULES),
    (Stage::Simplify, logic::RULES),
    (Stage::Simplify, select::RULES),
    (Stage::Simplify, convert::RULES),
    (Stage::Simplify, vector::RULES),
    (Stage::Simplify, matrix::RULES),
    (Stage::Vectorize, vectorize::RULES),
    (Stage::Fuse, fuse::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|&(_, rules)| rules)
}
