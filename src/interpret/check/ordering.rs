//! Whether each invocation of the second module has the events of its twin in the first, in the same order.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Place};
use crate::interpret::execute::{Deed, Event, Intrusion, Record, Site};
use crate::interpret::interface::Interface;
use crate::interpret::program::Mode;

/// Coherent accesses are matched by the words that they cover, so that splitting and joining them is no change.
const WORD: u32 = 4;
/// How many of the reads that the second module lacks are looked into on one input.
const MAX_SUSPECTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Disorder {
    pub invocation: usize,
    pub kind: DisorderKind,
}

#[derive(Clone, Copy)]
pub enum DisorderKind {
    /// What each module does next, where they part.
    Parts([Option<Event>; 2]),
    /// The first module makes this write before a release, and the second comes to that release without it.
    Unpublished { write: Deed, release: Event },
    /// The first module makes this read after an acquire and uses it, and the second does not.
    Stale { read: Deed, acquire: Option<Event> },
}

/// A read that the second module lacks, and the write that would show whether that matters.
pub struct Suspect {
    pub disorder: Disorder,
    pub intrusions: [Intrusion; 2],
}

fn is_ordered(event: &&Event) -> bool {
    !matches!(event.deed, Deed::Coherent { .. })
}

/// Whether the second deed is one that the first allows. An access to nowhere may have gone anywhere.
fn allows(before: Deed, after: Deed) -> bool {
    match (before, after) {
        (Deed::Volatile { mode, site: Site::Unknown }, Deed::Volatile { site, .. }) => {
            after == Deed::Volatile { mode, site }
        }
        (Deed::Atomic { mode, site: Site::Unknown, scope, semantics }, Deed::Atomic { site, .. }) => {
            after == Deed::Atomic { mode, site, scope, semantics }
        }
        _ => before == after,
    }
}

/// With `may_add_volatile`, the second module may have more volatile accesses than the first.
pub fn disorder(records: [&Record; 2], may_add_volatile: bool) -> Option<Disorder> {
    let is_whole = records.iter().all(|record| !record.is_truncated);
    (0..records[0].invocations().max(records[1].invocations())).find_map(|invocation| {
        let events = records.map(|record| record.events(invocation));
        let parting = parting(events, may_add_volatile).filter(|next| is_whole || next.iter().all(Option::is_some));
        Some(Disorder { invocation, kind: parting.map(DisorderKind::Parts).or_else(|| unpublished(events))? })
    })
}

fn parting(events: [&[Event]; 2], may_add_volatile: bool) -> Option<[Option<Event>; 2]> {
    let mut expected = events[0].iter().filter(is_ordered).peekable();
    for found in events[1].iter().filter(is_ordered) {
        let is_expected = expected.next_if(|expected| allows(expected.deed, found.deed)).is_some();
        if !(is_expected || may_add_volatile && matches!(found.deed, Deed::Volatile { .. })) {
            return Some([expected.next().copied(), Some(*found)]);
        }
    }
    expected.next().map(|missing| [Some(*missing), None])
}

/// The words of a buffer that an access reaches. Volatile accesses and atomics are coherent too.
fn words(deed: Deed) -> impl Iterator<Item = (Mode, (u32, u32))> {
    let (mode, object, offset, size) = match deed {
        Deed::Coherent { mode, object, offset, size }
        | Deed::Volatile { mode, site: Site::Buffer { object, offset, size } }
        | Deed::Atomic { mode, site: Site::Buffer { object, offset, size }, .. } => (mode, object, offset, size),
        _ => (Mode::Read, 0, 0, 0),
    };
    (offset / WORD..offset.saturating_add(size).div_ceil(WORD)).map(move |word| (mode, (object, word)))
}

fn has_coherent(events: &[Event]) -> bool {
    !events.iter().all(|event| is_ordered(&event))
}

fn unpublished(events: [&[Event]; 2]) -> Option<DisorderKind> {
    if !has_coherent(events[0]) {
        return None;
    }
    let [before, after] = events.map(|events| events.split_inclusive(|event| event.deed.releases()));
    let mut written = FxHashSet::default();
    for (before, after) in before.zip(after) {
        let release = *after.last().filter(|last| last.deed.releases())?;
        let accesses = after.iter().flat_map(|event| words(event.deed));
        written.extend(accesses.filter(|(mode, _)| *mode != Mode::Read).map(|(_, word)| word));
        let is_missing = |deed: &Deed| words(*deed).any(|(mode, word)| mode == Mode::Write && !written.contains(&word));
        if let Some(write) = before.iter().filter(|event| !is_ordered(event)).map(|event| event.deed).find(is_missing) {
            return Some(DisorderKind::Unpublished { write, release });
        }
    }
    None
}

/// Coherent reads after an acquire, of words that the second module leaves alone from that acquire on. Such a read
/// may merely have been of no use.
pub fn suspects(records: [&Record; 2]) -> Vec<Suspect> {
    let (mut suspects, mut instructions) = (Vec::new(), Vec::new());
    let invocations = if records.iter().any(|record| record.is_truncated) { 0 } else { records[0].invocations() };
    for invocation in (0..invocations).filter(|&invocation| has_coherent(records[0].events(invocation))) {
        let [before, after] = records.map(|record| record.events(invocation));
        let mut acquires = after.iter().rev().filter(|event| event.deed.acquires());
        let mut count = before.iter().filter(|event| event.deed.acquires()).count() as u32;
        let [before, after] = [before, after].map(|events| events.rsplit(|event| event.deed.acquires()));
        let mut touched = FxHashSet::default();
        for (before, after) in before.zip(after).take(count as usize) {
            let acquire = acquires.next().copied();
            touched.extend(after.iter().flat_map(|event| words(event.deed)).map(|(_, word)| word));
            for read in before.iter().filter(|event| !is_ordered(event)) {
                let lacking = words(read.deed).find(|(mode, word)| *mode == Mode::Read && !touched.contains(word));
                let Some((_, (object, word))) = lacking else { continue };
                if suspects.len() < MAX_SUSPECTS && !instructions.contains(&read.instruction) {
                    instructions.push(read.instruction);
                    let (object, offset) = (object as usize, (word * WORD) as usize);
                    // The least bit of an integer, and a high one of a float's fraction.
                    let intrusions = [(offset, 1), (offset + 2, 0x40)].map(|(offset, flip)| Intrusion {
                        invocation,
                        acquire: count,
                        object,
                        offset,
                        flip,
                    });
                    let kind = DisorderKind::Stale { read: read.deed, acquire };
                    suspects.push(Suspect { disorder: Disorder { invocation, kind }, intrusions });
                }
            }
            count -= 1;
        }
    }
    suspects
}

impl Disorder {
    /// It points into the second module.
    pub fn diagnostic(self, interface: &Interface<'_>) -> Diagnostic {
        let describe = |deed| interface.describe(deed);
        let (what, at) = match self.kind {
            DisorderKind::Parts([before, after]) => {
                let [old, new] = [before, after].map(|next| next.map_or("its end".into(), |next| describe(next.deed)));
                (format!("comes to {new}, where in the first module it comes to {old}"), after)
            }
            DisorderKind::Unpublished { write, release } => {
                (format!("releases memory without {}, which the first module has made", describe(write)), Some(release))
            }
            DisorderKind::Stale { read, acquire } => {
                (format!("lacks {} after this acquire, and so misses another shader's write", describe(read)), acquire)
            }
        };
        let place = at.map_or_else(Place::default, |event| Place::instruction(event.instruction as usize));
        Diagnostic::error("check.events", format!("invocation {} {what}", self.invocation)).at(place)
    }
}
