//! The second step: puts each instruction in its section, or in its function and block, and gives it its location.

use super::fault;
use crate::diagnostic::Error;
use crate::grammar::{Class, Op};
use crate::ir::debug::Marker;
use crate::ir::decorations::is_annotation;
use crate::ir::{Flags, Func, Function, Id, Module, Section};

pub fn place_all(m: &mut Module) -> Result<(), Error> {
    let ids = m.loaded();
    let mut layout = Layout {
        has_debug_info_set: m.has_debug_info_set(),
        m,
        section: Section::Capabilities,
        function: None,
        block: Id::NONE,
        location: 0,
        waiting: Vec::new(),
    };
    for id in ids {
        layout.place(id)?;
    }
    layout.finish()
}

/// Where the next instruction stands.
struct Layout<'m> {
    m: &'m mut Module,
    has_debug_info_set: bool,
    section: Section,
    /// The function that has not ended yet, and its block that has no terminator yet.
    function: Option<Func>,
    block: Id,
    /// An index into `Module::locations`.
    location: u32,
    /// What has come since the last function ended, or the notes since the last block did. The next one takes it.
    waiting: Vec<Id>,
}

fn misplaced(m: &Module, id: Id, problem: &str) -> Error {
    fault("load.layout", id, format!("{} {problem}", m.op(id)))
}

impl Layout<'_> {
    #[inline]
    fn place(&mut self, id: Id) -> Result<(), Error> {
        let is_debug_info = self.has_debug_info_set && self.m.debug_op(id).is_some();
        let is_line = matches!(self.m.op(id), Op::Line | Op::NoLine);
        let marker = if is_debug_info || is_line { self.m.marker(id) } else { None };
        if let Some(marker) = marker {
            self.start_location(id, marker);
        }
        self.m.inst_mut(id).location = self.location;
        match self.function {
            None => return self.place_in_module(id),
            // Between blocks, a marker lives on in the location alone.
            Some(_) if self.block.is_none() && marker.is_some() => {}
            Some(_) if self.block.is_none() && is_debug_info => {
                self.m.mark(id, Flags::NOTE);
                self.waiting.push(id);
            }
            Some(func) => return self.place_in_function(func, id, is_debug_info),
        }
        Ok(())
    }

    fn finish(self) -> Result<(), Error> {
        if let Some(func) = self.function {
            return Err(fault("load.layout", self.m.function(func).def, "the module ends inside this function".into()));
        }
        self.m.sections[Section::Trailer as usize] = self.waiting;
        Ok(())
    }

    /// The new location differs from the last in this one marker.
    fn start_location(&mut self, id: Id, marker: Marker) {
        let mut location = self.m.locations[self.location as usize];
        location[marker as usize] = id;
        self.location = self.m.locations.len() as u32;
        self.m.locations.push(location);
        self.m.mark(id, Flags::NOTE);
    }

    #[inline]
    fn place_in_module(&mut self, id: Id) -> Result<(), Error> {
        let op = self.m.op(id);
        match op {
            Op::Function => self.start_function(id),
            Op::Label | Op::FunctionParameter | Op::FunctionEnd | Op::Phi => {
                return Err(misplaced(self.m, id, "is outside every function"));
            }
            _ => {
                if is_annotation(op) {
                    self.m.attach_annotation(id);
                }
                self.section = self.section_for(op);
                match self.section {
                    Section::Trailer => self.waiting.push(id),
                    section => self.m.sections[section as usize].push(id),
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn section_for(&self, op: Op) -> Section {
        match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
            Op::ExtInstImport => Section::Imports,
            Op::SamplerImageAddressingModeNV => Section::Modes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Section::Decorations,
            Op::GraphEntryPointARM | Op::GraphARM => Section::Trailer,
            _ if self.section == Section::Trailer || !self.m.functions.is_empty() => Section::Trailer,
            _ => match op.class() {
                Some(Class::ModeSetting) => Section::Modes,
                Some(Class::Annotation) => Section::Decorations,
                Some(_) => Section::Globals,
                // An unknown instruction stays with the one before it.
                None => self.section,
            },
        }
    }

    #[inline]
    fn place_in_function(&mut self, func: Func, id: Id, is_debug_info: bool) -> Result<(), Error> {
        let (op, m) = (self.m.op(id), &mut *self.m);
        match op {
            Op::FunctionParameter if m.function(func).blocks.is_empty() => {
                m.inst_mut(id).parent = m.function(func).def;
                m.function_mut(func).params.push(id);
            }
            Op::Function | Op::FunctionParameter => return Err(misplaced(m, id, "is inside a function's body")),
            Op::Label => self.start_block(func, id)?,
            Op::FunctionEnd => self.end_function(func, id)?,
            _ if is_annotation(op) || op == Op::ExtInstImport || op.is_type() || op.is_constant() => {
                return Err(misplaced(m, id, "is inside a function"));
            }
            _ if self.block.is_none() => return Err(misplaced(m, id, "is outside every block")),
            Op::SelectionMerge | Op::LoopMerge => {
                m.inst_mut(id).parent = self.block;
                m.inst_mut(self.block).merge = id;
            }
            _ => self.place_in_block(func, id, is_debug_info)?,
        }
        Ok(())
    }

    #[inline]
    fn place_in_block(&mut self, func: Func, id: Id, is_debug_info: bool) -> Result<(), Error> {
        let (op, m) = (self.m.op(id), &mut *self.m);
        m.splice(self.block, m.terminator(self.block), id, self.block);
        m.function_mut(func).opcodes.insert(op);
        if op == Op::Phi && m.preceding(id).is_some_and(|before| m.op(before) != Op::Phi) {
            return Err(misplaced(m, id, "is not at the start of its block"));
        }
        if m.has(id, Flags::OPAQUE) {
            m.function_mut(func).has_opaque = true;
        } else if is_debug_info {
            m.mark(id, Flags::NOTE);
        }
        if op.is_terminator() {
            (self.block, self.location) = (Id::NONE, 0);
        }
        Ok(())
    }

    fn start_function(&mut self, def: Id) {
        let func = Func(self.m.functions.len() as u32);
        self.m.inst_mut(def).position = func.0;
        self.m.functions.push(Function { def, leading: std::mem::take(&mut self.waiting), ..Function::default() });
        self.function = Some(func);
    }

    fn start_block(&mut self, func: Func, label: Id) -> Result<(), Error> {
        self.require_ended_block(func, label)?;
        self.m.start_block(func, label);
        self.waiting.drain(..).for_each(|note| self.m.link_before(label, note));
        self.block = label;
        Ok(())
    }

    fn end_function(&mut self, func: Func, end: Id) -> Result<(), Error> {
        self.require_ended_block(func, end)?;
        let function_type = self.m.signature(self.m.function(func).def);
        let declared_params = self.m.operand_count(function_type).saturating_sub(1);
        let function = self.m.function_mut(func);
        // The validator, like spirv-val, lets a function leave out the last parameters of its type.
        function.frozen |= function.params.len() < declared_params;
        function.end = end;
        (self.function, self.block, self.location) = (None, Id::NONE, 0);
        self.waiting.clear();
        Ok(())
    }

    /// An unknown instruction may be a terminator, but then its edges are unknown too.
    fn require_ended_block(&mut self, func: Func, next: Id) -> Result<(), Error> {
        if let Some(block) = self.block.some() {
            if self.m.op(self.m.terminator(block)).is_known() {
                return Err(misplaced(self.m, next, "follows a block that has no terminator"));
            }
            self.m.function_mut(func).frozen = true;
        }
        Ok(())
    }
}
