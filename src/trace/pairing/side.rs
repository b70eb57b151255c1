//! What can be said of one module's instructions without their ids.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::binary::{Instruction, Module};
use crate::grammar::{Decoration, Op};

/// Which of the places that the application knows a variable by do not count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots {
    pub ignores_bindings: bool,
    pub ignores_locations: bool,
}

impl Slots {
    fn ignores(self, decoration: Decoration) -> bool {
        match decoration {
            Decoration::DescriptorSet | Decoration::Binding => self.ignores_bindings,
            Decoration::Location | Decoration::Component | Decoration::Index => self.ignores_locations,
            _ => false,
        }
    }
}

/// Hashes of one instruction. Each is zero if there is nothing to hash.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub name: u64,
    /// How the world outside finds it: its binding, location, built-in, SpecId, symbol or entry point.
    pub slot: u64,
    /// Its decorations, and the names and decorations of its members.
    pub annotations: u64,
    /// What it is made of, to any depth. For a function, its whole body.
    pub structure: u64,
    /// The same, with all the above of each part.
    pub everything: u64,
}

pub struct Side<'m> {
    pub module: &'m Module<'m>,
    pub traits: Vec<Traits>,
    /// The instructions outside functions, and each `OpFunction`.
    pub outside: Vec<usize>,
    /// From each `OpFunction` to the index past its end.
    ends: FxHashMap<usize, usize>,
}

pub fn hash(words: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    words.hash(&mut hasher);
    hasher.finish()
}

impl<'m> Side<'m> {
    pub fn new(module: &'m Module<'m>, slots: Slots) -> Self {
        let traits = vec![Traits::default(); module.len()];
        let mut side = Self { module, traits, outside: Vec::new(), ends: FxHashMap::default() };
        module.instructions().for_each(|instruction| side.annotate(instruction, slots));
        let mut function = None;
        for (index, instruction) in module.instructions().enumerate() {
            // What is named before its definition still has zeros.
            let structure = side.digest(index, usize::MAX, &|part| side.traits[part].structure);
            let parts = side.digest(index, usize::MAX, &|part| side.traits[part].everything);
            let own = &mut side.traits[index];
            (own.structure, own.everything) = (structure, hash(&[parts, own.name, own.slot, own.annotations]));
            match function {
                Some(start) => _ = side.ends.insert(start, index + 1),
                None => side.outside.push(index),
            }
            function = function.or((instruction.op() == Op::Function).then_some(index));
            function = function.filter(|_| instruction.op() != Op::FunctionEnd);
        }
        side.hash_bodies();
        side
    }

    /// Callees may come in any order, so a call counts as its result type alone.
    fn hash_bodies(&mut self) {
        for (&start, &end) in &self.ends {
            let local = |part: usize| match part {
                _ if (start..end).contains(&part) => (part - start) as u64,
                _ if self.op(part) == Op::Function => 0,
                _ => self.traits[part].structure,
            };
            let body: Vec<u64> = (start..end).map(|index| self.digest(index, usize::MAX, &local)).collect();
            self.traits[start].structure = hash(&body);
        }
    }

    fn annotate(&mut self, annotation: Instruction<'_>, slots: Slots) {
        use Decoration as D;
        let (op, kind) = (annotation.op(), D(annotation.arg(1)));
        let Some(target) = self.module.definition_index(annotation.arg(usize::from(op == Op::EntryPoint))) else {
            return;
        };
        let literals = annotation.args().iter().zip(annotation.arg_kinds()).filter(|(_, kind)| !kind.is_id_use());
        let digest = || hash(&literals.map(|(&word, _)| word.into()).collect::<Vec<u64>>());
        let traits = &mut self.traits[target];
        let total = match (op, kind) {
            (Op::Name, D(0)) => return,
            (Op::Name, _) => &mut traits.name,
            (Op::Decorate, _) if slots.ignores(kind) => return,
            (Op::Decorate, D::DescriptorSet | D::Binding | D::Location | D::Component | D::Index)
            | (Op::Decorate, D::BuiltIn | D::SpecId | D::LinkageAttributes)
            | (Op::EntryPoint, _) => &mut traits.slot,
            (Op::Decorate | Op::DecorateString | Op::MemberDecorate | Op::MemberName, _) => &mut traits.annotations,
            _ => return,
        };
        // A sum, since their order means nothing.
        *total = total.wrapping_add(digest());
    }

    pub fn op(&self, index: usize) -> Op {
        self.module.instruction(index).op()
    }

    /// The index past an instruction that is [outside](Self::outside), with its body if it has one.
    pub fn end_of(&self, index: usize) -> usize {
        self.ends.get(&index).copied().unwrap_or(index + 1)
    }

    /// The definitions of an instruction's type and of its ids, each in its place.
    pub fn parts(&self, index: usize) -> impl Iterator<Item = Option<usize>> + use<'m> {
        let (module, instruction) = (self.module, self.module.instruction(index));
        [instruction.type_id()].into_iter().chain(instruction.used_ids()).map(move |id| module.definition_index(id))
    }

    /// A hash of the opcode, the type and the first `count` words of the operands, with `of_part` of each id's definition.
    pub fn digest(&self, index: usize, count: usize, of_part: &dyn Fn(usize) -> u64) -> u64 {
        let (instruction, mut hasher) = (self.module.instruction(index), FxHasher::default());
        let of_id = |id| self.module.definition_index(id).map_or(0, of_part);
        (instruction.op(), of_id(instruction.type_id())).hash(&mut hasher);
        for (&word, kind) in instruction.args().iter().zip(instruction.arg_kinds()).take(count) {
            hasher.write_u64(if kind.is_id_use() { of_id(word) } else { word.into() });
        }
        hasher.finish()
    }
}
