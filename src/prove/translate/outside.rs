//! What both modules are given: inputs, the contents and sizes of buffers, and specialization constants.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::floats::Floats;
use super::memory::{Address, Overlap, Region, size_of};
use super::values::Object;
use crate::eval::Scalar;
use crate::interpret::decode::{TypeId, Types};
use crate::interpret::program::Key;
use crate::prove::smt::{FALSE, Sort, Term};

/// No buffer has more bytes than fit in this many bits, so sums of sizes do not wrap.
const SIZE_BITS: u32 = 48;

/// An input or a buffer.
pub struct Resource {
    pub key: Key,
    pub region: Region,
    pub base: Address,
    /// Resources with the same number may overlap in any way that keeps their numbers aligned.
    alias_group: Option<u32>,
    pub open_size: Option<OpenSize>,
}

/// The size of a buffer that ends in a runtime array, or that a kernel is given a pointer into.
#[derive(Clone, Copy)]
pub struct OpenSize {
    pub size: Term,
    pub lead: Term,
    /// The bytes before the array, and those of each element.
    pub head: u64,
    pub stride: u64,
}

/// A number that the outside holds at the start.
#[derive(Clone, Copy)]
pub struct Input {
    pub address: Address,
    pub scalar: Scalar,
    pub term: Term,
}

#[derive(Clone, Copy)]
pub struct Specialization {
    pub is_given: Term,
    pub scalar: Scalar,
    pub value: Term,
}

pub struct Outside<'t> {
    pub floats: Floats<'t>,
    pub resources: Vec<Resource>,
    pub inputs: BTreeMap<Region, Vec<Input>>,
    /// By SpecId.
    pub specializations: BTreeMap<u32, Specialization>,
    known_inputs: FxHashMap<(Region, Address, Sort), Term>,
}

impl<'t> Outside<'t> {
    pub fn new(floats: Floats<'t>) -> Self {
        let (inputs, specializations, known_inputs) = Default::default();
        Self { floats, resources: Vec::new(), inputs, specializations, known_inputs }
    }

    /// The resource with this key, as an object of type `ty`. It is `None` if it was met before in another alias group.
    pub fn object(&mut self, key: &Key, alias_group: Option<u32>, types: &Types, ty: TypeId) -> Option<Object> {
        let t = self.floats.terms;
        let known = self.resources.iter().position(|resource| resource.key == *key);
        t.charge(self.resources.len() as u64);
        let at = known.unwrap_or_else(|| self.add(key, alias_group, types, ty));
        let resource = Some(&mut self.resources[at]).filter(|resource| resource.alias_group == alias_group)?;
        let (head, stride) = (types[ty].size, types[ty].tail_stride);
        let amount = || t.resize(t.variable(Sort::Bits(SIZE_BITS)), 64, false);
        let open = (stride != 0).then(|| {
            *resource.open_size.get_or_insert_with(|| OpenSize { size: amount(), lead: amount(), head, stride })
        });
        Some(Object {
            region: resource.region,
            base: resource.base,
            least_size: head,
            size: open.map(|open| open.size),
            lead: open.filter(|_| matches!(key, Key::Parameter(_))).map(|open| open.lead),
        })
    }

    fn add(&mut self, key: &Key, alias_group: Option<u32>, types: &Types, ty: TypeId) -> usize {
        let (t, at) = (self.floats.terms, self.resources.len());
        let (mut region, mut base) = (Region::Outside(at), Address::ZERO);
        if alias_group.is_some() {
            let fellow = self.resources.iter().find(|resource| resource.alias_group == alias_group);
            region = fellow.map_or(region, |fellow| fellow.region);
            base = Address::scaled(t, t.variable(Sort::Bits(64)), alignment(types, ty));
        }
        self.resources.push(Resource { key: key.clone(), region, base, alias_group, open_size: None });
        at
    }

    /// What a place holds at the start.
    pub fn input(&mut self, region: Region, address: Address, scalar: Scalar) -> Term {
        let (t, sort) = (self.floats.terms, self.floats.sort(scalar));
        let earlier = self.inputs.entry(region).or_default();
        *self.known_inputs.entry((region, address, sort)).or_insert_with(|| {
            let input = Input { address, scalar, term: t.variable(sort) };
            earlier.iter().for_each(|other| t.assume(input.term, agreement(self.floats, &input, other)));
            earlier.push(input);
            input.term
        })
    }

    /// A specialization constant is either given one value in both modules, or has the default of each.
    pub fn specialized(&mut self, id: u32, scalar: Scalar, default: Term) -> Option<Term> {
        let (t, sort) = (self.floats.terms, self.floats.sort(scalar));
        let fresh = || Specialization { is_given: t.variable(Sort::Bool), scalar, value: t.variable(sort) };
        let constant = *self.specializations.entry(id).or_insert_with(fresh);
        (constant.scalar == scalar).then(|| t.choose(constant.is_given, constant.value, default))
    }
}

/// The size of the widest number in a type, or one if it holds too many to look at.
fn alignment(types: &Types, ty: TypeId) -> u64 {
    const MAX_BYTES: u64 = 1 << 16;
    if types[ty].overlaps || types[ty].size.saturating_add(types[ty].tail_stride) > MAX_BYTES {
        return 1;
    }
    let leaves = types.leaves(ty, 2);
    let is_packed = leaves.iter().any(|leaf| !(leaf.offset as u64).is_multiple_of(size_of(leaf.scalar)));
    leaves.iter().map(|leaf| size_of(leaf.scalar)).max().filter(|_| !is_packed).unwrap_or(1)
}

/// That two inputs are equal where they overlap. To leave some of this out only lets in inputs that cannot be.
fn agreement(floats: Floats<'_>, a: &Input, b: &Input) -> Term {
    let t = floats.terms;
    let differ = match a.address.overlap(t, size_of(a.scalar), b.address, size_of(b.scalar)) {
        Overlap::Whole(FALSE) => FALSE,
        Overlap::Whole(same) if t.sort(a.term) == t.sort(b.term) => t.unless(same, t.equal(a.term, b.term)),
        _ if t.width(a.term) == 0 || t.width(b.term) == 0 => FALSE,
        _ => {
            let pairs = (0..size_of(a.scalar)).flat_map(|i| (0..size_of(b.scalar)).map(move |j| (i, j)));
            let byte = |input: &Input, at: u64| t.extract(input.term, 8 * at as u32, 8);
            t.any(pairs.map(|(i, j)| {
                t.unless(a.address.advanced(i).equals(t, b.address.advanced(j)), t.equal(byte(a, i), byte(b, j)))
            }))
        }
    };
    t.not(differ)
}
