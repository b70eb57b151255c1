//! The shape of the generated tables, and look-ups in them.

use std::fmt;

use super::generated::tables::{EXT_SETS, KINDS};
use super::{Capability, Class, ExtSet, OperandKind, Version};

/// What a module needs in order to use an instruction or an enumerant.
#[derive(Debug)]
pub struct Availability {
    /// The first core version that has it; `None` when only an extension brings it.
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these enables it before `version`.
    pub extensions: &'static [&'static str],
}

impl Availability {
    /// Whether every module may use it.
    pub fn is_universal(&self) -> bool {
        self.capabilities.is_empty() && self.version == Some(Version::V1_0) && self.last_version.is_none()
    }

    pub fn is_core_in(&self, version: Version) -> bool {
        self.version.is_some_and(|first| first <= version)
    }
}

/// A core or an extended instruction.
#[derive(Debug)]
pub struct InstructionSpec {
    /// `OpIAdd` for a core instruction, `FMin` for an extended one.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub number: u16,
    pub class: Class,
    pub has_type: bool,
    pub has_result: bool,
    /// The operands after the result type and the result.
    pub operands: &'static [OperandSpec],
    pub availability: Availability,
}

impl InstructionSpec {
    /// How many plain ids the operands must start with, and the operands after those.
    pub fn split_ids(&self) -> (usize, &'static [OperandSpec]) {
        let is_id = |it: &&OperandSpec| it.kind == OperandKind::IdRef && it.quantifier == Quantifier::One;
        let ids = self.operands.iter().take_while(is_id).count();
        (ids, &self.operands[ids..])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Quantifier {
    One,
    Optional,
    Many,
}

#[derive(Clone, Copy, Debug)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantifier: Quantifier,
    /// The specification's name for the operand, or empty.
    pub name: &'static str,
}

pub const fn one(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::One, name }
}

pub const fn optional(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Optional, name }
}

pub const fn many(kind: OperandKind, name: &'static str) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Many, name }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    BitEnum,
    ValueEnum,
    Id,
    Literal,
    Composite,
}

#[derive(Debug)]
pub struct KindSpec {
    pub name: &'static str,
    pub category: Category,
    /// The halves of a pair.
    pub parts: &'static [OperandKind],
    /// Sorted by value.
    pub enumerants: &'static [Enumerant],
}

#[derive(Debug)]
pub struct Enumerant {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub value: u32,
    pub parameters: &'static [OperandSpec],
    pub availability: Availability,
}

#[derive(Debug)]
pub struct ExtSetSpec {
    pub set: ExtSet,
    /// A name that ends in a dot takes any version after it.
    pub import_name: &'static str,
    pub instructions: &'static [InstructionSpec],
}

impl OperandKind {
    #[cfg(any(test, feature = "wasm"))]
    pub fn all_specs() -> &'static [KindSpec] {
        &KINDS
    }

    /// Sorted by value.
    #[inline]
    pub fn enumerants(self) -> &'static [Enumerant] {
        self.spec().enumerants
    }

    pub fn spec(self) -> &'static KindSpec {
        &KINDS[self as usize]
    }

    /// Whether a word of this kind is an enumerant or a mask.
    #[inline(always)]
    pub fn is_enumeration(self) -> bool {
        matches!(KINDS[self as usize].category, Category::BitEnum | Category::ValueEnum)
    }

    /// Whether a word of this kind refers to an id; the result id, which defines one, does not.
    #[inline(always)]
    pub fn is_id_use(self) -> bool {
        matches!(self, Self::IdRef | Self::IdResultType | Self::IdScope | Self::IdMemorySemantics)
    }

    /// The enumerant with this value; for a mask, `value` is one bit, or zero.
    #[inline]
    pub fn enumerant(self, value: u32) -> Option<&'static Enumerant> {
        find_numbered(self.enumerants(), value, |enumerant| enumerant.value)
    }

    pub(super) fn write_name(self, value: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.enumerant(value) {
            Some(enumerant) => f.write_str(enumerant.name),
            None => write!(f, "{value}"),
        }
    }
}

impl ExtSet {
    pub fn known() -> impl Iterator<Item = Self> {
        EXT_SETS.iter().map(|spec| spec.set)
    }

    /// The set that an `OpExtInstImport` of this name brings.
    pub fn from_import_name(name: &str) -> Self {
        let names = |known: &str| if known.ends_with('.') { name.starts_with(known) } else { name == known };
        match EXT_SETS.iter().find(|spec| names(spec.import_name)) {
            Some(spec) => spec.set,
            None if name.starts_with("NonSemantic.") => Self::UnknownNonSemantic,
            None => Self::Unknown,
        }
    }

    /// Empty for an unknown set.
    pub fn import_name(self) -> &'static str {
        EXT_SETS.get(self as usize).map_or("", |spec| spec.import_name)
    }

    pub fn is_non_semantic(self) -> bool {
        self == Self::UnknownNonSemantic || self.import_name().starts_with("NonSemantic.")
    }

    /// The three sets that describe the source program. They number their shared instructions alike.
    pub fn is_debug_info(self) -> bool {
        matches!(self, Self::DebugInfo | Self::OpenClDebugInfo | Self::ShaderDebugInfo)
    }

    /// Sorted by number.
    pub fn instructions(self) -> &'static [InstructionSpec] {
        EXT_SETS.get(self as usize).map_or(&[], |spec| spec.instructions)
    }

    pub fn instruction(self, number: u32) -> Option<&'static InstructionSpec> {
        find_numbered(self.instructions(), number, |spec| spec.number.into())
    }

    pub(super) fn write_name(self, number: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instruction(number) {
            Some(spec) => f.write_str(spec.name),
            None => write!(f, "{number}"),
        }
    }
}

/// The common rows are numbered with few gaps, so they stand at or just before their own index.
#[inline]
fn find_numbered<T>(rows: &[T], wanted: u32, number: impl Fn(&T) -> u32) -> Option<&T> {
    let mut end = rows.len().min((wanted as usize).saturating_add(1));
    for _ in 0..3 {
        end = end.checked_sub(1)?;
        if number(&rows[end]) == wanted {
            return Some(&rows[end]);
        }
    }
    rows.binary_search_by_key(&wanted, number).ok().map(|at| &rows[at])
}
