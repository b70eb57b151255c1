//! A function of the opcode, worked out once for each opcode.

use std::sync::OnceLock;

use super::Op;

/// For a loop over every instruction, where one look-up beats several tests of the opcode.
pub struct OpTable<T> {
    of: fn(Op) -> T,
    /// The last row stands for every opcode that the grammar lacks.
    rows: OnceLock<Vec<T>>,
}

impl<T> OpTable<T> {
    pub const fn new(of: fn(Op) -> T) -> Self {
        Self { of, rows: OnceLock::new() }
    }

    /// The function itself, but quick.
    #[inline(always)]
    pub fn lookup<'t>(&'t self) -> impl Fn(Op) -> &'t T {
        let ops = || Op::all().iter().map(|spec| Op(spec.number)).chain([Op(u16::MAX)]);
        let rows = self.rows.get_or_init(|| ops().map(self.of).collect());
        let (unknown, known) = rows.split_last().expect("there is a last row");
        #[inline(always)]
        move |op| if op.row() < known.len() { &known[op.row()] } else { unknown }
    }
}
