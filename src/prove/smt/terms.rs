//! Terms, each built once, so that what two modules compute alike is the same term.
//!
//! Only logic and equality are simplified here. Arithmetic is left to the solver, so that a proof does not rest on
//! identities of the kind that it is meant to check.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A term is greater than its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(super) u32);

pub const FALSE: Term = Term(0);
pub const TRUE: Term = Term(1);

/// How far up a chain of conjunctions [`Terms::implies`] looks.
const IMPLICATION_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Bits(u32),
    Real,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Head {
    /// A truth value, some bits, or the bits of the double that a real equals.
    Constant(u64),
    Variable(u32),
    Builtin(&'static str),
    Extract {
        high: u32,
        low: u32,
    },
    Extend {
        by: u32,
        signed: bool,
    },
    /// An index into the functions.
    Call(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub head: Head,
    pub sort: Sort,
    pub args: SmallVec<[Term; 3]>,
}

/// A function of ours. Its name must determine the rest, and the sorts of its arguments.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Sort,
    /// In SMT-LIB, over `p0`, `p1` and so on. Without one, the solver knows only that it is a function.
    pub definition: Option<String>,
    /// Its first two arguments may be exchanged.
    pub commutes: bool,
}

impl Function {
    pub fn opaque(name: String, result: Sort) -> Self {
        Self { name, result, definition: None, commutes: false }
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub nodes: Vec<Node>,
    pub functions: Vec<Function>,
    /// What is assumed wherever a term occurs.
    pub facts: FxHashMap<Term, Vec<Term>>,
    known: FxHashMap<Node, Term>,
    function_numbers: FxHashMap<String, usize>,
}

/// Its methods take `&self`, so that calls nest as the formula does.
pub struct Terms {
    pub(super) store: RefCell<Store>,
    work: Cell<u64>,
}

impl Terms {
    pub fn new() -> Self {
        let terms = Self { store: RefCell::default(), work: Cell::new(0) };
        terms.make(Head::Constant(0), Sort::Bool, &[]);
        terms.make(Head::Constant(1), Sort::Bool, &[]);
        terms
    }

    fn make(&self, head: Head, sort: Sort, args: &[Term]) -> Term {
        self.charge(1);
        let Store { nodes, known, .. } = &mut *self.store.borrow_mut();
        *known.entry(Node { head, sort, args: args.into() }).or_insert_with_key(|node| {
            nodes.push(node.clone());
            Term(nodes.len() as u32 - 1)
        })
    }

    fn node(&self, term: Term) -> Node {
        self.store.borrow().nodes[term.0 as usize].clone()
    }

    /// Counts work that is done on the way to a formula.
    pub fn charge(&self, steps: u64) {
        self.work.set(self.work.get() + steps);
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    /// Zero unless it is a bit vector.
    pub fn width(&self, term: Term) -> u32 {
        if let Sort::Bits(width) = self.sort(term) { width } else { 0 }
    }

    /// A constant's bits; for a real, those of a double.
    pub fn value(&self, term: Term) -> Option<u64> {
        if let Head::Constant(bits) = self.node(term).head { Some(bits) } else { None }
    }

    pub fn variable(&self, sort: Sort) -> Term {
        let number = self.store.borrow().nodes.len() as u32;
        self.make(Head::Variable(number), sort, &[])
    }

    pub fn truth(&self, holds: bool) -> Term {
        if holds { TRUE } else { FALSE }
    }

    /// The low `width` bits of `value`.
    pub fn bits(&self, width: u32, value: u64) -> Term {
        self.make(Head::Constant(value & u64::MAX >> 64u32.saturating_sub(width)), Sort::Bits(width), &[])
    }

    /// `value` must be finite.
    pub fn real(&self, value: f64) -> Term {
        // Adding zero takes the sign off a zero.
        self.make(Head::Constant((value + 0.0).to_bits()), Sort::Real, &[])
    }

    /// An operation of SMT-LIB whose result has the sort of its first argument.
    pub fn apply(&self, name: &'static str, args: &[Term]) -> Term {
        self.builtin(name, self.sort(args[0]), args)
    }

    pub fn test(&self, name: &'static str, a: Term, b: Term) -> Term {
        self.builtin(name, Sort::Bool, &[a, b])
    }

    fn builtin(&self, name: &'static str, sort: Sort, args: &[Term]) -> Term {
        self.make(Head::Builtin(name), sort, args)
    }

    /// The arguments of `term`, if it is this operation.
    fn arguments_of(&self, name: &'static str, term: Term) -> Option<SmallVec<[Term; 3]>> {
        Some(self.node(term)).filter(|node| node.head == Head::Builtin(name)).map(|node| node.args)
    }

    pub fn call(&self, function: Function, args: &[Term]) -> Term {
        let (result, mut args) = (function.result, args.to_vec());
        if function.commutes {
            args[..2].sort();
        }
        let number = {
            let Store { functions, function_numbers, .. } = &mut *self.store.borrow_mut();
            *function_numbers.entry(function.name.clone()).or_insert_with(|| {
                functions.push(function);
                functions.len() - 1
            })
        };
        self.make(Head::Call(number), result, &args)
    }

    /// The argument of `term`, if it is a call of the function of this name.
    pub fn argument_of(&self, name: &str, term: Term) -> Option<Term> {
        let number = *self.store.borrow().function_numbers.get(name)?;
        Some(self.node(term)).filter(|node| node.head == Head::Call(number)).map(|node| node.args[0])
    }

    /// Lets every formula that mentions `term` assume `fact`, which must rule out no input.
    pub fn assume(&self, term: Term, fact: Term) {
        let mut store = self.store.borrow_mut();
        let facts = store.facts.entry(term).or_default();
        if fact != TRUE && facts.last() != Some(&fact) {
            facts.push(fact);
        }
    }

    pub fn not(&self, a: Term) -> Term {
        match (a, self.arguments_of("not", a)) {
            (TRUE | FALSE, _) => self.truth(a == FALSE),
            (_, Some(inner)) => inner[0],
            _ => self.apply("not", &[a]),
        }
    }

    fn are_opposites(&self, a: Term, b: Term) -> bool {
        self.arguments_of("not", a.max(b)).is_some_and(|inner| inner[0] == a.min(b))
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            (FALSE, _) | (_, FALSE) => FALSE,
            _ if a == b => a,
            _ if self.are_opposites(a, b) => FALSE,
            _ => self.apply("and", &[a, b]),
        }
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (FALSE, other) | (other, FALSE) => other,
            (TRUE, _) | (_, TRUE) => TRUE,
            _ if a == b => a,
            _ if self.are_opposites(a, b) => TRUE,
            _ => match (self.arguments_of("and", a), self.arguments_of("and", b)) {
                // The two arms of a branch meet again.
                (Some(a), Some(b)) if a[0] == b[0] && self.are_opposites(a[1], b[1]) => a[0],
                _ => self.apply("or", &[a.min(b), a.max(b)]),
            },
        }
    }

    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(TRUE, |all, term| self.and(all, term))
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(FALSE, |any, term| self.or(any, term))
    }

    /// `a` and not `b`.
    pub fn unless(&self, a: Term, b: Term) -> Term {
        self.and(a, self.not(b))
    }

    /// Whether `narrow` was plainly made by adding conditions to `wide`.
    pub fn implies(&self, narrow: Term, wide: Term) -> bool {
        let wider = std::iter::successors(Some(narrow), |&term| Some(self.arguments_of("and", term)?[0]));
        wide == TRUE || wider.take(IMPLICATION_DEPTH).take_while(|&term| term >= wide).any(|term| term == wide)
    }

    pub fn choose(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, FALSE) => condition,
            (_, FALSE, TRUE) => self.not(condition),
            _ => match self.arguments_of("not", condition) {
                Some(inner) => self.builtin("ite", self.sort(then), &[inner[0], otherwise, then]),
                None => self.builtin("ite", self.sort(then), &[condition, then, otherwise]),
            },
        }
    }

    pub fn equal(&self, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            _ if a == b => TRUE,
            (Some(_), Some(_)) => FALSE,
            _ => self.test("=", a.min(b), a.max(b)),
        }
    }

    /// Whether a bit vector holds this number.
    pub fn is(&self, term: Term, value: u64) -> Term {
        self.equal(term, self.bits(self.width(term), value))
    }

    pub fn has_top_bit(&self, term: Term) -> Term {
        self.is(self.extract(term, self.width(term) - 1, 1), 1)
    }

    pub fn extract(&self, term: Term, low: u32, width: u32) -> Term {
        match self.value(term) {
            _ if width == self.width(term) => term,
            Some(bits) => self.bits(width, bits.checked_shr(low).unwrap_or(0)),
            None => self.make(Head::Extract { high: low + width - 1, low }, Sort::Bits(width), &[term]),
        }
    }

    /// Extends or truncates.
    pub fn resize(&self, term: Term, width: u32, signed: bool) -> Term {
        match width.checked_sub(self.width(term)) {
            Some(by @ 1..) => self.make(Head::Extend { by, signed }, Sort::Bits(width), &[term]),
            _ => self.extract(term, 0, width),
        }
    }

    /// The first piece holds the lowest bits.
    pub fn join(&self, pieces: impl IntoIterator<Item = Term>) -> Option<Term> {
        pieces
            .into_iter()
            .reduce(|low, high| self.builtin("concat", Sort::Bits(self.width(low) + self.width(high)), &[high, low]))
    }
}
