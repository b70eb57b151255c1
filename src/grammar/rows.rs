//! Reads the generated rows of instructions and enumerants, on first use.
//!
//! They are kept as text because, as structs, their pointers alone would be a twentieth of the gzipped wasm.
//! `scripts/generate-grammar.mjs` describes the columns.

use std::sync::LazyLock;

use super::generated::tables::{CLASSES, EXT_SETS, KINDS};
use super::{Availability, Capability, Enumerant, InstructionSpec, OperandKind, OperandSpec, Quantifier, Version};

pub struct Rows {
    /// The core instructions, by rising opcode.
    pub instructions: &'static [InstructionSpec],
    pub by_opcode: Vec<Option<&'static InstructionSpec>>,
    /// In the order of `OperandKind`.
    pub enumerants: Vec<&'static [Enumerant]>,
    /// In the order of `ExtSet`.
    pub extended: Vec<&'static [InstructionSpec]>,
}

pub static ROWS: LazyLock<Rows> = LazyLock::new(|| {
    let mut lines = include_str!("generated/rows.tsv").lines().skip_while(|line| !line.starts_with('[')).skip(1);
    let instructions = table(&mut lines, instruction);
    let mut by_opcode = vec![None; instructions.last().map_or(0, |last| usize::from(last.number) + 1)];
    instructions.iter().for_each(|spec| by_opcode[usize::from(spec.number)] = Some(spec));
    let enumerants = KINDS.iter().map(|_| table(&mut lines, enumerant)).collect();
    let extended = EXT_SETS.iter().map(|_| table(&mut lines, instruction)).collect();
    Rows { instructions, by_opcode, enumerants, extended }
});

/// Splits at an ASCII separator, and gives empty fields past the end.
struct Fields(&'static str, u8);

impl Fields {
    fn next(&mut self) -> &'static str {
        let end = self.0.bytes().position(|byte| byte == self.1).unwrap_or(self.0.len());
        let field = &self.0[..end];
        self.0 = self.0.get(end + 1..).unwrap_or("");
        field
    }

    fn all<T>(mut self, read: fn(&'static str) -> T) -> &'static [T] {
        let mut items = Vec::new();
        while !self.0.is_empty() {
            items.push(read(self.next()));
        }
        items.leak()
    }
}

/// The rows up to the next heading.
fn table<T>(lines: &mut dyn Iterator<Item = &'static str>, read: fn(Enumerant, Fields) -> T) -> &'static [T] {
    let (mut rows, mut next_value) = (Vec::new(), 0u32);
    for line in lines.take_while(|line| !line.starts_with('[')) {
        let mut columns = Fields(line, b'\t');
        let value = columns.next().parse().unwrap_or(next_value);
        next_value = value.wrapping_add(1);
        rows.push(read(shared_columns(value, &mut columns), columns));
    }
    rows.leak()
}

fn shared_columns(value: u32, columns: &mut Fields) -> Enumerant {
    let mut names = Fields(columns.next(), b',');
    let parameters = Fields(columns.next(), b';').all(operand);
    let mut versions = Fields(columns.next(), b',');
    let mut version = || versions.next().parse().ok().map(|minor| Version::new(1, minor));
    let availability = Availability {
        version: version(),
        last_version: version(),
        capabilities: Fields(columns.next(), b',').all(|number| Capability(number.parse().unwrap_or(0))),
        extensions: Fields(columns.next(), b',').all(|name| name),
    };
    Enumerant { name: names.next(), aliases: names.all(|name| name), value, parameters, availability }
}

fn operand(text: &'static str) -> OperandSpec {
    let (kind, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let quantifier = match rest.as_bytes()[0] {
        b'?' => Quantifier::Optional,
        b'*' => Quantifier::Many,
        _ => Quantifier::One,
    };
    let kind = kind.parse().map_or(OperandKind::IdRef, |index: u32| KINDS[index as usize].kind);
    OperandSpec { kind, quantifier, name: &rest[1..] }
}

fn enumerant(shared: Enumerant, _: Fields) -> Enumerant {
    shared
}

fn instruction(shared: Enumerant, mut columns: Fields) -> InstructionSpec {
    let Enumerant { name, aliases, value, parameters: operands, availability } = shared;
    let (result, class) = (columns.next(), CLASSES[columns.next().parse().unwrap_or(0u32) as usize]);
    let (has_type, has_result) = (result.starts_with('t'), result.ends_with('r'));
    InstructionSpec { name, aliases, number: value as u16, class, has_type, has_result, operands, availability }
}
