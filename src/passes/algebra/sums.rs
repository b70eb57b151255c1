//! Reads each tree of sums, products and quotients as a formula, and writes it again if a cheaper one is found. A
//! value with several users is a leaf, since it is computed anyway.

use super::arrange::Arranger;
use super::formula::{Form, Formula, Formulas, Rank};
use super::graph::Graph;
use crate::grammar::Op;
use crate::ir::{Id, IdMap, Ids, Operand};
use crate::rules::{ext, real_lanes};

const RULE: &str = "algebra.regroup";
const OPERATIONS: &[Op] = &[Op::FAdd, Op::FSub, Op::FMul, Op::VectorTimesScalar, Op::FDiv, Op::FNegate, ext::Fma];
/// A larger tree is cut into several. This also bounds all recursion on formulas.
const MAX_OPERATIONS: usize = 48;

pub fn rearrange(graph: &mut Graph) {
    let (mut formulas, mut taken) = (Formulas::default(), IdMap::default());
    for root in graph.all(OPERATIONS).into_iter().rev() {
        if taken.contains(root) || !graph.is_free(root) || graph.is_truncated(root) {
            continue;
        }
        formulas.clear();
        let mut tree = Tree { graph, formulas: &mut formulas, root, operations: Ids::new() };
        let written = tree.read_operation(root);
        let operations = std::mem::take(&mut tree.operations);
        operations.iter().for_each(|&id| _ = taken.insert(id, ()));
        if operations.len() == 1 && tree.formulas.rank(written).level <= 1 {
            continue;
        }
        let best = Arranger { formulas: tree.formulas }.arrange(written);
        let (before, after) = (tree.formulas.cost(written), tree.formulas.cost(best));
        let message = format_args!("in another order, this costs an estimated {after}, not {before}");
        if after < before && tree.graph.cx.remarks.fire(RULE, &operations, message) {
            tree.write_root(best);
        }
    }
}

struct Tree<'t, 'a, 'c> {
    graph: &'t mut Graph<'a, 'c>,
    formulas: &'t mut Formulas,
    root: Id,
    /// Those that have been read, from the root.
    operations: Ids,
}

/// Reading.
impl Tree<'_, '_, '_> {
    fn read_operation(&mut self, id: Id) -> Formula {
        self.operations.push(id);
        let (op, [first, second, third]) = (self.graph.op(id), self.graph.m.inputs(id));
        let x = self.read(first);
        if op == Op::FNegate {
            return self.formulas.negation(x);
        }
        let y = self.read(second);
        let y = match op {
            Op::FSub => self.formulas.negation(y),
            Op::FDiv => self.formulas.reciprocal(y),
            _ => y,
        };
        if matches!(op, Op::FAdd | Op::FSub) {
            return self.formulas.sum(x, y);
        }
        let product = self.formulas.product(x, y);
        if op != ext::Fma {
            return product;
        }
        let z = self.read(third);
        self.formulas.sum(product, z)
    }

    fn read(&mut self, id: Id) -> Formula {
        let (scalar, graph) = (self.graph.splat(id), &mut *self.graph);
        let is_sole = graph.is_sole(id, self.root)
            && scalar.is_none_or(|scalar| {
                graph.is_member(scalar) && graph.users(scalar).is_some_and(|users| users.iter().all(|&user| user == id))
            });
        let id = scalar.unwrap_or(id);
        let loop_of = |id| graph.frequencies().loop_of(graph.m, graph.m.block_of(id));
        let is_inside = is_sole && OPERATIONS.contains(&graph.op(id)) && loop_of(id) == loop_of(self.root);
        if is_inside && self.operations.len() < MAX_OPERATIONS && graph.is_free_with(id, self.root) {
            self.read_operation(id)
        } else {
            self.read_value(id)
        }
    }

    fn read_value(&mut self, id: Id) -> Formula {
        let m = &*self.graph.m;
        if m.is_global(id) && real_lanes(m, id).is_some_and(|reals| reals.iter().all(|&real| real == 1.0)) {
            return self.formulas.one();
        }
        let is_one_lane = m.op(id) == Op::VectorShuffle && m.lits(id).all(|lane| lane == m.lit(id, 2));
        let lanes = if is_one_lane || m.constant_splat(id).is_some() { 1 } else { self.graph.scalars(id) as u8 };
        let depth = self.graph.frequencies().shared_depth(m, m.block_of(self.root), id);
        let level = if m.is_global(id) { 0 } else { depth as u8 + 1 };
        self.formulas.value(id, Rank { level, lanes }, self.graph.is_delicate(id))
    }
}

/// Writing.
impl Tree<'_, '_, '_> {
    fn write_root(&mut self, formula: Formula) {
        let id_limit = self.graph.m.id_limit();
        let value = self.write(formula, self.graph.scalars(self.root));
        if value.index() >= id_limit && !self.graph.m.is_global(value) {
            self.graph.finish(self.root, value);
        } else {
            self.graph.rewrite(self.root, Op::CopyObject, &[value]);
        }
    }

    fn lanes(&self, formula: Formula) -> u32 {
        self.formulas.rank(formula).lanes.into()
    }

    fn ty(&mut self, lanes: u32) -> Id {
        let scalar_type = self.graph.scalar_type(self.root);
        self.graph.m.vector_type(scalar_type, lanes)
    }

    fn emit(&mut self, op: Op, lanes: u32, parts: &[Formula]) -> Id {
        let args: Ids = parts.iter().map(|&part| self.write(part, lanes)).collect();
        let ty = self.ty(lanes);
        self.graph.emit(self.root, op, ty, &args)
    }

    /// The formula's value, with this many lanes.
    fn write(&mut self, formula: Formula, wanted: u32) -> Id {
        let (lanes, formulas) = (self.lanes(formula), &mut *self.formulas);
        let value = match formulas.form(formula) {
            Form::Value(id) => id,
            Form::One => {
                let ty = self.ty(wanted);
                self.graph.real(ty, 1.0)
            }
            Form::Negation(x) => self.emit(Op::FNegate, lanes, &[x]),
            Form::Reciprocal(x) => {
                let one = formulas.one();
                self.emit(Op::FDiv, lanes, &[one, x])
            }
            Form::Sum(x, y) => match (formulas.form(x), formulas.form(y)) {
                (_, Form::Negation(y)) => self.emit(Op::FSub, lanes, &[x, y]),
                (Form::Negation(x), _) => self.emit(Op::FSub, lanes, &[y, x]),
                _ => self.emit(Op::FAdd, lanes, &[x, y]),
            },
            Form::Product(x, y) => self.write_product(formula, x, y),
        };
        let ty = self.ty(wanted);
        match (self.graph.scalars(value), wanted) {
            (own, _) if own == wanted => value,
            (_, 1) => self.graph.emit_operands(self.root, Op::CompositeExtract, ty, &[value.into(), Operand::Lit(0)]),
            _ => self.graph.emit(self.root, Op::CompositeConstruct, ty, &Ids::from_elem(value, wanted as usize)),
        }
    }

    fn write_product(&mut self, whole: Formula, x: Formula, y: Formula) -> Id {
        let (formulas, lanes) = (&*self.formulas, self.lanes(whole));
        // A reciprocal that can leave a loop must be an instruction of its own.
        let divisor = |part| match formulas.form(part) {
            Form::Reciprocal(divisor) if formulas.rank(part).level == formulas.rank(whole).level => Some(divisor),
            _ => None,
        };
        if let Some(parts) = divisor(y).map(|divisor| [x, divisor]).or(divisor(x).map(|divisor| [y, divisor])) {
            return self.emit(Op::FDiv, lanes, &parts);
        }
        let (wide, narrow) = if self.lanes(x) < self.lanes(y) { (y, x) } else { (x, y) };
        let args = [self.write(wide, lanes), self.write(narrow, self.lanes(narrow))];
        let (op, ty) = (if self.lanes(narrow) == lanes { Op::FMul } else { Op::VectorTimesScalar }, self.ty(lanes));
        self.graph.emit(self.root, op, ty, &args)
    }
}
