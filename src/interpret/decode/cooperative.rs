//! Cooperative matrices. How a matrix is dealt out among invocations is the device's choice, and here each holds
//! all of it, column after column.

use super::decoder::Decoder;
use crate::binary::Instruction;
use crate::eval::{Code, Operation, Shape};
use crate::grammar::{CooperativeMatrixLayout, CooperativeMatrixOperands as Operands, Op, OpenClOp};
use crate::interpret::program::{Access, Lanes, Slot, Step};

/// Where a matrix lies in memory, as ids.
struct Placement {
    pointer: u32,
    stride: u32,
    is_column_major: bool,
}

impl Decoder<'_> {
    pub fn cooperative(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (op, arg) = (instruction.op(), |index| instruction.arg(index));
        let is_store = matches!(op, Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV);
        let (matrix, first) = if is_store { (arg(1), 2) } else { (instruction.result_id(), 1) };
        let (stride, is_column_major) = match op {
            Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => {
                let length = self.constant(&[Some(self.types[self.types.of(arg(0))?].lanes.into())])?;
                return self.forward(instruction, length);
            }
            Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV => return self.multiply_add(instruction),
            Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV => {
                (arg(first), self.globals.number(arg(first + 1))? != 0)
            }
            _ => match CooperativeMatrixLayout(self.globals.number(arg(first))? as u32) {
                CooperativeMatrixLayout::RowMajorKHR => (arg(first + 1), false),
                CooperativeMatrixLayout::ColumnMajorKHR => (arg(first + 1), true),
                _ => return None,
            },
        };
        let matrix = self.lanes(matrix)?;
        self.transfer(matrix, Placement { pointer: arg(0), stride, is_column_major }, is_store)
    }

    /// Loads or stores one row or column at a time.
    fn transfer(&mut self, matrix: Lanes, placement: Placement, is_store: bool) -> Option<()> {
        let (pointer, scalar) = (self.value(placement.pointer)?, matrix.shape.scalar);
        let unit =
            self.types.pointer(pointer.ty)?.pointee.map_or(scalar.bits().div_ceil(8).into(), |ty| self.types[ty].size);
        let (rows, columns) = (u32::from(matrix.shape.rows), u32::from(matrix.shape.columns));
        let (lines, length) = if placement.is_column_major { (columns, rows) } else { (rows, columns) };
        let (size, first) = (scalar.bits().div_ceil(8), self.program.cells.len() as u32);
        self.program.cells.extend((0..length).map(|lane| (lane * size, scalar)));
        self.charge(4 * lines * length);

        let in_memory_order = if placement.is_column_major { matrix.slot } else { self.allocate(lines * length)? };
        if is_store && !placement.is_column_major {
            self.transpose(in_memory_order, matrix.slot, rows, columns)?;
        }
        for line in 0..lines {
            let (start, index) = (self.allocate(1)?, self.program.indices.len() as u32);
            self.add_index(placement.stride, unit * u64::from(line), None, false)?;
            self.emit(Step::Chain { to: start, base: pointer.slot, offset: 0, indices: index..index + 1 });
            let (value, cells) = (in_memory_order + line * length, first..first + length);
            let access = Access { value, pointer: start, cells, extent: length * size };
            self.emit(if is_store { Step::Store(access) } else { Step::Load(access) });
        }
        if !is_store && !placement.is_column_major {
            self.transpose(matrix.slot, in_memory_order, columns, rows)?;
        }
        Some(())
    }

    /// `from` has this many rows and columns.
    fn transpose(&mut self, to: Slot, from: Slot, rows: u32, columns: u32) -> Option<()> {
        let lanes: Vec<Slot> = (0..rows * columns).map(|at| from + at % columns * rows + at / columns).collect();
        self.gather(to, &lanes)
    }

    fn multiply_add(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (id, to) = (instruction.result_id(), self.lanes(instruction.result_id())?);
        let has = |flag: Operands| instruction.arg(3) & flag.0 != 0;
        let signs = [
            Operands::MatrixASignedComponentsKHR,
            Operands::MatrixBSignedComponentsKHR,
            Operands::MatrixCSignedComponentsKHR,
        ];
        let mut converted = [to; 3];
        for (index, sign) in signs.into_iter().enumerate() {
            let value = self.value(instruction.arg(index))?;
            let is_signed =
                has(sign) || instruction.op() == Op::CooperativeMatrixMulAddNV && self.types.is_signed(value.ty);
            let from = self.shaped(value)?;
            let op = match (from.shape.scalar.is_float(), to.shape.scalar.is_float()) {
                (true, true) => Op::FConvert,
                (false, false) if is_signed => Op::SConvert,
                (false, false) => Op::UConvert,
                _ => return None,
            };
            converted[index] = self.temporary(Shape { scalar: to.shape.scalar, ..from.shape })?;
            self.compute(id, Operation::core(op), converted[index], &[from])?;
        }
        let ([a, b, c], product) = (converted, self.temporary(to.shape)?);
        self.charge(4 * to.shape.lanes() as u32 * u32::from(a.shape.columns));
        let add = if to.shape.scalar.is_float() {
            self.compute(id, Operation::core(Op::MatrixTimesMatrix), product, &[a, b])?;
            Code::Core(Op::FAdd)
        } else {
            self.integer_matrix_product(product, a, b)?;
            match (has(Operands::SaturatingAccumulationKHR), has(Operands::MatrixResultSignedComponentsKHR)) {
                (false, _) => Code::Core(Op::IAdd),
                (true, true) => Code::OpenCl(OpenClOp::s_add_sat),
                (true, false) => Code::OpenCl(OpenClOp::u_add_sat),
            }
        };
        self.compute(id, Operation::new(add), to, &[product, c])
    }
}
