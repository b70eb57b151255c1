//! The grammar, in the shape that `Grammar` has in TypeScript.

use serde::{Serialize, Serializer};

use crate::grammar::{Category, ExtSet, InstructionSpec, Op, OperandKind, OperandSpec, Quantifier};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grammar {
    instructions: Vec<Instruction>,
    enums: ByName<Enum>,
    extended_sets: ByName<Vec<Instruction>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Instruction {
    name: &'static str,
    has_type: bool,
    has_result: bool,
    operands: Vec<Operand>,
}

#[derive(Serialize)]
struct Operand {
    kind: &'static str,
    name: &'static str,
    quantifier: &'static str,
}

#[derive(Serialize)]
struct Enum {
    mask: bool,
    enumerants: Vec<Enumerant>,
}

#[derive(Serialize)]
struct Enumerant {
    name: &'static str,
    parameters: Vec<Operand>,
}

/// An object with these properties.
struct ByName<T>(Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

pub fn grammar() -> Grammar {
    let (mut enums, mut extended_sets) = (ByName(Vec::new()), ByName(Vec::new()));
    for kind in OperandKind::all_specs().iter().filter(|kind| !kind.enumerants.is_empty()) {
        let enumerants =
            kind.enumerants.iter().map(|it| Enumerant { name: it.name, parameters: operands(it.parameters) });
        enums.0.push((kind.name, Enum { mask: kind.category == Category::BitEnum, enumerants: enumerants.collect() }));
    }
    for set in ExtSet::known() {
        extended_sets.0.push((set.import_name(), instructions(set.instructions())));
    }
    Grammar { instructions: instructions(Op::all()), enums, extended_sets }
}

fn instructions(specs: &[InstructionSpec]) -> Vec<Instruction> {
    let describe = |spec: &InstructionSpec| Instruction {
        name: spec.name,
        has_type: spec.has_type,
        has_result: spec.has_result,
        operands: operands(spec.operands),
    };
    specs.iter().map(describe).collect()
}

fn operands(specs: &[OperandSpec]) -> Vec<Operand> {
    let describe = |spec: &OperandSpec| Operand {
        kind: spec.kind.spec().name,
        name: spec.name,
        quantifier: match spec.quantifier {
            Quantifier::One => "one",
            Quantifier::Optional => "optional",
            Quantifier::Many => "many",
        },
    };
    specs.iter().map(describe).collect()
}
