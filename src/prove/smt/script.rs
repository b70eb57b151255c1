//! A question as SMT-LIB text, in z3's dialect.

use std::collections::{BTreeMap, BTreeSet};

use super::terms::{Head, Node, Sort, Store, Term, Terms};

/// With more calls than this of one function, [`Encoding::Algebraic`] would drown in their pairs.
const MAX_SPELT_OUT_CALLS: usize = 64;

/// Reals are printed as decimals. What z3 leaves unspecified of floats is never looked at, and fixing it leaves only
/// bit vectors to solve.
const OPTIONS: &str = "(set-option :pp.decimal true)
(set-option :pp.decimal_precision 50)
(set-option :rewriter.hi_fp_unspecified true)";

/// Polynomials are multiplied out, so that equal ones are plainly equal. Beyond that their products are opaque, since
/// the search that z3 would make among them takes little notice of the limit on steps.
const COMPARE_POLYNOMIALS: &str = "(check-sat-using (then (using-params simplify :som true)
  (using-params smt :arith.solver 2 :arith.nl false)))";

/// Plainer than z3's own way with bit vectors, and on shifts by a variable far quicker.
const BLAST_BITS: &str = "(check-sat-using (then simplify solve-eqs
  (using-params simplify :som true :pull_cheap_ite true :local_ctx true) (if is-qfbv (then bit-blast sat) smt)))";

/// How our functions are put to the solver. Whichever is used, `unsat` holds for the functions as they are defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// No definition is given, which is quick, and enough where both modules call the same functions.
    Opaque,
    Defined,
    /// Each call is a variable, equal to those of calls with equal arguments. z3 decides pure polynomial arithmetic,
    /// but gives up easily once functions are mixed in.
    Algebraic,
}

/// Asks whether `goal` can hold.
#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub goal: Term,
    /// The terms whose values are wanted if it can.
    pub observed: &'q [Term],
    pub encoding: Encoding,
    /// z3's own count of steps, at which it gives up. Unlike time, that is the same on every machine.
    pub steps: u32,
}

struct Printer<'p> {
    store: &'p Store,
    encoding: Encoding,
    /// The calls of each function that the query reaches.
    calls: BTreeMap<usize, Vec<Term>>,
}

impl Query<'_> {
    pub fn script(&self, terms: &Terms) -> String {
        let store = &*terms.store.borrow();
        let reached = reached(store, self.observed.iter().copied().chain([self.goal]).collect());
        let mut printer = Printer { store, encoding: self.encoding, calls: BTreeMap::new() };
        for &term in &reached {
            if let Head::Call(function) = printer.node(term).head {
                printer.calls.entry(function).or_default().push(term);
            }
        }
        let mut lines = vec![format!("(set-option :rlimit {})", self.steps)];
        lines.push(OPTIONS.into());
        lines.extend(printer.calls.iter().filter_map(|(&function, calls)| printer.declaration(function, calls[0])));
        let (variables, bound): (Vec<Term>, Vec<Term>) = reached.iter().partition(|&&term| printer.is_variable(term));
        lines.extend(variables.iter().map(|&term| format!("(declare-const {} {})", name(term), printer.sort(term))));
        let observed = self.observed.iter().enumerate();
        lines.extend(observed.clone().map(|(at, &term)| format!("(declare-const o{at} {})", printer.sort(term))));

        // z3 takes time quadratic in a chain of definitions, and linear in a chain of lets.
        lines.push("(assert".into());
        lines.extend(bound.iter().map(|&term| format!("(let (({} {}))", name(term), printer.expression(term))));
        lines.push(format!("(and true {}", name(self.goal)));
        lines.extend(reached.iter().filter_map(|term| store.facts.get(term)).flatten().map(|&fact| name(fact)));
        lines.extend(printer.calls.iter().flat_map(|(&function, calls)| printer.laws(function, calls)));
        lines.extend(observed.map(|(at, &term)| format!("(= o{at} {})", name(term))));
        lines.push(")".repeat(bound.len() + 2));

        lines.push(printer.command(&reached).into());
        lines.extend((0..self.observed.len()).map(|at| format!("(get-value (o{at}))")));
        lines.join("\n") + "\n"
    }
}

/// The terms, their arguments and their facts, with arguments first.
fn reached(store: &Store, mut pending: Vec<Term>) -> BTreeSet<Term> {
    let mut reached = BTreeSet::new();
    while let Some(term) = pending.pop() {
        if reached.insert(term) {
            pending.extend(&store.nodes[term.0 as usize].args);
            pending.extend(store.facts.get(&term).into_iter().flatten());
        }
    }
    reached
}

fn name(term: Term) -> String {
    format!("t{}", term.0)
}

fn names(terms: &[Term]) -> String {
    terms.iter().map(|&term| name(term)).collect::<Vec<_>>().join(" ")
}

/// Every double has a finite decimal expansion.
fn decimal(value: f64) -> String {
    let digits = format!("{:.1075}", value.abs());
    let exact = format!("{}0", digits.trim_end_matches('0'));
    if value < 0.0 { format!("(- {exact})") } else { exact }
}

impl Printer<'_> {
    fn node(&self, term: Term) -> &Node {
        &self.store.nodes[term.0 as usize]
    }

    fn sort(&self, term: Term) -> String {
        match self.node(term).sort {
            Sort::Bool => "Bool".into(),
            Sort::Bits(width) => format!("(_ BitVec {width})"),
            Sort::Real => "Real".into(),
        }
    }

    fn definition(&self, function: usize) -> Option<&str> {
        self.store.functions[function].definition.as_deref().filter(|_| self.encoding != Encoding::Opaque)
    }

    fn is_spelt_out(&self, function: usize) -> bool {
        self.encoding == Encoding::Algebraic
            && self.definition(function).is_none()
            && self.calls[&function].len() <= MAX_SPELT_OUT_CALLS
    }

    fn is_variable(&self, term: Term) -> bool {
        match self.node(term).head {
            Head::Variable(_) => true,
            Head::Call(function) => self.is_spelt_out(function),
            _ => false,
        }
    }

    fn declaration(&self, function: usize, call: Term) -> Option<String> {
        let (name, result) = (&self.store.functions[function].name, self.sort(call));
        let sorts = self.node(call).args.iter().map(|&arg| self.sort(arg));
        match self.definition(function) {
            _ if self.is_spelt_out(function) => None,
            Some(body) => {
                let parameters: String = sorts.enumerate().map(|(at, sort)| format!("(p{at} {sort})")).collect();
                Some(format!("(define-fun |{name}| ({parameters}) {result} {body})"))
            }
            None => Some(format!("(declare-fun |{name}| ({}) {result})", sorts.collect::<Vec<_>>().join(" "))),
        }
    }

    fn expression(&self, term: Term) -> String {
        let Node { head, sort, ref args } = *self.node(term);
        let operator = match (head, sort) {
            (Head::Constant(truth), Sort::Bool) => return (truth != 0).to_string(),
            (Head::Constant(bits), Sort::Bits(width)) => return format!("(_ bv{bits} {width})"),
            (Head::Constant(bits), Sort::Real) => return decimal(f64::from_bits(bits)),
            (Head::Variable(_), _) => return name(term),
            (Head::Builtin(operator), _) => operator.into(),
            (Head::Extract { high, low }, _) => format!("(_ extract {high} {low})"),
            (Head::Extend { by, signed }, _) => format!("(_ {}_extend {by})", if signed { "sign" } else { "zero" }),
            (Head::Call(function), _) => format!("|{}|", self.store.functions[function].name),
        };
        format!("({operator} {})", names(args))
    }

    /// What the solver must be told of a function whose definition it does not get.
    fn laws(&self, function: usize, calls: &[Term]) -> Vec<String> {
        let (about, mut laws) = (&self.store.functions[function], Vec::new());
        for (at, &call) in calls.iter().enumerate() {
            let mut args = self.node(call).args.clone();
            if self.is_spelt_out(function) {
                for &earlier in &calls[..at] {
                    let pairs = args.iter().zip(&self.node(earlier).args);
                    let alike: String = pairs.map(|(&a, &b)| format!(" (= {})", names(&[a, b]))).collect();
                    laws.push(format!("(=> (and true{alike}) (= {}))", names(&[call, earlier])));
                }
            } else if about.commutes && self.definition(function).is_none() {
                args.swap(0, 1);
                laws.push(format!("(= {} (|{}| {}))", name(call), about.name, names(&args)));
            }
        }
        laws
    }

    fn command(&self, reached: &BTreeSet<Term>) -> &'static str {
        let has_reals = reached.iter().any(|&term| self.node(term).sort == Sort::Real);
        match self.encoding {
            Encoding::Opaque if has_reals => COMPARE_POLYNOMIALS,
            Encoding::Opaque => BLAST_BITS,
            Encoding::Defined => "(check-sat-using (then simplify fpa2bv simplify default))",
            Encoding::Algebraic => "(check-sat)",
        }
    }
}
