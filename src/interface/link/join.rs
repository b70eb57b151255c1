//! Lays the modules' instructions out as one module, without those that have given way to another.

use rustc_hash::FxHashSet;

use super::LinkOptions;
use super::classes::Classes;
use super::symbols::{Symbols, linkage_of};
use super::units::{Item, Units, group_targets};
use crate::binary::{Header, MAX_ID_BOUND, Writer};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{Capability, Class, Decoration, LinkageType, Op};

/// The parts of a module, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    Globals,
    Declarations,
    Definitions,
    Graphs,
}

struct Joiner<'a> {
    units: &'a Units<'a>,
    options: &'a LinkOptions,
    /// For each instruction's number, that of the one that stands for it: its own, unless it is left out.
    standing: Vec<u32>,
    /// For each instruction's number, its id in the output; zero until it is first named.
    ids: Vec<u32>,
    bound: u32,
    /// The instructions that need to be said only once.
    said: FxHashSet<Vec<u32>>,
    out: Writer,
}

pub fn join(units: &Units<'_>, classes: &Classes, symbols: &Symbols, options: &LinkOptions) -> Result<Vec<u32>, Error> {
    let numbers = 0..=units.items.len() as u32;
    let standing = numbers.map(|id| symbols.definitions.get(&id).copied().unwrap_or(classes.first(id))).collect();
    let (ids, said, out) = (vec![0; units.items.len() + 1], FxHashSet::default(), Writer::with_capacity(0));
    let mut joiner = Joiner { units, options, standing, ids, bound: 1, said, out };
    let mut placed = joiner.place();
    placed.sort_by_key(|&(part, _)| part);
    let end_of = |last: Part| placed.partition_point(|&(part, _)| part <= last);
    let globals = end_of(Part::Decorations)..end_of(Part::Globals);
    joiner.put_variables_before_their_users(&mut placed[globals]);
    let mut has_line = false;
    for (index, &(part, item)) in placed.iter().enumerate() {
        // The last line of one module's declarations does not go on into those of the next.
        if has_line && !std::ptr::eq(placed[index - 1].1.unit, item.unit) {
            joiner.write(Op::NoLine, &[]);
            has_line = false;
        }
        has_line = item.op() == Op::Line || (has_line && !matches!(item.op(), Op::NoLine | Op::FunctionEnd));
        joiner.emit(part, item);
    }
    if joiner.bound > MAX_ID_BOUND {
        let message = format!("the linked module needs {} ids, past the limit of {MAX_ID_BOUND}", joiner.bound);
        return Err(Diagnostic::error("link.too-large", message).into());
    }
    let first = units.list[0].module.header;
    let version = units.list.iter().map(|unit| unit.module.header.version).fold(first.version, Ord::max);
    Ok(joiner.out.finish(Header { version, bound: joiner.bound, ..first }))
}

impl<'a> Joiner<'a> {
    /// Gives each instruction its part. What is inside a function that has given way is left out, with its ids.
    fn place(&mut self) -> Vec<(Part, Item<'a>)> {
        let mut placed = Vec::with_capacity(self.units.items.len());
        for unit in self.units.items.chunk_by(|a, b| std::ptr::eq(a.unit, b.unit)) {
            let (mut rest, mut outside) = (unit, Part::Globals);
            while let Some(&first) = rest.first() {
                // A function takes its line with it.
                let lines = rest.iter().take_while(|item| matches!(item.op(), Op::Line | Op::NoLine)).count();
                let Some(&function) = rest.get(lines).filter(|item| item.op() == Op::Function) else {
                    outside = if matches!(first.op(), Op::GraphARM | Op::GraphEntryPointARM) {
                        Part::Graphs
                    } else {
                        outside
                    };
                    let run = rest.split_off(..lines.max(1)).unwrap_or_default();
                    placed.extend(run.iter().map(|&item| (part_of(item.op()).unwrap_or(outside), item)));
                    continue;
                };
                let length =
                    rest.iter().position(|item| item.op() == Op::FunctionEnd).map_or(rest.len(), |end| end + 1);
                let whole = rest.split_off(..length).unwrap_or_default();
                let has_body = whole.iter().any(|item| item.op() == Op::Label);
                outside = if has_body { Part::Definitions } else { Part::Declarations };
                if self.is_kept(function) {
                    placed.extend(whole.iter().map(|&item| (outside, item)));
                } else {
                    whole[lines + 1..].iter().for_each(|item| self.standing[item.number() as usize] = 0);
                }
            }
        }
        placed
    }

    /// An initializer may name a variable that a later module defines.
    fn put_variables_before_their_users(&self, globals: &mut [(Part, Item<'a>)]) {
        let is_variable = |item: Item<'_>| matches!(item.op(), Op::Variable | Op::UntypedVariableKHR);
        let mut awaited: FxHashSet<u32> =
            globals.iter().filter(|&&(_, item)| is_variable(item)).map(|(_, item)| item.number()).collect();
        let (mut waiting, mut done) = (globals.to_vec(), 0);
        while !waiting.is_empty() {
            let before = done;
            waiting.retain(|&(part, item)| {
                let mut named =
                    item.instruction.used_ids().map(|id| self.standing[item.definition(id).number() as usize]);
                if named.any(|number| awaited.contains(&number)) {
                    awaited.insert(item.number());
                    return true;
                }
                awaited.remove(&item.number());
                globals[done] = (part, item);
                done += 1;
                false
            });
            // No order suits a cycle, which loading the result then reports.
            if done == before {
                return globals[done..].copy_from_slice(&waiting);
            }
        }
    }

    fn is_kept(&self, item: Item<'_>) -> bool {
        self.standing[item.number() as usize] == item.number()
    }

    fn is_wanted(&self, part: Part, item: Item<'_>) -> bool {
        let LinkOptions { create_library, allow_partial_linkage, .. } = *self.options;
        let is_annotation = (part == Part::Names || item.decoration().is_some()) || item.is_member_decoration();
        match item.op() {
            _ if !self.is_kept(item) || (is_annotation && !self.is_kept(item.operand(0))) => false,
            Op::Capability if item.instruction.arg(0) == Capability::Linkage.0 => {
                create_library || allow_partial_linkage
            }
            // An import that is still here has no definition, or is a built-in.
            Op::Decorate if item.decoration() == Some(Decoration::LinkageAttributes) => {
                if linkage_of(item) == LinkageType::Import { allow_partial_linkage } else { create_library }
            }
            _ => true,
        }
    }

    fn emit(&mut self, part: Part, item: Item<'_>) {
        if !self.is_wanted(part, item) {
            return;
        }
        let (op, instruction) = (item.op(), item.instruction);
        let mut words = Vec::new();
        words.extend((instruction.type_id() != 0).then(|| self.id(item.ty())));
        words.extend((instruction.result_id() != 0).then(|| self.id(item)));
        if matches!(op, Op::GroupDecorate | Op::GroupMemberDecorate) {
            words.push(self.id(item.operand(0)));
            for target in group_targets(item) {
                if self.is_kept(item.definition(target[0])) {
                    words.push(self.id(item.definition(target[0])));
                    words.extend(&target[1..]);
                }
            }
        } else {
            for (&word, kind) in instruction.args().iter().zip(instruction.arg_kinds()) {
                words.push(if kind.is_id_use() { self.id(item.definition(word)) } else { word });
            }
        }
        // A pointer needs announcing only if neither that nor its definition has come yet.
        let announcement = |pointer: u32| vec![Op::TypeForwardPointer.0.into(), pointer];
        let is_new = match op {
            Op::TypeForwardPointer => self.said.insert(announcement(words[0])),
            _ if part < Part::Sources => self.said.insert([&[op.0.into()], &words[..]].concat()),
            _ => true,
        };
        if matches!(op, Op::TypePointer | Op::TypeUntypedPointerKHR) {
            self.said.insert(announcement(words[0]));
        }
        if is_new {
            self.write(op, &words);
        }
    }

    fn id(&mut self, item: Item<'_>) -> u32 {
        let id = &mut self.ids[self.standing[item.number() as usize] as usize];
        if *id == 0 {
            *id = self.bound;
            self.bound += 1;
        }
        *id
    }

    fn write(&mut self, op: Op, words: &[u32]) {
        self.out.begin(op);
        words.iter().for_each(|&word| self.out.word(word));
        // No instruction has grown.
        _ = self.out.end();
    }
}

/// The part of an instruction that comes before the types.
fn part_of(op: Op) -> Option<Part> {
    Some(match op {
        Op::Capability | Op::ConditionalCapabilityINTEL => Part::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Part::Extensions,
        Op::ExtInstImport => Part::Imports,
        Op::MemoryModel => Part::MemoryModel,
        Op::SamplerImageAddressingModeNV => Part::AddressingMode,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Part::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Part::Modes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Part::Sources,
        Op::Name | Op::MemberName => Part::Names,
        Op::ModuleProcessed => Part::Processes,
        Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Part::Decorations,
        _ if op.class() == Some(Class::Annotation) => Part::Decorations,
        _ => return None,
    })
}
