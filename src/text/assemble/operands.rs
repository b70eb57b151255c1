//! Encodes operands, as the grammar directs.

use smallvec::SmallVec;

use super::{Assembler, Step, suggest};
use crate::binary::encode_string;
use crate::grammar::{Category, Enumerant, ExtSet, Op, OperandKind as Kind, OperandSpec, Quantifier};
use crate::text::lexer::Token;
use crate::text::number::{BadNumber, NumberType, parse_word};
use crate::text::vocabulary::{self, closest};

impl<'t> Assembler<'t> {
    /// Recursion follows the grammar's nesting, never the input's.
    pub(super) fn operands(&mut self, specs: &[OperandSpec]) -> Step {
        for spec in specs {
            match spec.quantifier {
                Quantifier::One => self.operand(spec.kind, spec.name)?,
                Quantifier::Optional if self.has_operand(spec.kind) => self.operand(spec.kind, spec.name)?,
                Quantifier::Optional => {}
                Quantifier::Many => {
                    while self.has_operand(spec.kind) {
                        self.operand(spec.kind, spec.name)?;
                    }
                }
            }
            if spec.kind == Kind::LiteralExtInstInteger {
                // The extended instruction's own operands stand in for the core grammar's list of ids.
                break;
            }
        }
        Ok(())
    }

    /// Whether an optional operand is there. A stray word that opens a line is more likely a misspelt opcode.
    fn has_operand(&self, kind: Kind) -> bool {
        let is_stray = |word: Token<'_>| {
            let first_name = || word.as_str().split('|').next().unwrap_or_default();
            word.text[0].is_ascii_alphabetic()
                && self.tokens.at_line_start()
                && vocabulary::enumerant(kind, first_name()).is_none()
        };
        !self.raw
            && self.tokens.peek_operand().is_some_and(|word| !is_stray(word) && !self.tokens.at_botched_assignment())
    }

    pub(super) fn operand(&mut self, kind: Kind, name: &str) -> Step {
        if self.raw {
            return Ok(());
        }
        let spec = kind.spec();
        if spec.category == Category::Composite {
            let is_case = self.op == Op::Switch;
            self.operand(if is_case { Kind::LiteralContextDependentNumber } else { spec.parts[0] }, name)?;
            // `spirv-as` leaves half a pair of ids for the validator to find.
            let is_cut_short = kind == Kind::PairIdRefIdRef && !self.has_operand(kind);
            return if is_cut_short { Ok(()) } else { self.operand(spec.parts[1], name) };
        }
        // `OpSpecConstantOp %int OpIAdd` is a slip in an operand, not the start of an instruction.
        let takes_opcode = kind == Kind::LiteralSpecConstantOpInteger && !self.tokens.at_line_start();
        let Some(word) = (if takes_opcode { self.tokens.take() } else { self.tokens.take_operand() }) else {
            let name = if name.is_empty() { spec.name } else { name };
            return Err(self.error("text.missing-operand", self.opcode, &format!("lacks its operand `{name}`")));
        };
        if word.text[0] == b'!' {
            self.raw = true;
            return self.raw_operand(word);
        }
        match kind {
            _ if spec.category == Category::Id => self.id(word),
            Kind::LiteralInteger => self.number(word, NumberType::WORD),
            Kind::LiteralFloat => self.number(word, NumberType::FLOAT),
            Kind::LiteralString => self.string(word),
            Kind::LiteralContextDependentNumber => self.typed_number(word),
            Kind::LiteralExtInstInteger => self.extended_instruction(word),
            Kind::LiteralSpecConstantOpInteger => self.spec_constant_operation(word),
            _ if spec.category == Category::BitEnum => self.mask(kind, word),
            _ => {
                let enumerant = self.enumerant(kind, word)?;
                self.words.push(enumerant.value);
                self.operands(enumerant.parameters)
            }
        }
    }

    pub(super) fn id(&mut self, word: Token<'t>) -> Step {
        let fault = "is not an id, which is `%` and then letters, digits or underscores";
        let id = self.ids.get(word).ok_or_else(|| self.error("text.expected-id", word, fault))?;
        self.words.push(id);
        Ok(())
    }

    fn string(&mut self, word: Token<'t>) -> Step {
        let Some(bytes) = word.unquoted() else {
            let fault = if word.text[0] == b'"' { "lacks its closing quote" } else { "is not a string in quotes" };
            return Err(self.error("text.string", word, fault));
        };
        if bytes.contains(&0) {
            return Err(self.error("text.string", word, "holds a zero byte, which would end it"));
        }
        self.words.extend(encode_string(&bytes));
        Ok(())
    }

    fn number(&mut self, word: Token<'t>, ty: NumberType) -> Step {
        let bits = ty.parse(word.as_str()).map_err(|bad| {
            let verb = if bad == BadNumber::Range { "does not fit in" } else { "is not" };
            let article = if ty.width() == 8 { "an" } else { "a" };
            self.error("text.number", word, &format!("{verb} {article} {}", ty.describe()))
        })?;
        self.words.push(bits as u32);
        self.words.extend((ty.width() > 32).then_some((bits >> 32) as u32));
        Ok(())
    }

    /// A constant's value, or a switch's case.
    fn typed_number(&mut self, word: Token<'t>) -> Step {
        let (first, is_case) = (self.words[self.start + 1], self.op == Op::Switch);
        let type_id = if is_case { self.value_types.get(&first).copied().unwrap_or(first) } else { first };
        // A width such as 3 is more likely the slip than the literals that do not fit in it.
        let is_too_narrow =
            |ty: NumberType| !ty.width().is_multiple_of(8) && ty.parse(word.as_str()) == Err(BadNumber::Range);
        match self.types.get(&type_id).copied().flatten() {
            Some(ty @ NumberType::Integer { .. }) if !is_too_narrow(ty) => self.number(word, ty),
            Some(ty @ NumberType::Float(_)) if !is_case => self.number(word, ty),
            _ => self.blame_type(word, type_id, is_case.then_some(first)),
        }
    }

    /// Gives up on an instruction whose meaning depends on one that had an error.
    pub(super) fn leave_out(&mut self) -> Step {
        self.skip_instruction();
        (self.raw, self.is_left_out) = (true, true);
        Ok(())
    }

    fn enumerant(&self, kind: Kind, word: Token<'t>) -> Step<&'static Enumerant> {
        vocabulary::enumerant(kind, word.as_str()).ok_or_else(|| {
            let spec = kind.spec();
            let numbered = parse_word(word.as_str()).and_then(|value| Some(kind.enumerant(value)?.name));
            let near = numbered.or_else(|| closest(word.as_str(), &mut kind.enumerants().iter().map(|e| e.name)));
            suggest(self.error("text.unknown-enumerant", word, &format!("is not a value of {}", spec.name)), near)
        })
    }

    fn mask(&mut self, kind: Kind, word: Token<'t>) -> Step {
        let (mut start, mut bits) = (word.start, SmallVec::<[&Enumerant; 4]>::new());
        for text in word.text.split(|&byte| byte == b'|') {
            let bit = self.enumerant(kind, if text.is_empty() { word } else { Token { text, start } })?;
            // Parameters follow in the order of the bits, not of the names.
            if let Err(at) = bits.binary_search_by_key(&bit.value, |earlier| earlier.value) {
                bits.insert(at, bit);
            }
            start += text.len() + 1;
        }
        self.words.push(bits.iter().fold(0, |mask, bit| mask | bit.value));
        bits.iter().try_for_each(|bit| self.operands(bit.parameters))
    }

    fn extended_instruction(&mut self, word: Token<'t>) -> Step {
        let import = self.words[self.words.len() - 1];
        let Some(&set) = self.sets.get(&import) else {
            if self.broken.contains(&import) {
                return self.leave_out();
            }
            self.broken.insert(import);
            return Err(self.error("text.ext-set", word, "must follow the id of an earlier OpExtInstImport"));
        };
        let is_open = set.is_non_semantic() || set == ExtSet::Unknown;
        if let Some(spec) = vocabulary::extended_instruction(set, word.as_str()) {
            self.words.push(spec.number.into());
            self.operands(spec.operands)?;
        } else if let Some(number) = parse_word(word.as_str()).filter(|_| is_open) {
            self.words.push(number);
        } else if set.instructions().is_empty() {
            return self.blame_import(word, import);
        } else {
            let fault = format!("is not an instruction of {}", set.import_name());
            let numbered = parse_word(word.as_str()).and_then(|number| Some(set.instruction(number)?.name));
            let near = numbered.or_else(|| closest(word.as_str(), &mut set.instructions().iter().map(|i| i.name)));
            return Err(suggest(self.error("text.unknown-ext-inst", word, &fault), near));
        }
        // An unknown set may take literals, and a newer version of a non-semantic one may add ids.
        self.raw |= set == ExtSet::Unknown;
        while is_open && self.has_operand(Kind::IdRef) {
            self.operand(Kind::IdRef, "")?;
        }
        Ok(())
    }

    fn spec_constant_operation(&mut self, word: Token<'t>) -> Step {
        let spec = vocabulary::opcode_without_prefix(word.text);
        let Some(spec) = spec.filter(|spec| Op(spec.number).is_spec_constant_operation()) else {
            let operations = Op::all().iter().filter(|spec| Op(spec.number).is_spec_constant_operation());
            let near = closest(word.as_str().trim_start_matches("Op"), &mut operations.map(|spec| &spec.name[2..]));
            return Err(suggest(
                self.error("text.unknown-opcode", word, "is not an operation of OpSpecConstantOp"),
                near,
            ));
        };
        self.words.push(spec.number.into());
        self.operands(spec.operands)
    }

    pub(super) fn raw_operands(&mut self) -> Step {
        while let Some(word) = self.tokens.take_operand() {
            self.raw_operand(word)?;
        }
        Ok(())
    }

    /// An operand whose spelling alone says what it is.
    pub(super) fn raw_operand(&mut self, word: Token<'t>) -> Step {
        let text = word.as_str();
        let number = match word.text[0] {
            b'%' => return self.id(word),
            b'"' => return self.string(word),
            b'!' => text.get(1..).and_then(parse_word),
            _ => {
                let types = [NumberType::WORD, NumberType::SIGNED_WORD, NumberType::FLOAT];
                let types = if text.contains('.') { &types[2..] } else { &types[..2] };
                types.iter().find_map(|ty| ty.parse(text).ok()).map(|bits| bits as u32)
            }
        };
        let fault = "is not a 32-bit number, a string or an id, as a `!` immediate and the words after it must be";
        self.words.push(number.ok_or_else(|| self.error("text.immediate", word, fault))?);
        Ok(())
    }
}
