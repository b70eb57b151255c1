//! A function of the opcode, worked out once for each opcode.

use std::sync::OnceLock;

use super::Op;

/// The core specification's opcodes are all below this; those of extensions are rare, and far apart.
const COMMON: usize = 512;

/// For a loop over every instruction, where one look-up beats several tests of the opcode.
pub struct OpTable<T> {
    of: fn(Op) -> T,
    /// The common opcodes, the other known ones, and one that stands for the rest.
    rows: OnceLock<Vec<T>>,
}

impl<T> OpTable<T> {
    pub const fn new(of: fn(Op) -> T) -> Self {
        Self { of, rows: OnceLock::new() }
    }

    /// The function itself, but quick.
    #[inline(always)]
    pub fn lookup<'t>(&'t self) -> impl Fn(Op) -> &'t T {
        let rows = self.rows.get_or_init(|| opcodes().into_iter().map(self.of).collect());
        let (common, rare) = rows.split_first_chunk::<COMMON>().expect("each common opcode has a row");
        #[inline(always)]
        move |op| if (op.0 as usize) < COMMON { &common[op.0 as usize] } else { &rare[rare_row(op, rare.len())] }
    }
}

fn opcodes() -> Vec<Op> {
    let rare = Op::all().iter().map(|spec| spec.number).filter(|&number| usize::from(number) >= COMMON);
    (0..COMMON as u16).chain(rare).chain([u16::MAX]).map(Op).collect()
}

/// The rare opcodes end the grammar's list too, so a row is counted from the end.
#[cold]
fn rare_row(op: Op, rows: usize) -> usize {
    rows - 1 - Op::all().len().saturating_sub(op.row())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opcode_finds_its_own_row() {
        let table = OpTable::new(|op| op.spec().map(|spec| spec.number));
        let numbers = table.lookup();
        for op in (0..=u16::MAX).map(Op) {
            assert_eq!(*numbers(op), op.spec().map(|_| op.0));
        }
    }
}
