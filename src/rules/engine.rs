//! Brings each instruction to the rules that can match it.
//!
//! An instruction meets only the rules that start from its operation and see one of its operands' operations. That
//! test is one `and` of two bit sets, and turns away most instructions before anything else is known of them.

use std::sync::LazyLock;

use super::noise::Noise;
use super::operation::mirrored;
use super::site::Site;
use super::{ALONE, CONSTANT, FAMILIES, Rule, SAME, Stage, Uses, ZERO, ext, fold};
use crate::analysis::FloatRules;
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
type Sights = u128;

#[inline]
const fn sight(op: Op) -> Sights {
    1 << match op {
        CONSTANT => 0,
        ZERO => 1,
        SAME => 2,
        ALONE => 3,
        _ => 4 + slot(op) % (Sights::BITS as usize - 4),
    }
}

/// The rules of one operation.
#[derive(Clone, Default)]
struct Row {
    seen_by_any: Sights,
    rules: Vec<(Sights, &'static Rule)>,
}

static TABLES: LazyLock<[Vec<Row>; 3]> = LazyLock::new(|| [Stage::Simplify, Stage::Vectorize, Stage::Fuse].map(table));

fn table(stage: Stage) -> Vec<Row> {
    let mut table = vec![Row::default(); SLOTS];
    for rule in FAMILIES.iter().filter(|family| family.0 == stage).flat_map(|family| family.1) {
        let sights = rule.sees.iter().map(|&op| sight(op)).reduce(|all, one| all | one).unwrap_or(Sights::MAX);
        for &op in rule.on {
            table[slot(op)].rules.push((sights, rule));
            [op].into_iter().chain(mirrored(op)).for_each(|op| table[slot(op)].seen_by_any |= sights);
        }
    }
    table
}

/// An instruction that some rule may match.
#[derive(Clone, Copy)]
struct Candidate {
    op: Op,
    sights: Sights,
    may_fold: bool,
}

pub struct Engine {
    stage: Stage,
    table: &'static [Row],
    uses: Uses,
    noise: Noise,
    order: Vec<Id>,
}

impl Engine {
    pub fn new(stage: Stage) -> Self {
        Self { stage, table: &TABLES[stage as usize], uses: Uses::default(), noise: Noise::default(), order: Vec::new() }
    }

    /// One sweep. Definitions come before their uses, so a rule sees operands that are already simplified.
    pub fn run(&mut self, m: &mut Module, func: Func, floats: &FloatRules, remarks: &mut Remarks) {
        let (table, folds) = (self.table, self.stage == Stage::Simplify);
        self.order.clear();
        m.function(func).blocks.iter().for_each(|&block| self.order.extend(m.body(block)));
        let Some(start) = self.order.iter().position(|&id| candidate(m, table, folds, id).is_some()) else { return };
        // A rule looks back from its instruction, so the uses of all that comes before it count too.
        self.uses.count(m, &self.order);
        self.noise.start(func);
        let order = &mut self.order[start..];
        if self.stage == Stage::Vectorize {
            order.reverse();
        }
        let mut site = Site::new(m, floats, remarks, &mut self.uses, &mut self.noise);
        let mut pending = Ids::new();
        for &first in &*order {
            let (mut id, mut firings) = (first, 0);
            loop {
                if candidate(site.m, table, folds, id).is_some_and(|found| visit(&mut site, table, id, found)) {
                    firings += 1;
                    pending.push(id);
                    pending.extend(site.made.drain(..).rev());
                }
                if firings == FIRINGS_PER_INSTRUCTION {
                    pending.clear();
                }
                let Some(next) = pending.pop() else { break };
                id = next;
            }
        }
    }
}

#[inline(always)]
fn candidate(m: &Module, table: &[Row], folds: bool, id: Id) -> Option<Candidate> {
    let op = ext::operation_of(m, id);
    let (wanted, may_fold) = (table[slot(op)].seen_by_any, folds && fold::may_fold(m, id));
    let sights = if wanted == 0 { 0 } else { sights(m, id) };
    (may_fold || sights & wanted != 0).then_some(Candidate { op, sights, may_fold })
}

fn sights(m: &Module, id: Id) -> Sights {
    let (mut sights, mut previous) = (0, Id::NONE);
    let first = if m.op(id) == Op::ExtInst { 2 } else { 0 };
    for index in first..m.operand_count(id).min(MAX_OPERANDS) {
        let Some(arg) = m.arg(id, index).some() else { break };
        sights |= match ext::operation_of(m, arg) {
            _ if arg == previous => sight(SAME),
            _ if m.is_constant(arg) => sight(CONSTANT) | if starts_with_zero(m, arg) { sight(ZERO) } else { 0 },
            op => sight(op),
        };
        previous = arg;
    }
    sights | if m.operand_count(id) == 1 { sight(ALONE) } else { 0 }
}

/// Whether a constant's first lane may be 0 or -0.0, by a glance at its first word.
#[inline]
fn starts_with_zero(m: &Module, constant: Id) -> bool {
    let lane = m.arg(constant, 0).some().unwrap_or(constant);
    matches!(m.lit(lane, 0), 0 | 0x8000 | 0x8000_0000)
}

/// Returns whether a rule fired.
fn visit(site: &mut Site, table: &[Row], id: Id, Candidate { op, sights, may_fold }: Candidate) -> bool {
    if site.uses(id) == 0 || site.m.has(id, Flags::OPAQUE | Flags::PINNED) {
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
