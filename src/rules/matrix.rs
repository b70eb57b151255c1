//! Products of matrices, and transposes, which compilers for row-major languages spell out element by element.

use smallvec::SmallVec;

use super::lanes::{Origin, step};
use super::prelude::*;

pub static RULES: &[Rule] = &[
    Rule {
        name: "matrix.transpose-by-elements",
        algebra: "{{v[0], w[0]}, {v[1], w[1]}} = transpose({v, w})",
        on: &[Op::CompositeConstruct],
        sees: &[Op::CompositeConstruct, Op::CompositeInsert, Op::VectorShuffle],
        needs: ALWAYS,
        example: "mat2 m; vec2 v; float a = CompositeExtract m #0 #0; float b = CompositeExtract m #0 #1; \
            float c = CompositeExtract m #1 #0; float d = CompositeExtract m #1 #1; vec2 p = CompositeConstruct a c; \
            vec2 q = CompositeConstruct b d; mat2 t = CompositeConstruct p q; vec2 r = MatrixTimesVector t v",
        apply: transpose_by_elements,
    },
    Rule {
        name: "matrix.column-by-elements",
        algebra: "{c[i][0], c[i][1]} = c[i].xy",
        on: &[Op::CompositeConstruct],
        sees: &[Op::CompositeExtract],
        needs: ALWAYS,
        example: "mat3 m; float a = CompositeExtract m #1 #0; float b = CompositeExtract m #1 #1; \
            float c = CompositeExtract m #1 #2; vec3 r = CompositeConstruct c b a",
        apply: |s| {
            let shape = s.shape.filter(|_| s.m.operand_count(s.a) > 2)?;
            let (row, _) = element(s, s.a)?;
            let parts = s.args(s.id);
            let lanes: SmallVec<[u32; 4]> = parts
                .iter()
                .map(|&part| element(s, part).filter(|found| found.0 == row).map(|found| found.1))
                .collect::<Option<_>>()?;
            ensure(parts.iter().filter(|&&part| s.is_sole(part)).count() > 1 && lanes.len() == shape.lanes as usize)?;
            let vector = row.emit(s)?;
            s.rewrite_indexed(Op::VectorShuffle, &[vector, vector], &lanes)
        },
    },
    Rule {
        name: "matrix.transpose-twice",
        algebra: "transpose(transpose(m)) = m",
        on: &[Op::Transpose],
        sees: &[Op::Transpose],
        needs: ALWAYS,
        example: "mat2 m; vec2 v; mat2 t = Transpose m; mat2 u = Transpose t; vec2 r = MatrixTimesVector u v",
        apply: |s| s.of(s.a, Op::Transpose).and_then(|[matrix]| s.replace(matrix)),
    },
    Rule {
        name: "matrix.transpose-times-vector",
        algebra: "transpose(m) * v = v * m",
        on: &[Op::MatrixTimesVector, Op::VectorTimesMatrix],
        sees: &[Op::Transpose],
        needs: REASSOCIATE,
        example: "mat3 m; vec3 v; mat3 t = Transpose m; vec3 r = MatrixTimesVector t v",
        apply: |s| {
            if s.op == Op::MatrixTimesVector {
                s.of(s.a, Op::Transpose).and_then(|[matrix]| s.rewrite(Op::VectorTimesMatrix, &[s.b, matrix]))
            } else {
                s.of(s.b, Op::Transpose).and_then(|[matrix]| s.rewrite(Op::MatrixTimesVector, &[matrix, s.a]))
            }
        },
    },
    Rule {
        name: "matrix.product-of-transposes",
        algebra: "transpose(m) * transpose(n) = transpose(n * m)",
        on: &[Op::MatrixTimesMatrix],
        sees: &[Op::Transpose],
        needs: REASSOCIATE,
        example: "mat2 m n; vec2 v; mat2 t = Transpose m; mat2 u = Transpose n; mat2 p = MatrixTimesMatrix t u; \
            vec2 r = MatrixTimesVector p v",
        apply: |s| {
            let ([first], [second]) = (s.of(s.a, Op::Transpose)?, s.of(s.b, Op::Transpose)?);
            ensure(s.uses(s.a) == 1 || s.uses(s.b) == 1)?;
            let ty = s.matrix_type(s.m.inner_type(s.m.ty(second)), s.m.element_count(s.m.ty(first)))?;
            let product = s.emit(Op::MatrixTimesMatrix, ty, &[second, first])?;
            s.rewrite(Op::Transpose, &[product])
        },
    },
    Rule {
        name: "matrix.identity",
        algebra: "I * x = x * I = x, for a vector or a matrix x",
        on: &[Op::MatrixTimesVector, Op::VectorTimesMatrix, Op::MatrixTimesMatrix],
        sees: &[CONSTANT],
        needs: FINITE.union(NO_SIGNED_ZERO),
        example: "vec2 v; mat2 i = CompositeConstruct vec2(1.0,0.0) vec2(0.0,1.0); vec2 r = MatrixTimesVector i v",
        apply: |s| {
            let (_, other) = [(s.a, s.b), (s.b, s.a)].into_iter().find(|&(factor, _)| is_identity(s, factor))?;
            s.replace(other)
        },
    },
    Rule {
        name: "matrix.common-factor",
        algebra: "m * v + m * w = m * (v + w)",
        on: &[Op::FAdd, Op::FSub],
        sees: &[Op::MatrixTimesVector, Op::VectorTimesMatrix],
        needs: REAL_ALGEBRA.union(NO_SIGNED_ZERO),
        example: "mat2 m; vec2 v w; vec2 p = MatrixTimesVector m v; vec2 q = MatrixTimesVector m w; vec2 r = FAdd p q",
        apply: |s| {
            let op = Some(s.m.op(s.a)).filter(|op| matches!(*op, Op::MatrixTimesVector | Op::VectorTimesMatrix))?;
            let (mut args, others): ([Id; 2], [Id; 2]) = (s.sole(s.a, op)?, s.sole(s.b, op)?);
            let vector = usize::from(op == Op::MatrixTimesVector);
            ensure(args[1 - vector] == others[1 - vector] && s.is_precise(s.id))?;
            args[vector] = s.emit(s.op, s.m.ty(args[vector]), &[args[vector], others[vector]])?;
            s.rewrite(op, &args)
        },
    },
];

fn is_identity(s: &Site, matrix: Id) -> bool {
    let is_axis = |(at, column): (usize, Id)| {
        let lanes = super::real_lanes(s.m, column).unwrap_or_default();
        lanes.len() == s.m.operand_count(matrix)
            && lanes.iter().enumerate().all(|(row, &lane)| lane == f64::from(u8::from(row == at)))
    };
    s.m.op(matrix) == Op::ConstantComposite
        && s.m.op(s.m.ty(matrix)) == Op::TypeMatrix
        && s.m.args(matrix).enumerate().all(is_axis)
}

/// A vector that may lie inside a composite.
#[derive(PartialEq, Eq)]
struct Row {
    whole: Id,
    path: SmallVec<[u32; 4]>,
    ty: Id,
}

impl Row {
    fn emit(&self, s: &mut Site) -> Option<Id> {
        if self.path.is_empty() {
            Some(self.whole)
        } else {
            s.emit_indexed(Op::CompositeExtract, self.ty, &[self.whole], &self.path)
        }
    }
}

/// The vector that the extract `id` takes a lane of, and that lane.
fn element(s: &mut Site, id: Id) -> Option<(Row, u32)> {
    let [whole] = s.of(id, Op::CompositeExtract)?;
    let mut path: SmallVec<[u32; 4]> = s.m.lits(id).collect();
    let lane = path.pop()?;
    let ty = s.m.type_at(s.m.ty(whole), &path);
    (s.m.op(ty) == Op::TypeVector).then_some((Row { whole, path, ty }, lane))
}

fn transpose_by_elements(s: &mut Site) -> Option<Fired> {
    ensure(s.m.op(s.ty) == Op::TypeMatrix)?;
    let (column_shape, columns) = (s.shape_of(s.a)?, s.args(s.id));
    ensure((2..=4).contains(&column_shape.lanes) && (2..=4).contains(&columns.len()))?;
    let (mut rows, mut freed) = (Vec::new(), 0);
    for (index, &column) in (0..).zip(&columns) {
        let is_sole = s.uses(column) == 1;
        freed += usize::from(is_sole);
        for lane in 0..column_shape.lanes {
            let (row, at) = match step(s.m, column, lane)? {
                Origin::Lane(whole, at) => (Row { whole, path: SmallVec::new(), ty: s.m.ty(whole) }, at),
                Origin::Scalar(scalar) => {
                    freed += usize::from(is_sole && s.uses(scalar) == 1);
                    element(s, scalar)?
                }
                Origin::Undefined => return None,
            };
            ensure(at == index && rows.get(lane as usize).is_none_or(|first| *first == row))?;
            if index == 0 {
                rows.push(row);
            }
        }
    }
    let width = columns.len() as u32;
    let is_wider = |s: &Site, row: &Row| s.m.element_count(row.ty) != width;
    let added: usize = rows.iter().map(|row| usize::from(!row.path.is_empty()) + usize::from(is_wider(s, row))).sum();
    ensure(freed > added)?;
    let (row_type, leading) = (s.m.vector_type(column_shape.scalar_type, width), [0, 1, 2, 3]);
    let (ty, mut vectors) = (s.matrix_type(row_type, column_shape.lanes)?, Ids::new());
    for row in &rows {
        let vector = row.emit(s)?;
        let cut =
            |s: &mut Site| s.emit_indexed(Op::VectorShuffle, row_type, &[vector, vector], &leading[..columns.len()]);
        vectors.push(if is_wider(s, row) { cut(s)? } else { vector });
    }
    let matrix = s.emit(Op::CompositeConstruct, ty, &vectors)?;
    s.rewrite(Op::Transpose, &[matrix])
}
