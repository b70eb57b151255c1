//! Making, changing and removing instructions.

use super::{Edit, Flags, Func, Function, Id, Ids, Inst, Module, Operand, Operands, Section, VectorShape};
use crate::grammar::{FunctionControl, Op};

impl Inst {
    pub(super) fn new(op: Op, flags: Flags, ty: Id, start: usize, len: usize) -> Self {
        let none = Id::NONE;
        Self {
            op,
            flags: if op == Op::Label { flags | Flags::BOUNDARY } else { flags },
            ty,
            start: start as u32,
            len: len as u32,
            parent: none,
            prev: none,
            next: none,
            replacement: none,
            annotations: none,
            location: 0,
            merge: none,
            position: 0,
        }
    }
}

impl Module {
    /// A new instruction that is in no block or section yet.
    pub fn create(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let has_result = !ty.is_none() || op.has_result();
        let flags = if has_result { Flags::HAS_RESULT } else { Flags::empty() };
        let start = self.pool.len();
        self.pool.extend_from_slice(operands);
        self.push_inst(Inst::new(op, flags, ty, start, operands.len()))
    }

    fn push_inst(&mut self, inst: Inst) -> Id {
        self.changes.count += 1;
        self.insts.push(inst);
        Id(self.insts.len() as u32 - 1)
    }

    /// A new instruction just before `anchor`, with its source location.
    pub fn insert_before(&mut self, anchor: Id, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.create(op, ty, operands);
        self.copy_location(anchor, id);
        self.link_before(anchor, id);
        id
    }

    pub fn add_to_section(&mut self, section: Section, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.create(op, ty, operands);
        self.sections[section as usize].push(id);
        id
    }

    /// A copy of `id`, with its decorations and source location, in no block yet. Its operands go through `map`.
    pub fn duplicate(&mut self, id: Id, mut map: impl FnMut(Id) -> Id) -> Id {
        let original = *self.inst(id);
        let start = self.pool.len();
        for at in original.start..original.start + original.len {
            let operand = match self.pool[at as usize] {
                Operand::Id(arg) => Operand::Id(map(self.resolve(arg))),
                other => other,
            };
            self.pool.push(operand);
        }
        let flags = original.flags & (Flags::HAS_RESULT | Flags::NOTE | Flags::EXACT);
        let inst = Inst::new(original.op, flags, original.ty, start, original.len as usize);
        let copy = self.push_inst(Inst { location: original.location, ..inst });
        self.copy_decorations(id, copy);
        self.note_successor(id, copy);
        copy
    }

    /// Makes `id` compute the same value in another way. It keeps its identity, place, type and name.
    pub fn rewrite(&mut self, id: Id, op: Op, operands: &[Operand]) {
        self.inst_mut(id).op = op;
        self.set_operands(id, operands);
        self.follow_edit(id, Edit::Rewrite);
    }

    pub fn set_operands(&mut self, id: Id, operands: &[Operand]) {
        self.changed(id);
        let inst = &mut self.insts[id.index()];
        if operands.len() <= inst.len as usize {
            self.pool[inst.start as usize..][..operands.len()].copy_from_slice(operands);
        } else {
            inst.start = self.pool.len() as u32;
            self.pool.extend_from_slice(operands);
        }
        inst.len = operands.len() as u32;
    }

    /// Does nothing past the last operand.
    pub fn set_operand(&mut self, id: Id, index: usize, operand: impl Into<Operand>) {
        let inst = *self.inst(id);
        if index < inst.len as usize {
            self.changed(id);
            self.pool[inst.start as usize + index] = operand.into();
        }
    }

    /// Leaves room behind the operands when it must move them, so that a phi can gain thousands of edges one by one.
    pub fn push_operands(&mut self, id: Id, more: &[Operand]) {
        const SPARE: Operand = Operand::MaybeId(Id::NONE);
        self.changed(id);
        let (mut start, len) = (self.inst(id).start as usize, self.operand_count(id));
        if !self.pool.get(start + len..start + len + more.len()).is_some_and(|room| room.iter().all(|&at| at == SPARE))
        {
            let old = std::mem::replace(&mut start, self.pool.len());
            self.pool.extend_from_within(old..old + len);
            self.pool.resize(start + 2 * len + more.len(), SPARE);
        }
        self.pool[start + len..][..more.len()].copy_from_slice(more);
        let inst = self.inst_mut(id);
        (inst.start, inst.len) = (start as u32, (len + more.len()) as u32);
    }

    /// Passes every id operand through `map`.
    #[inline]
    pub fn map_args(&mut self, id: Id, mut map: impl FnMut(Id) -> Id) {
        let Inst { start, len, .. } = *self.inst(id);
        for at in start as usize..(start + len) as usize {
            if let Operand::Id(arg) = self.pool[at] {
                let current = self.resolve(arg);
                let mapped = map(current);
                if mapped != current {
                    self.changed(id);
                }
                self.pool[at] = Operand::Id(mapped);
            }
        }
    }

    /// Visits what [`Module::args`] gives, and shortens the forwarding chains on its way.
    #[inline]
    pub fn shorten_args(&mut self, id: Id, mut visit: impl FnMut(Id)) {
        let (insts, inst) = (&self.insts[..], &self.insts[id.index()]);
        for operand in &mut self.pool[inst.start as usize..][..inst.len as usize] {
            match operand {
                Operand::Id(arg) => {
                    while let Some(replacement) = insts[arg.index()].replacement.some() {
                        *arg = replacement;
                    }
                    visit(*arg);
                }
                // What it names is pinned, and so is never replaced.
                Operand::MaybeId(arg) => visit(*arg),
                Operand::Lit(_) => {}
            }
        }
    }

    pub fn set_opcode(&mut self, id: Id, op: Op) {
        self.changed(id);
        self.inst_mut(id).op = op;
        // Once for what it was, and once for what it is.
        self.changed(id);
    }

    /// A pointer, made before `anchor`, to what `indices` lead to from `base`. It is not uniform if one of those is not.
    pub fn insert_chain(&mut self, anchor: Id, base: Id, indices: &[Id]) -> Id {
        let Some(class) = self.storage_class(base).filter(|_| !indices.is_empty()) else { return base };
        let ty = self.pointer_type(class, self.indexed_type(self.pointee(base), indices));
        let operands: Operands = [&base].into_iter().chain(indices).map(|&id| id.into()).collect();
        let chain = self.insert_before(anchor, Op::AccessChain, ty, &operands);
        indices.iter().chain([&base]).for_each(|&part| self.hand_over_decorations(part, chain));
        chain
    }

    /// As [`Module::insert_chain`], for literal indices.
    pub fn insert_member_chain(&mut self, anchor: Id, base: Id, path: &[u32]) -> Id {
        let indices: Ids = path.iter().map(|&index| self.uint_constant(index)).collect();
        self.insert_chain(anchor, base, &indices)
    }

    /// Loads one member of what `load` loads, just before it.
    pub fn insert_member_load(&mut self, load: Id, path: &[u32]) -> Id {
        let pointer = self.insert_member_chain(load, self.pointer(load), path);
        let operands: Operands = [pointer.into()].into_iter().chain(self.operands(load).skip(1)).collect();
        let member = self.insert_before(load, Op::Load, self.pointee(pointer), &operands);
        self.copy_value_decorations(load, member);
        member
    }

    /// Stores `value` to a variable, which from now on is written whatever it promised.
    pub fn add_store(&mut self, anchor: Id, variable: Id, value: Id) {
        self.follow_edit(variable, Edit::Store);
        self.insert_before(anchor, Op::Store, Id::NONE, &[variable.into(), value.into()]);
    }

    /// Moves `id` to where it runs under other conditions, which its promises do not cover.
    pub fn relocate(&mut self, anchor: Id, id: Id) {
        self.move_before(anchor, id);
        self.follow_edit(id, Edit::Move);
    }

    /// Forgets the parameters that have been removed or replaced.
    pub fn drop_dead_parameters(&mut self, func: Func) {
        let mut params = std::mem::take(&mut self.function_mut(func).params);
        params.retain(|&param| !self.is_dead(param));
        self.function_mut(func).params = params;
    }

    /// Gives all the blocks of `from` to the end of `to`, and removes `from`.
    pub fn move_body(&mut self, from: Func, to: Func) -> Vec<Id> {
        let blocks = std::mem::take(&mut self.function_mut(from).blocks);
        blocks.iter().for_each(|&block| self.adopt_block(to, block));
        let opcodes = self.function(from).opcodes;
        self.function_mut(to).opcodes.insert_all(opcodes);
        self.remove_function(from);
        blocks
    }

    /// Puts a new parameter of another type, with the same name, in the place of the one at `index`.
    pub fn retype_parameter(&mut self, func: Func, index: usize, ty: Id) -> Id {
        let new = self.create(Op::FunctionParameter, ty, &[]);
        let old = std::mem::replace(&mut self.function_mut(func).params[index], new);
        self.inst_mut(new).parent = self.function(func).def;
        self.changed(new);
        self.copy_location(old, new);
        self.copy_value_decorations(old, new);
        let name = self.annotations(old).find(|&annotation| self.op(annotation) == Op::Name);
        if let Some(name) = name {
            self.annotate(Op::Name, &[new.into()].into_iter().chain(self.operands(name).skip(1)).collect::<Operands>());
        }
        new
    }

    /// A new parameter just before `next`. The caller changes the function's type.
    pub fn add_parameter_before(&mut self, next: Id, ty: Id) -> Id {
        let (new, def) = (self.create(Op::FunctionParameter, ty, &[]), self.block_of(next));
        if let Some(func) = self.as_function(def) {
            let params = &mut self.function_mut(func).params;
            params.insert(params.iter().position(|&param| param == next).unwrap_or(0), new);
        }
        self.inst_mut(new).parent = def;
        self.changed(new);
        self.copy_location(next, new);
        new
    }

    pub fn set_type(&mut self, id: Id, ty: Id) {
        if std::mem::replace(&mut self.inst_mut(id).ty, ty) != ty {
            self.changed(id);
        }
    }

    /// Result types are read without following replacements, so this must follow any replacement of a type.
    pub fn resolve_types(&mut self) {
        for index in 0..self.insts.len() {
            self.insts[index].ty = self.resolve(self.insts[index].ty);
        }
        for index in 0..self.shapes.len() {
            self.shapes[index] =
                self.shapes[index].map(|shape| VectorShape { scalar_type: self.resolve(shape.scalar_type), ..shape });
        }
    }

    pub fn mark(&mut self, id: Id, flags: Flags) {
        self.inst_mut(id).flags |= flags;
    }

    /// Sends every use of `old` to `new`, which must have its type and dominate it, and removes `old`.
    pub fn replace(&mut self, old: Id, new: Id) {
        let new = self.resolve(new);
        if old == new || old.is_none() {
            return;
        }
        self.hand_over_decorations(old, new);
        // A phi must go when its edges do, even if it has a number or a decoration that must stay.
        if self.has(old, Flags::PINNED) || (self.op(old) == Op::Phi && !self.allows(old, Edit::Replace)) {
            return self.turn_into_copy(old, new);
        }
        self.note_successor(old, new);
        self.remove(old);
        self.inst_mut(old).replacement = new;
    }

    fn turn_into_copy(&mut self, id: Id, source: Id) {
        if self.op(id) == Op::Phi {
            let first = self.first_after_phis(self.block_of(id));
            self.move_before(first, id);
        }
        if (self.op(id), self.source(id)) != (Op::CopyObject, source) {
            self.rewrite(id, Op::CopyObject, &[source.into()]);
        }
    }

    /// Removes an instruction that nothing but debug information uses. Its annotations go with it.
    pub fn remove(&mut self, id: Id) {
        if !self.is_dead(id) && !id.is_none() {
            self.changed(id);
            self.changes.lost_global |= self.is_global(id);
            self.unlink(id);
            self.mark(id, Flags::DEAD);
        }
    }

    /// A new function that takes and returns nothing, and has no blocks yet.
    pub fn add_function(&mut self, control: FunctionControl) -> Func {
        let void = self.void_type();
        let ty = self.function_type(void, []);
        let def = self.create(Op::Function, void, &[Operand::Lit(control.0), ty.into()]);
        let (end, func) = (self.create(Op::FunctionEnd, Id::NONE, &[]), Func(self.functions.len() as u32));
        self.inst_mut(def).position = func.0;
        self.functions.push(Function { def, end, ..Function::default() });
        func
    }

    pub fn remove_function(&mut self, func: Func) {
        let function = self.function_mut(func);
        let (def, params, blocks) =
            (function.def, std::mem::take(&mut function.params), std::mem::take(&mut function.blocks));
        blocks.into_iter().for_each(|block| self.remove_block(block));
        params.into_iter().chain([def]).for_each(|id| self.remove(id));
    }

    /// Makes each module-level variable a first local of its function. The caller changes its storage class.
    pub fn move_globals_into_functions(&mut self, moved: &[(Func, Id)]) {
        self.changes.lost_global = true;
        for &(func, variable) in moved.iter().rev() {
            self.link_at_start(self.entry_block(func), variable);
            self.inst_mut(variable).location = 0;
        }
        let insts = &self.insts;
        self.sections[Section::Globals as usize].retain(|id| insts[id.index()].parent.is_none());
    }
}
