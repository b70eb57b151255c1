//! The search for a proof of one entry, from the cheapest question to the dearest.

use super::claim::Claim;
use super::replay::Replay;
use super::report::{Arithmetic, Finder, Outcome};
use super::smt::{Answer, Encoding, FALSE, Literal, Query, TRUE, Term, Terms};
use super::translate::{FloatModel, Floats, Freedom, Outside, Subject, translate};
use super::{Prover, TOO_LARGE};
use crate::diagnostic::Diagnostic;
use crate::interpret::{self, CheckSettings, Side, Verdict};

/// The last question gets all the steps, and each before it only this part of them.
const SMALL_SHARE: u32 = 10;

pub struct Attempt<'a> {
    pub prover: &'a Prover<'a>,
    pub settings: &'a CheckSettings,
    pub subjects: [Subject<'a>; 2],
    /// The interpreter has seen BEFORE give a defined result.
    pub was_witnessed: bool,
}

/// The claim in one model of floats.
struct Problem<'t> {
    outside: Outside<'t>,
    claim: Claim,
    /// What all of BEFORE's float operations have.
    freedom: Freedom,
}

/// An `Err` is an outcome that ends the search, and an `Ok` says why this step did not.
type Step<T> = Result<T, Box<Outcome>>;

fn unknown(code: &'static str, message: impl Into<String>) -> Box<Outcome> {
    Box::new(Outcome::Unknown { reason: Diagnostic::error(code, message), module: None })
}

fn gave_up() -> Box<Outcome> {
    unknown("prove.undecided", "the solver gave up; --solver-steps lets it try for longer")
}

impl Attempt<'_> {
    pub fn outcome(&self) -> Outcome {
        let (Ok(outcome) | Err(outcome)) = self.search();
        *outcome
    }

    fn search(&self) -> Step<Box<Outcome>> {
        let (steps, few_steps) = (self.prover.steps, self.prover.steps / SMALL_SHARE);
        // Only a walk of BEFORE shows how free its floats are.
        let freedom = self.problem(&Terms::new(), FloatModel::Ieee { unused: Freedom::all() })?.freedom;
        let allows_reals = freedom.contains(Freedom::REAL_VALUES);
        let unused = if allows_reals { freedom } else { freedom - Freedom::NO_NAN - Freedom::NO_INFINITY };
        let (exact_terms, real_terms) = (Terms::new(), Terms::new());
        let exact = self.problem(&exact_terms, FloatModel::Ieee { unused })?;
        self.try_quickly(&exact, few_steps)?;
        if !allows_reals {
            return self.decide(&exact, Encoding::Defined, steps);
        }
        let real = self.problem(&real_terms, FloatModel::Real)?;
        self.try_quickly(&real, few_steps)?;
        let reason = self.decide(&real, Encoding::Algebraic, few_steps)?;
        // The reals know nothing of a float's bits, or of its conversion to an integer.
        self.decide(&exact, Encoding::Defined, steps)?;
        Ok(reason)
    }

    fn problem<'t>(&self, terms: &'t Terms, model: FloatModel) -> Step<Problem<'t>> {
        let mut outside = Outside::new(Floats { terms, model });
        let mut walk = |side: Side| {
            translate(self.subjects[side as usize], &mut outside)
                .map_err(|reason| Box::new(Outcome::Unknown { reason: *reason, module: Some(side) }))
        };
        let (before, after) = (walk(Side::Before)?, walk(Side::After)?);
        let claim = Claim::new(&mut outside, &before, &after).ok_or_else(|| unknown("prove.unsupported", TOO_LARGE))?;
        Ok(Problem { outside, claim, freedom: before.common_freedom.unwrap_or(Freedom::empty()) })
    }

    fn ask(&self, terms: &Terms, query: Query<'_>) -> Step<Answer> {
        if query.goal == FALSE {
            return Ok(Answer::Impossible);
        }
        let output = (self.prover.solver)(&query.script(terms)).map_err(|how| unknown("prove.solver", how))?;
        Answer::parse(&output, query.observed.len())
            .map_err(|line| unknown("prove.solver", format!("the solver gave no answer, but `{line}`")))
    }

    /// Looks for a proof that does not need to know what the hard operations compute.
    fn try_quickly(&self, problem: &Problem<'_>, steps: u32) -> Step<()> {
        let query = Query { goal: problem.is_broken(), observed: &[], encoding: Encoding::Opaque, steps };
        match self.ask(problem.terms(), query)? {
            Answer::Impossible => Err(self.conclude(problem)?),
            _ => Ok(()),
        }
    }

    fn decide(&self, problem: &Problem<'_>, encoding: Encoding, steps: u32) -> Step<Box<Outcome>> {
        let (words, breaches): (Vec<&str>, Vec<Term>) = problem.claim.breaches.iter().copied().unzip();
        let query = Query { goal: problem.is_broken(), observed: &breaches, encoding, steps };
        let holding = match self.ask(problem.terms(), query)? {
            Answer::Impossible => return Err(self.conclude(problem)?),
            Answer::Undecided => return Ok(gave_up()),
            Answer::Possible(holding) => holding,
        };
        self.replay(problem, query)?;
        let breach = words.into_iter().zip(holding).find(|(_, holds)| *holds == Literal::Bits(1));
        let breach = breach.map_or("differs", |(words, _)| words);
        let aside =
            if problem.outside.floats.is_real() { " over the reals, if only by a constant's rounding" } else { "" };
        let message =
            format!("the solver cannot rule out that AFTER {breach}{aside}, and the interpreter does not see it");
        Ok(unknown("prove.not-replayed", message))
    }

    /// Ends the search if the interpreter, too, sees the modules differ on an input that meets the query.
    fn replay(&self, problem: &Problem<'_>, query: Query<'_>) -> Step<()> {
        let replay = Replay::new(&problem.outside, self.subjects[0]);
        let observed = &replay.observed();
        for condition in replay.conditions() {
            let goal = problem.terms().and(query.goal, condition);
            let Answer::Possible(values) = self.ask(problem.terms(), Query { goal, observed, ..query })? else {
                continue;
            };
            let [before, after] = self.subjects.map(|subject| subject.globals.module);
            let replayed = interpret::check(before, after, &replay.settings(self.settings.clone(), values));
            if let Some(comparison) = replayed.ok().filter(|comparison| comparison.verdict == Verdict::Different) {
                return Err(Box::new(Outcome::Different { comparison, found_by: Finder::Solver }));
            }
        }
        Ok(())
    }

    /// A claim that nothing can break is a proof only if it is about something.
    fn conclude(&self, problem: &Problem<'_>) -> Step<Box<Outcome>> {
        let (terms, is_real) = (problem.terms(), problem.outside.floats.is_real());
        let goal = terms.and(problem.claim.premise, problem.claim.has_result);
        let encoding = if is_real { Encoding::Algebraic } else { Encoding::Defined };
        let proved = Box::new(Outcome::Proved(if is_real { Arithmetic::Reals } else { Arithmetic::Exact }));
        if goal == TRUE {
            return Ok(proved);
        }
        let steps = self.prover.steps / if self.was_witnessed { SMALL_SHARE } else { 1 };
        Ok(match self.ask(terms, Query { goal, observed: &[], encoding, steps })? {
            Answer::Impossible => unknown("prove.vacuous", "BEFORE gives no defined result on any input"),
            Answer::Undecided if !self.was_witnessed => gave_up(),
            _ => proved,
        })
    }
}

impl Problem<'_> {
    fn terms(&self) -> &Terms {
        self.outside.floats.terms
    }

    fn is_broken(&self) -> Term {
        let t = self.terms();
        t.and(self.claim.premise, t.any(self.claim.breaches.iter().map(|(_, breach)| *breach)))
    }
}
