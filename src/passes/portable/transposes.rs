//! GLSL ES 1.00 has no `transpose`, so there SPIRV-Cross only marks the matrix as transposed. It then misplaces what
//! is inserted into it, unless the matrix is copied first.

use crate::grammar::Op;
use crate::ir::{Func, Ids, Module};
use crate::passes::Context;

pub fn copy_before_insertion(m: &mut Module, cx: &mut Context, func: Func) {
    for id in m.instructions_with(func, Op::CompositeInsert).collect::<Ids>() {
        let matrix = m.inserted_into(id);
        if m.op(matrix) == Op::Transpose
            && cx.portability.may_suit_webgl1(m)
            && cx.remarks.fire(
                "portable.transposed",
                &[id, matrix],
                "SPIRV-Cross needs a copy of the transpose to insert into",
            )
        {
            let copy = m.insert_before(id, Op::CopyObject, m.ty(matrix), &[matrix.into()]);
            m.copy_value_decorations(matrix, copy);
            m.set_operand(id, 1, copy);
        }
    }
}
