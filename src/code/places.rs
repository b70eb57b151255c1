//! Pointers and the parts of composites. A variable or an access chain is written as the place that it points at.

use super::View;
use super::form::{Binding, LOOSEST, POSTFIX, PREFIX, Pen};
use crate::binary::Instruction;
use crate::grammar::{Op, StorageClass};

pub fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

/// One step into a composite.
#[derive(Clone, Copy)]
pub enum Index {
    Literal(u32),
    Id(u32),
}

impl<'m> View<'m> {
    /// Whether its notation is that of what it points at.
    pub(super) fn is_place(&self, id: u32) -> bool {
        self.module.definition(id).is_some_and(|inst| match inst.op() {
            Op::Variable | Op::UntypedVariableKHR => true,
            Op::CopyObject => self.pointee(id).is_some(),
            Op::FunctionParameter => self.pointee(id).is_some() && !self.is_address(id),
            op => is_chain(op),
        })
    }

    /// Whether the source had a pointer here. Other pointers stand for passing by reference.
    fn is_address(&self, pointer: u32) -> bool {
        self.is_kernel || self.type_of(pointer).is_some_and(|ty| ty.arg(0) == StorageClass::PhysicalStorageBuffer.0)
    }

    /// The one member of a variable's block, if that member has no name: naga, DXC and Slang wrap buffers so.
    pub(super) fn wrapped_type(&self, variable: u32) -> Option<Instruction<'m>> {
        let block = self.block_type(self.module.definition(variable)?).filter(|block| block.args().len() == 1)?;
        let is_bare = !self.member_names.contains_key(&(block.result_id(), 0));
        self.module
            .definition(block.arg(0))
            .filter(|_| is_bare && self.node(variable).is_some_and(|node| node.is_named))
    }

    pub(super) fn pointee(&self, pointer: u32) -> Option<Instruction<'m>> {
        self.module.definition(self.type_of(pointer).filter(|ty| ty.op() == Op::TypePointer)?.arg(1))
    }
}

impl<'v> Pen<'v> {
    pub fn value(&mut self, id: u32, least: Binding) -> &mut Self {
        if self.view.is_place(id) { self.text("&").hole(id, POSTFIX) } else { self.hole(id, least) }
    }

    pub fn argument(&mut self, id: u32) -> &mut Self {
        if self.view.is_address(id) { self.value(id, LOOSEST) } else { self.hole(id, LOOSEST) }
    }

    /// What the pointer points at.
    pub fn place(&mut self, pointer: u32) -> &mut Self {
        if self.view.is_place(pointer) {
            self.hole(pointer, POSTFIX)
        } else {
            self.binds(PREFIX).text("*").hole(pointer, PREFIX)
        }
    }

    /// The place that the first `count` operands of an access chain select.
    pub fn chain(&mut self, chain: Instruction<'v>, count: usize) -> &mut Self {
        let (view, base) = (self.view, chain.arg(0));
        let (mut ty, mut indices) = (view.pointee(base), chain.args().get(1..count).unwrap_or_default());
        let starts_with_member = !indices.is_empty() && ty.is_some_and(|ty| ty.op() == Op::TypeStruct);
        let mut dot = ".";
        if let (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [element, rest @ ..]) = (chain.op(), indices) {
            indices = rest;
            match (view.number(*element), view.is_place(base)) {
                (Some(0), true) => self.hole(base, POSTFIX),
                (_, true) => self.text("(").value(base, POSTFIX).text(")[").hole(*element, LOOSEST).text("]"),
                (_, false) => self.hole(base, POSTFIX).text("[").hole(*element, LOOSEST).text("]"),
            };
        } else if let Some(wrapped) = view.wrapped_type(base).filter(|_| starts_with_member) {
            (ty, indices) = (Some(wrapped), &indices[1..]);
            self.hole(base, POSTFIX);
        } else if starts_with_member && view.node(base).is_some_and(|node| node.is_anonymous) {
            dot = "";
        } else if view.is_place(base) {
            self.hole(base, POSTFIX);
        } else if starts_with_member {
            self.hole(base, POSTFIX);
            dot = "->";
        } else {
            self.text("(*").hole(base, PREFIX).text(")");
        }
        self.path(ty, indices, Index::Id, dot)
    }

    /// Such as `.lights[i].color.x`. `dot` goes before the first step, if that is a member.
    pub fn path(
        &mut self,
        mut ty: Option<Instruction<'v>>,
        words: &[u32],
        index: fn(u32) -> Index,
        mut dot: &str,
    ) -> &mut Self {
        let view = self.view;
        for step in words.iter().map(|&word| index(word)) {
            let number = match step {
                Index::Literal(number) => Some(number),
                Index::Id(id) => view.number(id),
            };
            let mut part = 0;
            match (ty, number, step) {
                (Some(ty), Some(member), _) if ty.op() == Op::TypeStruct => {
                    part = member as usize;
                    self.text(dot).text(&view.member_name(ty.result_id(), member))
                }
                (Some(ty), Some(lane), _) if ty.op() == Op::TypeVector => self.swizzle(ty.arg(1), &[lane]),
                (.., Index::Literal(number)) => self.text(&format!("[{number}]")),
                (.., Index::Id(id)) => self.text("[").hole(id, LOOSEST).text("]"),
            };
            (ty, dot) = (ty.and_then(|ty| view.module.definition(ty.arg(part))), ".");
        }
        self
    }

    /// These lanes of a vector of `count`. An undefined lane is `_`.
    pub fn swizzle(&mut self, count: u32, lanes: &[u32]) -> &mut Self {
        if count > 16 {
            let numbers: Vec<String> = lanes.iter().map(u32::to_string).collect();
            return self.text(&format!("[{}]", numbers.join(", ")));
        }
        let (start, letters) = if count > 4 { (".s", "0123456789abcdef") } else { (".", "xyzw") };
        self.text(start).form.text.extend(lanes.iter().map(|&lane| letters.chars().nth(lane as usize).unwrap_or('_')));
        self
    }
}
