//! Float literals, decimal and hexadecimal, in every encoding that SPIR-V has.
//!
//! Infinities and NaNs have no names: they are hexadecimal floats whose exponent is one past the largest.

use std::io::Write;

use super::number::{BadNumber, split_sign, strip_hex_prefix};
use crate::grammar::FPEncoding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatFormat {
    /// A sign, a biased exponent and a fraction. `reserved` counts the top bit patterns that are not finite.
    Binary { exponent: u32, fraction: u32, reserved: u64 },
    /// Eight bits of biased exponent, and nothing else.
    PowerOfTwo,
    /// Eight bits of two's complement, in sixty-fourths.
    FixedPoint,
}

/// `mantissa * 2^exponent`, with a sign.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    mantissa: u64,
    exponent: i64,
}

const POWER_BIAS: i64 = 127;
const FIXED_FRACTION: i64 = 6;

impl FloatFormat {
    pub const SINGLE: Self = Self::ieee(8, 23);
    const DOUBLE: Self = Self::ieee(11, 52);

    const fn ieee(exponent: u32, fraction: u32) -> Self {
        Self::Binary { exponent, fraction, reserved: 1 << fraction }
    }

    pub fn of(width: u32, encoding: Option<u32>) -> Option<Self> {
        let format = match (encoding.map(FPEncoding), width) {
            (None, 16) => Self::ieee(5, 10),
            (None, 32) => Self::SINGLE,
            (None, 64) => Self::DOUBLE,
            (Some(FPEncoding::BFloat16KHR), _) => Self::ieee(8, 7),
            (Some(FPEncoding::Float8E5M2EXT), _) => Self::ieee(5, 2),
            (Some(FPEncoding::Float8E4M3EXT), _) => Self::Binary { exponent: 4, fraction: 3, reserved: 1 },
            (Some(FPEncoding::Float6E2M3EXT), _) => Self::Binary { exponent: 2, fraction: 3, reserved: 0 },
            (Some(FPEncoding::Float6E3M2EXT), _) => Self::Binary { exponent: 3, fraction: 2, reserved: 0 },
            (Some(FPEncoding::Float4E2M1EXT), _) => Self::Binary { exponent: 2, fraction: 1, reserved: 0 },
            (Some(FPEncoding::Float8UnsignedE8M0EXT), _) => Self::PowerOfTwo,
            (Some(FPEncoding::MXInt8EXT), _) => Self::FixedPoint,
            _ => return None,
        };
        (format.width() == width).then_some(format)
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Binary { exponent, fraction, .. } => 1 + exponent + fraction,
            Self::PowerOfTwo | Self::FixedPoint => 8,
        }
    }

    /// A decimal is rounded to the nearest single or double. All other narrowing truncates, as in `spirv-as`.
    pub fn parse(self, text: &str) -> Result<u64, BadNumber> {
        let (negative, unsigned) = split_sign(text);
        if let Some(digits) = strip_hex_prefix(unsigned) {
            return self.encode(parse_hex(negative, digits).ok_or(BadNumber::Syntax)?);
        }
        if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return Err(BadNumber::Syntax);
        }
        let value = if self == Self::DOUBLE { text.parse() } else { text.parse::<f32>().map(f64::from) };
        let value: f64 = value.map_err(|_| BadNumber::Syntax)?;
        if !value.is_finite() || !self.holds(value.abs()) {
            return Err(BadNumber::Range);
        }
        self.encode(Self::DOUBLE.decode(value.to_bits()))
    }

    /// Whether a decimal of this size has a finite encoding.
    fn holds(self, size: f64) -> bool {
        let Self::Binary { exponent, fraction, reserved } = self else { return true };
        let largest = self.decode((1 << (exponent + fraction)) - 1 - reserved);
        let scaled = |mantissa: u64| libm::ldexp(mantissa as f64, largest.exponent as i32);
        // With an infinity, everything below it truncates to a finite value.
        if reserved > 1 { size < scaled(largest.mantissa + 1) } else { size <= scaled(largest.mantissa) }
    }

    fn encode(self, value: Exact) -> Result<u64, BadNumber> {
        let Exact { negative, mantissa, exponent: scale } = value;
        let top = scale + i64::from(mantissa.checked_ilog2().unwrap_or(0));
        match self {
            Self::Binary { exponent, fraction, .. } => {
                let (bias, highest) = ((1 << (exponent - 1)) - 1, (1 << exponent) - 1);
                let biased = (top + bias).max(1);
                let size = match mantissa {
                    0 => 0,
                    _ if biased > highest => (highest as u64) << fraction,
                    // A normal number's leading one carries into the exponent field.
                    _ => ((biased as u64 - 1) << fraction) + value.in_units_of(biased - bias - i64::from(fraction)),
                };
                Ok(u64::from(negative) << (exponent + fraction) | size)
            }
            Self::PowerOfTwo if mantissa == 0 => Ok(0),
            Self::PowerOfTwo if negative || !mantissa.is_power_of_two() => Err(BadNumber::Range),
            Self::PowerOfTwo => u8::try_from(top + POWER_BIAS).map(u64::from).map_err(|_| BadNumber::Range),
            Self::FixedPoint if mantissa == 0 => Ok(0),
            Self::FixedPoint if top > 1 || scale + i64::from(mantissa.trailing_zeros()) < -FIXED_FRACTION => {
                Err(BadNumber::Range)
            }
            Self::FixedPoint => {
                let units = value.in_units_of(-FIXED_FRACTION) as i64 * if negative { -1 } else { 1 };
                i8::try_from(units).map(|units| u64::from(units as u8)).map_err(|_| BadNumber::Range)
            }
        }
    }

    fn decode(self, bits: u64) -> Exact {
        match self {
            Self::Binary { exponent, fraction, .. } => {
                let biased = (bits >> fraction & ((1 << exponent) - 1)) as i64;
                Exact {
                    negative: bits >> (exponent + fraction) & 1 == 1,
                    mantissa: bits & ((1 << fraction) - 1) | u64::from(biased != 0) << fraction,
                    exponent: biased.max(1) - ((1 << (exponent - 1)) - 1) - i64::from(fraction),
                }
            }
            Self::PowerOfTwo => Exact { negative: false, mantissa: 1, exponent: i64::from(bits as u8) - POWER_BIAS },
            Self::FixedPoint => {
                let units = bits as i8;
                Exact { negative: units < 0, mantissa: units.unsigned_abs().into(), exponent: -FIXED_FRACTION }
            }
        }
    }

    /// Ordinary singles and doubles are decimal, with enough digits to read back; the rest is hexadecimal.
    pub fn write(self, bits: u64, out: &mut Vec<u8>) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            Self::SINGLE if single.is_normal() || single == 0.0 => write_significant(single.into(), 9, out),
            Self::DOUBLE if double.is_normal() || double == 0.0 => write_significant(double, 17, out),
            _ => self.decode(bits).write_hex(out),
        }
    }
}

impl Exact {
    /// The size as a multiple of `2^unit`, truncated. The caller knows that it fits.
    fn in_units_of(self, unit: i64) -> u64 {
        match self.exponent - unit {
            left @ 0.. => self.mantissa << left,
            right @ -63..0 => self.mantissa >> -right,
            _ => 0,
        }
    }

    fn write_hex(self, out: &mut Vec<u8>) {
        out.extend(self.negative.then_some(b'-'));
        let Some(top) = self.mantissa.checked_ilog2() else { return out.extend_from_slice(b"0x0p+0") };
        let fraction = format!(".{:016x}", self.mantissa << (63 - top) << 1);
        _ = write!(out, "0x1{}p{:+}", trim_fraction(&fraction), self.exponent + i64::from(top));
    }
}

fn parse_hex(negative: bool, text: &str) -> Option<Exact> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut value = Exact { negative, mantissa: 0, exponent: exponent.parse::<i32>().ok()?.into() };
    value.exponent -= 4 * fraction.len() as i64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        match value.mantissa >> 60 {
            0 => value.mantissa = value.mantissa << 4 | digit,
            _ => value.exponent += 4,
        }
    }
    (whole.len() + fraction.len() > 0).then_some(value)
}

/// C's `%.*g`.
fn write_significant(value: f64, digits: usize, out: &mut Vec<u8>) {
    let scientific = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    if (-4..digits as i32).contains(&exponent) {
        let fixed = format!("{value:.*}", (digits as i32 - 1 - exponent) as usize);
        out.extend_from_slice(trim_fraction(&fixed).as_bytes());
    } else {
        _ = write!(out, "{}e{exponent:+03}", trim_fraction(mantissa));
    }
}

fn trim_fraction(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
