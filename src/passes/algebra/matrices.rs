//! Does without a product of two matrices, where it is cheaper for each of its users to apply the two in turn:
//! `(A * B) * v` becomes `A * (B * v)`. A user may take the product transposed, only its leading part, as
//! `mat3(A * B) * v` does, or one column.

use super::graph::Graph;
use super::pattern::{Element, Pattern, size_of};
use crate::analysis::cost::{self, Cost};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Operand, Operands};
use crate::rules::is_move;

const RULE: &str = "algebra.matrix-chain";
/// How many instructions may lie between a product and its users.
const MAX_MOVES: usize = 64;

/// A user of a product, read as `product * operand`.
struct Application {
    site: Id,
    /// None for a column.
    operand: Id,
    /// It is really `operand * product`, or the like with the transpose.
    is_transposed: bool,
    /// How much of the product it takes, after transposing.
    rows: u32,
    columns: u32,
}

pub fn split_products(graph: &mut Graph) {
    // The last product of a chain goes first, which gives the one before it a vector to meet.
    for product in graph.all(&[Op::MatrixTimesMatrix]).into_iter().rev() {
        let Some(applications) = applications(graph, product) else { continue };
        let (before, after) = costs(graph, product, &applications);
        let message = format_args!("applying the two matrices in turn costs an estimated {after}, not {before}");
        if after >= before {
            graph.cx.remarks.missed(RULE, &[product], "its users are cheaper with the product than without");
        } else if graph.cx.remarks.fire(RULE, &[product], message) {
            applications.iter().for_each(|application| application.split(graph, product));
        }
    }
}

/// All the users of `product`, if each can do without it.
fn applications(graph: &mut Graph, product: Id) -> Option<Vec<Application>> {
    let mut found: Vec<Application> = Vec::new();
    graph.is_free(product).then_some(())?;
    for user in graph.users(product)? {
        let is_column = graph.op(user) == Op::CompositeExtract && graph.scalars(user) > 1;
        let column = Application {
            site: user,
            operand: Id::NONE,
            is_transposed: false,
            rows: graph.scalars(user),
            columns: graph.m.extract_index(user) + 1,
        };
        for application in applications_through(graph, product, user).or(is_column.then(|| vec![column]))? {
            graph.is_free_with(application.site, product).then_some(())?;
            if found.iter().all(|other| other.site != application.site) {
                found.push(application);
            }
        }
    }
    Some(found)
}

/// What `user` is, or leads to by moving elements.
fn applications_through(graph: &Graph, product: Id, user: Id) -> Option<Vec<Application>> {
    let (mut found, mut seen, mut pending) = (Vec::new(), Ids::new(), vec![(product, user)]);
    while let Some((value, user)) = pending.pop() {
        if !is_move(graph.op(user)) {
            found.push(Application::at(graph, product, value, user)?);
        } else if !seen.contains(&user) {
            (seen.len() < MAX_MOVES).then(|| seen.push(user))?;
            pending.extend(graph.users(user)?.into_iter().map(|next| (user, next)));
        }
    }
    Some(found)
}

/// The cost of the product and its users, and that of the users alone once they are split.
fn costs(graph: &Graph, product: Id, applications: &[Application]) -> (Cost, Cost) {
    let m = &*graph.m;
    let factors = graph.m.inputs::<2>(product);
    let [left, right] = factors.map(|factor| Pattern::of(m, factor));
    let (mut before, mut after, mut rows, mut columns) = (0, 0, 0, 0);
    for it in applications {
        let [outer, inner] = if it.is_transposed { [right, left] } else { [left, right] }
            .map(|factor| factor.transposed_if(it.is_transposed));
        let outer = outer.cut(it.rows, u32::MAX);
        let operand = match it.operand.some() {
            Some(operand) => Pattern::of(m, operand).transposed_if(it.is_transposed && size_of(m, operand).1 > 1),
            None => Pattern::axis(it.columns - 1),
        };
        let (between, first) = inner.times(&operand);
        // The first step may be the same on every trip of a loop, and be hoisted.
        let depth = |value| graph.frequencies().shared_depth(m, m.block_of(it.site), value);
        let first_trips = cost::trips_of(depth(it.operand).max(depth(factors[usize::from(!it.is_transposed)])));
        before += outer.times(&inner).0.times(&operand).1 * graph.trips(it.site);
        after += first * first_trips + outer.times(&between).1 * graph.trips(it.site);
        let (read_rows, read_columns) = if it.is_transposed { (it.columns, it.rows) } else { (it.rows, it.columns) };
        (rows, columns) = (rows.max(read_rows), columns.max(read_columns));
    }
    // A driver computes only the part that is read, so a lone column pays only where the product as a whole does.
    let whole = left.cut(rows, u32::MAX).times(&right.cut(u32::MAX, columns)).1;
    (before + whole * graph.trips(product), after)
}

impl Application {
    /// `site` takes `matrix`, which is made of the elements of `product`.
    fn at(graph: &Graph, product: Id, matrix: Id, site: Id) -> Option<Self> {
        let (m, [first, second]) = (&*graph.m, graph.m.inputs(site));
        let (operand, is_on_right) = match graph.op(site) {
            _ if first == second || m.op(m.ty(matrix)) != Op::TypeMatrix => return None,
            Op::MatrixTimesMatrix if matrix != product => return None,
            Op::MatrixTimesMatrix | Op::MatrixTimesVector | Op::VectorTimesMatrix if first == matrix => (second, false),
            Op::MatrixTimesMatrix | Op::VectorTimesMatrix => (first, true),
            _ => return None,
        };
        let (rows, columns) = size_of(m, matrix);
        let holds_product = |&is_transposed: &bool| {
            (0..rows * columns).map(|at| (at % rows, at / rows)).all(|(row, column)| {
                let (own_row, own_column) = if is_transposed { (column, row) } else { (row, column) };
                Element { of: matrix, column, row }.source(m)
                    == Element { of: product, column: own_column, row: own_row }
            })
        };
        let is_transposed = [false, true].into_iter().find(holds_product)? != is_on_right;
        let (rows, columns) = if is_on_right { (columns, rows) } else { (rows, columns) };
        let (inner, width) = (size_of(m, m.left(product)).1, size_of(m, operand));
        let may_exist = graph.op(site) != Op::MatrixTimesMatrix
            || graph.cx.portability.matrix_obstacle(m, inner, if is_on_right { width.0 } else { width.1 }).is_none();
        may_exist.then_some(Self { site, operand, is_transposed, rows, columns })
    }

    fn split(&self, graph: &mut Graph, product: Id) {
        let [left, right] = graph.m.inputs(product);
        let [outer, inner] = if self.is_transposed { [right, left] } else { [left, right] };
        let between = if self.operand.is_none() {
            let ty = graph.m.inner_type(graph.m.ty(inner));
            graph.emit_operands(self.site, Op::CompositeExtract, ty, &[inner.into(), Operand::Lit(self.columns - 1)])
        } else {
            let operand = self.padded(graph, inner);
            self.multiply(graph, inner, operand)
        };
        let result = self.multiply(graph, outer, between);
        if graph.m.ty(result) == graph.m.ty(self.site) {
            graph.finish(self.site, result);
        } else {
            let leading: Operands = [result.into(); 2].into_iter().chain((0..self.rows).map(Operand::Lit)).collect();
            graph.rewrite_operands(self.site, Op::VectorShuffle, &leading);
        }
    }

    /// The operand, with zeros for the columns that the user leaves out.
    fn padded(&self, graph: &mut Graph, matrix: Id) -> Id {
        let (rows, columns) = size_of(graph.m, matrix);
        let lanes = if self.is_transposed { rows } else { columns };
        if lanes == self.columns {
            return self.operand;
        }
        let scalar_type = graph.scalar_type(self.site);
        let (ty, zero) = (graph.m.vector_type(scalar_type, lanes), graph.m.null(scalar_type));
        let parts: Ids = [self.operand].into_iter().chain((self.columns..lanes).map(|_| zero)).collect();
        graph.emit(self.site, Op::CompositeConstruct, ty, &parts)
    }

    fn multiply(&self, graph: &mut Graph, matrix: Id, operand: Id) -> Id {
        let args = if self.is_transposed { [operand, matrix] } else { [matrix, operand] };
        let (rows, columns) = (size_of(graph.m, args[0]).0, size_of(graph.m, args[1]).1);
        let (op, lanes) = match (graph.m.op(graph.m.ty(operand)), self.is_transposed) {
            (Op::TypeMatrix, _) => (Op::MatrixTimesMatrix, rows),
            (_, true) => (Op::VectorTimesMatrix, columns),
            (_, false) => (Op::MatrixTimesVector, rows),
        };
        let scalar_type = graph.scalar_type(self.site);
        let mut ty = graph.m.vector_type(scalar_type, lanes);
        if op == Op::MatrixTimesMatrix {
            ty = graph.m.intern(Op::TypeMatrix, Id::NONE, &[ty.into(), Operand::Lit(columns)]);
        }
        graph.emit(self.site, op, ty, &args)
    }
}
