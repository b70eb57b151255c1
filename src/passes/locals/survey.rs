//! How each local variable of a function is used.

use smallvec::SmallVec;

use crate::analysis::{Behaviour, Cfg, effects, is_access_chain, is_computation};
use crate::grammar::{Op, ShaderDebugInfoOp as Debug};
use crate::ir::{Flags, Func, Id, IdMap, Ids, Module};

#[derive(Default)]
pub struct Local {
    pub variable: Id,
    /// A use other than a plain load, a plain store or an access chain.
    pub escape: Id,
    /// An access chain that picks a member of the variable itself, or of a member, by a value or out of range.
    /// Picking a vector's lane by a value does not count.
    pub outer_dynamic: Id,
    pub inner_dynamic: Id,
    pub whole_loads: u32,
    pub whole_stores: u32,
    pub partial_loads: u32,
    pub partial_stores: u32,
    /// Some block reads it without having written all of it first.
    pub is_live_in: bool,
    /// The block of a store of the whole that comes before every other access.
    pub first_store: Option<usize>,
    /// Its latest store, or the variable itself for an initializer.
    pub last_store: Id,
    /// The blocks that write it.
    pub written_in: SmallVec<[u32; 4]>,
    pub declares: SmallVec<[Id; 1]>,
    last_filled: Option<usize>,
}

impl Local {
    pub fn stores(&self) -> u32 {
        self.whole_stores + self.partial_stores
    }

    fn is_untouched(&self) -> bool {
        self.stores() + self.whole_loads + self.partial_loads == 0
    }
}

/// A pointer into a local.
#[derive(Clone, Copy, Default)]
pub struct Pointer {
    pub local: u32,
    /// How many indices lead to it.
    pub depth: u32,
}

#[derive(Default)]
pub struct Survey {
    pub locals: Vec<Local>,
    pub pointers: IdMap<Pointer>,
    pub cfg: Cfg,
}

/// Pointers deeper than this are left in memory.
const MAX_DEPTH: u32 = 32;

impl Survey {
    /// Surveys the variables for which `wanted` holds. Returns whether there are any.
    pub fn compute(&mut self, m: &Module, func: Func, wanted: impl Fn(Id) -> bool) -> bool {
        self.locals.clear();
        self.pointers.clear();
        for variable in
            m.body(m.entry_block(func)).take_while(|&id| matches!(m.op(id), Op::Variable | Op::UntypedVariableKHR))
        {
            if m.op(variable) == Op::Variable
                && !m.pointee(variable).is_none()
                && !m.has(variable, Flags::PINNED)
                && wanted(variable)
            {
                self.pointers.insert(variable, Pointer { local: self.locals.len() as u32, depth: 0 });
                self.locals.push(Local { variable, ..Local::default() });
            }
        }
        if self.locals.is_empty() {
            return false;
        }
        self.cfg.compute(m, func);
        let mut pointer_phis = Ids::new();
        for (position, &block) in m.function(func).blocks.iter().enumerate() {
            for id in m.body_with_notes(block) {
                if m.op(id) == Op::Phi && m.is_pointer_type(m.ty(id)) {
                    pointer_phis.push(id);
                }
                self.visit(m, id, position);
            }
        }
        // A phi can use a pointer that is made further down.
        pointer_phis.into_iter().for_each(|phi| self.escape_all(m, phi, 0));
        true
    }

    #[inline]
    fn visit(&mut self, m: &Module, id: Id, block: usize) {
        let op = m.op(id);
        if is_computation(op) {
            return;
        }
        if m.has(id, Flags::NOTE) {
            if m.debug_op(id) == Some(Debug::DebugDeclare)
                && let Some(pointer) = self.pointers.get(m.arg(id, 3))
            {
                self.locals[pointer.local as usize].declares.push(id);
            }
            return;
        }
        if op == Op::Variable
            && m.operand_count(id) > 1
            && let Some(pointer) = self.pointers.get(id)
        {
            self.access(id, pointer, block, true);
        }
        let subject = if matches!(op, Op::Load | Op::Store | Op::CopyObject) || is_access_chain(op) {
            m.arg(id, 0)
        } else {
            Id::NONE
        };
        let Some(pointer) = self.pointers.get(subject) else {
            if op != Op::Load && !is_access_chain(op) {
                self.escape_all(m, id, 0);
            }
            return;
        };
        let is_plain = match op {
            Op::Load | Op::Store => {
                self.access(id, pointer, block, op == Op::Store);
                let value = if op == Op::Load { id } else { m.arg(id, 1) };
                !effects(m, id).is(Behaviour::UNREPEATABLE) && m.ty(value) == m.pointee(subject)
            }
            _ => self.derive(m, id, pointer),
        };
        if !is_plain || op == Op::Store {
            self.escape_all(m, id, usize::from(is_plain));
        }
    }

    #[inline]
    fn escape_all(&mut self, m: &Module, user: Id, skipped: usize) {
        for arg in m.args(user).skip(skipped) {
            if let Some(pointer) = self.pointers.get(arg) {
                self.locals[pointer.local as usize].escape = user;
            }
        }
    }

    fn derive(&mut self, m: &Module, chain: Id, base: Pointer) -> bool {
        let local = &mut self.locals[base.local as usize];
        let (mut ty, mut depth) = (m.pointee(m.arg(chain, 0)), base.depth);
        for index in m.args(chain).skip(1) {
            let known = m.constant_index(index).filter(|&index| m.member_count(ty).is_some_and(|count| index < count));
            if known.is_none() && (m.op(ty) != Op::TypeVector || m.is_constant(index)) {
                *(if depth == 0 { &mut local.outer_dynamic } else { &mut local.inner_dynamic }) = chain;
            }
            (ty, depth) = (m.member_type(ty, known.unwrap_or(0)), depth + 1);
        }
        self.pointers.insert(chain, Pointer { depth, ..base });
        depth <= MAX_DEPTH && !m.has(chain, Flags::PINNED) && (ty == m.pointee(chain) || ty.is_none())
    }

    #[inline]
    fn access(&mut self, id: Id, pointer: Pointer, block: usize, is_store: bool) {
        let local = &mut self.locals[pointer.local as usize];
        let fills = is_store && pointer.depth == 0;
        if local.is_untouched() {
            local.first_store = fills.then_some(block);
        }
        local.first_store = local.first_store.filter(|&first| self.cfg.dominates(first, block));
        if fills {
            local.last_filled = Some(block);
        }
        local.is_live_in |= local.last_filled != Some(block);
        if is_store {
            local.last_store = id;
        }
        if is_store && local.written_in.last() != Some(&(block as u32)) {
            local.written_in.push(block as u32);
        }
        *match (is_store, pointer.depth == 0) {
            (true, true) => &mut local.whole_stores,
            (true, false) => &mut local.partial_stores,
            (false, true) => &mut local.whole_loads,
            (false, false) => &mut local.partial_loads,
        } += 1;
    }

    /// The indices that lead from its variable to a pointer of the survey.
    pub fn path(&self, m: &Module, mut pointer: Id) -> Ids {
        let mut path = Ids::new();
        while self.pointers.get(pointer).is_some_and(|found| found.depth > 0) {
            path.extend((1..m.operand_count(pointer)).rev().map(|index| m.arg(pointer, index)));
            pointer = m.arg(pointer, 0);
        }
        path.reverse();
        path
    }
}
