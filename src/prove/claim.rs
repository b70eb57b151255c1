//! What must be shown: that on no input for which BEFORE is defined does AFTER do something that BEFORE could not.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_WORK;
use super::smt::{TRUE, Term};
use super::translate::{Address, Behaviour, Floats, Lane, Lapse, Number, Output, Outside, Read, Region, size_of};
use crate::eval::Scalar;

pub struct Claim {
    /// Where BEFORE's behaviour is defined.
    pub premise: Term,
    /// The ways in which AFTER may break the claim, each with words for it.
    pub breaches: Vec<(&'static str, Term)>,
    /// Where BEFORE gives a defined result, or true if it never sets out to give one.
    pub has_result: Term,
}

/// What is gathered from every number that the modules leave behind.
#[derive(Default)]
struct Results {
    differences: Vec<Term>,
    new_writes: Vec<Term>,
    /// For each that BEFORE may write, where it does and the number is defined.
    defined: Vec<Term>,
}

impl Claim {
    /// `None` if it is too large.
    pub fn new(outside: &mut Outside<'_>, before: &Behaviour, after: &Behaviour) -> Option<Self> {
        let t = outside.floats.terms;
        let mut results = Results::default();
        results.compare_outputs(outside.floats, before, after);
        let regions: BTreeSet<Region> =
            before.memory.writes.keys().chain(after.memory.writes.keys()).copied().collect();
        for region in regions.into_iter().filter(|region| matches!(region, Region::Outside(_))) {
            results.compare_buffer(outside, region, before, after)?;
        }
        let new_lapse = |kind: Lapse| t.unless(after.lapses[kind as usize], before.lapses[kind as usize]);
        let breaches = vec![
            ("has undefined behaviour", after.faults),
            ("reads out of bounds", new_lapse(Lapse::StrayRead)),
            ("divides by zero, or overflows in a division", new_lapse(Lapse::Division)),
            ("overflows under a no-wrap promise", new_lapse(Lapse::Overflow)),
            ("discards differently", t.not(t.equal(before.discarded, after.discarded))),
            ("gives another result", t.any(results.differences)),
            ("writes memory that BEFORE leaves alone", t.any(results.new_writes)),
        ];
        let has_result = if results.defined.is_empty() { TRUE } else { t.or(before.discarded, t.any(results.defined)) };
        Some(Self { premise: t.not(before.faults), breaches, has_result })
    }
}

impl Results {
    fn compare_outputs(&mut self, floats: Floats<'_>, before: &Behaviour, after: &Behaviour) {
        let t = floats.terms;
        let place = |output: &Output| (output.key.clone(), output.offset, output.scalar);
        let twins: FxHashMap<_, Number> = after.outputs.iter().map(|output| (place(output), output.number)).collect();
        for old in before.outputs.iter().filter(|output| t.value(output.is_written) != Some(0)) {
            let new = twins.get(&place(old)).copied().unwrap_or(Number { undefined: TRUE, ..old.number });
            self.differences.push(t.unless(differs(floats, old.scalar, old.number, new), before.discarded));
            self.defined.push(t.not(old.number.undefined));
        }
    }

    /// Memory can differ only where one of the modules writes, so it is compared at each such place.
    fn compare_buffer(
        &mut self,
        outside: &mut Outside<'_>,
        region: Region,
        before: &Behaviour,
        after: &Behaviour,
    ) -> Option<()> {
        let (floats, t) = (outside.floats, outside.floats.terms);
        for (when, address, scalar) in written_places(region, before, after) {
            (t.work() <= MAX_WORK).then_some(())?;
            let [old, new] = [before, after].map(|side| {
                let initial = || Some(Lane::Number(Number::defined(outside.input(region, address, scalar))));
                side.memory.read(floats, Read { when, region, address, scalar }, initial)?.number()
            });
            let was_written = before.memory.is_written(t, region, address);
            self.differences.push(t.and(when, differs(floats, scalar, old?, new?)));
            self.new_writes.push(t.unless(when, was_written));
            if t.value(was_written) != Some(0) {
                self.defined.push(t.and(when, t.unless(was_written, old?.undefined)));
            }
        }
        Some(())
    }
}

/// Each write of either module, with where it happens. If some may cover only a part of others, they are taken byte
/// by byte, so that one undefined byte does not excuse its neighbours.
fn written_places(region: Region, before: &Behaviour, after: &Behaviour) -> Vec<(Term, Address, Scalar)> {
    let writes = || before.memory.writes_to(region).iter().chain(after.memory.writes_to(region));
    let first_size = writes().next().map_or(1, |write| size_of(write.scalar));
    let is_regular = writes().all(|it| size_of(it.scalar) == first_size && it.address.is_multiple_of(first_size));
    let places = writes().flat_map(|write| {
        let (count, scalar) = if is_regular { (1, write.scalar) } else { (size_of(write.scalar), Scalar::I8) };
        (0..count).map(move |at| (write.when, write.address.advanced(at), scalar))
    });
    let mut seen = FxHashSet::default();
    places.filter(|&place| seen.insert(place)).collect()
}

/// Whether `new` is not among the values that `old` allows.
fn differs(floats: Floats<'_>, scalar: Scalar, old: Number, new: Number) -> Term {
    let t = floats.terms;
    let mut is_same = t.equal(old.term, new.term);
    if scalar.is_float() && !floats.is_real() {
        // Nothing fixes the sign or the payload of a NaN that arithmetic made.
        let nan = floats.literal(scalar, scalar.quiet_nan());
        let is_quiet = t.equal(t.apply("bvand", &[new.term, nan]), nan);
        is_same = t.or(is_same, t.and(t.equal(floats.magnitude(scalar, old.term), nan), is_quiet));
    }
    t.unless(t.or(new.undefined, t.not(is_same)), old.undefined)
}
