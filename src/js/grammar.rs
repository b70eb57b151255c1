//! The grammar, for editors.

#[cfg(test)]
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::grammar::{Category, ExtSet, InstructionSpec, Op, OperandKind, OperandSpec, Quantifier};

/// SPIR-V's vocabulary, for editors.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Grammar {
    instructions: Vec<InstructionInfo>,
    /// The enumerants of each operand kind that has some, by the kind's name.
    #[cfg_attr(test, ts(as = "BTreeMap<String, EnumInfo>"))]
    enums: ByName<EnumInfo>,
    /// The instructions of each extended set, by import name. A name that ends in a dot takes any version after it.
    #[cfg_attr(test, ts(as = "BTreeMap<String, Vec<InstructionInfo>>"))]
    extended_sets: ByName<Vec<InstructionInfo>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct InstructionInfo {
    /// `OpIAdd` for a core instruction, `FMin` for an extended one.
    name: &'static str,
    has_type: bool,
    has_result: bool,
    /// Those after the result type and the result.
    operands: Vec<OperandInfo>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct OperandInfo {
    /// Khronos's name for the kind, such as `IdRef` or `StorageClass`.
    kind: &'static str,
    /// The specification's name for the operand, or empty.
    name: &'static str,
    #[cfg_attr(test, ts(inline))]
    quantifier: Quantifier,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct EnumInfo {
    /// Whether enumerants combine with `|`.
    mask: bool,
    enumerants: Vec<EnumerantInfo>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct EnumerantInfo {
    name: &'static str,
    parameters: Vec<OperandInfo>,
}

/// An object with these properties.
struct ByName<T>(Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Grammar {
    pub fn new() -> Self {
        let (mut enums, mut extended_sets) = (ByName(Vec::new()), ByName(Vec::new()));
        for kind in OperandKind::all_specs().iter().filter(|kind| !kind.enumerants.is_empty()) {
            let enumerants =
                kind.enumerants.iter().map(|it| EnumerantInfo { name: it.name, parameters: operands(it.parameters) });
            let mask = kind.category == Category::BitEnum;
            enums.0.push((kind.name, EnumInfo { mask, enumerants: enumerants.collect() }));
        }
        for set in ExtSet::known() {
            extended_sets.0.push((set.import_name(), instructions(set.instructions())));
        }
        Self { instructions: instructions(Op::all()), enums, extended_sets }
    }
}

fn instructions(specs: &[InstructionSpec]) -> Vec<InstructionInfo> {
    let describe = |spec: &InstructionSpec| InstructionInfo {
        name: spec.name,
        has_type: spec.has_type,
        has_result: spec.has_result,
        operands: operands(spec.operands),
    };
    specs.iter().map(describe).collect()
}

fn operands(specs: &[OperandSpec]) -> Vec<OperandInfo> {
    let describe =
        |spec: &OperandSpec| OperandInfo { kind: spec.kind.spec().name, name: spec.name, quantifier: spec.quantifier };
    specs.iter().map(describe).collect()
}
