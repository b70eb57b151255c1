//! Sums and products of scalars and of vectors of one length, apart from the module, each with its cost. Making a
//! formula changes nothing, so many can be tried.

use crate::analysis::cost::{self, Cost, TRANSCENDENTAL};
use crate::ir::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Formula(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It may be a vector with the same value in every lane, which counts as a scalar.
    Value(Id),
    One,
    Negation(Formula),
    Reciprocal(Formula),
    Sum(Formula, Formula),
    Product(Formula, Formula),
}

/// Parts with the same rank belong together, since what they make has that rank too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// Zero for what folds. Otherwise one more than the number of loops that it cannot leave.
    pub level: u8,
    pub lanes: u8,
}

impl Rank {
    pub fn join(self, other: Self) -> Self {
        Self { level: self.level.max(other.level), lanes: self.lanes.max(other.lanes) }
    }

    /// The cost of one operation.
    fn cost(self) -> Cost {
        self.level.checked_sub(1).map_or(0, |depth| cost::trips_of(depth.into()) * Cost::from(self.lanes))
    }
}

#[derive(Clone, Copy)]
struct Node {
    form: Form,
    rank: Rank,
    /// With that of its parts.
    cost: Cost,
    /// It is, or directly takes, a constant so small or so large that the order of operations is surely meant.
    is_delicate: bool,
}

#[derive(Default)]
pub struct Formulas {
    nodes: Vec<Node>,
    values: Vec<(Id, Formula)>,
}

impl Formulas {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.reserve(128);
        self.values.clear();
        self.values.reserve(32);
    }

    fn node(&self, formula: Formula) -> &Node {
        &self.nodes[formula.0 as usize]
    }

    pub fn form(&self, formula: Formula) -> Form {
        self.node(formula).form
    }

    pub fn rank(&self, formula: Formula) -> Rank {
        self.node(formula).rank
    }

    pub fn cost(&self, formula: Formula) -> Cost {
        self.node(formula).cost
    }

    pub fn is_delicate(&self, formula: Formula) -> bool {
        self.node(formula).is_delicate
    }

    /// The first, unless the second costs less.
    pub fn cheaper(&self, first: Formula, second: Formula) -> Formula {
        if self.cost(second) < self.cost(first) { second } else { first }
    }

    fn add(&mut self, form: Form, rank: Rank, cost: Cost, is_delicate: bool) -> Formula {
        self.nodes.push(Node { form, rank, cost, is_delicate });
        Formula(self.nodes.len() as u32 - 1)
    }

    /// One value is always one formula.
    pub fn value(&mut self, id: Id, rank: Rank, is_delicate: bool) -> Formula {
        self.values.iter().find(|known| known.0 == id).map(|known| known.1).unwrap_or_else(|| {
            let formula = self.add(Form::Value(id), rank, 0, is_delicate);
            self.values.push((id, formula));
            formula
        })
    }

    pub fn one(&mut self) -> Formula {
        self.add(Form::One, Rank { level: 0, lanes: 1 }, 0, false)
    }

    pub fn negation(&mut self, x: Formula) -> Formula {
        match self.form(x) {
            Form::Negation(inner) => inner,
            _ => self.add(Form::Negation(x), self.rank(x), self.cost(x), self.is_delicate_constant(x)),
        }
    }

    pub fn reciprocal(&mut self, x: Formula) -> Formula {
        let cost = self.cost(x) + TRANSCENDENTAL * self.rank(x).cost();
        self.add(Form::Reciprocal(x), self.rank(x), cost, self.is_delicate_constant(x))
    }

    pub fn sum(&mut self, x: Formula, y: Formula) -> Formula {
        let rank = self.rank(x).join(self.rank(y));
        let is_fused = [x, y].into_iter().any(|part| self.is_product(part) && self.rank(part) == rank);
        self.binary(Form::Sum(x, y), [x, y], if is_fused { 0 } else { rank.cost() })
    }

    pub fn product(&mut self, x: Formula, y: Formula) -> Formula {
        match (self.form(x), self.form(y)) {
            (Form::One, _) => y,
            (_, Form::One) => x,
            _ => self.binary(Form::Product(x, y), [x, y], self.rank(x).join(self.rank(y)).cost()),
        }
    }

    /// With either sign.
    pub fn is_product(&self, x: Formula) -> bool {
        matches!(self.form(if let Form::Negation(inner) = self.form(x) { inner } else { x }), Form::Product(..))
    }

    fn binary(&mut self, form: Form, [x, y]: [Formula; 2], own: Cost) -> Formula {
        let is_delicate = self.is_delicate_constant(x) || self.is_delicate_constant(y);
        self.add(form, self.rank(x).join(self.rank(y)), self.cost(x) + self.cost(y) + own, is_delicate)
    }

    fn is_delicate_constant(&self, x: Formula) -> bool {
        self.is_delicate(x) && self.rank(x).level == 0
    }
}
