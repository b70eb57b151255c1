//! From a solver's values to an input that the interpreter can run.
//!
//! The interpreter sets up less than a proof covers: all runtime arrays have one length, two buffers are the same or
//! apart, and it computes the ids of its invocations itself.

use rustc_hash::FxHashMap;

use super::smt::{Literal, Sort, Term};
use super::translate::{Outside, Subject};
use crate::eval::Scalar;
use crate::grammar::{BuiltIn, ExecutionModel};
use crate::interpret::CheckSettings;
use crate::interpret::given::{GivenInput, GivenNumber};
use crate::interpret::program::Key;

/// Long enough that the other invocations of a workgroup stay in bounds.
const USUAL_LENGTH: u64 = 256;
const LENGTH_BITS: u32 = 16;
/// The most invocations in a workgroup whose size the module leaves open.
const OPEN_GROUP_SIZE: u32 = 64;
/// Buffers that may alias start at multiples of two to this power.
const SPACING_BITS: u32 = 32;

pub struct Replay<'r> {
    outside: &'r Outside<'r>,
    subject: Subject<'r>,
    length: Term,
    /// The invocation's place in the first row of the first workgroup.
    invocation: Term,
}

impl<'r> Replay<'r> {
    pub fn new(outside: &'r Outside<'r>, subject: Subject<'r>) -> Self {
        let t = outside.floats.terms;
        let [length, invocation] = [(); 2].map(|()| t.resize(t.variable(Sort::Bits(LENGTH_BITS)), 64, false));
        Self { outside, subject, length, invocation }
    }

    fn fixed_group_size(&self) -> Option<[u32; 3]> {
        self.subject.globals.workgroup_size(self.subject.entry)
    }

    /// Conditions under which the interpreter can set an input up, with the likeliest to run to its end first.
    pub fn conditions(&self) -> Vec<Term> {
        let t = self.outside.floats.terms;
        let row = self.fixed_group_size().map_or(OPEN_GROUP_SIZE, |size| size[0]);
        let mut conditions = vec![t.test("bvult", self.invocation, t.bits(64, row.into()))];
        for resource in &self.outside.resources {
            conditions.push(t.is(t.extract(resource.base.term(t), 0, SPACING_BITS), 0));
            if let Some(open) = resource.open_size {
                let elements = t.apply("bvmul", &[self.length, t.bits(64, open.stride)]);
                conditions.push(t.equal(open.size, t.apply("bvadd", &[t.bits(64, open.head), elements])));
                conditions.push(t.is(open.lead, 0));
            }
            for input in self.outside.inputs.get(&resource.region).into_iter().flatten() {
                let id = self.computed_id(&resource.key, input.address.constant() == Some(0));
                conditions.extend(id.map(|id| t.equal(t.resize(input.term, 64, false), id)));
            }
        }
        let all = t.all(conditions);
        let has_arrays = self.outside.resources.iter().any(|resource| resource.open_size.is_some());
        let usual = t.and(all, t.is(self.length, USUAL_LENGTH));
        if has_arrays { vec![usual, all] } else { vec![usual] }
    }

    fn computed_id(&self, key: &Key, is_first_lane: bool) -> Option<Term> {
        let zero = self.outside.floats.terms.bits(64, 0);
        match *key {
            Key::BuiltInInput(
                BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex,
            ) => Some(if is_first_lane { self.invocation } else { zero }),
            Key::BuiltInInput(BuiltIn::WorkgroupId | BuiltIn::GlobalOffset) => Some(zero),
            _ => None,
        }
    }

    /// The terms whose values [`Self::settings`] needs.
    pub fn observed(&self) -> Vec<Term> {
        let (outside, t) = (self.outside, self.outside.floats.terms);
        let mut observed = vec![self.length, self.invocation];
        observed.extend(outside.resources.iter().map(|resource| resource.base.term(t)));
        observed.extend(outside.inputs.values().flatten().flat_map(|input| [input.address.term(t), input.term]));
        observed.extend(outside.specializations.values().flat_map(|constant| [constant.is_given, constant.value]));
        observed
    }

    /// The settings with which `check` tries the one input that these values stand for.
    pub fn settings(&self, mut settings: CheckSettings, values: Vec<Literal>) -> CheckSettings {
        let model = Model(self.observed().into_iter().zip(values).collect());
        let (entry, common) = (self.subject.entry, &mut settings.common);
        for (id, constant) in self.outside.specializations.iter().filter(|(_, it)| model.integer(it.is_given) != 0) {
            common.spec.push((id.to_string(), format!("{:#x}", model.bits(constant.value, constant.scalar)).into()));
        }
        let is_compute = matches!(entry.model, Some(ExecutionModel::GLCompute | ExecutionModel::Kernel));
        let has_ids = self.outside.resources.iter().any(|resource| self.computed_id(&resource.key, true).is_some());
        let invocations = if has_ids { model.integer(self.invocation) as u32 + 1 } else { 1 };
        common.entry = Some(entry.full_name());
        common.groups = is_compute.then_some([1; 3]);
        common.local_size = self.fixed_group_size().is_none().then_some([invocations, 1, 1]);
        common.length = Some(model.integer(self.length) as u32);
        CheckSettings { trials: Some(1), default_spec: true, given: Some(self.input(&model)), ..settings }
    }

    fn input(&self, model: &Model) -> GivenInput {
        let (outside, t) = (self.outside, self.outside.floats.terms);
        let owner = |region, address: u64| {
            let start = address >> SPACING_BITS << SPACING_BITS;
            let mut resources = outside.resources.iter();
            resources.find(|it| it.region == region && model.integer(it.base.term(t)) == start).map(|it| it.key.clone())
        };
        let mut given = GivenInput::default();
        for resource in &outside.resources {
            let first = owner(resource.region, model.integer(resource.base.term(t)));
            given.aliases.extend(first.filter(|key| *key != resource.key).map(|key| (resource.key.clone(), key)));
        }
        for (&region, inputs) in &outside.inputs {
            for input in inputs {
                let (address, scalar) = (model.integer(input.address.term(t)), input.scalar);
                let (offset, bits) = (address % (1 << SPACING_BITS), model.bits(input.term, scalar));
                given.numbers.extend(owner(region, address).map(|key| GivenNumber { key, offset, scalar, bits }));
            }
        }
        given
    }
}

struct Model(FxHashMap<Term, Literal>);

impl Model {
    fn bits(&self, term: Term, scalar: Scalar) -> u64 {
        match self.0[&term] {
            Literal::Bits(bits) => bits,
            Literal::Real(value) => scalar.nearest(value),
        }
    }

    fn integer(&self, term: Term) -> u64 {
        self.bits(term, Scalar::I64)
    }
}
