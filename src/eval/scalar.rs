//! Scalar types, and the way between their bits and numbers.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::grammar::{FPEncoding, FPRoundingMode};

/// Integers have no signedness: that comes from the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Scalar {
    pub fn int(width: u32) -> Option<Self> {
        [Self::I8, Self::I16, Self::I32, Self::I64].into_iter().find(|scalar| scalar.bits() == width)
    }

    pub fn float(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match (width, encoding) {
            (16, None) => Some(Self::F16),
            (16, Some(FPEncoding::BFloat16KHR)) => Some(Self::BF16),
            (32, None) => Some(Self::F32),
            (64, None) => Some(Self::F64),
            _ => None,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        [1, 8, 16, 32, 64, 16, 16, 32, 64][self as usize]
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// All of the type's bits set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline]
    pub fn signed(self, lane: u64) -> i64 {
        let spare = 64 - self.bits();
        (lane << spare) as i64 >> spare
    }

    /// The lane nearest to `value` among the type's signed or unsigned integers.
    pub fn saturate(self, value: i128, signed: bool) -> u64 {
        let half = i128::from(self.sign_bit());
        let (least, most) = if signed { (-half, half - 1) } else { (0, 2 * half - 1) };
        value.clamp(least, most) as u64 & self.mask()
    }

    /// The stored bits of a float's significand.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            _ => 52,
        }
    }

    pub fn infinity(self) -> u64 {
        (self.sign_bit() - 1) >> self.fraction_bits() << self.fraction_bits()
    }

    pub fn quiet_nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    pub fn is_subnormal(self, lane: u64) -> bool {
        lane & self.infinity() == 0 && lane & !self.sign_bit() != 0
    }

    /// A float's value. Every type's values are doubles too.
    #[inline]
    pub fn real(self, lane: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(lane as u32).into(),
            Self::F16 | Self::BF16 => self.widen_short(lane as u16),
            _ => f64::from_bits(lane),
        }
    }

    #[inline(never)]
    fn widen_short(self, bits: u16) -> f64 {
        if self == Self::F16 { f16::from_bits(bits).to_f64() } else { bf16::from_bits(bits).to_f64() }
    }

    /// The float nearest to `value`, ties to even.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Self::F32 if !value.is_nan() => (value as f32).to_bits().into(),
            _ => self.nearest_of_any(value),
        }
    }

    #[inline(never)]
    fn nearest_of_any(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.quiet_nan();
        }
        if !matches!(self, Self::F16 | Self::BF16) {
            return value.to_bits();
        }
        // Rounding to odd on the way keeps the second rounding from meeting a tie that the first one made.
        let toward_zero = Self::F32.round(value, Some(FPRoundingMode::RTZ));
        let odd = f32::from_bits(toward_zero as u32 | u32::from(Self::F32.real(toward_zero) != value));
        u64::from(if self == Self::F16 { f16::from_f32(odd).to_bits() } else { bf16::from_f32(odd).to_bits() })
    }

    pub fn round(self, value: f64, mode: Option<FPRoundingMode>) -> u64 {
        let nearest = self.nearest(value);
        self.redirect(nearest, self.real(nearest).partial_cmp(&value).unwrap_or(Ordering::Equal), mode)
    }

    pub fn round_integer(self, value: i128, mode: Option<FPRoundingMode>) -> u64 {
        let magnitude = value.unsigned_abs() as u64;
        // As above: the bits that a double cannot hold are folded into one that it can.
        let sticky = self != Self::F64 && magnitude >> 53 != 0 && magnitude & 0x7FF != 0;
        let real = (if sticky { magnitude & !0x7FF | 0x800 } else { magnitude }) as f64;
        let nearest = self.nearest(if value < 0 { -real } else { real });
        match mode {
            None => nearest,
            _ => self.redirect(nearest, (self.real(nearest) as i128).cmp(&value), mode),
        }
    }

    /// Moves a float that was rounded to nearest, and so lies on `side` of the truth, to where `mode` puts it.
    fn redirect(self, nearest: u64, side: Ordering, mode: Option<FPRoundingMode>) -> u64 {
        let negative = nearest & self.sign_bit() != 0;
        let outward = if negative { Ordering::Less } else { Ordering::Greater };
        let wrong_side = match mode {
            Some(FPRoundingMode::RTZ) => outward,
            Some(FPRoundingMode::RTP) => Ordering::Less,
            Some(FPRoundingMode::RTN) => Ordering::Greater,
            _ => return nearest,
        };
        match side {
            _ if side != wrong_side => nearest,
            _ if side == outward => nearest - 1,
            _ => nearest + 1,
        }
    }

    /// `a * b + c`, rounded once.
    pub(super) fn fused(self, a: f64, b: f64, c: f64) -> u64 {
        if self == Self::F64 {
            return self.nearest(libm::fma(a, b, c));
        }
        // The product is exact in a double, and `lost` is exactly what the sum drops.
        let product = a * b;
        let sum = product + c;
        let from_c = sum - product;
        let lost = (product - (sum - from_c)) + (c - from_c);
        let inexact_and_even = sum.is_finite() && lost != 0.0 && sum.to_bits() & 1 == 0;
        self.nearest(if inexact_and_even { libm::nextafter(sum, f64::INFINITY.copysign(lost)) } else { sum })
    }

    /// `value` rounded to this type.
    #[inline]
    pub(super) fn fit(self, value: f64) -> f64 {
        self.real(self.nearest(value))
    }
}
