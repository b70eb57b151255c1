//! The form of each instruction. One that has no notation of its own is a call.

use super::access::is_qualified;
use super::form::*;
use super::operators::{Reads, conversion, function_name, infix, prefix};
use super::places::{Index, is_chain};
use super::{Role, View};
use crate::binary::Operand;
use crate::grammar::{Category, Decoration, Op, OperandKind};

impl View<'_> {
    pub(super) fn write_forms(&mut self) {
        for inst in self.module.instructions() {
            if self.nodes[inst.index()].role == Role::Hidden || inst.op().is_type() {
                continue;
            }
            if inst.op() == Op::Label {
                self.last_label = inst.index();
            }
            let mut pen = Pen::new(self, inst);
            pen.instruction();
            let form = pen.form;
            // These have no result that another instruction could still need.
            for &other in form.absorbed.iter().filter(|&&other| self.module.instruction(other).result_id() == 0) {
                self.nodes[other].role = Role::Hidden;
            }
            // A value that only goes into a variable needs no name besides the variable's.
            let stored = form.target.filter(|&variable| self.nodes[variable].is_named).map(|_| inst.arg(1));
            if let Some(value) = stored.and_then(|id| self.module.definition_index(id)) {
                self.nodes[value].is_named &= self.nodes[value].uses > 1 || value < self.code_start;
            }
            self.nodes[inst.index()].form = form;
            if let Some(variable) = self.module.definition_index(inst.arg(0)).filter(|_| inst.op() == Op::Store) {
                self.nodes[variable].last_store = inst.index();
            }
        }
    }
}

impl Pen<'_> {
    fn instruction(&mut self) {
        let (view, inst) = (self.view, self.inst);
        let (op, args) = match (inst.op(), inst.args()) {
            (Op::SpecConstantOp, [op, args @ ..]) => (Op(*op as u16), args),
            other => other,
        };
        let is_divergent = view.is_decorated(inst.result_id(), Decoration::NonUniform);
        match (op, args) {
            (Op::Label | Op::Branch | Op::Phi | Op::Function | Op::FunctionParameter | Op::FunctionEnd, _) => self,
            (Op::SelectionMerge | Op::LoopMerge, _) => self,
            (Op::Variable, [_, initializer]) | (Op::UntypedVariableKHR, [_, _, initializer]) => {
                self.value(*initializer, LOOSEST)
            }
            (Op::Variable | Op::UntypedVariableKHR, _) => self,
            (Op::BranchConditional | Op::Switch, [selector, ..]) => self.hole(*selector, LOOSEST),
            (Op::Return, _) => self.text("return"),
            (Op::ReturnValue, [value]) => self.text("return ").value(*value, LOOSEST),
            (Op::Kill | Op::TerminateInvocation, _) => self.text("discard"),

            (Op::SpecConstantTrue, _) => self.text("true"),
            (Op::SpecConstantFalse, _) => self.text("false"),
            (Op::SpecConstant, _) => self.text(&view.literal(inst)),
            (Op::ConstantNull, _) => self.name(inst.type_id()).text("(0)"),
            (Op::String, [_, ..]) => {
                self.text(&view.word(inst, Operand { kind: OperandKind::LiteralString, words: args }))
            }

            (Op::Load, [pointer, ..]) if !is_qualified(inst.arg(1)) => self.place(*pointer),
            (Op::Store, [pointer, value, ..]) if !is_qualified(inst.arg(2)) => self.store(*pointer, *value),
            (Op::CopyMemory, [target, source]) => self.place(*target).text(" = ").place(*source),
            (Op::CopyObject, [value]) if view.is_place(inst.result_id()) => self.place(*value),
            (Op::CopyObject, [value]) if is_divergent => self.text("nonuniform(").hole(*value, LOOSEST).text(")"),
            (Op::CopyObject | Op::Image, [value]) => self.hole(*value, POSTFIX),
            (Op::ArrayLength, [block, member]) if view.is_place(*block) => {
                let is_anonymous = view.node(*block).is_some_and(|node| node.is_anonymous);
                if !is_anonymous {
                    self.place(*block).text(".");
                }
                self.path(view.pointee(*block), &[*member], Index::Literal, "").text(".length()")
            }
            _ if is_chain(inst.op()) => self.chain(inst, args.len()),

            (Op::CompositeExtract, [whole, path @ ..]) => {
                self.hole(*whole, POSTFIX).path(view.type_of(*whole), path, Index::Literal, ".")
            }
            (Op::CompositeInsert, [part, whole, path @ ..]) => {
                if inst.op() == op && self.filled_vector().is_some() {
                    return;
                }
                self.binds(LOOSEST).hole(*whole, LOOSEST).text(" with ");
                self.path(view.type_of(*whole), path, Index::Literal, ".").text(" = ").value(*part, CHOICE)
            }
            (Op::VectorExtractDynamic, [vector, lane]) => {
                self.hole(*vector, POSTFIX).text("[").hole(*lane, LOOSEST).text("]")
            }
            (Op::VectorShuffle, [first, second, lanes @ ..]) => self.shuffle(*first, *second, lanes),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, _) => self.construct(args),

            (Op::Select, [condition, yes, no]) => {
                self.binds(CHOICE).hole(*condition, OR).text(" ? ").value(*yes, OR).text(" : ").value(*no, CHOICE)
            }
            (Op::SampledImage, _) => self.construct(args),
            (Op::Bitcast | Op::ConvertUToPtr, [value]) => self.bitcast(*value),
            (Op::FunctionCall, [function, arguments @ ..]) => self.call(*function, arguments),
            _ => self.operation(op, args),
        };
    }

    pub fn operation(&mut self, op: Op, args: &[u32]) -> &mut Self {
        match (args, infix(op), prefix(op), conversion(op)) {
            ([left, right], Some((symbol, binding, reads)), ..) => {
                let is_comparison = binding == COMPARISON;
                self.form.operator = if is_comparison || binding <= AND { "" } else { symbol };
                self.binds(binding).operand(*left, binding + u8::from(is_comparison), reads);
                let reads = if binding == SHIFT { Reads::Any } else { reads };
                self.text(" ").text(symbol).text(" ").operand(*right, binding + 1, reads)
            }
            // `-(-x)` must not read as a decrement.
            ([value], _, Some(symbol), _) => self.binds(PREFIX).text(symbol).hole(*value, POSTFIX),
            ([value], .., Some(reads)) => {
                let width = |id| self.view.integer_type_of(id).map(|ty| ty.arg(0));
                let only_cuts = width(self.inst.result_id()).is_some_and(|to| Some(to) < width(*value));
                self.name(self.inst.type_id()).text("(");
                self.operand(*value, LOOSEST, if only_cuts { Reads::Any } else { reads }).text(")")
            }
            _ => self.as_call(),
        }
    }

    /// The opcode, not the type, says whether an integer is signed. A cast shows where they disagree.
    fn operand(&mut self, id: u32, least: Binding, reads: Reads) -> &mut Self {
        match self.view.cast_to_signedness(id, reads == Reads::Signed).filter(|_| reads != Reads::Any) {
            Some(ty) => {
                self.form.operator = "";
                self.text(&ty).text("(").hole(id, LOOSEST).text(")")
            }
            None => self.value(id, least),
        }
    }

    /// Between integers that differ only in signedness, it is what a source writes as a conversion.
    fn bitcast(&mut self, value: u32) -> &mut Self {
        let ty = self.view.name(self.inst.type_id());
        let is_conversion =
            [true, false].iter().any(|&sign| self.view.cast_to_signedness(value, sign).as_ref() == Some(&ty));
        self.text(&if is_conversion { format!("{ty}(") } else { format!("bitcast<{ty}>(") })
            .value(value, LOOSEST)
            .text(")")
    }

    /// An operand mask with one bit and its value read as `Lod: 0.0`, and a constant scope as its name.
    fn as_call(&mut self) -> &mut Self {
        let (view, inst) = (self.view, self.inst);
        let (name, skipped) = function_name(inst);
        self.text(&name).text("(");
        let mut follows_mask = false;
        for Operand { kind, words } in inst.operands().skip(skipped) {
            let is_mask = kind.spec().category == Category::BitEnum;
            let named_constant = match kind {
                OperandKind::IdScope => view.number(words[0]).zip(Some(OperandKind::Scope)),
                OperandKind::IdMemorySemantics => view.number(words[0]).zip(Some(OperandKind::MemorySemantics)),
                _ => None,
            };
            match named_constant.filter(|&(value, kind)| kind != OperandKind::Scope || kind.enumerant(value).is_some())
            {
                _ if is_mask && words[0] == 0 => continue,
                Some((value, kind)) => self.comma().text(&view.word(inst, Operand { kind, words: &[value] })),
                None if !kind.is_id_use() => self.comma().text(&view.word(inst, Operand { kind, words })),
                None if follows_mask => self.text(": ").argument(words[0]),
                None => self.comma().argument(words[0]),
            };
            follows_mask = is_mask;
        }
        self.text(")")
    }
}
