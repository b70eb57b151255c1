//! The constants and types that an edit adds.

use rustc_hash::FxHashMap;

use super::listing::{Line, Listing, Word};
use crate::grammar::Op;

/// An opcode, a result type and the operands.
type Spelling = (Op, u32, Vec<u32>);

pub struct Declarations {
    known: FxHashMap<Spelling, u32>,
    /// These go just before the first function.
    pub added: Vec<Line>,
    pub bound: u32,
}

fn spelling(line: &Line) -> Spelling {
    (line.op, line.type_id, line.args.iter().map(|word| word.value).collect())
}

impl Declarations {
    pub fn of(listing: &Listing) -> Self {
        let is_shared = |line: &&Line| {
            matches!(
                line.op,
                Op::Constant
                    | Op::ConstantComposite
                    | Op::ConstantTrue
                    | Op::ConstantNull
                    | Op::Undef
                    | Op::TypeFunction
            )
        };
        let known = listing.lines[..listing.code_start()].iter().filter(is_shared);
        let known = known.map(|line| (spelling(line), line.id)).collect();
        Self { known, added: Vec::new(), bound: listing.header.bound }
    }

    /// The id of a declaration like `line`, which is added if there is none.
    pub fn declare(&mut self, line: Line) -> u32 {
        *self.known.entry(spelling(&line)).or_insert_with(|| {
            let id = self.bound;
            self.bound = id.saturating_add(1);
            self.added.push(Line { id, ..line });
            id
        })
    }

    /// A constant of the numeric type `of`, with these bits.
    pub fn number(&mut self, of: &Line, bits: u64) -> u32 {
        let words = [bits as u32, (bits >> 32) as u32].into_iter().take(of.arg(0).div_ceil(32) as usize);
        self.declare(Line { type_id: of.id, ..Line::new(Op::Constant, words.map(Word::literal)) })
    }

    /// A constant with this value, if `of` is an integer or a float of 32 or 64 bits.
    pub fn scalar(&mut self, of: &Line, value: u8) -> Option<u32> {
        let bits = match (of.op, of.arg(0)) {
            (Op::TypeInt, _) => value.into(),
            (Op::TypeFloat, 32) => f32::from(value).to_bits().into(),
            (Op::TypeFloat, 64) => f64::from(value).to_bits(),
            _ => return None,
        };
        Some(self.number(of, bits))
    }

    /// What stands in for a value of type `of`. A scalar is one, which wipes out less of what is computed from it than
    /// zero does; but an index is zero, which is in bounds. A handle has no constant, and is undefined.
    pub fn stand_in(&mut self, of: &Line, is_index: bool) -> Option<u32> {
        if let Some(number) = self.scalar(of, (!is_index).into()) {
            return Some(number);
        }
        let op = match of.op {
            Op::TypeBool => Op::ConstantTrue,
            Op::TypeFloat | Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct => Op::ConstantNull,
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR => Op::Undef,
            _ => return None,
        };
        Some(self.declare(Line { type_id: of.id, ..Line::new(op, []) }))
    }

    /// Makes a listing of `lines` and what was added.
    pub fn add_to(self, mut lines: Vec<Line>, like: &Listing) -> Listing {
        let at = lines.iter().position(|line| line.op == Op::Function).unwrap_or(lines.len());
        lines.splice(at..at, self.added);
        let mut header = like.header;
        header.bound = self.bound;
        Listing::new(header, lines)
    }
}
