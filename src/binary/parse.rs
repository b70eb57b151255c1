//! Matches words against the grammar.

use rustc_hash::FxHashMap;

use super::strings::string_length;
use super::{Definitions, HEADER_WORDS, Header, MAGIC, MAX_BINARY_BYTES, Module, Record, decode_string};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::{Category, ExtSet, Op, OpTable, OperandKind as Kind, OperandSpec, Quantifier, Version};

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
    parser.instructions()?;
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

/// The ids that an opcode's words start with, and what follows them.
struct Form {
    first_operand: u8,
    /// The words up to the first operand that is not a plain, required id.
    ids_end: usize,
    tail: Tail,
    rest: &'static [OperandSpec],
}

/// The commonest kinds of `rest` need no walk of the grammar. Those before `String` may be empty.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tail {
    Ids,
    Literals,
    Optional,
    String,
    Required,
}

static FORMS: OpTable<Option<Form>> = OpTable::new(|op| {
    let spec = op.spec()?;
    let (ids, rest) = spec.split_ids();
    let tail = match rest {
        [OperandSpec { kind: Kind::IdRef, quantifier: Quantifier::Many, .. }] => Tail::Ids,
        [OperandSpec { kind: Kind::LiteralInteger, quantifier: Quantifier::Many, .. }] => Tail::Literals,
        _ if op == Op::Name => Tail::String,
        _ if rest.iter().all(|it| it.quantifier != Quantifier::One) => Tail::Optional,
        _ => Tail::Required,
    };
    let first_operand = 1 + u8::from(spec.has_type) + u8::from(spec.has_result);
    Some(Form { first_operand, ids_end: usize::from(first_operand) + ids, tail, rest })
});

impl<'w> Parser<'w> {
    #[inline(never)]
    fn instructions(&mut self) -> Result<(), Error> {
        let (forms, all, mut start) = (FORMS.lookup(), self.module.words, HEADER_WORDS);
        while start < all.len() {
            let (op, end) = (Op(all[start] as u16), start + (all[start] >> 16) as usize);
            (self.start, self.end) = (start, end);
            match forms(op) {
                Some(form) if end <= all.len() && self.regular(op, &all[start..end], form)? => {}
                _ => self.irregular()?,
            }
            start = end;
        }
        Ok(())
    }

    /// Takes the instruction if it has the ids of its form, none of them is zero and its result is new.
    #[inline(always)]
    fn regular(&mut self, op: Op, words: &'w [u32], form: &Form) -> Result<bool, Error> {
        let (index, first_operand) = (self.module.records.len(), form.first_operand);
        if words.len() < form.ids_end {
            return Ok(false);
        }
        let ids_end = if form.tail == Tail::Ids { words.len() } else { form.ids_end };
        for &id in &words[1..ids_end] {
            if id == 0 {
                return Ok(false);
            }
        }
        let (head, args) = words.split_at(first_operand.into());
        let (type_id, result_id) = match *head {
            [_, type_id, result_id] => (type_id, result_id),
            [_, result_id] => (0, result_id),
            _ => (0, 0),
        };
        if result_id != 0 && !self.module.definitions.insert(result_id, index) {
            return Ok(false);
        }
        let mut set = None;
        if ids_end < words.len() || form.tail >= Tail::String {
            set = self.tail(op, form)?;
        }
        self.module.records.push(Record { args, index: index as u32, type_id, result_id, op, first_operand, set });
        Ok(true)
    }

    #[inline(always)]
    fn tail(&mut self, op: Op, form: &Form) -> Result<Option<ExtSet>, Error> {
        self.at = self.start + form.ids_end;
        let left = self.end - self.at;
        match form.tail {
            Tail::Literals => self.module.kinds[self.at..self.end].fill(Kind::LiteralInteger),
            Tail::String if string_length(&self.module.words[self.at..self.end]) == Some(left) => {
                self.mark(Kind::LiteralString, left);
            }
            _ => return self.finish(op, form.rest).map(|()| self.set.take()),
        }
        Ok(None)
    }

    /// Matches the rest of the instruction.
    #[inline(never)]
    fn finish(&mut self, op: Op, rest: &[OperandSpec]) -> Result<(), Error> {
        if let Err(stop) = self.operands(rest) {
            return self.stop(stop);
        }
        if self.at < self.end {
            let (count, used) = (self.end - self.start, self.at - self.start);
            let fault = format_args!("has {count} words, but its operands end after {used}");
            return Err(self.diagnostic("binary.word-count", fault).into());
        }
        if op == Op::ExtInstImport {
            self.set = Some(ExtSet::from_import_name(&decode_string(&self.module.words[self.start + 2..self.end])));
        }
        Ok(())
    }

    /// An instruction that lacks its opcode's form: it is malformed, or the grammar lacks the opcode.
    #[cold]
    fn irregular(&mut self) -> Result<(), Error> {
        self.at = self.start + 1;
        self.find_fault().or_else(|stop| self.stop(stop))?;
        let (args, index) = (&self.module.words[self.at..self.end], self.module.records.len() as u32);
        let op = self.op();
        self.module.records.push(Record { args, index, type_id: 0, result_id: 0, op, first_operand: 1, set: None });
        Ok(())
    }

    fn find_fault(&mut self) -> Result<(), Stop> {
        let (count, left) = (self.end - self.start, self.module.words.len() - self.start);
        if count == 0 {
            return Err(self.malformed("binary.word-count", format_args!("has a word count of zero")));
        }
        if count > left {
            return Err(
                self.malformed("binary.truncated", format_args!("has {count} words, but the module ends after {left}"))
            );
        }
        let Some(spec) = self.op().spec() else {
            return Err(self.unknown("binary.unknown-opcode", format_args!("is not an instruction of SPIR-V")));
        };
        if spec.has_type {
            self.id(Kind::IdResultType, "result type")?;
        }
        if spec.has_result {
            let id = self.id(Kind::IdResult, "result id")?;
            if let Some(earlier) = self.module.definitions.get(id) {
                let error =
                    self.diagnostic("binary.duplicate-id", format_args!("defines %{id}, which is already defined"));
                return Err(Stop::Malformed(Box::new(error.note("the first definition", Place::instruction(earlier)))));
            }
        }
        self.nested_operands(spec.operands)
    }

    /// Goes on past what is only unknown.
    #[cold]
    fn stop(&mut self, stop: Stop) -> Result<(), Error> {
        match stop {
            Stop::Malformed(diagnostic) => return Err((*diagnostic).into()),
            Stop::Unknown(diagnostic) => _ = self.module.first_unknown.get_or_insert(*diagnostic),
        }
        self.module.kinds[self.at..self.end].fill(Kind::Unknown);
        Ok(())
    }

    fn op(&self) -> Op {
        Op(self.module.words[self.start] as u16)
    }

    /// Recursion follows the grammar's nesting, never the input's.
    #[inline(never)]
    fn nested_operands(&mut self, specs: &[OperandSpec]) -> Result<(), Stop> {
        self.operands(specs)
    }

    #[inline(always)]
    fn operands(&mut self, specs: &[OperandSpec]) -> Result<(), Stop> {
        for spec in specs {
            if self.at == self.end && spec.quantifier != Quantifier::One {
                continue;
            }
            loop {
                match spec.kind {
                    Kind::IdRef => _ = self.id(Kind::IdRef, spec.name)?,
                    Kind::LiteralInteger => _ = self.take(Kind::LiteralInteger, 1, spec.name)?,
                    Kind::LiteralContextDependentNumber => self.number(self.module.words[self.start + 1], false)?,
                    // The extended instruction's own operands stand in for the core grammar's list of ids.
                    Kind::LiteralExtInstInteger => return self.extended_instruction(),
                    kind if kind.is_enumeration() => self.enumeration(kind, spec.name)?,
                    kind => self.operand(kind, spec.name)?,
                }
                if spec.quantifier != Quantifier::Many || self.at == self.end {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The rarer kinds of operand, and the halves of a pair.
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
            Kind::PairLiteralIntegerIdRef if self.op() == Op::Switch => {
                let selector = self.earlier(self.module.words[self.start + 1]);
                self.number(selector.map_or(0, |selector| selector.type_id()), true)?;
                self.id(Kind::IdRef, "target").map(drop)
            }
            Kind::LiteralSpecConstantOpInteger => {
                let word = self.take(kind, 1, name)?;
                match u16::try_from(word).map(Op).ok().filter(|op| op.is_spec_constant_operation()).and_then(Op::spec) {
                    Some(spec) => self.nested_operands(spec.operands),
                    None => {
                        Err(self.malformed("binary.spec-constant-op", format_args!("cannot compute opcode {word}")))
                    }
                }
            }
            _ => kind.spec().parts.iter().try_for_each(|&part| self.operand(part, name)),
        }
    }

    #[inline(always)]
    fn enumeration(&mut self, kind: Kind, name: &str) -> Result<(), Stop> {
        let mut word = self.take(kind, 1, name)?;
        if kind.spec().category != Category::BitEnum {
            return self.enumerant(kind, word);
        }
        while word != 0 {
            self.enumerant(kind, 1 << word.trailing_zeros())?;
            word &= word - 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn enumerant(&mut self, kind: Kind, value: u32) -> Result<(), Stop> {
        match kind.enumerant(value) {
            Some(enumerant) => match *enumerant.parameters {
                [] => Ok(()),
                [OperandSpec { kind: Kind::LiteralInteger, quantifier: Quantifier::One, name }] => {
                    self.take(Kind::LiteralInteger, 1, name).map(drop)
                }
                _ => self.nested_operands(enumerant.parameters),
            },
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
            let (ids, rest) = spec.split_ids();
            if self.module.words[self.at..self.end].get(..ids).is_some_and(|ids| ids.iter().all(|&id| id != 0)) {
                self.at += ids;
                if !rest.is_empty() {
                    self.nested_operands(rest)?;
                }
            } else {
                self.nested_operands(spec.operands)?;
            }
            // A newer version of a non-semantic set may add operands.
            if self.at == self.end || !set.is_non_semantic() {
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
        self.mark(kind, count);
        Ok(self.module.words[at])
    }

    #[inline(always)]
    fn mark(&mut self, kind: Kind, count: usize) {
        let at = self.at;
        self.module.kinds[at] = kind;
        if count > 1 {
            self.module.kinds[at + 1..at + count].fill(Kind::Continuation);
        }
        self.at += count;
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
