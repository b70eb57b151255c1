//! What may be done to a float operation.

use smallvec::SmallVec;

use super::feeders::Feeders;
use crate::grammar::{BuiltIn, Decoration, ExecutionMode, FPFastMathMode};
use crate::ir::{Flags, FpMode, Id, Module, Scalar, Section};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Permissions: u8 {
        const NOT_NAN = 1;
        const NOT_INF = 1 << 1;
        const NO_SIGNED_ZERO = 1 << 2;
        const RECIPROCAL = 1 << 3;
        const CONTRACT = 1 << 4;
        const REASSOCIATE = 1 << 5;
        /// Any change that is right for real numbers.
        const TRANSFORM = 1 << 6;
    }
}

impl Permissions {
    fn from_fast_math(bits: u32) -> Self {
        if bits & FPFastMathMode::Fast.0 != 0 {
            return Self::all();
        }
        let table = [
            (FPFastMathMode::NotNaN, Self::NOT_NAN),
            (FPFastMathMode::NotInf, Self::NOT_INF),
            (FPFastMathMode::NSZ, Self::NO_SIGNED_ZERO),
            (FPFastMathMode::AllowRecip, Self::RECIPROCAL),
            (FPFastMathMode::AllowContract, Self::CONTRACT),
            (FPFastMathMode::AllowReassoc, Self::REASSOCIATE),
            (FPFastMathMode::AllowTransform, Self::TRANSFORM),
        ];
        table.into_iter().filter(|(flag, _)| bits & flag.0 != 0).map(|(_, permission)| permission).collect()
    }
}

/// What the execution modes say of one float type. A function may serve several entry points, so each says the
/// least that any of them allows.
#[derive(Clone, Copy)]
struct TypeRules {
    default: Permissions,
    narrowed_by: Option<ExecutionMode>,
    default_rounding: bool,
}

pub struct FloatRules {
    mode: FpMode,
    /// For half, float, double and bfloat.
    types: [TypeRules; 4],
    /// Every type has every permission, and the default rounding.
    has_free_types: bool,
    has_invariant: bool,
    /// An invariant output must be computed alike in every shader that has the same expression, so what feeds it
    /// stays as it is written.
    invariant: Feeders,
    has_position: bool,
    position: Feeders,
}

fn type_slot(scalar: Scalar) -> Option<usize> {
    match scalar {
        Scalar::Float(width) => Some(width.ilog2() as usize - 4),
        Scalar::BFloat => Some(3),
        _ => None,
    }
}

fn is_invariance(m: &Module, decoration: Id) -> bool {
    m.decoration_kind(decoration) == Some(Decoration::Invariant)
}

fn is_position(m: &Module, decoration: Id) -> bool {
    m.decoration_kind(decoration) == Some(Decoration::BuiltIn) && m.lits(decoration).last() == Some(BuiltIn::Position.0)
}

impl FloatRules {
    pub fn new(m: &Module, mode: FpMode) -> Self {
        let default = if m.is_kernel() { Permissions::empty() } else { Permissions::all() };
        let (mut has_invariant, mut has_position) = (false, false);
        for decoration in m.section(Section::Decorations) {
            has_invariant |= is_invariance(m, decoration);
            has_position |= is_position(m, decoration);
        }
        let types = [TypeRules { default, narrowed_by: None, default_rounding: true }; 4];
        let mut rules = Self {
            mode,
            types,
            has_free_types: false,
            has_invariant,
            invariant: Feeders::default(),
            has_position,
            position: Feeders::default(),
        };
        rules.read_fast_math_defaults(m);
        for id in m.execution_modes() {
            let (mode, width) = (m.execution_mode(id), m.lit(id, 2));
            let lost = match mode {
                ExecutionMode::SignedZeroInfNanPreserve => Permissions::CONTRACT.complement(),
                ExecutionMode::DenormFlushToZero
                | ExecutionMode::RoundingModeRTZ
                | ExecutionMode::RoundingModeRTPINTEL
                | ExecutionMode::RoundingModeRTNINTEL
                | ExecutionMode::FloatingPointModeALTINTEL => Permissions::all(),
                ExecutionMode::DenormPreserve | ExecutionMode::RoundingModeRTE => {
                    Permissions::RECIPROCAL | Permissions::REASSOCIATE | Permissions::TRANSFORM
                }
                _ => continue,
            };
            for (rules, _) in rules.types.iter_mut().zip([16, 32, 64, 16]).filter(|&(_, own)| own == width) {
                rules.default -= lost;
                rules.narrowed_by = Some(mode);
                rules.default_rounding &= lost != Permissions::all();
            }
        }
        rules.has_free_types = rules.types.iter().all(|rules| rules.default.is_all() && rules.default_rounding);
        rules
    }

    /// An entry point with any FPFastMathDefault gives no permission to the types that it leaves out.
    fn read_fast_math_defaults(&mut self, m: &Module) {
        let defaults: SmallVec<[Id; 4]> =
            m.execution_modes().filter(|&id| m.execution_mode(id) == ExecutionMode::FPFastMathDefault).collect();
        if defaults.is_empty() {
            return;
        }
        let has_exports = m.functions().any(|func| m.linkage(m.function(func).def).is_some());
        for (slot, rules) in self.types.iter_mut().enumerate() {
            let of_entry = |entry: Id| {
                let mut own = defaults.iter().filter(|&&id| m.mode_function(id) == m.entry_function(entry)).peekable();
                if own.peek().is_none() {
                    return rules.default;
                }
                let for_type = own.find(|&&id| m.scalar(m.arg(id, 2)).and_then(type_slot) == Some(slot));
                let bits = for_type.and_then(|&id| m.constant_bits(m.arg(id, 3)));
                Permissions::from_fast_math(bits.unwrap_or(0) as u32)
            };
            let start = if has_exports { rules.default } else { Permissions::all() };
            rules.default = m.entry_points().map(of_entry).fold(start, Permissions::intersection);
            rules.narrowed_by = Some(ExecutionMode::FPFastMathDefault);
        }
    }

    /// Must follow any edit that could make an instruction feed an invariant output. The blocks must be in order.
    pub fn find_invariant(&mut self, m: &Module) {
        if self.has_invariant && self.mode == FpMode::Module {
            self.invariant.refresh(m, is_invariance);
        }
    }

    /// Brings [`FloatRules::position`] up to date.
    pub fn find_position(&mut self, m: &Module) {
        if self.has_position && self.mode != FpMode::Strict {
            self.position.refresh(m, is_position);
        }
    }

    /// What feeds the position. Programs count on a depth pass and a colour pass to agree even without `Invariant`, so
    /// a rewrite that rounds one of these differently may depend on nothing but them.
    pub fn position(&self) -> &Feeders {
        &self.position
    }

    /// Tells of a new instruction that does a part of the work of `whole`.
    pub fn add_part(&mut self, whole: Id, part: Id) {
        self.invariant.add_part(whole, part);
        self.position.add_part(whole, part);
    }

    /// Whether every undecorated operation has every permission, as in most shaders.
    #[inline]
    pub fn is_unrestricted(&self) -> bool {
        self.has_free_types && self.mode != FpMode::Strict && self.invariant.is_empty()
    }

    pub fn mode(&self) -> FpMode {
        self.mode
    }

    /// The rules of each float type among the result and the first value operand: two for a conversion.
    fn type_rules(&self, m: &Module, id: Id) -> impl Iterator<Item = &TypeRules> {
        let slot = |ty: Id| {
            // A matrix's columns, then the lanes of a vector of any length or of a cooperative type.
            let mut inner = std::iter::successors(Some(ty), |&ty| m.inner_type(ty).some()).take(3);
            inner.find_map(|ty| m.scalar(ty)).and_then(type_slot)
        };
        let operand = m.arg(id, if m.op(id).is_ext_inst() { 2 } else { 0 });
        [slot(m.ty(id)), slot(m.ty(operand))].into_iter().flatten().map(|slot| &self.types[slot])
    }

    /// Ask this of every instruction that a rewrite absorbs.
    pub fn permissions(&self, m: &Module, id: Id) -> Permissions {
        if m.has(id, Flags::EXACT | Flags::ALTERED) {
            return Permissions::empty();
        }
        match self.mode {
            FpMode::Fast if m.is_kernel() || !m.has(id, Flags::NO_CONTRACTION) => Permissions::all(),
            FpMode::Module if !m.has(id, Flags::NO_CONTRACTION) && !self.invariant.may_contain(id) => {
                match m.decoration_value(id, Decoration::FPFastMathMode) {
                    Some(bits) => Permissions::from_fast_math(bits),
                    None if self.has_free_types && !m.is_kernel() => Permissions::all(),
                    None => {
                        let start = if m.is_kernel() { Permissions::empty() } else { Permissions::all() };
                        self.type_rules(m, id)
                            .map(|rules| rules.default)
                            .reduce(Permissions::intersection)
                            .unwrap_or(start)
                    }
                }
            }
            _ => Permissions::empty(),
        }
    }

    /// Why `id` lacks a permission, to follow "because".
    pub fn denial(&self, m: &Module, id: Id) -> String {
        if m.has(id, Flags::EXACT) {
            "it canonicalizes its operand".into()
        } else if m.has(id, Flags::NO_CONTRACTION) {
            "it is NoContraction".into()
        } else if m.has(id, Flags::ALTERED) {
            "a decoration changes what it computes".into()
        } else if self.mode == FpMode::Strict {
            "--fp=strict keeps every bit".into()
        } else if self.invariant.may_contain(id) {
            "it feeds an Invariant output".into()
        } else if m.is_decorated(id, Decoration::FPFastMathMode) {
            "its FPFastMathMode does not allow that".into()
        } else if let Some(mode) = self.type_rules(m, id).find_map(|rules| rules.narrowed_by) {
            format!("the module has the execution mode {mode}")
        } else {
            "a kernel's arithmetic is IEEE without FPFastMathMode or --fp=fast".into()
        }
    }

    /// Whether `id` may be computed ahead of time with rounding to nearest, and subnormals kept.
    pub fn has_default_rounding(&self, m: &Module, id: Id) -> bool {
        let is_default = |rules: &TypeRules| rules.default_rounding;
        self.has_free_types || self.types.iter().all(is_default) || self.type_rules(m, id).all(is_default)
    }
}
