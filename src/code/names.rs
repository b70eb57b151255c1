//! What each id and each member goes by, and the attributes that are printed with it.

use rustc_hash::FxHashSet;

use super::{Hints, Role, Subject, View, WHOLE};
use crate::binary::{Instruction, Operand};
use crate::grammar::{BuiltIn, Class, Decoration, ExtSet, Op, StorageClass};
use crate::text::operand_text;

/// A name is repeated at each use, so its length is bounded.
const LONGEST_NAME: usize = 80;
const LAYOUT: [&str; 7] = ["Offset", "Alignment", "MatrixStride", "ColMajor", "RowMajor", "Block", "BufferBlock"];

/// Compilers put a function's signature after its name, and dots in the names that they make up.
fn identifier(name: &str) -> String {
    let letters = name.chars().take_while(|&letter| letter != '(').take(LONGEST_NAME);
    letters.map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect()
}

/// The subject of an instruction that names or describes one, and the index of the first word that is about it.
fn subject(inst: Instruction<'_>) -> Option<(Subject, usize)> {
    Some(match inst.op() {
        Op::EntryPoint => ((inst.arg(1), WHOLE), 2),
        Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString => ((inst.arg(0), inst.arg(1)), 2),
        Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString | Op::ExecutionMode | Op::ExecutionModeId => {
            ((inst.arg(0), WHOLE), 1)
        }
        _ => return None,
    })
}

/// Whether it is about the module, or about its source, and so has no place in the code.
fn is_silent(inst: Instruction<'_>) -> bool {
    matches!(inst.op().class(), Some(Class::Debug | Class::Annotation | Class::ModeSetting))
        || matches!(inst.op(), Op::Extension | Op::ExtInstImport | Op::Nop | Op::TypeForwardPointer)
        || inst.ext_set().is_some_and(|set| set.is_debug_info() || set == ExtSet::UnknownNonSemantic)
}

impl View<'_> {
    pub(super) fn name_everything(&mut self, hints: &Hints) {
        self.module.instructions().for_each(|inst| self.take_note(inst));
        if !hints.is_empty() {
            self.take_hints(hints);
        }
        let (mut globals, mut locals) = (self.bare_members(), FxHashSet::default());
        let code_start = self.code_start;
        let is_global = |inst: &Instruction<'_>| inst.index() < code_start || inst.op() == Op::Function;
        for inst in self.module.instructions().filter(is_global) {
            self.settle_name(inst, &locals, &mut globals);
        }
        for inst in self.module.instructions().skip(code_start) {
            match inst.op() {
                Op::Function => locals = FxHashSet::default(),
                _ => self.settle_name(inst, &globals, &mut locals),
            }
        }
    }

    /// The members of blocks with no name, which are written as variables are.
    fn bare_members(&self) -> FxHashSet<String> {
        let globals = self.module.instructions().take(self.code_start);
        let blocks = globals
            .filter(|inst| self.nodes[inst.index()].is_anonymous)
            .filter_map(|inst| self.pointee(inst.result_id()));
        let members =
            blocks.flat_map(|block| (0..block.args().len() as u32).map(move |member| (block.result_id(), member)));
        members.filter_map(|member| self.member_names.get(&member).cloned()).collect()
    }

    /// Names values after the variables that they were. A phi is named after a value that it takes.
    fn take_hints(&mut self, hints: &Hints) {
        let (module, code_start) = (self.module, self.code_start);
        let code = module.instructions().skip(code_start);
        let is_assignment = |inst: &Instruction<'_>| {
            inst.op() == Op::Store
                && self.defined_by(inst.pointer(), Op::Variable).is_some_and(|local| local.index() > code_start)
        };
        let still_assigned: FxHashSet<u32> =
            code.clone().filter(is_assignment).map(|store| store.stored_value()).collect();
        let hint = |id: u32| {
            let hint = hints.get(&id).filter(|hint| module.definition(hint.predecessor).is_none())?;
            (module.definition_index(id)? > code_start).then_some(&hint.name)
        };
        for inst in code.filter(|inst| inst.result_id() != 0 && !still_assigned.contains(&inst.result_id())) {
            let taken = inst.used_ids().filter(|_| inst.op() == Op::Phi);
            let mut name = hint(inst.result_id());
            for (id, index) in taken.filter_map(|id| Some((id, module.definition_index(id)?))) {
                name = name.or(hint(id));
                self.nodes[index].is_passing |= hint(id).is_some();
            }
            if let Some(name) = name.filter(|_| self.nodes[inst.index()].name.is_empty()) {
                self.nodes[inst.index()].name = identifier(name);
            }
        }
    }

    fn take_note(&mut self, inst: Instruction<'_>) {
        if is_silent(inst) && inst.op() != Op::String {
            self.nodes[inst.index()].role = Role::Hidden;
        } else if inst.index() > self.code_start {
            for used in inst.used_ids().filter_map(|id| self.module.definition_index(id)) {
                self.nodes[used].uses += 1;
            }
        }
        let Some((subject, first)) = subject(inst) else { return };
        let is_name = matches!(inst.op(), Op::Name | Op::MemberName);
        if !is_name {
            self.attributes.entry(subject).or_default().push(inst.index());
        }
        let name = match (inst.op().class(), Decoration(inst.arg(first))) {
            _ if is_name || inst.op() == Op::EntryPoint => inst.string(first),
            (Some(Class::Annotation), Decoration::BuiltIn) => {
                format!("gl_{}", BuiltIn(inst.arg(first + 1))).replace("Id", "ID").replace("Workgroup", "WorkGroup")
            }
            (Some(Class::Annotation), Decoration::Location) if subject.1 == WHOLE => {
                let is_output = |variable: Instruction<'_>| variable.arg(0) == StorageClass::Output.0;
                let direction = if self.module.definition(subject.0).is_some_and(is_output) { "out" } else { "in" };
                format!("{direction}{}", inst.arg(first + 1))
            }
            (Some(Class::Annotation), Decoration::LinkageAttributes) => inst.string(first + 1),
            _ => return,
        };
        let slot = if subject.1 == WHOLE {
            let Some(index) = self.module.definition_index(subject.0) else { return };
            self.nodes[index].is_anonymous |= name.is_empty();
            &mut self.nodes[index].name
        } else {
            self.member_names.entry(subject).or_default()
        };
        if slot.is_empty() {
            *slot = identifier(&name);
        }
    }

    /// Makes the name distinct in its scope. The id does that, since it stays the same from pass to pass.
    fn settle_name(&mut self, inst: Instruction<'_>, outside: &FxHashSet<String>, scope: &mut FxHashSet<String>) {
        let (id, node) = (inst.result_id(), &mut self.nodes[inst.index()]);
        if id == 0 {
            return;
        }
        node.is_named = !node.name.is_empty();
        if !node.is_named {
            node.name = format!(
                "{}{id}",
                match inst.op() {
                    Op::Label => "L",
                    Op::TypeStruct => "Struct",
                    _ => "_",
                }
            );
        } else if node.name.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit())
            || outside.contains(&node.name)
            || !scope.insert(node.name.clone())
        {
            node.name = format!("{}_{id}", node.name);
            // The author may have used that name too.
            while outside.contains(&node.name) || !scope.insert(node.name.clone()) {
                node.name.push('_');
            }
        }
        if let Some(notation) = self.spelling(inst).filter(|notation| notation.len() <= LONGEST_NAME) {
            let node = &mut self.nodes[inst.index()];
            (node.name, node.role) = (notation, Role::Hidden);
        }
    }

    pub(super) fn name(&self, id: u32) -> String {
        self.node(id).map_or_else(|| format!("_{id}"), |node| node.name.clone())
    }

    pub(super) fn member_name(&self, structure: u32, member: u32) -> String {
        let name = self.member_names.get(&(structure, member)).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("m{member}"))
    }

    /// An operand as the disassembler prints it, or an id's name. A string stays on its line.
    pub(super) fn word(&self, inst: Instruction<'_>, operand: Operand<'_>) -> String {
        if operand.kind.is_id_use() {
            return self.name(operand.words[0]);
        }
        let mut text = String::new();
        for letter in operand_text(self.module, inst, operand).chars() {
            if letter.is_control() { text.extend(letter.escape_default()) } else { text.push(letter) }
        }
        text
    }

    fn attributes_of(&self, subject: Subject) -> impl Iterator<Item = Instruction<'_>> {
        self.attributes.get(&subject).into_iter().flatten().map(|&index| self.module.instruction(index))
    }

    pub(super) fn is_decorated(&self, id: u32, decoration: Decoration) -> bool {
        self.attributes_of((id, WHOLE)).any(|inst| inst.op() == Op::Decorate && inst.arg(1) == decoration.0)
    }

    /// Such as `@Location(0) @Flat `. The layout is left out, and so is a built-in that the name gives away.
    pub(super) fn attribute_text(&self, subject: Subject, name: &str) -> String {
        let mut text = String::new();
        for inst in self.attributes_of(subject) {
            let (skipped, count) = match inst.op() {
                Op::EntryPoint => (0, 1),
                _ => (if subject.1 == WHOLE { 1 } else { 2 }, usize::MAX),
            };
            let words: Vec<String> =
                inst.operands().skip(skipped).take(count).map(|operand| self.word(inst, operand)).collect();
            match &words[..] {
                [word, ..] if LAYOUT.contains(&&**word) => {}
                [word, ..] if word == "BuiltIn" && name.starts_with("gl_") => {}
                [word, .., linkage] if word == "LinkageAttributes" => text += &format!("@{linkage} "),
                [word] => text += &format!("@{word} "),
                [word, values @ ..] => text += &format!("@{word}({}) ", values.join(", ")),
                [] => {}
            }
        }
        text
    }
}
