//! Brings each instruction to its own rules.

use std::sync::LazyLock;

use super::operation::mirrored;
use super::site::{Fired, Site};
use super::{FAMILIES, Rule, Stage, Uses, ext, fold};
use crate::analysis::FloatRules;
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Ids, Module, Remarks};

/// How many rules may fire for one instruction and those made from it, which keeps the work linear.
const FIRINGS_PER_INSTRUCTION: usize = 32;
/// The core opcodes that have rules lie below this.
const CORE_SLOTS: u16 = 416;

type Table = Vec<Vec<&'static Rule>>;

/// The rules of each operation, at each stage.
static TABLES: LazyLock<[Table; 3]> = LazyLock::new(|| [Stage::Simplify, Stage::Vectorize, Stage::Fuse].map(table));

fn table(stage: Stage) -> Table {
    let mut table = vec![Vec::new(); usize::from(CORE_SLOTS + ext::COUNT)];
    for rule in FAMILIES.iter().filter(|family| family.0 == stage).flat_map(|family| family.1) {
        rule.on.iter().for_each(|&op| table[slot(op)].push(rule));
    }
    table
}

/// Operations without rules may share `OpNop`'s slot.
#[inline]
fn slot(op: Op) -> usize {
    usize::from(match op.0 {
        ..CORE_SLOTS => op.0,
        number if number.wrapping_sub(ext::FIRST) < ext::COUNT => number - ext::FIRST + CORE_SLOTS,
        _ => 0,
    })
}

pub struct Engine {
    stage: Stage,
    uses: Uses,
    order: Vec<Id>,
}

impl Engine {
    pub fn new(stage: Stage) -> Self {
        Self { stage, uses: Uses::default(), order: Vec::new() }
    }

    /// One sweep. Definitions come before their uses, so a rule sees operands that are already simplified.
    pub fn run(&mut self, m: &mut Module, func: Func, floats: &FloatRules, remarks: &mut Remarks) {
        self.uses.count(m, func, &mut self.order);
        if self.stage == Stage::Vectorize {
            self.order.reverse();
        }
        let table = &TABLES[self.stage as usize];
        let mut site = Site::new(m, floats, remarks, &mut self.uses);
        let mut pending = Ids::new();
        for &first in &self.order {
            if !visit(&mut site, table, first) {
                continue;
            }
            pending.clear();
            pending.push(first);
            let mut firings = 1;
            while let Some(id) = {
                pending.extend(site.made.drain(..).rev());
                pending.pop().filter(|_| firings < FIRINGS_PER_INSTRUCTION)
            } {
                if visit(&mut site, table, id) {
                    firings += 1;
                    pending.push(id);
                }
            }
        }
    }
}

/// Returns whether a rule fired.
#[inline]
fn visit(site: &mut Site, table: &Table, id: Id) -> bool {
    let m = &*site.m;
    let op = ext::operation_of(m, id);
    let (rules, may_fold) = (&table[slot(op)], fold::may_fold(m, id));
    if (rules.is_empty() && !may_fold) || site.uses(id) == 0 || m.has(id, Flags::OPAQUE | Flags::PINNED) {
        return false;
    }
    site.enter(id, op);
    if may_fold && site.attempt(&fold::RULES[0]).is_some() {
        return true;
    }
    site.has_ordinary_type() && apply_first(site, table, rules).is_some()
}

fn apply_first(site: &mut Site, table: &Table, rules: &[&'static Rule]) -> Option<Fired> {
    let op = site.op;
    let Some(mirror) = mirrored(op) else { return rules.iter().find_map(|rule| site.attempt(rule)) };
    if mirror == op {
        return rules.iter().find_map(|rule| {
            site.attempt(rule).or_else(|| {
                site.exchange(op);
                let fired = site.attempt(rule);
                site.exchange(op);
                fired
            })
        });
    }
    rules.iter().find_map(|rule| site.attempt(rule)).or_else(|| {
        site.exchange(mirror);
        table[slot(mirror)].iter().find_map(|rule| site.attempt(rule))
    })
}
