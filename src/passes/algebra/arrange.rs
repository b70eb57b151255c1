//! Looks for the cheapest arrangement of a formula: constants, loop invariants and scalars are gathered before they
//! meet the rest, common factors are pulled out, and two divisors become one. It recurses on the formula's depth,
//! which its maker has limited.

use smallvec::SmallVec;

use super::formula::{Form, Formula, Formulas, Rank};

type Factors = SmallVec<[Formula; 4]>;

#[derive(Clone)]
struct Term {
    is_negated: bool,
    factors: Factors,
}

pub struct Arranger<'a> {
    pub formulas: &'a mut Formulas,
}

impl Arranger<'_> {
    pub fn arrange(&mut self, formula: Formula) -> Formula {
        let found = match self.formulas.form(formula) {
            Form::Value(_) | Form::One => return formula,
            Form::Reciprocal(x) => {
                let x = self.arrange(x);
                self.formulas.reciprocal(x)
            }
            Form::Sum(x, y) if self.formulas.is_delicate(formula) => {
                let (x, y) = (self.arrange(x), self.arrange(y));
                self.formulas.sum(x, y)
            }
            Form::Product(x, y) if self.formulas.is_delicate(formula) => {
                let (x, y) = (self.arrange(x), self.arrange(y));
                self.formulas.product(x, y)
            }
            _ if self.formulas.is_delicate(formula) => return formula,
            _ => {
                let mut terms = Vec::new();
                self.collect_terms(formula, false, &mut terms);
                self.factored(terms)
            }
        };
        self.formulas.cheaper(formula, found)
    }

    fn collect_terms(&mut self, formula: Formula, is_negated: bool, terms: &mut Vec<Term>) {
        match self.formulas.form(formula) {
            Form::Sum(x, y) if !self.formulas.is_delicate(formula) => {
                [x, y].into_iter().for_each(|part| self.collect_terms(part, is_negated, terms));
            }
            Form::Negation(x) => self.collect_terms(x, !is_negated, terms),
            _ => {
                let mut term = Term { is_negated, factors: Factors::new() };
                self.collect_factors(formula, &mut term);
                terms.push(term);
            }
        }
    }

    fn collect_factors(&mut self, formula: Formula, term: &mut Term) {
        match self.formulas.form(formula) {
            Form::Product(x, y) if !self.formulas.is_delicate(formula) => {
                [x, y].into_iter().for_each(|part| self.collect_factors(part, term));
            }
            Form::Negation(x) => {
                term.is_negated ^= true;
                self.collect_factors(x, term);
            }
            _ => term.factors.push(self.arrange(formula)),
        }
    }

    /// The sum of the terms, after pulling out the factor that saves most for as long as one saves anything.
    fn factored(&mut self, mut terms: Vec<Term>) -> Formula {
        let mut best = self.sum(&terms);
        loop {
            let mut chosen = None;
            for factor in repeated_factors(&terms) {
                let pulled = self.pull_out(&terms, factor, Self::sum_of_all);
                let tried = self.sum(&pulled);
                if self.formulas.cheaper(best, tried) == tried {
                    (best, chosen) = (tried, Some(factor));
                }
            }
            let Some(factor) = chosen else { return best };
            terms = self.pull_out(&terms, factor, Self::factored);
            let thorough = self.sum(&terms);
            best = self.formulas.cheaper(best, thorough);
        }
    }

    /// Makes one term of those that have `factor`, with all that they have in common outside.
    fn pull_out(&mut self, terms: &[Term], factor: Formula, add_up: fn(&mut Self, Vec<Term>) -> Formula) -> Vec<Term> {
        let (mut inside, mut rest): (Vec<_>, Vec<_>) =
            terms.iter().cloned().partition(|it| it.factors.contains(&factor));
        let mut factors = Factors::new();
        for candidate in inside[0].factors.clone() {
            let places: Option<SmallVec<[usize; 8]>> =
                inside.iter().map(|term| term.factors.iter().position(|&own| own == candidate)).collect();
            if let Some(places) = places {
                inside.iter_mut().zip(places).for_each(|(term, place)| _ = term.factors.remove(place));
                factors.push(candidate);
            }
        }
        factors.push(add_up(self, inside));
        rest.push(Term { is_negated: false, factors });
        rest
    }

    fn sum_of_all(&mut self, terms: Vec<Term>) -> Formula {
        self.sum(&terms)
    }

    fn sum(&mut self, terms: &[Term]) -> Formula {
        let mut parts: Factors = terms.iter().map(|term| self.product(term)).collect();
        // Only the first part of a sum has nothing to fuse with.
        parts.sort_by_key(|&part| self.formulas.is_product(part));
        self.gather(parts, Formulas::sum)
    }

    fn product(&mut self, term: &Term) -> Formula {
        let mut parts = Factors::new();
        let mut lone_divisor: Option<(usize, Formula)> = None;
        for &factor in &term.factors {
            let Form::Reciprocal(divisor) = self.formulas.form(factor) else {
                parts.push(factor);
                continue;
            };
            let is_alike =
                |&mut (_, other): &mut (usize, Formula)| self.formulas.rank(other) == self.formulas.rank(divisor);
            if let Some((at, other)) = lone_divisor.take_if(is_alike) {
                let both = self.formulas.product(other, divisor);
                parts[at] = self.formulas.reciprocal(both);
            } else {
                lone_divisor = Some((parts.len(), divisor));
                parts.push(factor);
            }
        }
        let product = if parts.is_empty() { self.formulas.one() } else { self.gather(parts, Formulas::product) };
        if term.is_negated { self.formulas.negation(product) } else { product }
    }

    /// Combines parts by rising rank. Both levels and lanes may be the first thing to go by.
    fn gather(&mut self, mut parts: Factors, combine: fn(&mut Formulas, Formula, Formula) -> Formula) -> Formula {
        let orders: [fn(Rank) -> (u8, u8); 2] = [|rank| (rank.level, rank.lanes), |rank| (rank.lanes, rank.level)];
        let [first, second] = orders.map(|order| {
            parts.sort_by_key(|&part| order(self.formulas.rank(part)));
            chain(self.formulas, &parts, combine)
        });
        self.formulas.cheaper(first, second)
    }
}

/// A run of one rank is combined by itself first, if what came before it would raise its rank.
fn chain(
    formulas: &mut Formulas,
    parts: &[Formula],
    combine: fn(&mut Formulas, Formula, Formula) -> Formula,
) -> Formula {
    let (mut whole, mut rest) = (parts[0], &parts[1..]);
    while let Some(&next) = rest.first() {
        let rank = formulas.rank(next);
        let is_raised = formulas.rank(whole).join(rank) != rank;
        let length = if is_raised { rest.iter().take_while(|&&part| formulas.rank(part) == rank).count() } else { 1 };
        let run = rest[1..length].iter().fold(next, |run, &part| combine(formulas, run, part));
        (whole, rest) = (combine(formulas, whole, run), &rest[length..]);
    }
    whole
}

/// Those that two terms have, in the order of the terms.
fn repeated_factors(terms: &[Term]) -> Factors {
    let mut repeated = Factors::new();
    for (index, term) in terms.iter().enumerate() {
        for factor in &term.factors {
            if !repeated.contains(factor) && terms[index + 1..].iter().any(|later| later.factors.contains(factor)) {
                repeated.push(*factor);
            }
        }
    }
    repeated
}
