//! How far a float operation may stray from IEEE arithmetic. The optimizer has its own answer to this, and the two are
//! kept apart so that one can catch the other.

use super::walker::Subject;
use crate::eval::Scalar;
use crate::grammar::{Decoration, ExecutionMode, FPFastMathMode as Fast};
use crate::ir::FpMode;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Freedom: u8 {
        const NO_NAN = 1;
        const NO_INFINITY = 1 << 1;
        const ANY_ZERO = 1 << 2;
        /// Some of contraction, reassociation and reciprocals.
        const ROUNDING = 1 << 3;
        /// All three.
        const ALGEBRA = 1 << 4;
    }
}

impl Freedom {
    /// What it takes for every float to be a real number.
    pub const REAL_VALUES: Self = Self::NO_NAN.union(Self::NO_INFINITY).union(Self::ANY_ZERO);

    fn from_fast_math(mask: u32) -> Self {
        let algebra = Fast::AllowRecip.0 | Fast::AllowContract.0 | Fast::AllowReassoc.0;
        let mut freedom = Self::empty();
        freedom.set(Self::NO_NAN, mask & Fast::NotNaN.0 != 0);
        freedom.set(Self::NO_INFINITY, mask & Fast::NotInf.0 != 0);
        freedom.set(Self::ANY_ZERO, mask & Fast::NSZ.0 != 0);
        freedom.set(Self::ROUNDING, mask & algebra != 0);
        freedom.set(Self::ALGEBRA, mask & algebra == algebra);
        if mask & Fast::Fast.0 != 0 { Self::all() } else { freedom }
    }
}

/// What an entry's execution modes say of floats.
pub struct FloatRules<'s> {
    subject: Subject<'s>,
    defaults: Vec<(Option<Scalar>, Freedom)>,
    preserved_widths: Vec<u32>,
    /// The widths that are not rounded to nearest, or lose their subnormals.
    altered_widths: Vec<u32>,
}

impl<'s> FloatRules<'s> {
    pub fn new(subject: Subject<'s>) -> Self {
        let Subject { globals, entry, .. } = subject;
        let widths =
            |modes: &[ExecutionMode]| modes.iter().flat_map(|&mode| globals.modes(entry, mode).concat()).collect();
        let default = |operands: &[u32]| {
            let scalar = globals.types.of(operands[0]).and_then(|ty| globals.types.scalar(ty));
            (scalar, Freedom::from_fast_math(globals.module.definition(operands[1]).map_or(0, |mask| mask.arg(0))))
        };
        Self {
            subject,
            defaults: globals.modes(entry, ExecutionMode::FPFastMathDefault).into_iter().map(default).collect(),
            preserved_widths: widths(&[ExecutionMode::SignedZeroInfNanPreserve]),
            altered_widths: widths(&[
                ExecutionMode::DenormFlushToZero,
                ExecutionMode::RoundingModeRTZ,
                ExecutionMode::RoundingModeRTPINTEL,
                ExecutionMode::RoundingModeRTNINTEL,
                ExecutionMode::FloatingPointModeALTINTEL,
            ]),
        }
    }

    pub fn is_altered(&self, scalar: Scalar) -> bool {
        scalar.is_float() && self.altered_widths.contains(&scalar.bits())
    }

    /// For the instruction with this result, which works on `scalar`.
    pub fn freedom(&self, id: u32, scalar: Scalar) -> Freedom {
        let Subject { globals, fp, .. } = self.subject;
        let is_precise = globals.notes.has(id, Decoration::NoContraction);
        let stated = globals.notes.get(id, Decoration::FPFastMathMode).map(Freedom::from_fast_math);
        let default = self.defaults.iter().find(|(ty, _)| *ty == Some(scalar)).map(|(_, freedom)| *freedom);
        let freedom = match (fp, stated.or(default)) {
            (FpMode::Strict, _) => Freedom::empty(),
            (FpMode::Fast, _) if !is_precise => return Freedom::all(),
            (_, Some(freedom)) => freedom,
            _ if globals.is_kernel || !self.defaults.is_empty() => Freedom::empty(),
            _ if self.preserved_widths.contains(&scalar.bits()) => Freedom::ROUNDING,
            _ => Freedom::all(),
        };
        if is_precise { freedom & Freedom::REAL_VALUES } else { freedom }
    }
}
