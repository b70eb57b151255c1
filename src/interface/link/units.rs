//! The modules to be linked, with one numbering of all their instructions.

use rustc_hash::FxHashMap;

use super::workgroups::Workgroups;
use crate::binary::{Instruction, Module};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{AddressingModel, Decoration, MemoryModel, Op};

/// One input.
pub struct Unit<'a> {
    /// What errors call it.
    pub name: &'a str,
    pub module: Module<'a>,
    /// The addressing model and the memory model, by name.
    pub(super) memory_model: String,
    pub(super) workgroups: Workgroups,
}

impl<'a> Unit<'a> {
    /// Refuses a module whose ids cannot all be renamed, or that lacks what the others are compared with.
    pub fn new(name: &'a str, module: Module<'a>) -> Result<Self, Error> {
        if let Some(unknown) = module.first_unknown() {
            return Err(unknown.clone().into());
        }
        let workgroups = Workgroups::of(&crate::ir::Module::load(&module)?);
        let model = module.instructions().find(|found| found.op() == Op::MemoryModel);
        let model = model.map(|model| format!("{} {}", AddressingModel(model.arg(0)), MemoryModel(model.arg(1))));
        let schema = module.header.schema;
        let fault = match model {
            None => "the module has no OpMemoryModel".into(),
            _ if schema != 0 => format!("the header's reserved word is {schema}, not 0"),
            Some(memory_model) => return Ok(Self { name, module, memory_model, workgroups }),
        };
        Err(Diagnostic::error("link.module", fault).into())
    }
}

/// An instruction of some unit. Its number is its id in the joined module, unless it gives way to another.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub unit: &'a Unit<'a>,
    pub instruction: Instruction<'a>,
    first_of_unit: u32,
}

impl<'a> Item<'a> {
    pub fn number(self) -> u32 {
        self.first_of_unit + self.instruction.index() as u32
    }

    pub fn op(self) -> Op {
        self.instruction.op()
    }

    /// The instruction that defines one of this one's ids. Loading has shown that there is one.
    pub fn definition(self, id: u32) -> Self {
        Self { instruction: self.unit.module.definition(id).unwrap_or(self.instruction), ..self }
    }

    pub fn operand(self, index: usize) -> Self {
        self.definition(self.instruction.arg(index))
    }

    pub fn ty(self) -> Self {
        self.definition(self.instruction.type_id())
    }

    /// The operands from `first` on, with `rename` of each id's definition in the place of the id.
    pub fn operands_from(self, first: usize, rename: &'a dyn Fn(u32) -> u32) -> impl Iterator<Item = u32> + 'a {
        let operands = self.instruction.args().iter().zip(self.instruction.arg_kinds()).skip(first);
        operands.map(move |(&word, kind)| if kind.is_id_use() { rename(self.definition(word).number()) } else { word })
    }

    /// Which decoration an `OpDecorate` or its like gives to its target itself.
    pub fn decoration(self) -> Option<Decoration> {
        matches!(self.op(), Op::Decorate | Op::DecorateId | Op::DecorateString)
            .then(|| Decoration(self.instruction.arg(1)))
    }

    pub fn is_member_decoration(self) -> bool {
        matches!(self.op(), Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
    }
}

/// A decoration as its target has it, directly or through a group.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub member: Option<u32>,
    pub decoration: Item<'a>,
}

pub struct Units<'a> {
    pub list: &'a [Unit<'a>],
    /// Instruction number `n` is at `n - 1`.
    pub items: Vec<Item<'a>>,
    decorations: FxHashMap<u32, Vec<Applied<'a>>>,
}

impl<'a> Units<'a> {
    pub fn new(list: &'a [Unit<'a>]) -> Self {
        let mut units = Self { list, items: Vec::new(), decorations: FxHashMap::default() };
        for unit in list {
            let first_of_unit = units.items.len() as u32 + 1;
            units.items.extend(unit.module.instructions().map(|instruction| Item { unit, instruction, first_of_unit }));
        }
        for &item in &units.items {
            if item.decoration().is_some() || item.is_member_decoration() {
                let member = item.is_member_decoration().then(|| item.instruction.arg(1));
                units
                    .decorations
                    .entry(item.operand(0).number())
                    .or_default()
                    .push(Applied { member, decoration: item });
            }
            for target in group_targets(item) {
                let (member, group) = (target.get(1).copied(), units.decorations(item.operand(0)).to_vec());
                let applied = units.decorations.entry(item.definition(target[0]).number()).or_default();
                applied.extend(group.into_iter().map(|found| Applied { member, ..found }));
            }
        }
        units
    }

    pub fn item(&self, number: u32) -> Item<'a> {
        self.items[number as usize - 1]
    }

    pub fn decorations(&self, target: Item<'_>) -> &[Applied<'a>] {
        self.decorations.get(&target.number()).map_or(&[], Vec::as_slice)
    }

    pub fn decoration(&self, target: Item<'_>, kind: Decoration) -> Option<Item<'a>> {
        let own = self.decorations(target).iter().filter(|applied| applied.member.is_none());
        own.map(|applied| applied.decoration).find(|found| found.decoration() == Some(kind))
    }

    /// The decorations of `target`, linkage aside, as words that are equal if the decorations are.
    pub fn decoration_words(&self, target: Item<'_>, rename: &dyn Fn(u32) -> u32) -> Vec<Vec<u32>> {
        let words = |&Applied { member, decoration }: &Applied<'_>| {
            let own = decoration.operands_from(1 + usize::from(decoration.is_member_decoration()), rename);
            [member.unwrap_or(u32::MAX)].into_iter().chain(own).collect()
        };
        let is_linkage =
            |applied: &&Applied<'_>| applied.decoration.decoration() == Some(Decoration::LinkageAttributes);
        let mut all: Vec<Vec<u32>> =
            self.decorations(target).iter().filter(|found| !is_linkage(found)).map(words).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// Each id that an instruction applies a group to, followed by the member if there is one.
pub fn group_targets(item: Item<'_>) -> impl Iterator<Item = &[u32]> {
    let targets = item.instruction.args().get(1..).unwrap_or_default();
    match item.op() {
        Op::GroupDecorate => targets.chunks(1),
        Op::GroupMemberDecorate => targets.chunks(2),
        _ => targets[..0].chunks(1),
    }
}
