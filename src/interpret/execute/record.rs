//! What a run did besides computing its outputs: each invocation's events, and the promises that it broke.

use std::rc::Rc;

use super::world::Fault;
use crate::eval::Lane;
use crate::grammar::{MemorySemantics, Op};
use crate::interpret::program::{Call, Field, Mode};

/// Later events are not kept, which bounds the memory that a long run takes.
const MAX_EVENTS: usize = 1 << 20;

#[derive(Default)]
pub struct Record {
    /// By invocation. How those of different invocations interleave is the device's choice.
    logs: Vec<Log>,
    weight: usize,
    pub is_truncated: bool,
    /// The first of each kind on each subject.
    pub breaches: Vec<Breach>,
}

#[derive(Default)]
pub struct Log {
    pub events: Vec<Event>,
    /// One for each [`Deed::Call`].
    pub calls: Vec<MadeCall>,
}

#[derive(Clone, Copy)]
pub struct Breach {
    pub fault: Fault,
    /// The first object of the resource that it is about, if it is about one.
    pub subject: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub deed: Deed,
    pub instruction: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    Volatile {
        mode: Mode,
        site: Site,
    },
    Atomic {
        mode: Mode,
        site: Site,
        scope: u32,
        semantics: u32,
    },
    /// The scopes of execution and of memory, and the semantics.
    Barrier {
        op: Op,
        operands: [u32; 3],
    },
    Call(Op),
    /// These may be merged or dropped, as long as releases and acquires order what is left.
    Coherent {
        mode: Mode,
        object: u32,
        offset: u32,
        size: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Buffer {
        object: u32,
        offset: u32,
        size: u32,
    },
    Texel {
        object: u32,
        position: [i16; 3],
    },
    /// In one of the module's own variables, which another module may lay out otherwise.
    Own,
    /// Out of bounds, or undefined.
    Unknown,
}

/// A call out of the shader, with the lanes of its fields.
pub struct MadeCall {
    pub call: Rc<Call>,
    pub lanes: Vec<Lane>,
}

impl Record {
    /// `None` once the record is full.
    pub fn log_mut(&mut self, invocation: usize, weight: usize) -> Option<&mut Log> {
        self.weight += weight;
        self.is_truncated |= self.weight > MAX_EVENTS || invocation > MAX_EVENTS;
        if self.is_truncated {
            return None;
        }
        if invocation >= self.logs.len() {
            self.logs.resize_with(invocation + 1, Log::default);
        }
        Some(&mut self.logs[invocation])
    }

    /// One more than the last invocation that has an event.
    pub fn invocations(&self) -> usize {
        self.logs.len()
    }

    pub fn events(&self, invocation: usize) -> &[Event] {
        self.logs.get(invocation).map_or(&[], |log| &log.events)
    }

    pub fn calls(&self, invocation: usize) -> &[MadeCall] {
        self.logs.get(invocation).map_or(&[], |log| &log.calls)
    }

    pub fn note_breach(&mut self, fault: Fault, subject: Option<usize>) {
        if self.breaches.iter().all(|known| known.fault.kind != fault.kind || known.subject != subject) {
            self.breaches.push(Breach { fault, subject });
        }
    }
}

impl MadeCall {
    pub fn fields(&self) -> impl Iterator<Item = (&Field, &[Lane])> {
        let mut rest = &self.lanes[..];
        self.call.fields().map(move |field| (field, rest.split_off(..field.leaves.len()).unwrap_or_default()))
    }
}

impl Deed {
    /// Whether it orders accesses to buffers in one of these ways.
    fn orders(self, way: MemorySemantics) -> bool {
        let (Self::Atomic { semantics, .. } | Self::Barrier { operands: [_, _, semantics], .. }) = self else {
            return false;
        };
        let ways = way.0 | MemorySemantics::AcquireRelease.0 | MemorySemantics::SequentiallyConsistent.0;
        semantics & ways != 0 && semantics & MemorySemantics::UniformMemory.0 != 0
    }

    pub fn acquires(self) -> bool {
        self.orders(MemorySemantics::Acquire)
    }

    pub fn releases(self) -> bool {
        self.orders(MemorySemantics::Release)
    }
}
