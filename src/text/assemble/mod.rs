//! The assembler. It checks only what it needs in order to encode, so it can build invalid modules, and after
//! an error it carries on at the next instruction.

mod blame;
mod gap;
mod ids;
mod operands;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Token, Tokens};
use super::lines::Lines;
use super::number::{NumberType, parse_word};
use super::vocabulary::{closest, opcode_without_prefix};
use crate::binary::{HEADER_WORDS, MAGIC, MAX_BINARY_BYTES, MAX_INSTRUCTION_WORDS, decode_string};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::{ExtSet, InstructionSpec, Op, OperandKind, TargetEnv, Version};
pub use gap::Gap;
use ids::Ids;

/// The registered number of the Khronos assembler, whose bytes these are.
const GENERATOR: u32 = 7 << 16;
/// Past this many errors, the text is not assembly with slips in it.
const MAX_ERRORS: usize = 1000;

/// How to assemble. The default is `spirv-as` with no flags.
#[derive(Clone, Debug, Default)]
pub struct AssembleOptions {
    /// Decides the header's version.
    pub(crate) target_env: Option<TargetEnv>,
    /// Decides it if neither `target_env` nor a `; Version:` comment does.
    pub(crate) fallback_env: TargetEnv,
    pub(crate) preserve_numeric_ids: bool,
}

/// Byte offsets into a text, which is at most 256 MiB.
pub type Span = Range<u32>;

pub struct Assembled {
    pub words: Vec<u32>,
    /// Each instruction's text, with the offset of its first word.
    pub spans: Vec<(u32, Span)>,
    /// Each id's name, without the `%`, by rising id.
    pub names: Vec<(u32, Span)>,
    pub errors: Vec<Diagnostic>,
    /// The instructions that are left out of `words` because of those errors.
    pub gaps: Vec<Gap>,
    /// The ids whose definitions are left out, or are blamed by an error.
    pub lost_ids: FxHashSet<u32>,
}

/// Fails only if it cannot get to the end of the text.
pub fn assemble(text: &[u8], options: &AssembleOptions) -> Result<Assembled, Error> {
    let mut assembler = Assembler::new(text, options);
    let (mut spans, mut errors, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(first) = assembler.tokens.peek() {
        if let Err(error) = assembler.instruction() {
            errors.push(*error);
            assembler.skip_rest(first);
            assembler.is_left_out = true;
        }
        if assembler.is_left_out {
            assembler.words.truncate(assembler.start);
            gaps.push(assembler.gap(first.start..assembler.tokens.end, spans.len()));
        } else {
            spans.push((assembler.start as u32, first.start as u32..assembler.tokens.end as u32));
        }
        if assembler.words.len() > MAX_BINARY_BYTES / 4 {
            let message = format!("the module is larger than the limit of {} MiB", MAX_BINARY_BYTES >> 20);
            return Err(Diagnostic::error("input.too-large", message).into());
        }
        if errors.len() == MAX_ERRORS {
            errors.push(Diagnostic::error("text.too-many-errors", format!("stopped after {MAX_ERRORS} errors")));
            return Err(Error::input(errors));
        }
    }
    // An error about a definition is found at a later line.
    errors.sort_by_key(|error| (error.place.line, error.place.column));
    let version = options.target_env.map(TargetEnv::spirv_version).or_else(|| commented_version(text));
    let Assembler { mut words, ids, broken, .. } = assembler;
    let version = version.unwrap_or(options.fallback_env.spirv_version()).word();
    words[..HEADER_WORDS].copy_from_slice(&[MAGIC, version, GENERATOR, ids.bound(), 0]);
    Ok(Assembled { words, spans, names: ids.into_names(), errors, gaps, lost_ids: broken })
}

/// The version in the header comment that the disassembler writes.
fn commented_version(text: &[u8]) -> Option<Version> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let mut comments = lines.take_while(|line| line.is_empty() || line.starts_with(b";"));
    comments.find_map(|line| match line.strip_prefix(b"; Version: 1.")? {
        [minor @ b'0'..=b'9'] | [minor @ b'0'..=b'9', b' ', ..] => {
            Some(Version::new(1, minor - b'0')).filter(|&version| version <= Version::LATEST)
        }
        _ => None,
    })
}

type Step<T = ()> = Result<T, Box<Diagnostic>>;

struct Assembler<'t> {
    text: &'t [u8],
    tokens: Tokens<'t>,
    lines: OnceCell<Lines>,
    ids: Ids<'t>,
    words: Vec<u32>,
    /// The current instruction's first word, opcode and its text.
    start: usize,
    op: Op,
    opcode: Token<'t>,
    /// Set by a `!` immediate: the rest of the instruction is not matched against the grammar.
    raw: bool,
    /// Whether the current instruction could not be encoded.
    is_left_out: bool,
    /// The result of each assignment, by its text; built at the first error that blames one.
    definitions: OnceCell<FxHashMap<&'t [u8], Token<'t>>>,
    types: FxHashMap<u32, Option<NumberType>>,
    value_types: FxHashMap<u32, u32>,
    sets: FxHashMap<u32, ExtSet>,
    /// The results of instructions that had errors. Their users stay quiet about what they cannot know.
    broken: FxHashSet<u32>,
}

impl<'t> Assembler<'t> {
    fn new(text: &'t [u8], options: &AssembleOptions) -> Self {
        Self {
            text,
            tokens: Tokens::new(text),
            lines: OnceCell::new(),
            ids: Ids::new(text, options.preserve_numeric_ids),
            words: vec![0; HEADER_WORDS],
            start: HEADER_WORDS,
            op: Op::Nop,
            opcode: Token { text: b"", start: 0 },
            raw: false,
            is_left_out: false,
            definitions: OnceCell::new(),
            types: FxHashMap::default(),
            value_types: FxHashMap::default(),
            sets: FxHashMap::default(),
            broken: FxHashSet::default(),
        }
    }

    fn instruction(&mut self) -> Step {
        (self.start, self.raw, self.is_left_out) = (self.words.len(), false, false);
        let is_assignment = self.tokens.at_assignment();
        let Some(first) = self.tokens.take() else { return Ok(()) };
        if !is_assignment {
            return self.operation(None, first);
        }
        self.tokens.take();
        match self.tokens.peek().filter(|_| !self.tokens.at_assignment()) {
            Some(opcode) => {
                self.tokens.take();
                self.operation(Some(first), opcode)
            }
            None => Err(self.error("text.expected-opcode", first, "is not followed by an opcode")),
        }
    }

    /// Passes the rest of the failed instruction that starts at `first`.
    fn skip_rest(&mut self, first: Token<'t>) {
        self.skip_instruction();
        // In `%x OpIAdd` and `%x= OpIAdd`, the opcode would give a second error for the one slip.
        let lacks_opcode = first.text[0] == b'%' && first.span().end == self.tokens.end;
        if lacks_opcode && !self.tokens.at_line_start() && !self.tokens.at_assignment() {
            self.tokens.take();
            self.skip_instruction();
        }
    }

    /// Moves on to the next instruction, or to a line that looks like a misspelt one.
    fn skip_instruction(&mut self) {
        let is_attempt = |tokens: &Tokens<'_>, word: Token<'_>| {
            word.text[0].is_ascii_alphabetic() && tokens.at_line_start() || tokens.at_botched_assignment()
        };
        while self.tokens.peek_operand().is_some_and(|word| !is_attempt(&self.tokens, word)) {
            self.tokens.take();
        }
    }

    fn operation(&mut self, result: Option<Token<'t>>, opcode: Token<'t>) -> Step {
        self.opcode = opcode;
        if result.is_none() && opcode.text.starts_with(b"!") {
            self.raw_operand(opcode)?;
            return self.raw_operands();
        }
        if result.is_none() && opcode.text.starts_with(b"OpUnknown(") {
            return self.unknown_instruction();
        }
        let Some(spec) = opcode.text.strip_prefix(b"Op").and_then(opcode_without_prefix) else {
            return Err(self.not_an_opcode(opcode));
        };
        self.op = Op(spec.number);
        self.words.push(spec.number.into());
        match (result, spec.has_result) {
            (Some(_), true) | (None, false) => {}
            (Some(result), false) => {
                return Err(self.error(
                    "text.result-id",
                    result,
                    &format!("cannot be set: {} has no result", spec.name),
                ));
            }
            (None, true) => {
                return Err(self.error("text.result-id", opcode, "has a result: write `%name = ` before it"));
            }
        }
        if spec.has_type {
            self.operand(OperandKind::IdResultType, "result type")?;
        }
        if let Some(result) = result {
            self.id(result)?;
        }
        self.operands(spec.operands)?;
        if self.is_left_out {
            return Ok(());
        }
        if self.raw {
            self.raw_operands()?;
        }
        let count = self.words.len() - self.start;
        if count > MAX_INSTRUCTION_WORDS {
            let fault = format!("has {count} words, past the limit of {MAX_INSTRUCTION_WORDS} for one instruction");
            return Err(self.error("text.too-long", opcode, &fault));
        }
        self.words[self.start] |= (count as u32) << 16;
        result.map_or(Ok(()), |result| self.record(spec, result))?;
        match self.tokens.peek_operand() {
            Some(extra) if !self.tokens.at_line_start() && !extra.text.starts_with(b"!") => {
                Err(self.error("text.extra-operand", extra, &format!("is one operand more than {} takes", spec.name)))
            }
            _ => Ok(()),
        }
    }

    /// Remembers what later literals and extended instructions need to know about a result.
    fn record(&mut self, spec: &InstructionSpec, result: Token<'t>) -> Step {
        let words = &self.words[self.start + 1..];
        let repeated = if spec.has_type {
            self.value_types.insert(words[1], words[0]).is_some()
        } else if self.op.is_type() {
            self.types.insert(words[0], NumberType::declared_by(self.op, &words[1..])).is_some()
        } else if self.op == Op::ExtInstImport {
            self.sets.insert(words[0], ExtSet::from_import_name(&decode_string(&words[1..]))).is_some()
        } else {
            false
        };
        if repeated { Err(self.error("text.duplicate-id", result, "is already defined")) } else { Ok(()) }
    }

    /// `OpUnknown(opcode, word count)` and that many words less one.
    fn unknown_instruction(&mut self) -> Step {
        let mut head = self.opcode;
        while !head.text.ends_with(b")") && !self.tokens.at_line_start() && self.tokens.take_operand().is_some() {
            head.text = &self.text[head.start..self.tokens.end];
        }
        let number = |text: &str| parse_word(text.trim()).filter(|&number| number <= 0xFFFF);
        let numbers = head.as_str().strip_prefix("OpUnknown(").and_then(|rest| rest.strip_suffix(')')?.split_once(','));
        let Some((Some(opcode), Some(count @ 1..))) = numbers.map(|(opcode, count)| (number(opcode), number(count)))
        else {
            return Err(self.error("text.unknown-opcode", head, "is not of the form `OpUnknown(opcode, word count)`"));
        };
        self.words.push(count << 16 | opcode);
        self.raw_operands()?;
        match self.words.len() - self.start {
            found if found == count as usize => Ok(()),
            found => Err(self.error("text.word-count", head, &format!("has {found} words with its operands"))),
        }
    }

    fn not_an_opcode(&self, word: Token<'t>) -> Box<Diagnostic> {
        if word.text.starts_with(b"%") {
            let fault = "does not start an instruction: write `%name = Op...`, with spaces around the `=`";
            return self.error("text.expected-opcode", word, fault);
        }
        let error = self.error("text.unknown-opcode", word, "is not an opcode");
        let exact = opcode_without_prefix(word.text).map(|spec| spec.name);
        suggest(error, exact.or_else(|| closest(word.as_str(), &mut Op::all().iter().map(|spec| spec.name))))
    }

    /// An error whose message is the word and then `fault`.
    #[cold]
    fn error(&self, code: &'static str, word: Token<'t>, fault: &str) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(code, format!("`{}` {fault}", word.excerpt())).at(self.place(word)))
    }

    fn place(&self, word: Token<'t>) -> Place {
        self.lines.get_or_init(|| Lines::new(self.text)).place(self.text, word.span())
    }
}

fn suggest(error: Box<Diagnostic>, name: Option<&str>) -> Box<Diagnostic> {
    match name {
        Some(name) => Box::new(error.note(format!("did you mean `{name}`?"), Place::default())),
        None => error,
    }
}
