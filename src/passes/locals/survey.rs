//! How each local variable of a function is used.

use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::analysis::pointer_uses::{self, Role, Use};
use crate::analysis::pointers::Step;
use crate::analysis::resources::holds_resource;
use crate::grammar::{Op, ShaderDebugInfoOp as Debug};
use crate::ir::{Edit, Flags, Func, Id, IdMap, Module};

/// Each store to a local becomes a debug note for each name that the local has, which inlining can make many.
const MAX_DECLARES: usize = 16;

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
    /// The first few of the `DebugDeclare`s that describe it.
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
    /// While legalizing, a local that holds resources must go, whatever it costs and whatever is stored in it.
    pub is_legalizing: bool,
}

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
                && m.allows(variable, Edit::Replace)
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
        for (position, &block) in m.function(func).blocks.iter().enumerate() {
            m.body_with_notes(block).for_each(|id| self.visit(m, id, position));
        }
        true
    }

    pub fn must_remove(&self, m: &Module, variable: Id) -> bool {
        self.is_legalizing && holds_resource(m, m.pointee(variable))
    }

    #[inline]
    fn visit(&mut self, m: &Module, id: Id, block: usize) {
        if m.has(id, Flags::NOTE) {
            if m.debug_op(id) == Some(Debug::DebugDeclare)
                && let Some(pointer) = self.pointers.get(m.described_value(id))
                && self.locals[pointer.local as usize].declares.len() < MAX_DECLARES
            {
                self.locals[pointer.local as usize].declares.push(id);
            }
            return;
        }
        if m.op(id) == Op::Variable
            && m.operand_count(id) > 1
            && let Some(pointer) = self.pointers.get(id)
        {
            self.access(id, pointer, block, true);
        }
        pointer_uses::for_each_pointer(m, id, |found| {
            if let Some(variable) = self.pointers.get(found.root) {
                self.note(m, variable, found.with_role(m), block);
            }
        });
    }

    #[inline]
    fn note(&mut self, m: &Module, variable: Pointer, Use { user, pointer, root, role }: Use, block: usize) {
        match (role, self.pointers.get(pointer)) {
            (Role::Load | Role::Store, Some(pointer)) => self.access(user, pointer, block, role == Role::Store),
            (Role::Derive(Step::Member | Step::Copy), Some(base)) if self.derive(m, user, base) => {}
            (Role::Access, Some(pointer))
                if matches!(m.op(user), Op::Load | Op::Store) && self.must_remove(m, root) =>
            {
                self.access(user, pointer, block, m.op(user) == Op::Store);
            }
            _ => self.locals[variable.local as usize].escape = user,
        }
    }

    /// Returns whether the chain has the type that its indices lead to.
    fn derive(&mut self, m: &Module, chain: Id, base: Pointer) -> bool {
        let local = &mut self.locals[base.local as usize];
        let (mut ty, mut depth) = (m.pointee(m.base(chain)), base.depth);
        for index in m.args(chain).skip(1) {
            let known = m.index_in_range(ty, index);
            if known.is_none() && (m.op(ty) != Op::TypeVector || m.is_constant(index)) {
                *(if depth == 0 { &mut local.outer_dynamic } else { &mut local.inner_dynamic }) = chain;
            }
            (ty, depth) = (m.member_type(ty, known.unwrap_or(0)), depth + 1);
        }
        self.pointers.insert(chain, Pointer { depth, ..base });
        ty == m.pointee(chain) || ty.is_none()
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
}
