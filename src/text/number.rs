//! Numeric literals, whose spelling and width depend on their type.

use std::io::Write;

use super::float::FloatFormat;
use crate::grammar::Op;

#[derive(Clone, Copy)]
pub enum NumberType {
    Integer {
        width: u32,
        signed: bool,
    },
    Float(FloatFormat),
    /// A width or an encoding that has no literals; its words are written as `!` immediates.
    Unsupported,
}

/// Why a word is not a literal of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadNumber {
    Syntax,
    Range,
}

impl NumberType {
    pub const WORD: Self = Self::Integer { width: 32, signed: false };
    pub const SIGNED_WORD: Self = Self::Integer { width: 32, signed: true };
    pub const FLOAT: Self = Self::Float(FloatFormat::SINGLE);

    /// The type that an instruction declares, given its operands after the result.
    pub fn declared_by(op: Op, args: &[u32]) -> Option<Self> {
        match (op, args) {
            (Op::TypeInt, &[width @ 1..=64, signed]) => Some(Self::Integer { width, signed: signed != 0 }),
            (Op::TypeInt, _) => Some(Self::Unsupported),
            (Op::TypeFloat, [width, encoding @ ..]) => {
                Some(FloatFormat::of(*width, encoding.first().copied()).map_or(Self::Unsupported, Self::Float))
            }
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.width(),
            Self::Unsupported => 0,
        }
    }

    pub fn describe(self) -> String {
        let sort = match self {
            Self::Integer { signed: true, .. } => "signed integer",
            Self::Integer { signed: false, .. } => "unsigned integer",
            Self::Float(_) | Self::Unsupported => "float",
        };
        format!("{}-bit {sort}", self.width())
    }

    /// The literal's bits; a signed integer's are sign-extended.
    pub fn parse(self, text: &str) -> Result<u64, BadNumber> {
        match self {
            Self::Integer { width, signed } => parse_integer(text, width, signed),
            Self::Float(format) => format.parse(text),
            Self::Unsupported => Err(BadNumber::Syntax),
        }
    }

    pub fn write(self, words: &[u32], out: &mut Vec<u8>) {
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        match self {
            Self::Integer { signed: false, .. } => write_decimal(bits, out),
            Self::Integer { signed: true, .. } => {
                let value = if words.len() == 1 { i64::from(bits as i32) } else { bits as i64 };
                out.extend((value < 0).then_some(b'-'));
                write_decimal(value.unsigned_abs(), out);
            }
            Self::Float(format) => format.write(bits, out),
            Self::Unsupported => {
                for (index, word) in words.iter().enumerate() {
                    _ = write!(out, "{}!{word:#x}", if index == 0 { "" } else { " " });
                }
            }
        }
    }
}

pub fn write_decimal(value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

pub fn parse_word(text: &str) -> Option<u32> {
    parse_integer(text, 32, false).ok().map(|bits| bits as u32)
}

/// Whether `text` is negative, and the rest of it.
pub fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

pub fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// C's spellings: decimal, `0x` for hexadecimal and a leading zero for octal.
fn parse_integer(text: &str, width: u32, signed: bool) -> Result<u64, BadNumber> {
    let (negative, unsigned) = split_sign(text);
    let (radix, digits) = match strip_hex_prefix(unsigned) {
        Some(digits) => (16, digits),
        None => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(BadNumber::Syntax);
    }
    let magnitude = u64::from_str_radix(digits, radix).map_err(|_| BadNumber::Range)?;
    let (spare, all_ones) = (64 - width, u64::MAX >> (64 - width));
    match (signed, negative) {
        (false, false) if magnitude <= all_ones => Ok(magnitude),
        (true, true) if magnitude <= all_ones / 2 + 1 => Ok(magnitude.wrapping_neg()),
        // Hexadecimal gives the bit pattern, so it may set the sign bit.
        (true, false) if magnitude <= if radix == 16 { all_ones } else { all_ones / 2 } => {
            Ok(((magnitude << spare) as i64 >> spare) as u64)
        }
        _ => Err(BadNumber::Range),
    }
}
