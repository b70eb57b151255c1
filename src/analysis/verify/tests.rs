//! Each kind of fault, planted by hand in a module that passes.

use super::Verifier;
use crate::analysis::CallGraph;
use crate::grammar::Op;
use crate::ir::{Id, Module};

const MODULE: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpName %f "f"  OpName %x "x"  OpName %entry "entry"  OpName %test "test"  OpName %then "then"  OpName %sum "sum"
    OpName %join "join"  OpName %phi "phi"  OpName %one "one"  OpName %global "global"  OpName %inner "inner"
    OpDecorate %f LinkageAttributes "f" Export
    %bool = OpTypeBool  %int = OpTypeInt 32 1  %one = OpConstant %int 1  %type = OpTypeFunction %int %int
    %pointer = OpTypePointer Private %int  %global = OpVariable %pointer Private
    %f = OpFunction %int None %type  %x = OpFunctionParameter %int
    %entry = OpLabel  %test = OpSLessThan %bool %x %one  OpSelectionMerge %join None  OpBranchConditional %test %then %join
    %then = OpLabel  %sum = OpFunctionCall %int %g %x  OpBranch %join
    %join = OpLabel  %phi = OpPhi %int %x %entry %sum %then  OpReturnValue %phi  OpFunctionEnd
    %g = OpFunction %int None %type  %y = OpFunctionParameter %int
    %body = OpLabel  %inner = OpIAdd %int %y %one  OpReturnValue %inner  OpFunctionEnd"#;

fn named(m: &Module, name: &str) -> Id {
    let target = |annotation| m.annotated(annotation);
    m.section(crate::ir::Section::Names).find(|&found| m.string(found, 1) == name).map(target).unwrap()
}

#[track_caller]
fn is_caught(problem: &str, plant: impl FnOnce(&mut Module, &dyn Fn(&str) -> Id)) {
    let words = crate::text::assemble(MODULE).unwrap();
    let load = || Module::load(&crate::binary::Module::parse(&words).unwrap()).unwrap();
    let (mut m, original, mut verifier) = (load(), load(), Verifier::default());
    let calls = CallGraph::summarized(&m);
    assert_eq!(verifier.verify(&m, Some(&calls)), Ok(()));
    plant(&mut m, &|name| named(&original, name));
    let found = verifier.verify(&m, Some(&calls)).unwrap_err().problem;
    assert!(found.contains(problem), "{found}");
}

#[test]
fn references_and_types() {
    is_caught("has been removed", |m, id| m.remove(id("sum")));
    is_caught("do not agree", |m, id| m.set_operand(id("phi"), 0, id("test")));
    is_caught("do not agree", |m, id| m.set_type(id("inner"), m.ty(id("test"))));
    is_caught("another function", |m, id| m.set_operand(id("inner"), 0, id("x")));
}

#[test]
fn dominance_phis_and_structure() {
    is_caught("every path", |m, id| m.set_operand(id("phi"), 0, id("sum")));
    is_caught("each predecessor", |m, id| m.set_operand(id("phi"), 1, id("then")));
    is_caught("does not suit", |m, id| m.set_branch(id("entry"), id("then")));
    is_caught("goes back", |m, id| m.set_branch(id("join"), id("then")));
    is_caught("out of place", |m, id| m.move_before(m.terminator(id("then")), id("phi")));
}

#[test]
fn what_lets_a_search_be_left_out() {
    is_caught("as a value", |m, id| m.set_operand(id("inner"), 0, id("f")));
    is_caught("set of opcodes", |m, id| m.forget_opcodes(m.function_of(id("inner"))));
}

#[test]
fn a_summary_that_no_longer_holds() {
    is_caught("summary", |m, id| {
        m.insert_before(id("inner"), Op::Store, Id::NONE, &[id("global").into(), id("one").into()]);
    });
}
