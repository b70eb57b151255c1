//! Matches words against the grammar.

use rustc_hash::FxHashMap;

use super::strings::string_length;
use super::{Definitions, HEADER_WORDS, Header, MAGIC, MAX_BINARY_BYTES, Module, Record, decode_string};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::{Category, ExtSet, Op, OperandKind as Kind, OperandSpec, Quantifier, Version};

pub fn parse(words: &[u32]) -> Result<Module<'_>, Error> {
    let header = parse_header(words)?;
    let module = Module {
        header,
        words,
        // Ids are the commonest words, so only the others need a store.
        kinds: vec![Kind::IdRef; words.len()],
        records: Vec::with_capacity(words.len() / 3),
        definitions: Definitions {
            dense: vec![0; words.len().min(header.bound as usize)],
            sparse: FxHashMap::default(),
        },
        first_unknown: None,
    };
    let mut parser = Parser { module, start: HEADER_WORDS, at: HEADER_WORDS, end: HEADER_WORDS, set: None };
    while parser.end < words.len() {
        parser.instruction()?;
    }
    Ok(parser.module)
}

fn parse_header(words: &[u32]) -> Result<Header, Error> {
    let refuse = |code, message: String| Err(Diagnostic::error(code, message).into());
    let Some(&[magic, version, generator, bound, schema]) = words.first_chunk() else {
        return refuse("binary.truncated", format!("the module ends after {} of its header's 5 words", words.len()));
    };
    if words.len() > MAX_BINARY_BYTES / 4 {
        return refuse(
            "input.too-large",
            format!("the binary is larger than the limit of {} MiB", MAX_BINARY_BYTES >> 20),
        );
    }
    if magic != MAGIC {
        return refuse(
            "binary.magic",
            format!("the first word is {magic:#010x}, not SPIR-V's magic number {MAGIC:#010x}"),
        );
    }
    let header = Header { version: Version::from_word(version), generator, bound, schema };
    if header.version.word() != version || !(Version::V1_0..=Version::LATEST).contains(&header.version) {
        let message =
            format!("the version word is {version:#010x}, which is none of SPIR-V 1.0 to {}", Version::LATEST);
        return refuse("binary.version", message);
    }
    Ok(header)
}

/// The current instruction is `start..end`, and `at` is its next word.
struct Parser<'w> {
    module: Module<'w>,
    start: usize,
    at: usize,
    end: usize,
    set: Option<ExtSet>,
}

/// Why matching an instruction ended early.
enum Stop {
    Malformed(Box<Diagnostic>),
    /// The rest of the instruction is of a form that the grammar lacks.
    Unknown(Box<Diagnostic>),
}

impl Parser<'_> {
    fn instruction(&mut self) -> Result<(), Error> {
        (self.start, self.at, self.set) = (self.end, self.end + 1, None);
        self.end = self.start + (self.module.words[self.start] >> 16) as usize;
        let mut record = Record {
            index: self.module.records.len() as u32,
            offset: self.start as u32,
            type_id: 0,
            result_id: 0,
            op: self.op(),
            operand_words: 0,
            first_operand: 1,
            set: None,
        };
        match self.match_instruction(&mut record) {
            Ok(()) => {}
            Err(Stop::Malformed(diagnostic)) => return Err((*diagnostic).into()),
            Err(Stop::Unknown(diagnostic)) => {
                self.module.kinds[self.at..self.end].fill(Kind::Unknown);
                self.module.first_unknown.get_or_insert(*diagnostic);
            }
        }
        let operand_words = (self.end - self.start) as u16 - u16::from(record.first_operand);
        self.module.records.push(Record { operand_words, set: self.set, ..record });
        Ok(())
    }

    fn match_instruction(&mut self, record: &mut Record) -> Result<(), Stop> {
        let (op, count, left) = (record.op, self.end - self.start, self.module.words.len() - self.start);
        if count == 0 {
            return Err(self.malformed("binary.word-count", format_args!("has a word count of zero")));
        }
        if count > left {
            return Err(
                self.malformed("binary.truncated", format_args!("has {count} words, but the module ends after {left}"))
            );
        }
        let Some(spec) = op.spec() else {
            return Err(self.unknown("binary.unknown-opcode", format_args!("is not an instruction of SPIR-V")));
        };
        if spec.has_type {
            record.type_id = self.id(Kind::IdResultType, "result type")?;
        }
        if spec.has_result {
            record.result_id = self.id(Kind::IdResult, "result id")?;
            self.define(record.result_id)?;
        }
        record.first_operand = (self.at - self.start) as u8;
        self.operands(spec.operands)?;
        if self.at < self.end {
            let used = self.at - self.start;
            return Err(self
                .malformed("binary.word-count", format_args!("has {count} words, but its operands end after {used}")));
        }
        if op == Op::ExtInstImport {
            self.set = Some(ExtSet::from_import_name(&decode_string(&self.module.words[self.start + 2..self.end])));
        }
        Ok(())
    }

    fn op(&self) -> Op {
        Op(self.module.words[self.start] as u16)
    }

    fn define(&mut self, id: u32) -> Result<(), Stop> {
        if let Some(earlier) = self.module.definitions.get(id) {
            let error = self.diagnostic("binary.duplicate-id", format_args!("defines %{id}, which is already defined"));
            return Err(Stop::Malformed(Box::new(error.note("the first definition", Place::instruction(earlier)))));
        }
        self.module.definitions.insert(id, self.module.records.len());
        Ok(())
    }

    /// Recursion follows the grammar's nesting, never the input's.
    #[inline(never)]
    fn nested_operands(&mut self, specs: &[OperandSpec]) -> Result<(), Stop> {
        self.operands(specs)
    }

    #[inline(always)]
    fn operands(&mut self, specs: &[OperandSpec]) -> Result<(), Stop> {
        for spec in specs {
            let left = self.end - self.at;
            let count = match spec.quantifier {
                Quantifier::One => 1,
                _ if left == 0 => continue,
                Quantifier::Optional => 1,
                Quantifier::Many => left,
            };
            // Most operands are ids. What is wrong with them is found by the long way.
            let span = self.at..self.at + count;
            match spec.kind {
                Kind::IdRef if count <= left && self.module.words[span.clone()].iter().all(|&id| id != 0) => {
                    self.at = span.end;
                    continue;
                }
                Kind::LiteralInteger => _ = self.take(spec.kind, 1, spec.name)?,
                _ => self.operand(spec.kind, spec.name)?,
            }
            while spec.quantifier == Quantifier::Many && self.at < self.end {
                self.operand(spec.kind, spec.name)?;
            }
            if spec.kind == Kind::LiteralExtInstInteger {
                // The extended instruction's own operands stand in for the core grammar's list of ids.
                break;
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: Kind, name: &str) -> Result<(), Stop> {
        match kind {
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => self.id(kind, name).map(drop),
            Kind::LiteralInteger | Kind::LiteralFloat => self.take(kind, 1, name).map(drop),
            Kind::LiteralString => {
                let rest = &self.module.words[self.at..self.end];
                match string_length(rest) {
                    None if !rest.is_empty() => {
                        Err(self.malformed("binary.string", format_args!("has a string with no end")))
                    }
                    length => self.take(kind, length.unwrap_or(1), name).map(drop),
                }
            }
            Kind::LiteralContextDependentNumber => self.number(self.module.words[self.start + 1], false),
            Kind::PairLiteralIntegerIdRef if self.op() == Op::Switch => {
                let selector = self.earlier(self.module.words[self.start + 1]);
                self.number(selector.map_or(0, |selector| selector.type_id()), true)?;
                self.id(Kind::IdRef, "target").map(drop)
            }
            Kind::LiteralExtInstInteger => self.extended_instruction(),
            Kind::LiteralSpecConstantOpInteger => {
                let word = self.take(kind, 1, name)?;
                match u16::try_from(word).map(Op).ok().filter(|op| op.is_spec_constant_operation()).and_then(Op::spec) {
                    Some(spec) => self.nested_operands(spec.operands),
                    None => {
                        Err(self.malformed("binary.spec-constant-op", format_args!("cannot compute opcode {word}")))
                    }
                }
            }
            _ => match kind.spec().category {
                Category::Composite => kind.spec().parts.iter().try_for_each(|&part| self.operand(part, name)),
                Category::BitEnum => {
                    let mut bits = self.take(kind, 1, name)?;
                    while bits != 0 {
                        self.enumerant(kind, 1 << bits.trailing_zeros())?;
                        bits &= bits - 1;
                    }
                    Ok(())
                }
                _ => {
                    let value = self.take(kind, 1, name)?;
                    self.enumerant(kind, value)
                }
            },
        }
    }

    #[inline]
    fn enumerant(&mut self, kind: Kind, value: u32) -> Result<(), Stop> {
        match kind.enumerant(value) {
            Some(enumerant) if enumerant.parameters.is_empty() => Ok(()),
            Some(enumerant) => self.nested_operands(enumerant.parameters),
            None => {
                let name = kind.spec().name;
                Err(self.unknown(
                    "binary.unknown-enumerant",
                    format_args!("has {value} as its {name}, which has no such value"),
                ))
            }
        }
    }

    /// A literal as wide as `type_id`. A switch's labels are integers; a constant may be a float too.
    #[inline(never)]
    fn number(&mut self, type_id: u32, integers_only: bool) -> Result<(), Stop> {
        let is_number = |op| op == Op::TypeInt || (op == Op::TypeFloat && !integers_only);
        let Some(width) = self.earlier(type_id).filter(|ty| is_number(ty.op())).map(|ty| ty.arg(0)) else {
            let needs = if integers_only { "a selector of integer type" } else { "an integer or float type" };
            return Err(self.malformed("binary.literal-type", format_args!("needs {needs}, defined before it")));
        };
        self.take(Kind::LiteralContextDependentNumber, width.div_ceil(32).max(1) as usize, "value").map(drop)
    }

    #[inline(never)]
    fn extended_instruction(&mut self) -> Result<(), Stop> {
        let import = self.module.words[self.at - 1];
        let Some(set) = self.earlier(import).filter(|def| def.op() == Op::ExtInstImport).and_then(|def| def.ext_set())
        else {
            return Err(self.malformed(
                "binary.ext-set",
                format_args!("names %{import} as its set, which is no earlier OpExtInstImport"),
            ));
        };
        self.set = Some(set);
        let number = self.take(Kind::LiteralExtInstInteger, 1, "instruction")?;
        if let Some(spec) = set.instruction(number) {
            self.nested_operands(spec.operands)?;
            // A newer version of a non-semantic set may add operands.
            if !set.is_non_semantic() {
                return Ok(());
            }
        } else if !set.is_non_semantic() {
            let which = if set == ExtSet::Unknown { "an unknown set" } else { set.import_name() };
            return Err(self.unknown(
                "binary.unknown-ext-inst",
                format_args!("names instruction {number} of {which}, which is not known"),
            ));
        }
        while self.at < self.end {
            self.id(Kind::IdRef, "operand")?;
        }
        Ok(())
    }

    /// The definition of `id`, unless that is the current instruction.
    fn earlier(&self, id: u32) -> Option<super::Instruction<'_>> {
        self.module.definition(id)
    }

    #[inline(always)]
    fn id(&mut self, kind: Kind, name: &str) -> Result<u32, Stop> {
        match self.take(kind, 1, name)? {
            0 => Err(self.malformed("binary.zero-id", format_args!("uses zero as an id"))),
            id => Ok(id),
        }
    }

    /// Consumes an operand of `count` words, and returns the first.
    #[inline(always)]
    fn take(&mut self, kind: Kind, count: usize, name: &str) -> Result<u32, Stop> {
        let at = self.at;
        if count > self.end - at {
            return Err(self.missing(kind, name));
        }
        self.module.kinds[at] = kind;
        if count > 1 {
            self.module.kinds[at + 1..at + count].fill(Kind::Continuation);
        }
        self.at += count;
        Ok(self.module.words[at])
    }

    #[cold]
    fn diagnostic(&self, code: &'static str, fault: std::fmt::Arguments<'_>) -> Diagnostic {
        let message = format!("{} at byte {} {fault}", self.op(), self.start * 4);
        Diagnostic::error(code, message).at(Place::instruction(self.module.records.len()))
    }

    #[cold]
    fn malformed(&self, code: &'static str, fault: std::fmt::Arguments<'_>) -> Stop {
        Stop::Malformed(Box::new(self.diagnostic(code, fault)))
    }

    #[cold]
    fn missing(&self, kind: Kind, name: &str) -> Stop {
        let name = if name.is_empty() { kind.spec().name } else { name };
        self.malformed("binary.word-count", format_args!("ends before its operand `{name}`"))
    }

    #[cold]
    fn unknown(&self, code: &'static str, fault: std::fmt::Arguments<'_>) -> Stop {
        Stop::Unknown(Box::new(self.diagnostic(code, fault)))
    }
}
