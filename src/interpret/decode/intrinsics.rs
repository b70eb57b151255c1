//! Calls of imported LLVM intrinsics, computed as LLVM's language reference defines them.

use super::decoder::Decoder;
use crate::binary::Instruction;
use crate::eval::{Code, Operation, Shape};
use crate::grammar::{GlslOp, Op, OpenClOp};
use crate::interpret::execute::Latitude;
use crate::interpret::program::Lanes;
use crate::ir::FpMode;

impl Decoder<'_> {
    pub fn intrinsic(&mut self, call: Instruction<'_>, linkage_name: &str, arguments: &[u32]) -> Option<()> {
        let name = linkage_name.strip_prefix("spirv.").unwrap_or(linkage_name).replace('_', ".");
        let words: Vec<&str> = name.strip_prefix("llvm.")?.split('.').collect();
        let (id, mut from, mut to) = (call.result_id(), self.operands(arguments)?, self.results(call)?);
        let opencl = |ops: &[OpenClOp]| ops.iter().map(|&op| Code::OpenCl(op)).collect::<Vec<_>>();
        let codes = match (&words[..], arguments) {
            (["canonicalize", ..], [_]) => vec![Code::Core(Op::FConvert)],
            (["sincos", ..], [_]) => opencl(&[OpenClOp::sin, OpenClOp::cos]),
            (["sincospi", ..], [_]) => opencl(&[OpenClOp::sinpi, OpenClOp::cospi]),
            (["spv", "faceforward", ..], [_, _, _]) => vec![Code::Glsl(GlslOp::FaceForward)],
            ([which @ ("minimumnum" | "maximumnum"), ..], [_, _]) => {
                let code = Code::OpenCl(if *which == "minimumnum" { OpenClOp::fmin } else { OpenClOp::fmax });
                // Only a strict lowering has to order the two zeros.
                let zeros = if self.float_rules.mode == FpMode::Strict { Latitude::NONE } else { Latitude::ANY_ZERO };
                let latitude = self.latitude(id, to[0].shape.scalar).without(Latitude::ARITHMETIC).with(zeros);
                return self.compute_with(latitude, Operation::new(code), to[0], &from);
            }
            (["matrix", "transpose", ..], &[_, rows, columns]) => {
                from = vec![self.as_matrix(from[0], rows, columns)?];
                vec![Code::Core(Op::Transpose)]
            }
            (["matrix", "multiply", ..], &[_, _, rows, inner, columns]) => {
                from = vec![self.as_matrix(from[0], rows, inner)?, self.as_matrix(from[1], inner, columns)?];
                to[0] = self.as_matrix(to[0], rows, columns)?;
                if !to[0].shape.scalar.is_float() {
                    return self.integer_matrix_product(to[0], from[0], from[1]);
                }
                vec![Code::Core(Op::MatrixTimesMatrix)]
            }
            _ => return None,
        };
        (codes.len() == to.len()).then_some(())?;
        codes.into_iter().zip(to).try_for_each(|(code, to)| self.compute(id, Operation::new(code), to, &from))
    }

    fn as_matrix(&self, flat: Lanes, rows: u32, columns: u32) -> Option<Lanes> {
        let count = |id| self.globals.number(id)?.try_into().ok();
        let shape = Shape { rows: count(rows)?, columns: count(columns)?, ..flat.shape };
        (shape.lanes() == flat.shape.lanes()).then_some(Lanes { shape, ..flat })
    }

    pub fn integer_matrix_product(&mut self, to: Lanes, left: Lanes, right: Lanes) -> Option<()> {
        let column_shape = Shape::vector(to.shape.scalar, to.shape.rows);
        let column =
            |matrix: Lanes, at: u32| Lanes { slot: matrix.slot + at * u32::from(to.shape.rows), shape: column_shape };
        let (term, inner) = (self.temporary(column_shape)?, u32::from(left.shape.columns));
        for (at, k) in (0..to.shape.columns.into()).flat_map(|at| (0..inner).map(move |k| (at, k))) {
            let factor = Lanes { slot: right.slot + at * inner + k, shape: Shape::vector(to.shape.scalar, 1) };
            let sum = column(to, at);
            self.compute(0, Operation::core(Op::IMul), if k == 0 { sum } else { term }, &[column(left, k), factor])?;
            if k > 0 {
                self.compute(0, Operation::core(Op::IAdd), sum, &[sum, term])?;
            }
        }
        Some(())
    }
}
