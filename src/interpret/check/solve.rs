//! Looks for a small change to the inputs that gives a term a wanted value, by trying likely numbers on the term alone.

use crate::eval::{Lane, Scalar};
use crate::interpret::execute::{Cell, Decision, Term, Terms};
use crate::interpret::random::Random;

/// How many of a term's cells are changed one at a time.
const MAX_CELLS: usize = 6;
/// How many of the pairs of numbers that meet in a term suggest values.
const MAX_PAIRS: usize = 4;
/// How often several cells are changed at once, where no single one will do.
const JOINT_TRIES: usize = 96;
/// How many changes that work are compared by the earlier decisions that they keep.
const MAX_SOLUTIONS: usize = 24;
const SMALL_INTEGERS: u64 = 5;
const ROUND_FLOATS: [f64; 12] = [0.5, 1.0, 0.0, -1.0, 2.5, -0.25, 0.01, 7.0, 20.0, -20.0, 1e-7, 300.0];

pub type Changes = Vec<(Cell, u64)>;

pub struct Problem<'a> {
    pub term: Term,
    pub accepts: &'a dyn Fn(Lane) -> bool,
    /// Values that are worth giving the term, such as a switch's cases.
    pub targets: &'a [u64],
    /// These should stay as they are, or the run may never come to the term.
    pub earlier: &'a [Decision],
}

pub struct Solver<'s> {
    pub terms: &'s Terms<'s>,
    pub random: &'s mut Random,
    pub is_free: &'s dyn Fn(Cell) -> bool,
    /// The nodes that have been evaluated.
    pub spent: u64,
}

impl Solver<'_> {
    pub fn solve(&mut self, problem: &Problem<'_>) -> Option<Changes> {
        let (mut cells, mut pairs) = self.terms.parts(problem.term);
        cells.retain(|(cell, _)| (self.is_free)(*cell));
        let start = self.random.below(cells.len() as u32) as usize;
        cells.rotate_left(start);
        pairs.truncate(MAX_PAIRS);
        pairs.splice(..0, problem.targets.iter().filter_map(|&target| Some([self.terms.value(problem.term)?, target])));
        let choices: Vec<(Cell, Vec<u64>)> =
            cells.iter().map(|&(cell, value)| (cell, candidates(cell.scalar, value, &pairs, self.random))).collect();

        let mut solutions: Vec<Changes> = Vec::new();
        for (cell, values) in choices.iter().take(MAX_CELLS) {
            let changes = values.iter().map(|&value| [(*cell, value)]);
            let working = changes.filter(|changes| self.works(problem, changes));
            solutions.extend(working.take(MAX_SOLUTIONS / choices.len().min(MAX_CELLS)).map(Vec::from));
        }
        for _ in 0..if solutions.is_empty() && choices.len() > 1 { JOINT_TRIES } else { 0 } {
            let changes = self.joint_change(&choices);
            if self.works(problem, &changes) {
                solutions.push(changes);
            }
        }
        // The earlier of two that do as well has the plainer numbers.
        solutions.into_iter().take(MAX_SOLUTIONS).min_by_key(|changes| self.upsets(problem.earlier, changes))
    }

    fn joint_change(&mut self, choices: &[(Cell, Vec<u64>)]) -> Changes {
        let mut changes = Vec::new();
        for (cell, values) in choices {
            let plainest = &values[..=self.random.below(values.len() as u32) as usize];
            changes
                .extend(self.random.pick(plainest).filter(|_| self.random.below(3) != 0).map(|value| (*cell, value)));
        }
        changes
    }

    fn evaluate(&mut self, term: Term, changes: &[(Cell, u64)]) -> Lane {
        self.spent += self.terms.size(term);
        self.terms.evaluate(term, changes)
    }

    fn works(&mut self, problem: &Problem<'_>, changes: &[(Cell, u64)]) -> bool {
        (problem.accepts)(self.evaluate(problem.term, changes))
    }

    /// How many of the decisions would go another way.
    fn upsets(&mut self, decisions: &[Decision], changes: &[(Cell, u64)]) -> usize {
        let steps = &self.terms.program.steps;
        let is_upset = |decision: &&Decision| {
            let way = |value: u64| steps[decision.step as usize].edge(value).map_or(value, |edge| edge.block.into());
            self.evaluate(decision.term, changes).map(way) != Some(way(decision.value))
        };
        decisions.iter().filter(is_upset).count()
    }
}

/// Values for a cell, plainest first, since a large one may be a count or an index too.
fn candidates(scalar: Scalar, now: u64, pairs: &[[u64; 2]], random: &mut Random) -> Vec<u64> {
    let mut values = match scalar.is_float() {
        true => float_candidates(scalar, now, pairs, random),
        false => integer_candidates(scalar, now, pairs, random),
    };
    values.iter_mut().for_each(|value| *value &= scalar.mask());
    values
}

fn float_candidates(scalar: Scalar, now: u64, pairs: &[[u64; 2]], random: &mut Random) -> Vec<u64> {
    let (now, mut reals) = (scalar.real(now), ROUND_FLOATS.to_vec());
    reals.rotate_left(random.below(3) as usize);
    for [a, b] in pairs.iter().map(|pair| pair.map(|bits| scalar.real(bits))) {
        let gap = b - a;
        reals.extend([now + 1.1 * gap, now - 1.1 * gap, a, b, now + gap, now - gap, now * b / a, now * a / b]);
    }
    reals.extend((0..16).map(|power| random.between(-1.0, 1.0) * f64::from(1 << (power / 2))));
    reals.into_iter().filter(|real| real.is_finite()).map(|real| scalar.nearest(real)).collect()
}

fn integer_candidates(scalar: Scalar, now: u64, pairs: &[[u64; 2]], random: &mut Random) -> Vec<u64> {
    let mut values: Vec<u64> = (0..SMALL_INTEGERS).collect();
    values.rotate_left(random.below(3) as usize);
    for &[a, b] in pairs {
        for near in [b, a, now.wrapping_add(b.wrapping_sub(a)), now.wrapping_add(a.wrapping_sub(b))] {
            values.extend([near, near.wrapping_add(1), near.wrapping_sub(1)]);
        }
    }
    // The cell may hold the bits of a float, or several fields.
    if scalar == Scalar::I32 {
        values.extend(float_candidates(Scalar::F32, now, &pairs[..pairs.len().min(1)], random));
    }
    for shift in 0..scalar.bits() {
        values.push(now ^ 1 << shift);
        values.extend(pairs.iter().take(2).map(|[a, b]| now ^ (a ^ b) << shift));
    }
    values
}
