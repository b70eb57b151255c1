//! Brings each instruction to the rules that can match it.
//!
//! An instruction meets only the rules that start from its operation and see one of its operands' operations. That
//! test is one `and` of two bit sets, and turns away most instructions before anything else is known of them.

use std::sync::LazyLock;

use super::noise::Noise;
use super::operation::mirrored;
use super::site::Site;
use super::{ALONE, FAMILIES, Rule, SAME, Stage, Uses, ZERO, ext, fold};
use crate::analysis::{FloatRules, Portability};
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Ids, Module, Remarks};

/// How many rules may fire for one instruction and those made from it, which keeps the work linear.
const FIRINGS_PER_INSTRUCTION: usize = 32;
/// The core opcodes that have rules lie below this.
const CORE_SLOTS: u16 = 416;
const SLOTS: usize = (CORE_SLOTS + ext::COUNT) as usize;
/// A rule sees no operand past this many.
const MAX_OPERANDS: usize = 16;

/// Operations without rules may share `OpNop`'s slot.
#[inline]
const fn slot(op: Op) -> usize {
    (match op.0 {
        ..CORE_SLOTS => op.0,
        number if number.wrapping_sub(ext::FIRST) < ext::COUNT => number - ext::FIRST + CORE_SLOTS,
        _ => 0,
    }) as usize
}

/// A set of things that a rule [sees](Rule::sees). Two may share a bit, which only makes for a vain attempt.
type Sights = u64;

const SEES_CONSTANT: Sights = 1;
const SEES_ZERO: Sights = 1 << 1;
const SEES_SAME: Sights = 1 << 2;
const SEES_ALONE: Sights = 1 << 3;
const SEES_UNDEFINED: Sights = 1 << 4;
/// An operation that no rule names.
const SEES_OTHER: Sights = 1 << 5;
const FIRST_OPERATION_BIT: u32 = 6;
/// Operands that show nothing but these are all known.
const FOLDABLE: Sights = SEES_OTHER - 1;

/// The rules of one operation.
#[derive(Clone, Default)]
struct Row {
    seen_by_any: Sights,
    rules: Vec<(Sights, &'static Rule)>,
}

struct Tables {
    /// What an operand shows of itself, by its operation's slot.
    shown: [Sights; SLOTS],
    /// By stage, then by slot.
    rows: [Vec<Row>; 3],
}

static TABLES: LazyLock<Tables> = LazyLock::new(Tables::new);

impl Tables {
    fn new() -> Self {
        let mut tables =
            Self { shown: [SEES_OTHER; SLOTS], rows: std::array::from_fn(|_| vec![Row::default(); SLOTS]) };
        for op in [Op::Constant, Op::ConstantTrue, Op::ConstantFalse, Op::ConstantNull, Op::ConstantComposite] {
            tables.shown[slot(op)] = SEES_CONSTANT;
        }
        // OpConstantCompositeReplicateEXT lies among the operations without a slot of their own.
        tables.shown[0] = SEES_CONSTANT;
        tables.shown[slot(Op::Undef)] = SEES_UNDEFINED;
        let mut bits = (FIRST_OPERATION_BIT..Sights::BITS).cycle();
        for (stage, rule) in FAMILIES.iter().flat_map(|&(stage, rules)| rules.iter().map(move |rule| (stage, rule))) {
            let mut sights = if rule.sees.is_empty() { Sights::MAX } else { 0 };
            for &op in rule.sees {
                sights |= match (op, &mut tables.shown[slot(op)]) {
                    (ZERO, _) => SEES_ZERO,
                    (SAME, _) => SEES_SAME,
                    (ALONE, _) => SEES_ALONE,
                    (_, shown) => {
                        if *shown == SEES_OTHER {
                            *shown = 1 << bits.next().unwrap_or(0);
                        }
                        *shown
                    }
                };
            }
            let rows = &mut tables.rows[stage as usize];
            for &op in rule.on {
                rows[slot(op)].rules.push((sights, rule));
                [op].into_iter().chain(mirrored(op)).for_each(|op| rows[slot(op)].seen_by_any |= sights);
            }
        }
        tables
    }
}

/// An instruction that some rule may match.
#[derive(Clone, Copy)]
struct Candidate {
    op: Op,
    sights: Sights,
    may_fold: bool,
}

/// The tables of one stage.
#[derive(Clone, Copy)]
struct Sieve {
    shown: &'static [Sights; SLOTS],
    rows: &'static [Row],
    folds: bool,
}

impl Sieve {
    fn new(stage: Stage) -> Self {
        let tables = &*TABLES;
        Self { shown: &tables.shown, rows: &tables.rows[stage as usize], folds: stage == Stage::Simplify }
    }

    #[inline(always)]
    fn candidate(self, m: &Module, id: Id) -> Option<Candidate> {
        if matches!(m.op(id), Op::Load | Op::Store | Op::Phi | Op::Branch | Op::BranchConditional) {
            return None;
        }
        let op = ext::operation_of(m, id);
        let wanted = self.rows[slot(op)].seen_by_any;
        if wanted == 0 && !self.folds {
            return None;
        }
        let sights = self.sights(m, id, wanted & SEES_ZERO != 0);
        let may_fold = self.folds && sights & !FOLDABLE == 0;
        (may_fold || sights & wanted != 0).then_some(Candidate { op, sights, may_fold })
    }

    #[inline(always)]
    fn sights(self, m: &Module, id: Id, wants_zero: bool) -> Sights {
        let (mut sights, mut previous) = (if m.operand_count(id) == 1 { SEES_ALONE } else { 0 }, Id::NONE);
        let first = if m.op(id) == Op::ExtInst { 2 } else { 0 };
        for arg in m.run_of_ids(id, first..MAX_OPERANDS) {
            let shown = if arg == previous { SEES_SAME } else { self.shown[slot(ext::operation_of(m, arg))] };
            sights |= shown;
            if shown == SEES_CONSTANT && wants_zero && starts_with_zero(m, arg) {
                sights |= SEES_ZERO;
            }
            previous = arg;
        }
        sights
    }
}

/// Whether a constant's first lane may be 0 or -0.0, by a glance at its first word.
fn starts_with_zero(m: &Module, constant: Id) -> bool {
    let lane = m.first_part(constant).some().unwrap_or(constant);
    matches!(m.lit(lane, 0), 0 | 0x8000 | 0x8000_0000)
}

/// Its buffers serve every function and stage.
#[derive(Default)]
pub struct Engine {
    pub is_for_speed: bool,
    uses: Uses,
    noise: Noise,
    order: Vec<Id>,
}

impl Engine {
    /// What feeds the position is swept first, as if nothing else used it, so that no other code bears on its rounding.
    pub fn run(
        &mut self,
        stage: Stage,
        m: &mut Module,
        func: Func,
        floats: &mut FloatRules,
        portability: &Portability,
        remarks: &mut Remarks,
    ) {
        let has_position = floats.position().contains(m.function(func).def);
        for is_position in has_position.then_some(true).into_iter().chain([false]) {
            let sieve = Sieve::new(stage);
            if self.list(sieve, m, func, floats, is_position) {
                if stage == Stage::Vectorize {
                    self.order.reverse();
                }
                self.sweep(sieve, m, floats, portability, remarks);
            }
        }
    }

    /// Counts uses and lists what to visit, unless no rule can match.
    fn list(&mut self, sieve: Sieve, m: &Module, func: Func, floats: &FloatRules, is_position: bool) -> bool {
        let position = floats.position();
        let is_visited = |id: Id| position.contains(id) == is_position;
        self.order.clear();
        self.order.reserve(m.id_limit().min(1024));
        for id in m.instructions(func) {
            if !is_position || position.contains(id) {
                self.order.push(id);
            }
        }
        let Some(start) = self.order.iter().position(|&id| is_visited(id) && sieve.candidate(m, id).is_some()) else {
            return false;
        };
        self.uses.count(m, func, &self.order);
        self.uses.ignore_blocks_of(m, is_position.then_some(func));
        self.noise.start(func);
        self.order.drain(..start);
        if !is_position && !position.is_empty() {
            self.order.retain(|&id| is_visited(id));
        }
        true
    }

    /// Definitions come before their uses, so a rule sees operands that are already simplified.
    fn sweep(
        &mut self,
        sieve: Sieve,
        m: &mut Module,
        floats: &mut FloatRules,
        portability: &Portability,
        remarks: &mut Remarks,
    ) {
        let mut site = Site::new(m, floats, portability, remarks, &mut self.uses, &mut self.noise);
        site.is_for_speed = self.is_for_speed;
        let mut pending = Ids::new();
        for &first in &self.order {
            let (mut id, mut firings) = (first, 0);
            loop {
                if sieve.candidate(site.m, id).is_some_and(|found| visit(&mut site, sieve.rows, id, found)) {
                    firings += 1;
                    pending.push(id);
                    pending.extend(site.made.drain(..).rev());
                    if firings == FIRINGS_PER_INSTRUCTION {
                        pending.clear();
                    }
                } else if firings == 0 {
                    break;
                }
                let Some(next) = pending.pop() else { break };
                id = next;
            }
        }
    }
}

/// Returns whether a rule fired.
fn visit(site: &mut Site, table: &[Row], id: Id, Candidate { op, sights, may_fold }: Candidate) -> bool {
    if site.uses(id) == 0 || site.m.has(id, Flags::OPAQUE | Flags::PINNED | Flags::UNKNOWN_DECORATION) {
        return false;
    }
    site.enter(id, op);
    if may_fold && site.attempt(&fold::RULES[0]) {
        return true;
    }
    if !site.has_ordinary_type() {
        return false;
    }
    let rules = |op| table[slot(op)].rules.iter().filter(|row| row.0 & sights != 0).map(|row| row.1);
    match mirrored(op) {
        Some(mirror) if mirror == op => rules(op).any(|rule| {
            site.attempt(rule) || {
                site.exchange(op);
                let fired = site.attempt(rule);
                site.exchange(op);
                fired
            }
        }),
        mirror => {
            rules(op).any(|rule| site.attempt(rule))
                || mirror.is_some_and(|mirror| {
                    site.exchange(mirror);
                    rules(mirror).any(|rule| site.attempt(rule))
                })
        }
    }
}
