//! Bytes that know whether they are defined, and the addresses that lead to them.

use crate::eval::{Lane, Scalar};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bytes {
    /// Zero where undefined.
    data: Vec<u8>,
    /// 0xFF for each undefined byte.
    undefined: Vec<u8>,
}

impl Bytes {
    pub fn zeros(size: usize) -> Self {
        Self { data: vec![0; size], undefined: vec![0; size] }
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }

    /// New bytes are undefined.
    pub fn resize(&mut self, size: usize) {
        self.data.resize(size, 0);
        self.undefined.resize(size, 0xFF);
    }

    /// Becomes `other`, followed by undefined bytes.
    pub fn reset_to(&mut self, other: &Self, size: usize) {
        self.data.clone_from(&other.data);
        self.undefined.clone_from(&other.undefined);
        self.resize(size);
    }

    pub fn forget(&mut self, at: usize, size: usize) {
        self.data[at..at + size].fill(0);
        self.undefined[at..at + size].fill(0xFF);
    }

    #[inline(always)]
    pub fn read(&self, at: usize, scalar: Scalar) -> Lane {
        (get(&self.undefined, at, scalar) == 0).then(|| get(&self.data, at, scalar))
    }

    #[inline(always)]
    pub fn write(&mut self, at: usize, scalar: Scalar, lane: Lane) {
        put(&mut self.data, at, scalar, lane.unwrap_or(0));
        put(&mut self.undefined, at, scalar, if lane.is_some() { 0 } else { u64::MAX });
    }

    pub fn slice(&self, at: usize, size: usize) -> Self {
        Self { data: self.data[at..at + size].into(), undefined: self.undefined[at..at + size].into() }
    }

    pub fn paste(&mut self, at: usize, other: &Self) {
        self.data[at..at + other.len()].copy_from_slice(&other.data);
        self.undefined[at..at + other.len()].copy_from_slice(&other.undefined);
    }

    /// Whether some defined byte is not what it was in `earlier`.
    pub fn has_news_since(&self, earlier: &Self) -> bool {
        let differs = |at: usize| self.data[at] != earlier.data[at] || earlier.undefined[at] != 0;
        (0..self.len()).any(|at| self.undefined[at] == 0 && differs(at))
    }
}

#[inline(always)]
fn get(bytes: &[u8], at: usize, scalar: Scalar) -> u64 {
    match (scalar, bytes[at..].first_chunk()) {
        (Scalar::I32 | Scalar::F32, Some(&word)) => u32::from_le_bytes(word).into(),
        _ => get_any(&bytes[at..at + scalar.bits().div_ceil(8) as usize]) & scalar.mask(),
    }
}

fn get_any(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(long) => u64::from_le_bytes(long),
        Err(_) => bytes.iter().rev().fold(0, |whole, &byte| whole << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn put(bytes: &mut [u8], at: usize, scalar: Scalar, value: u64) {
    match scalar {
        Scalar::I32 | Scalar::F32 => bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes()),
        Scalar::I64 | Scalar::F64 => bytes[at..at + 8].copy_from_slice(&value.to_le_bytes()),
        Scalar::Bool | Scalar::I8 => bytes[at] = value as u8,
        _ => bytes[at..at + 2].copy_from_slice(&(value as u16).to_le_bytes()),
    }
}

/// A buffer, an image or one invocation's value of an input or an output.
#[derive(Clone, Default)]
pub struct Object {
    pub bytes: Bytes,
    pub written: bool,
    /// An image's width, height, and depth or layers.
    pub extent: [u32; 3],
    /// Tells one image or sampler from another.
    pub salt: u64,
    /// The object that is bound in place of this one.
    pub alias: Option<usize>,
}

/// What an address points into.
#[derive(Clone, Copy)]
pub enum Owner {
    /// An object that comes from outside. Two modules under comparison number these alike.
    Object(usize),
    /// One of the module's own variables.
    Variable(usize),
}

/// An address is its owner's number above an offset. Offsets start half-way up their range, so that a pointer
/// may step below its object and back. Owners 0 and 1, for null and stray pointers, have no bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AddressSpace {
    offset_bits: u32,
}

impl AddressSpace {
    pub const WIDE: Self = Self { offset_bits: 32 };
    pub const NARROW: Self = Self { offset_bits: 20 };
    /// Where an index past its array's end leads.
    pub const STRAY: u64 = 1;

    pub fn scalar(self) -> Scalar {
        if self == Self::WIDE { Scalar::I64 } else { Scalar::I32 }
    }

    /// `None` when a pointer is too narrow to tell so many owners apart.
    pub fn address(self, owner: Owner) -> Option<u64> {
        let number = match owner {
            Owner::Object(index) => 2 * index + 2,
            Owner::Variable(index) => 2 * index + 3,
        };
        Some((2 * number as u64 + 1) << (self.offset_bits - 1)).filter(|&address| address <= self.scalar().mask())
    }

    /// From one object to the next.
    pub fn object_stride(self) -> u64 {
        2 << self.offset_bits
    }

    #[inline(always)]
    pub fn split(self, address: u64) -> Option<(Owner, usize)> {
        let half = 1 << (self.offset_bits - 1);
        let offset = (address & (2 * half - 1)).checked_sub(half)? as usize;
        let number = ((address >> self.offset_bits) as usize).checked_sub(2)?;
        Some((if number % 2 == 0 { Owner::Object(number / 2) } else { Owner::Variable(number / 2) }, offset))
    }

    /// A pointer never walks from one owner into another.
    #[inline(always)]
    pub fn advance(self, address: u64, bytes: i64) -> u64 {
        let moved = address.wrapping_add_signed(bytes);
        if (moved ^ address) >> self.offset_bits == 0 { moved } else { Self::STRAY }
    }
}
