//! Debug information. It follows the code and never steers it.
//!
//! Lines and scopes are a property of each instruction, and the writer emits a marker wherever they change. Other
//! debug instructions in a block are notes: walks skip them, and the writer drops those whose subject is gone.

use rustc_hash::FxHashMap;

use super::{Ext, Flags, Id, Module, Operand, Operands, Section};
use crate::grammar::{ExtSet, Op, ShaderDebugInfoOp as Debug};

/// The operands by which a `DebugScope` names a `DebugInlinedAt`, and by which that names the next one out.
const SCOPE_INLINED_AT: usize = 3;
const OUTER_INLINED_AT: usize = 4;

/// The markers in effect, by [`Marker`]. One that ends a line or a scope counts too.
pub(super) type Location = [Id; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Line,
    Scope,
    DebugLine,
}

/// The scopes and locations made so far for one inlined call.
#[derive(Default)]
pub struct InlinedScopes {
    call_site: Id,
    copies: FxHashMap<Id, Id>,
    locations: FxHashMap<u32, u32>,
}

impl Module {
    /// Which instruction of a debug-info set this is.
    #[inline]
    pub fn debug_op(&self, id: Id) -> Option<Debug> {
        match self.ext(id)? {
            Ext::Other(set, number) if set.is_debug_info() => Some(Debug(number)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn marker(&self, id: Id) -> Option<Marker> {
        if matches!(self.op(id), Op::Line | Op::NoLine) {
            return Some(Marker::Line);
        }
        match self.debug_op(id)? {
            Debug::DebugScope | Debug::DebugNoScope => Some(Marker::Scope),
            Debug::DebugLine | Debug::DebugNoLine => Some(Marker::DebugLine),
            _ => None,
        }
    }

    /// Whether this only starts or ends a line or a scope.
    pub fn is_marker(&self, id: Id) -> bool {
        self.marker(id).is_some()
    }

    /// Whether the input had any debug instruction that can stand in a function.
    pub fn has_debug_notes(&self) -> bool {
        self.locations.len() > 1 || self.has_debug_info_set()
    }

    pub fn has_debug_info_set(&self) -> bool {
        self.imports.iter().any(|(_, set)| set.is_debug_info())
    }

    #[inline]
    pub fn copy_location(&mut self, from: Id, to: Id) {
        self.inst_mut(to).location = self.inst(from).location;
    }

    /// Every marker that an instruction may refer to.
    pub fn markers(&self) -> impl Iterator<Item = Id> + '_ {
        self.locations.iter().flatten().copied().filter(|marker| !marker.is_none())
    }

    /// Drops the markers for which `unwanted` holds from every instruction.
    pub fn forget_markers(&mut self, unwanted: impl Fn(&Module, Id) -> bool) {
        for index in 0..self.locations.len() {
            let kept = self.locations[index].map(|marker| if unwanted(self, marker) { Id::NONE } else { marker });
            self.changes.count += u64::from(kept != self.locations[index]);
            self.locations[index] = kept;
        }
    }

    /// Points module-level debug instructions at `DebugInfoNone` in place of what is gone or has become local.
    pub(super) fn forget_missing_globals(&mut self) {
        if !self.has_debug_info_set() {
            return;
        }
        let described: Vec<Id> = self.section(Section::Globals).filter(|&id| self.debug_op(id).is_some()).collect();
        for id in described {
            for index in 2..self.operand_count(id) {
                let arg = self.arg(id, index);
                if self.is_dead(arg) || (self.op(arg) == Op::Variable && !self.is_global(arg)) {
                    let none = self.intern(
                        Op::ExtInst,
                        self.ty(id),
                        &[self.ext_import(id).into(), Operand::Lit(Debug::DebugInfoNone.0)],
                    );
                    self.set_operand(id, index, none);
                }
            }
        }
    }

    /// Adds a note before `anchor` that the variable which `declare` describes holds `value`.
    pub fn note_value(&mut self, anchor: Id, declare: Id, value: Id) {
        let mut operands: Operands = self.operands(declare).collect();
        if let [_, number, _, subject, ..] = &mut operands[..] {
            (*number, *subject) = (Operand::Lit(Debug::DebugValue.0), value.into());
            let note = self.insert_before(anchor, Op::ExtInst, self.ty(declare), &operands);
            self.copy_location(declare, note);
            self.mark(note, Flags::NOTE);
        }
    }

    /// Adds a note after `declare` that `variable` is the member at `index` of what it describes. Only the shader
    /// set can say so.
    pub fn note_member(&mut self, declare: Id, variable: Id, index: u32) {
        if self.imported_set(self.ext_import(declare)) == ExtSet::ShaderDebugInfo {
            let (note, index) = (self.duplicate(declare, |arg| arg), self.uint_constant(index));
            self.set_operand(note, 3, variable);
            self.push_operands(note, &[index.into()]);
            self.link_after(declare, note);
        }
    }

    /// Removes the notes at the end of `block` that speak of `value`, which has moved on.
    pub fn drop_notes_on(&mut self, block: Id, value: Id) {
        let mut at = self.inst(self.terminator(block)).prev;
        while self.has(at, Flags::NOTE) {
            if self.args(at).any(|arg| arg == value) {
                self.remove(at);
            }
            at = self.inst(at).prev;
        }
    }

    /// Whether a note has lost its subject: it is gone, or is declared but no longer a variable.
    pub fn is_stale_note(&self, note: Id) -> bool {
        let is_declared = |subject| {
            matches!(self.op(subject), Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter)
                || self.debug_op(subject).is_some()
        };
        self.args(note)
            .any(|arg| self.is_dead(arg) || (self.op(arg) == Op::FunctionCall && self.op(self.ty(arg)) == Op::TypeVoid))
            || (self.edits() > 0
                && self.debug_op(note) == Some(Debug::DebugDeclare)
                && !is_declared(self.described_value(note)))
    }

    /// Starts the scopes for a body that is inlined at `call`.
    pub fn inlined_scopes(&mut self, call: Id) -> InlinedScopes {
        let [line, scope, debug_line] = self.locations[self.inst(call).location as usize];
        if self.debug_op(scope) != Some(Debug::DebugScope) {
            return InlinedScopes::default();
        }
        let number = self.constant_index(self.arg(debug_line, 3)).unwrap_or(self.lit(line, 1));
        let is_shader_set = self.imported_set(self.ext_import(scope)) == ExtSet::ShaderDebugInfo;
        let number = if is_shader_set { self.uint_constant(number).into() } else { Operand::Lit(number) };
        let mut operands: Operands = self.operands(scope).collect();
        operands[1] = Operand::Lit(Debug::DebugInlinedAt.0);
        operands.insert(2, number);
        let call_site = self.add_to_section(Section::Globals, Op::ExtInst, self.ty(scope), &operands);
        InlinedScopes { call_site, ..InlinedScopes::default() }
    }

    /// Puts an instruction of an inlined body in a scope that says where it was inlined.
    #[inline]
    pub fn move_to_inlined_scope(&mut self, id: Id, scopes: &mut InlinedScopes) {
        if scopes.call_site.is_none() {
            return;
        }
        let old = self.inst(id).location;
        if !scopes.locations.contains_key(&old) {
            let mut location = self.locations[old as usize];
            let scope = &mut location[Marker::Scope as usize];
            if self.debug_op(*scope) == Some(Debug::DebugScope) {
                *scope = self.extend_inlining_chain(*scope, scopes);
            }
            scopes.locations.insert(old, self.locations.len() as u32);
            self.locations.push(location);
        }
        self.inst_mut(id).location = scopes.locations[&old];
    }

    /// Removes each `DebugInlinedAt` that inlining made and that no instruction's scope leads to any more.
    pub fn remove_unused_call_sites(&mut self) {
        if !self.has_debug_info_set() {
            return;
        }
        let mut is_used = vec![false; self.id_limit()];
        for inst in self.insts.iter().filter(|inst| !inst.flags.contains(Flags::DEAD)) {
            let mut link = self.arg(self.locations[inst.location as usize][Marker::Scope as usize], SCOPE_INLINED_AT);
            while !link.is_none() && !std::mem::replace(&mut is_used[link.index()], true) {
                link = self.arg(link, OUTER_INLINED_AT);
            }
        }
        let is_unused = |&id: &Id| {
            self.input_index(id).is_none() && !is_used[id.index()] && self.debug_op(id) == Some(Debug::DebugInlinedAt)
        };
        let unused: Vec<Id> = self.section(Section::Globals).filter(is_unused).collect();
        unused.into_iter().for_each(|id| self.remove(id));
        self.forget_markers(|m, marker| {
            m.debug_op(marker) == Some(Debug::DebugScope) && m.is_dead(m.arg(marker, SCOPE_INLINED_AT))
        });
    }

    /// Copies a `DebugScope` and its chain of `DebugInlinedAt`, so that the chain ends at the call site.
    fn extend_inlining_chain(&mut self, scope: Id, scopes: &mut InlinedScopes) -> Id {
        /// Past this depth, the outer calls are left out of the chain.
        const MAX_CHAIN: usize = 32;
        let outer_index = |id: Id| if id == scope { SCOPE_INLINED_AT } else { OUTER_INLINED_AT };
        let links = std::iter::successors(Some(scope), |&link| self.arg(link, outer_index(link)).some());
        let chain: Vec<Id> = links.take(MAX_CHAIN).collect();
        chain.into_iter().rev().fold(scopes.call_site, |outer, link| {
            *scopes.copies.entry(link).or_insert_with(|| {
                let operands: Operands = self.operands(link).take(outer_index(link)).chain([outer.into()]).collect();
                if link == scope {
                    self.create(Op::ExtInst, self.ty(link), &operands)
                } else {
                    self.add_to_section(Section::Globals, Op::ExtInst, self.ty(link), &operands)
                }
            })
        })
    }
}
