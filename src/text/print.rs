//! Prints one instruction.

use super::names::{Names, string_bytes};
use super::number::{NumberType, write_decimal};
use crate::binary::{Instruction, Module, Operand};
use crate::grammar::{Category, ExtSet, Op, OperandKind as Kind};

pub const RESET: &[u8] = b"\x1b[0m";
pub const BLUE: &[u8] = b"\x1b[34m";
pub const GREY: &[u8] = b"\x1b[1;30m";
const RED: &[u8] = b"\x1b[31m";
const GREEN: &[u8] = b"\x1b[32m";
const YELLOW: &[u8] = b"\x1b[33m";

/// What a [`Part`] of an instruction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Result(u32),
    Opcode,
    /// The result type, or an operand that is an id.
    Id(u32),
    /// A number, a string, an enumerant or a mask.
    Literal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub role: Role,
    pub text: String,
}

/// The instruction as one line of assembly, with no indent.
pub fn instruction_text(module: &Module<'_>, instruction: Instruction<'_>, names: &Names) -> String {
    let (printer, mut out) = (Printer { module, names, color: false }, Vec::new());
    if instruction.result_id() != 0 && !is_unknown(instruction) {
        printer.id(instruction.result_id(), &mut out);
        out.extend_from_slice(b" = ");
    }
    printer.operation(instruction, &mut out);
    String::from_utf8_lossy(&out).into_owned()
}

/// The result, the opcode and each operand of [`instruction_text`], without the `=` and the spaces.
pub fn instruction_parts(module: &Module<'_>, instruction: Instruction<'_>, names: &Names) -> Vec<Part> {
    if is_unknown(instruction) {
        return vec![Part { role: Role::Opcode, text: instruction_text(module, instruction, names) }];
    }
    let printer = Printer { module, names, color: false };
    let id_part = |role, id| Part { role, text: format!("%{}", names.name(id)) };
    let (result, ty) = (instruction.result_id(), instruction.type_id());
    let mut parts = Vec::from_iter((result != 0).then(|| id_part(Role::Result(result), result)));
    parts.push(Part { role: Role::Opcode, text: instruction.op().to_string() });
    parts.extend((ty != 0).then(|| id_part(Role::Id(ty), ty)));
    parts.extend(instruction.operands().map(|operand| {
        let mut out = Vec::new();
        printer.operand(instruction, operand, &mut out);
        let role = if operand.kind.is_id_use() { Role::Id(operand.words[0]) } else { Role::Literal };
        Part { role, text: String::from_utf8_lossy(&out).into_owned() }
    }));
    parts
}

/// One operand of [`instruction_text`], with an id as its number.
pub fn operand_text(module: &Module<'_>, instruction: Instruction<'_>, operand: Operand<'_>) -> String {
    let mut out = Vec::new();
    Printer { module, names: &Names::default(), color: false }.operand(instruction, operand, &mut out);
    String::from_utf8_lossy(&out).into_owned()
}

/// Whether the grammar lacks the opcode, an enumerant, or the instruction of a known extended set.
pub fn is_unknown(instruction: Instruction<'_>) -> bool {
    let lacks = |(&kind, &word): (&Kind, &u32)| match kind.spec().category {
        Category::ValueEnum => kind.enumerant(word).is_none(),
        Category::BitEnum => bits(word).any(|bit| kind.enumerant(bit).is_none()),
        _ if kind == Kind::LiteralExtInstInteger => instruction
            .ext_set()
            .is_some_and(|set| set != ExtSet::Unknown && !set.is_non_semantic() && set.instruction(word).is_none()),
        _ => false,
    };
    instruction.op().spec().is_none() || instruction.arg_kinds().iter().zip(instruction.args()).any(lacks)
}

fn bits(mask: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS - mask.leading_zeros()).map(|bit| 1 << bit).filter(move |bit| mask & bit != 0)
}

/// The type of a constant's value, or of a switch's cases.
pub fn literal_type(module: &Module<'_>, instruction: Instruction<'_>) -> NumberType {
    let ty = module.literal_declaration(instruction);
    ty.and_then(|ty| NumberType::declared_by(ty.op(), ty.args())).unwrap_or(NumberType::Unsupported)
}

/// Writes bytes, since a module's strings need not be UTF-8.
pub struct Printer<'a> {
    pub module: &'a Module<'a>,
    pub names: &'a Names,
    pub color: bool,
}

impl Printer<'_> {
    pub fn paint(&self, code: &[u8], out: &mut Vec<u8>) {
        if self.color {
            out.extend_from_slice(code);
        }
    }

    pub fn id(&self, id: u32, out: &mut Vec<u8>) {
        out.push(b'%');
        self.names.write(id, out);
    }

    pub fn is_unknown(&self, instruction: Instruction<'_>) -> bool {
        self.module.first_unknown().is_some() && is_unknown(instruction)
    }

    /// All that follows the `=`.
    pub fn operation(&self, instruction: Instruction<'_>, out: &mut Vec<u8>) {
        let Some(spec) = instruction.op().spec().filter(|_| !self.is_unknown(instruction)) else {
            out.extend(format!("OpUnknown({}, {})", instruction.op().0, instruction.words().len()).bytes());
            for &word in &instruction.words()[1..] {
                out.push(b' ');
                write_decimal(word.into(), out);
            }
            return;
        };
        out.extend_from_slice(spec.name.as_bytes());
        let ty = spec.has_type.then(|| Operand { kind: Kind::IdResultType, words: &instruction.words()[1..2] });
        for operand in ty.into_iter().chain(instruction.operands()) {
            out.push(b' ');
            self.operand(instruction, operand, out);
        }
    }

    pub fn operand(&self, instruction: Instruction<'_>, operand: Operand<'_>, out: &mut Vec<u8>) {
        let (kind, word) = (operand.kind, operand.words[0]);
        match kind {
            // An unknown set's operands are ids as far as the core grammar says, but some sets have literals.
            Kind::Unknown if self.module.definition_index(word).is_none() => write_decimal(word.into(), out),
            Kind::IdRef | Kind::IdResultType | Kind::IdScope | Kind::IdMemorySemantics | Kind::Unknown => {
                self.paint(YELLOW, out);
                self.id(word, out);
            }
            Kind::LiteralInteger => self.number(NumberType::WORD, operand, out),
            Kind::LiteralFloat => self.number(NumberType::FLOAT, operand, out),
            Kind::LiteralContextDependentNumber => self.number(literal_type(self.module, instruction), operand, out),
            Kind::LiteralString => self.string(operand.words, out),
            Kind::LiteralExtInstInteger => {
                self.paint(RED, out);
                let spec = instruction.ext_set().and_then(|set| set.instruction(word));
                name_or_number(spec.map(|spec| spec.name), word, out);
            }
            Kind::LiteralSpecConstantOpInteger => {
                self.paint(RED, out);
                name_or_number(Op(word as u16).spec().map(|spec| &spec.name[2..]), word, out);
            }
            _ if kind.spec().category == Category::BitEnum && word != 0 => {
                for (index, bit) in bits(word).enumerate() {
                    out.extend((index > 0).then_some(b'|'));
                    name_or_number(kind.enumerant(bit).map(|bit| bit.name), bit, out);
                }
            }
            // Only an empty mask can lack a name here.
            _ => out.extend_from_slice(kind.enumerant(word).map_or("!0", |enumerant| enumerant.name).as_bytes()),
        }
        self.paint(RESET, out);
    }

    fn number(&self, ty: NumberType, operand: Operand<'_>, out: &mut Vec<u8>) {
        self.paint(RED, out);
        ty.write(operand.words, out);
        self.paint(RESET, out);
    }

    fn string(&self, words: &[u32], out: &mut Vec<u8>) {
        out.push(b'"');
        self.paint(GREEN, out);
        for byte in string_bytes(words) {
            out.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            out.push(byte);
        }
        self.paint(RESET, out);
        out.push(b'"');
    }
}

fn name_or_number(name: Option<&str>, number: u32, out: &mut Vec<u8>) {
    match name {
        Some(name) => out.extend_from_slice(name.as_bytes()),
        None => write_decimal(number.into(), out),
    }
}
