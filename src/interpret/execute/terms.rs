//! How the values of a run follow from its inputs, so that they can be worked out for other inputs without running.

use smallvec::SmallVec;

use super::invocation::{address_of, apply};
use crate::eval::{self, Lane, Operand, Scalar};
use crate::interpret::memory::{AddressSpace, Owner};
use crate::interpret::program::{Program, Step};

/// No term has more nodes, counted as a tree. That bounds the time and the depth of evaluating one.
const MAX_SIZE: u32 = 64;
/// Later values are taken as they are, which bounds the memory that a long run takes.
const MAX_NODES: usize = 1 << 19;
const MAX_OPERANDS: usize = 4 * MAX_NODES;

/// A value that depends on the inputs. The default stands for one that is taken not to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Term(u32);

/// One number among the inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub object: u32,
    pub offset: u32,
    pub scalar: Scalar,
}

#[derive(Clone, Copy)]
pub struct Known {
    pub term: Term,
    pub value: Lane,
}

#[derive(Clone, Copy)]
pub enum Rule {
    Input(Cell),
    /// One lane of a step's result.
    Step {
        step: u32,
        lane: u32,
    },
    /// Defined if this many bytes at the operand's address are in bounds.
    Reaches(u32),
}

struct Node {
    rule: Rule,
    value: Lane,
    /// A bit for each cell that it depends on; cells share bits.
    cells: u64,
    first_operand: u32,
    operands: u16,
    size: u16,
}

pub struct Terms<'p> {
    pub program: &'p Program,
    addresses: AddressSpace,
    object_sizes: Vec<usize>,
    nodes: Vec<Node>,
    operands: Vec<Known>,
}

impl Term {
    pub const FIXED: Self = Self(0);
}

impl Cell {
    pub fn bit(self) -> u64 {
        1 << ((self.object * 7 + self.offset / 4) % 64)
    }
}

impl<'p> Terms<'p> {
    pub fn new(program: &'p Program, addresses: AddressSpace, object_sizes: Vec<usize>) -> Self {
        let fixed = Node { rule: Rule::Reaches(0), value: None, cells: 0, first_operand: 0, operands: 0, size: 0 };
        Self { program, addresses, object_sizes, nodes: vec![fixed], operands: Vec::new() }
    }

    /// The term, if it has this value. One that has not is left over from something that was not followed.
    pub fn known(&self, term: Term, value: Lane) -> Known {
        let is_current = self.nodes.get(term.0 as usize).is_some_and(|node| node.value == value);
        Known { term: if is_current { term } else { Term::FIXED }, value }
    }

    fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    fn operands_of(&self, node: &Node) -> &[Known] {
        &self.operands[node.first_operand as usize..][..node.operands.into()]
    }

    fn push(&mut self, node: Node) -> Term {
        if self.nodes.len() == MAX_NODES {
            return Term::FIXED;
        }
        self.nodes.push(node);
        Term(self.nodes.len() as u32 - 1)
    }

    pub fn input(&mut self, cell: Cell, value: Lane) -> Term {
        self.push(Node { rule: Rule::Input(cell), value, cells: cell.bit(), first_operand: 0, operands: 0, size: 1 })
    }

    /// Where the term would be too large, its largest operands are taken as they are.
    pub fn derive(&mut self, rule: Rule, operands: &mut [Known]) -> Term {
        if operands.iter().all(|operand| operand.term == Term::FIXED) || self.operands.len() > MAX_OPERANDS {
            return Term::FIXED;
        }
        let size_of = |operand: &Known| u32::from(self.node(operand.term).size);
        let mut size = 1 + operands.iter().map(size_of).sum::<u32>();
        while size > MAX_SIZE
            && let Some(largest) = operands.iter_mut().max_by_key(|operand| size_of(operand))
        {
            size -= size_of(largest);
            largest.term = Term::FIXED;
        }
        let cells = operands.iter().fold(0, |cells, operand| cells | self.node(operand.term).cells);
        if cells == 0 {
            return Term::FIXED;
        }
        let value = self.apply(rule, &operands.iter().map(|operand| operand.value).collect::<SmallVec<[_; 4]>>());
        let first_operand = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.push(Node { rule, value, cells, first_operand, operands: operands.len() as u16, size: size as u16 })
    }

    pub fn value(&self, term: Term) -> Lane {
        self.node(term).value
    }

    pub fn size(&self, term: Term) -> u64 {
        self.node(term).size.into()
    }

    pub fn may_share_cells(&self, one: Term, other: Term) -> bool {
        self.node(one).cells & self.node(other).cells != 0
    }

    /// The term's value if these cells had these values.
    pub fn evaluate(&self, term: Term, changes: &[(Cell, u64)]) -> Lane {
        let node = self.node(term);
        if let Rule::Input(cell) = node.rule {
            return changes.iter().find(|(changed, _)| *changed == cell).map_or(node.value, |(_, value)| Some(*value));
        }
        let is_affected = |term: Term| changes.iter().any(|(cell, _)| self.node(term).cells & cell.bit() != 0);
        if !is_affected(term) {
            return node.value;
        }
        let value = |it: &Known| if is_affected(it.term) { self.evaluate(it.term, changes) } else { it.value };
        self.apply(node.rule, &self.operands_of(node).iter().map(value).collect::<SmallVec<[_; 4]>>())
    }

    /// The term's cells with their values, and the pairs of numbers that meet in it, outermost first.
    pub fn parts(&self, term: Term) -> (Vec<(Cell, u64)>, Vec<[u64; 2]>) {
        let (mut cells, mut pairs, mut pending) = (Vec::new(), Vec::new(), vec![term]);
        while let Some(node) = pending.pop().map(|term| self.node(term)) {
            match (node.rule, node.value, self.operands_of(node)) {
                (Rule::Input(cell), Some(value), _) if !cells.contains(&(cell, value)) => cells.push((cell, value)),
                (_, _, [a, b, ..]) => pairs.extend(a.value.zip(b.value).map(<[u64; 2]>::from)),
                _ => {}
            }
            pending.extend(self.operands_of(node).iter().map(|it| it.term).filter(|&term| term != Term::FIXED));
        }
        (cells, pairs)
    }

    fn apply(&self, rule: Rule, values: &[Lane]) -> Lane {
        let (step, lane) = match rule {
            Rule::Step { step, lane } => (&self.program.steps[step as usize], lane as usize),
            Rule::Reaches(extent) => return self.reaches(values[0]?, extent as usize).then_some(1),
            Rule::Input(_) => return None,
        };
        match step {
            Step::Map(map) => apply(map, *values.first_chunk()?),
            Step::Select { .. } => values[1 + (values[0]? as usize & 1)],
            Step::Chain { offset, indices, .. } => {
                let indices = &self.program.indices[indices.start as usize..indices.end as usize];
                address_of(values[0]?, *offset, indices.iter().zip(values[1..].iter().copied()), self.addresses)
            }
            Step::Across { code, to, from, .. } => {
                let bits: SmallVec<[u64; 16]> = values.iter().copied().collect::<Option<_>>()?;
                let mut rest = &bits[..];
                let operand = |shape: eval::Shape| Some(Operand { shape, lanes: rest.split_off(..shape.lanes())? });
                let operands: Vec<_> = from.iter().map(|lanes| lanes.shape).map(operand).collect::<Option<_>>()?;
                *eval::evaluate_across_lanes(*code, to.shape, &operands)?.get(lane)?
            }
            _ => None,
        }
    }

    fn reaches(&self, address: u64, extent: usize) -> bool {
        let Some((owner, offset)) = self.addresses.split(address) else { return false };
        let size = match owner {
            Owner::Object(index) => self.object_sizes.get(index).copied(),
            Owner::Variable(index) => self.program.variables.get(index).map(|variable| variable.size),
        };
        size.is_some_and(|size| offset + extent <= size)
    }
}
