//! The lines that introduce a name: structs, constants, variables, values and functions.

use rustc_hash::FxHashMap;

use super::access::{Access, Memory};
use super::lines::{Kind, Line};
use super::{Role, View, WHOLE, flow};
use crate::binary::Instruction;
use crate::grammar::{Decoration, Op, StorageClass};

/// Members, or a signature with its attributes, that fit in this many columns take one line.
const ONE_LINE: usize = 100;

fn qualifier(storage: StorageClass) -> String {
    match storage {
        StorageClass::Function => return String::new(),
        StorageClass::Input => "in ",
        StorageClass::Output => "out ",
        StorageClass::Uniform | StorageClass::UniformConstant => "uniform ",
        StorageClass::StorageBuffer => "buffer ",
        StorageClass::Workgroup => "shared ",
        StorageClass::Private => "private ",
        StorageClass::CrossWorkgroup => "global ",
        _ => return format!("@{storage} "),
    }
    .into()
}

impl View<'_> {
    pub(super) fn declarations(&self) -> Vec<Line> {
        let (mut lines, mut function) = (Vec::new(), None);
        // The variables stand together, after their types.
        let is_variable = |inst: &Instruction<'_>| self.is_assignable(inst.index());
        let (globals, code) =
            (self.module.instructions().take(self.code_start), self.module.instructions().skip(self.code_start));
        // A block is declared with its variable, as in GLSL.
        let owners: FxHashMap<usize, usize> =
            globals.clone().filter_map(|inst| Some((self.block_type(inst)?.index(), inst.index()))).collect();
        let in_order = globals.clone().filter(|inst| !is_variable(inst)).chain(globals.filter(is_variable)).chain(code);
        for inst in in_order.filter(|inst| self.nodes[inst.index()].role == Role::Statement) {
            match (inst.op(), function) {
                (Op::Function, None) => function = Some(inst),
                (Op::FunctionEnd, Some(start)) => {
                    self.function(start, inst.index(), &mut lines);
                    function = None;
                }
                (_, Some(_)) | (Op::TypeFunction, _) => {}
                (Op::TypeStruct, _) if owners.contains_key(&inst.index()) => {}
                (Op::TypeStruct, _) => {
                    let head = format!(
                        "{}struct {}",
                        self.attribute_text((inst.result_id(), WHOLE), ""),
                        self.name(inst.result_id())
                    );
                    self.structure(inst, inst.index(), [&head, ""], &mut lines);
                }
                (op, _) if op.is_type() => {
                    let spelling = self.spelling(inst).unwrap_or_default();
                    lines.push(Line::new(
                        0,
                        inst.index(),
                        &format!("type {} = {spelling};", self.name(inst.result_id())),
                    ));
                }
                _ => match self.block_type(inst).filter(|block| owners.get(&block.index()) == Some(&inst.index())) {
                    Some(block) if self.wrapped_type(inst.result_id()).is_none() => {
                        let (head, node) = (self.declared_type(inst.index()), &self.nodes[inst.index()]);
                        let tail = if node.is_anonymous { String::new() } else { format!(" {}", node.name) };
                        self.structure(block, inst.index(), [head.trim_end(), &tail], &mut lines);
                    }
                    _ => lines.push(self.definition(0, inst.index())),
                },
            }
        }
        if let Some(unfinished) = function {
            self.function(unfinished, self.module.len() - 1, &mut lines);
        }
        lines
    }

    /// The type of a variable that is one block, if neither has more to say.
    pub(super) fn block_type(&self, variable: Instruction<'_>) -> Option<Instruction<'_>> {
        let is_plain = variable.op() == Op::Variable && variable.args().len() == 1;
        let ty = self.pointee(variable.result_id()).filter(|ty| is_plain && ty.op() == Op::TypeStruct)?;
        let is_block =
            [Decoration::Block, Decoration::BufferBlock].iter().any(|&kind| self.is_decorated(ty.result_id(), kind));
        (is_block && self.attribute_text((ty.result_id(), WHOLE), "").is_empty()).then_some(ty)
    }

    /// Writes the members between `head` and `tail`, as the lines of the instruction `index`.
    fn structure(&self, inst: Instruction<'_>, index: usize, [head, tail]: [&str; 2], lines: &mut Vec<Line>) {
        let (id, line) = (inst.result_id(), |depth, text: &str| Line::new(depth, index, text));
        let member = |(&ty, number)| {
            let name = self.member_name(id, number);
            format!("{}{} {name};", self.attribute_text((id, number), &name), self.name(ty))
        };
        let members: Vec<String> = inst.args().iter().zip(0..).map(member).collect();
        let row = members.join(" ");
        if row.len() <= ONE_LINE {
            return lines.push(line(0, &format!("{head} {{ {row} }}{tail};")));
        }
        lines.push(line(0, &format!("{head} {{")));
        lines.extend(members.iter().map(|text| line(1, text)));
        lines.push(line(0, &format!("}}{tail};")));
    }

    /// All that goes before the name in its declaration, with the space.
    pub(super) fn declared_type(&self, index: usize) -> String {
        let inst = self.module.instruction(index);
        let (id, op) = (inst.result_id(), inst.op());
        let pointee = self.wrapped_type(id).or(self.pointee(id)).map(|ty| self.name(ty.result_id()));
        let ty = match (op, pointee) {
            (Op::Variable, Some(pointee)) if self.nodes[index].memory == Memory::Buffer => format!("buffer {pointee}"),
            (Op::Variable, Some(pointee)) => qualifier(StorageClass(inst.arg(0))) + &pointee,
            (Op::UntypedVariableKHR, _) if inst.arg(1) != 0 => {
                qualifier(StorageClass(inst.arg(0))) + &self.name(inst.arg(1))
            }
            (Op::FunctionParameter, Some(pointee)) if self.is_place(id) && !self.nodes[index].may_be_written => pointee,
            (Op::String, _) => "const string".into(),
            (_, Some(pointee)) if self.is_place(id) => pointee + "&",
            _ if op.is_constant() => format!("const {}", self.name(inst.type_id())),
            _ => self.name(inst.type_id()),
        };
        let wrapper = self.wrapped_type(id).and(self.pointee(id));
        let inner = wrapper.map(|block| self.attribute_text((block.result_id(), 0), "")).unwrap_or_default();
        format!("{}{inner}{ty} ", self.attribute_text((id, WHOLE), &self.nodes[index].name))
    }

    /// The statement of an instruction that is not nested.
    pub(super) fn definition(&self, depth: usize, index: usize) -> Line {
        let (inst, node) = (self.module.instruction(index), &self.nodes[index]);
        let is_void = self.defined_by(inst.type_id(), Op::TypeVoid).is_some();
        let is_only_done = node.uses == 0 && (inst.op() == Op::FunctionCall || node.access == Access::Effect);
        if inst.result_id() == 0 || (depth > 0 && (is_void || is_only_done) && !self.is_assignable(index)) {
            return self.statement(depth, index, &node.form);
        }
        let mut line = Line::new(depth, index, &self.declared_type(index));
        if node.is_anonymous && depth == 0 {
            line.text.pop();
        } else {
            line.text += &node.name;
        }
        if !node.form.text.is_empty() || !node.form.holes.is_empty() {
            line.text += " = ";
            self.fill(&node.form, &mut line);
        }
        line.text.push(';');
        line
    }

    /// The mask of hints that is this operand of a function or a merge instruction, such as `@Unroll `.
    pub(super) fn hint(&self, inst: Instruction<'_>, operand: usize) -> String {
        let mask = inst.operands().nth(operand).filter(|mask| mask.words[0] != 0);
        mask.map(|mask| format!("@{} ", self.word(inst, mask))).unwrap_or_default()
    }

    fn function(&self, start: Instruction<'_>, end: usize, lines: &mut Vec<Line>) {
        let (index, name) = (start.index(), self.name(start.result_id()));
        let parameters = (index..end).filter(|&at| self.module.instruction(at).op() == Op::FunctionParameter);
        let list: Vec<String> = parameters.clone().map(|at| self.declared_type(at) + &self.nodes[at].name).collect();
        let first_after = |at| self.blocks.partition_point(|block| block.label < at);
        let blocks = first_after(index)..first_after(end);

        lines.extend((!lines.is_empty()).then(|| Line::new(0, index, "")));
        let mut attributes = self.attribute_text((start.result_id(), WHOLE), "") + &self.hint(start, 0);
        let opening = if blocks.is_empty() { ";" } else { " {" };
        let signature = format!("{} {name}({}){opening}", self.name(start.type_id()), list.join(", "));
        if !attributes.is_empty() && attributes.len() + signature.len() > ONE_LINE {
            lines.push(Line::new(0, index, std::mem::take(&mut attributes).trim_end()));
        }
        let mut head = Line::new(0, index, &(attributes + &signature));
        head.instructions.extend(parameters);
        lines.push(head);
        if !blocks.is_empty() {
            lines.extend(self.declare_locals(flow::body(self, blocks), index..end));
            lines.push(Line::new(0, end, "}").of_kind(Kind::Continuation));
        }
    }
}
