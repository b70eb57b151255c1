//! Passes that change the members of structs and arrays, which the host or another stage may see.

pub mod dead_inputs;
pub mod dead_members;
pub mod packing;

use crate::grammar::Op;
use crate::ir::{Id, Module};

/// The member that a name or a decoration is about, if it is about one.
fn annotated_member(m: &Module, annotation: Id) -> Option<u32> {
    let is_of_member = matches!(
        m.op(annotation),
        Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT
    );
    is_of_member.then(|| m.annotated_index(annotation))
}
