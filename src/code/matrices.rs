//! What a source does to a whole matrix and a compiler to each column: sums, differences and cutting it down.

use super::form::{LOOSEST, Pen, SUM};
use crate::binary::Instruction;
use crate::grammar::Op;

impl<'v> Pen<'v> {
    /// Writes `a + b`, `a - b` or `mat3(a)`, if that is what these columns make.
    pub fn whole_matrix(&mut self, columns: &[u32]) -> Option<()> {
        let view = self.view;
        let ty = view.defined_by(self.inst.type_id(), Op::TypeMatrix)?;
        let op = view.module.definition(*columns.first()?)?.op();
        let steps: Vec<_> = columns.iter().map(|&column| self.unnamed(column, op)).collect::<Option<_>>()?;
        let (left, mut absorbed) = self.columns_of_one_matrix(&steps, 0)?;
        let (right, taken) = self.columns_of_one_matrix(&steps, 1)?;
        let is_whole = |matrix| view.type_of(matrix).is_some_and(|own| own.index() == ty.index());
        let is_top = |shuffle: &Instruction<'_>| shuffle.args().iter().skip(2).zip(0..).all(|(&lane, row)| lane == row);
        match op {
            Op::FAdd | Op::FSub if is_whole(left) && is_whole(right) => {
                self.form.operator = if op == Op::FAdd { "+" } else { "-" };
                let symbol = format!(" {} ", self.form.operator);
                self.binds(SUM).hole(left, SUM).text(&symbol).hole(right, SUM + 1)
            }
            Op::VectorShuffle if left == right && steps.iter().all(is_top) => {
                self.name(ty.result_id()).text("(").hole(left, LOOSEST).text(")")
            }
            _ => return None,
        };
        absorbed.extend(taken.into_iter().chain(steps));
        absorbed.into_iter().for_each(|inst| self.absorb(inst));
        Some(())
    }

    /// The matrix whose columns, in order, are this operand of each step, and the instructions that take them.
    fn columns_of_one_matrix(&self, steps: &[Instruction<'v>], operand: usize) -> Option<(u32, Vec<Instruction<'v>>)> {
        let extracts: Vec<_> =
            steps.iter().map(|step| self.unnamed(step.arg(operand), Op::CompositeExtract)).collect::<Option<_>>()?;
        let matrix = extracts.first()?.arg(0);
        let is_in_order = extracts.iter().zip(0..).all(|(extract, column)| extract.args() == [matrix, column]);
        (is_in_order && self.view.type_of(matrix)?.op() == Op::TypeMatrix).then_some((matrix, extracts))
    }
}
