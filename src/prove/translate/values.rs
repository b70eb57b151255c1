//! The value of an id: a run of lanes, each a number or a pointer.

use std::rc::Rc;

use super::memory::{Address, Region};
use crate::interpret::decode::TypeId;
use crate::prove::smt::{FALSE, Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub term: Term,
    /// Where this holds, the term means nothing.
    pub undefined: Term,
}

impl Number {
    pub fn defined(term: Term) -> Self {
        Self { term, undefined: FALSE }
    }

    pub fn choose(t: &Terms, condition: Term, then: Self, otherwise: Self) -> Self {
        let undefined = t.choose(condition, then.undefined, otherwise.undefined);
        let is_meaningless = |number: Self| t.value(number.undefined) == Some(1);
        match () {
            _ if is_meaningless(then) => Self { undefined, ..otherwise },
            _ if is_meaningless(otherwise) => Self { undefined, ..then },
            _ => Self { term: t.choose(condition, then.term, otherwise.term), undefined },
        }
    }
}

/// A variable or a buffer, as one module sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Object {
    pub region: Region,
    /// Where it starts in a region that it shares.
    pub base: Address,
    /// The bytes that it is sure to have.
    pub least_size: u64,
    /// Those that it has, if its type leaves that open.
    pub size: Option<Term>,
    /// The bytes before the start that belong to it, as when a kernel is given the middle of an array.
    pub lead: Option<Term>,
}

/// One of the places that a pointer may lead to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub when: Term,
    pub object: Object,
    pub offset: Address,
    /// With the layout that it has there.
    pub pointee: TypeId,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Lane {
    Number(Number),
    /// At most one target applies. Where none does, the pointer is null, undefined or stray.
    Pointer(Rc<[Target]>),
}

impl Lane {
    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn choose(t: &Terms, condition: Term, then: &Self, otherwise: &Self) -> Option<Self> {
        Some(match (then, otherwise) {
            _ if then == otherwise => then.clone(),
            (Self::Number(then), Self::Number(otherwise)) => {
                Self::Number(Number::choose(t, condition, *then, *otherwise))
            }
            (Self::Pointer(then), Self::Pointer(otherwise)) => {
                let mut targets = narrowed(t, then, condition);
                for target in narrowed(t, otherwise, t.not(condition)) {
                    t.charge(targets.len() as u64);
                    match targets.iter_mut().find(|known| Target { when: target.when, ..**known } == target) {
                        Some(known) => known.when = t.or(known.when, target.when),
                        None => targets.push(target),
                    }
                }
                Self::Pointer(targets.into())
            }
            _ => return None,
        })
    }

    /// The same, but undefined where `condition` holds.
    pub fn spoilt(&self, t: &Terms, condition: Term) -> Self {
        match self {
            Self::Number(number) => Self::Number(Number { undefined: t.or(number.undefined, condition), ..*number }),
            Self::Pointer(targets) => Self::Pointer(narrowed(t, targets, t.not(condition)).into()),
        }
    }
}

fn narrowed(t: &Terms, targets: &[Target], condition: Term) -> Vec<Target> {
    let narrow = |target: &Target| Target { when: t.and(target.when, condition), ..*target };
    targets.iter().map(narrow).filter(|target| target.when != FALSE).collect()
}

#[derive(Clone)]
pub struct Value {
    pub ty: TypeId,
    pub lanes: Rc<[Lane]>,
}

impl Value {
    pub fn numbers(&self) -> Option<Vec<Number>> {
        self.lanes.iter().map(Lane::number).collect()
    }
}

/// The lanes of the alternative whose condition holds. One of them does, so the last needs no test.
pub fn merge(t: &Terms, alternatives: &[(Term, Rc<[Lane]>)]) -> Option<Rc<[Lane]>> {
    let ((_, last), others) = alternatives.split_last()?;
    others.iter().rev().try_fold(last.clone(), |rest, (condition, lanes)| {
        t.charge(lanes.len() as u64);
        lanes.iter().zip(rest.iter()).map(|(then, otherwise)| Lane::choose(t, *condition, then, otherwise)).collect()
    })
}
