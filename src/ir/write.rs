//! Turns the IR back into words.

use super::debug::{Location, Marker};
use super::{Flags, Function, Id, Module, Operand, Section};
use crate::binary::{Header, MAX_ID_BOUND, Writer};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Op, ShaderDebugInfoOp as Debug};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbering {
    /// The input's ids are kept, and new ones follow its bound.
    Preserved,
    /// From 1, in order of appearance.
    Compact,
    /// As `Preserved`, but a new instruction has the same id in every snapshot.
    Stable,
}

/// A module between two passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// A complete binary.
    pub words: Vec<u32>,
    /// One for each instruction, the same in every snapshot.
    pub identities: Vec<u32>,
    /// The identity of each instruction that the pass replaced or copied, with that of the value or the copy that
    /// stands for it. The same pass may have replaced that one in turn.
    pub successors: Vec<(u32, u32)>,
    /// Legalization is yet to end, so it need not be valid.
    pub is_provisional: bool,
}

/// Set in the identity of a marker that is written again, away from its first place.
const REPEATED_MARKER: u32 = 1 << 31;

impl Module {
    /// The finished binary. Ids are made dense if a pass asked for it, or if they would pass the limit.
    pub fn write(&self) -> Result<Vec<u32>, Error> {
        let may_overflow = self.header.bound as usize + 3 * self.insts.len() > MAX_ID_BOUND as usize;
        let compact = (self.compact_ids || (may_overflow && self.edits() > 0)) && !self.has_opaque();
        Emitter::new(self, if compact { Numbering::Compact } else { Numbering::Preserved })
            .finish()
            .map(|written| written.words)
    }

    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Emitter::new(self, Numbering::Stable).finish()
    }
}

struct Emitter<'m> {
    m: &'m Module,
    out: Writer,
    identities: Vec<u32>,
    numbers: Numbers<'m>,
    written: Vec<bool>,
    /// The markers in effect, and the index of a location that is known to equal them.
    markers: Location,
    location: u32,
    too_long: Option<Op>,
}

impl<'m> Emitter<'m> {
    fn new(m: &'m Module, numbering: Numbering) -> Self {
        Self {
            m,
            out: Writer::with_capacity(m.numbers.len() * 5),
            identities: Vec::new(),
            numbers: Numbers::new(m, numbering),
            written: vec![false; m.insts.len()],
            markers: Location::default(),
            location: 0,
            too_long: None,
        }
    }

    fn finish(mut self) -> Result<Snapshot, Error> {
        let m = self.m;
        use Section::*;
        for section in [Capabilities, Extensions, Imports, Modes, Sources, Names, Processes, Decorations] {
            m.section(section).for_each(|id| self.instruction(id));
        }
        let mut pending = Vec::new();
        m.section(Globals).for_each(|id| self.global(id, &mut pending));
        m.functions.iter().for_each(|function| self.function(function));
        m.section(Trailer).for_each(|id| self.located(id));
        if let Some(op) = self.too_long {
            return Err(Diagnostic::error(
                "write.too-long",
                format!("an {op} has more operands than an instruction can hold"),
            )
            .into());
        }
        Ok(Snapshot {
            words: self.out.finish(Header { bound: self.numbers.bound, ..m.header }),
            identities: self.identities,
            ..Snapshot::default()
        })
    }

    /// Writes a global, after whichever of its operands a pass has made or chosen from further down.
    fn global(&mut self, id: Id, pending: &mut Vec<Id>) {
        let m = self.m;
        if std::mem::replace(&mut self.written[id.index()], true) {
            return;
        }
        let is_written = |arg: Id| self.written[arg.index()] || arg.is_none();
        if is_written(m.ty(id)) && m.args(id).all(is_written) {
            return self.located(id);
        }
        pending.push(id);
        while let Some(&id) = pending.last() {
            let must_precede = |arg: &Id| {
                !self.written[arg.index()]
                    && !arg.is_none()
                    && (m.input_index(*arg).is_none()
                        || m.op(*arg).is_constant()
                        || m.is_undef(*arg)
                        || (m.op(*arg).is_type() && !m.is_pointer_type(*arg)))
                    && !m.is_dead(*arg)
            };
            let first = Some(m.ty(id)).filter(must_precede).or_else(|| m.args(id).find(must_precede));
            match first.filter(|_| m.edits() > 0) {
                Some(arg) => {
                    self.written[arg.index()] = true;
                    pending.push(arg);
                }
                None => {
                    self.located(id);
                    pending.pop();
                }
            }
        }
    }

    fn function(&mut self, function: &Function) {
        let m = self.m;
        function.leading.iter().filter(|&&id| !m.is_dead(id)).for_each(|&id| self.located(id));
        if m.is_dead(function.def) {
            return;
        }
        self.located(function.def);
        function.params.iter().for_each(|&param| self.outside_block(param));
        for &block in &function.blocks {
            self.outside_block(block);
            let terminator = m.terminator(block);
            for id in m.body_with_notes(block) {
                match m.merge_instruction(block).some().filter(|_| id == terminator) {
                    // Nothing may come between these two.
                    Some(merge) => {
                        self.located(merge);
                        self.instruction(id);
                    }
                    None => self.located(id),
                }
            }
            (self.markers, self.location) = (Location::default(), 0);
        }
        self.outside_block(function.end);
        (self.markers, self.location) = (Location::default(), 0);
    }

    /// Until something is edited, debug instructions between a function's blocks stay where they were.
    fn outside_block(&mut self, id: Id) {
        if self.m.edits() == 0 {
            let first =
                (1..id.0).rev().take_while(|&before| self.m.has(Id(before), Flags::NOTE)).last().unwrap_or(id.0);
            (first..id.0).for_each(|note| self.located(Id(note)));
        }
        self.located(id);
    }

    /// Writes an instruction after the markers that it needs.
    #[inline]
    fn located(&mut self, id: Id) {
        let m = self.m;
        if m.has(id, Flags::NOTE) || m.inst(id).location != self.location {
            self.located_anew(id);
        } else {
            self.instruction(id);
        }
    }

    fn located_anew(&mut self, id: Id) {
        let m = self.m;
        let is_note = m.has(id, Flags::NOTE);
        if is_note
            && (self.written[id.index()] && !m.is_global(id)
                || m.is_stale_note(id)
                || m.args(id).any(|arg| m.has(arg, Flags::NOTE) && !self.written[arg.index()]))
        {
            return;
        }
        if m.inst(id).location != self.location {
            self.change_location(id);
        }
        if !(is_note && m.is_marker(id)) {
            self.instruction(id);
        }
    }

    fn change_location(&mut self, id: Id) {
        let m = self.m;
        let wanted = m.locations[m.inst(id).location as usize];
        // An extended instruction may not come before a phi or a variable, nor outside a block.
        let line_only = matches!(m.op(id), Op::Phi | Op::Variable | Op::UntypedVariableKHR | Op::Label | Op::Function)
            || m.op(id) == Op::FunctionParameter;
        for slot in [Marker::Line, Marker::Scope, Marker::DebugLine].into_iter().take(if line_only { 1 } else { 3 }) {
            let (old, new) = (self.markers[slot as usize], wanted[slot as usize]);
            if old != new {
                self.marker(id, slot, old, new);
                self.markers[slot as usize] = new;
            }
        }
        self.location = if self.markers == wanted { m.inst(id).location } else { u32::MAX };
    }

    /// Writes `new`, or else the marker that ends `old`, ahead of the instruction `before`.
    fn marker(&mut self, before: Id, slot: Marker, old: Id, new: Id) {
        let m = self.m;
        if !new.is_none() && !self.written[new.index()] {
            return self.instruction(new);
        }
        let model = new.some().unwrap_or(old);
        self.out.begin(if new.is_none() && slot == Marker::Line { Op::NoLine } else { m.op(model) });
        if slot != Marker::Line {
            let (ty, result) = (self.numbers.of(m.ty(model)), self.numbers.fresh(before, slot as u32));
            self.out.word(ty);
            self.out.word(result);
        }
        match (new.some(), slot) {
            (Some(new), _) => self.operands(new),
            (None, Marker::Line) => {}
            (None, _) => {
                self.out.word(self.numbers.of(m.ext_import(old)));
                self.out.word(if slot == Marker::Scope { Debug::DebugNoScope.0 } else { Debug::DebugNoLine.0 });
            }
        }
        self.end(model, REPEATED_MARKER | before.0 << 2 | slot as u32);
    }

    #[inline]
    fn instruction(&mut self, id: Id) {
        let m = self.m;
        self.written[id.index()] = true;
        let inst = m.inst(id);
        self.out.begin(inst.op);
        if let Some(ty) = inst.ty.some() {
            self.out.word(self.numbers.of(ty));
        }
        if inst.flags.contains(Flags::HAS_RESULT) {
            self.out.word(self.numbers.of(id));
        }
        self.operands(id);
        self.end(id, id.0);
    }

    #[inline(always)]
    fn operands(&mut self, user: Id) {
        for &operand in self.m.raw_operands(user) {
            self.out.word(match operand {
                Operand::Lit(word) => word,
                Operand::Id(id) => self.numbers.of(self.m.resolve(id)),
                Operand::MaybeId(id) => self.numbers.of(id),
            });
        }
    }

    #[inline]
    fn end(&mut self, id: Id, identity: u32) {
        if !self.out.end() {
            self.too_long = Some(self.m.op(id));
        }
        if self.numbers.numbering == Numbering::Stable {
            self.identities.push(identity);
        }
    }
}

/// Gives ids their numbers in the binary.
struct Numbers<'m> {
    m: &'m Module,
    numbering: Numbering,
    /// Zero until an id is given one.
    given: Vec<u32>,
    bound: u32,
}

impl<'m> Numbers<'m> {
    fn new(m: &'m Module, numbering: Numbering) -> Self {
        let (kept, bound) = match (numbering, &m.chosen_ids) {
            (Numbering::Compact, _) => (&[][..], 1),
            (Numbering::Preserved, Some(chosen)) => (&chosen[..], chosen.iter().max().map_or(1, |last| last + 1)),
            _ => (&m.numbers[..], m.header.bound),
        };
        let mut given = vec![0; m.insts.len()];
        given[..kept.len()].copy_from_slice(kept);
        Self { m, numbering, given, bound }
    }

    #[inline(always)]
    fn of(&mut self, id: Id) -> u32 {
        match self.given[id.index()] {
            0 => self.give(id),
            number => number,
        }
    }

    fn give(&mut self, id: Id) -> u32 {
        self.given[id.index()] = self.fresh(id, 0);
        self.given[id.index()]
    }

    /// A number for `id` itself in slot 0, or for a repeated marker before it.
    #[inline]
    fn fresh(&mut self, id: Id, slot: u32) -> u32 {
        let m = self.m;
        let number = match self.numbering {
            Numbering::Stable if m.has_debug_info_set() => m.header.bound.saturating_add(3 * id.0 + slot),
            Numbering::Stable => m.header.bound.saturating_add(id.0.saturating_sub(m.numbers.len() as u32)),
            _ => self.bound,
        };
        self.bound = self.bound.max(number.saturating_add(1));
        number
    }
}
