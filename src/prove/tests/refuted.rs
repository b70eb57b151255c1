//! Wrong rewrites. The solver must find an input for each, and the interpreter must agree with it.

use super::compare;
use crate::ir::FpMode;
use crate::prove::{Finder, Outcome};

fn assert_refuted(fp: FpMode, rewrites: &[[&str; 2]]) {
    for [before, after] in rewrites {
        match compare(before, after, fp) {
            Outcome::Different { comparison, found_by: Finder::Solver } => {
                assert!(comparison.entries[0].counterexample.is_some(), "{before}\n{after}\n{comparison}")
            }
            other => panic!("{before}\n{after}\n{other:?}"),
        }
    }
}

#[test]
fn wrong_integer_rules() {
    assert_refuted(
        FpMode::Module,
        &[
            // A signed quotient rounds toward zero.
            ["uint: %r = SDiv %uint %x 4u", "uint: %r = ShiftRightArithmetic %uint %x 2u"],
            ["uint: %r = SRem %uint %x 8u", "uint: %r = BitwiseAnd %uint %x 7u"],
            ["uint: %r = SMod %uint %x 7u", "uint: %r = SRem %uint %x 7u"],
            // The product may wrap.
            ["uint: %t = IMul %uint %x 2u; %r = UDiv %uint %t 2u", "uint: %r = CopyObject %uint %x"],
            [
                "uint: %t = IAdd %uint %x 1u; %p = SGreaterThan %bool %t %x; %r = Select %uint %p 1u 0u",
                "uint: %r = CopyObject %uint 1u",
            ],
            [
                "uint: %t = ISub %uint %x %y; %p = SLessThan %bool %t 0u; %r = Select %uint %p 1u 0u",
                "uint: %p = SLessThan %bool %x %y; %r = Select %uint %p 1u 0u",
            ],
            [
                "uint: %t = UConvert %uchar %x; %r = SConvert %uint %t",
                "uint: %t = UConvert %uchar %x; %r = UConvert %uint %t",
            ],
            ["uint: %r = ExtInst %uint %std SMin %x %y", "uint: %r = ExtInst %uint %std UMin %x %y"],
            // One input in 2^64.
            [
                "uint: %t = IMul %uint %x 2654435761u; %u = BitwiseXor %uint %y %t; %p = IEqual %bool %t 12345u;
                 %q = IEqual %bool %u 987654321u; %both = LogicalAnd %bool %p %q; %r = Select %uint %both 1u 0u",
                "uint: %r = CopyObject %uint 0u",
            ],
            // A specialization constant's default is not its value.
            ["uint: %r = IAdd %uint %x %spec", "uint: %r = IAdd %uint %x 7u"],
        ],
    );
}

#[test]
fn results_that_become_undefined() {
    assert_refuted(
        FpMode::Module,
        &[
            [
                "uint: %t = ShiftLeftLogical %uint %x 20u; %r = ShiftLeftLogical %uint %t 12u",
                "uint: %r = ShiftLeftLogical %uint %x 32u",
            ],
            [
                "uint: %n = BitwiseAnd %uint %y 31u; %r = ShiftLeftLogical %uint %x %n",
                "uint: %r = ShiftLeftLogical %uint %x %y",
            ],
            ["uint: %r = CopyObject %uint 1u", "uint: %r = UDiv %uint %x %x"],
            ["uint: %r = CopyObject %uint %x", "uint: %p = IEqual %bool %y 77u; %r = Select %uint %p %undefined %x"],
        ],
    );
}

#[test]
fn wrong_float_rules() {
    let copy = "float: %r = CopyObject %float %a";
    assert_refuted(
        FpMode::Strict,
        &[
            ["float: %r = FAdd %float %a 0f", copy],
            ["float: %r = FSub %float %a %a", "float: %r = CopyObject %float 0f"],
            ["float: %r = FDiv %float %a 3f", "float: %r = FMul %float %a 0.33333334f"],
            ["float: %t = FAdd %float %a 1f; %r = FAdd %float %t 2f", "float: %r = FAdd %float %a 3f"],
            [
                "float: %p = FOrdLessThan %bool %a %b; %n = LogicalNot %bool %p; %r = Select %float %n 1f 0f",
                "float: %n = FOrdGreaterThanEqual %bool %a %b; %r = Select %float %n 1f 0f",
            ],
            ["uint: %t = ConvertUToF %float %x; %r = ConvertFToU %uint %t", "uint: %r = CopyObject %uint %x"],
        ],
    );
    // No permission excuses these.
    assert_refuted(
        FpMode::Module,
        &[
            ["float: %t = FMul %float %a %a; %r = ExtInst %float %std Sqrt %t", copy],
            [
                "float: %t = FSub %float %b %c; %r = FSub %float %a %t",
                "float: %t = FSub %float %a %b; %r = FSub %float %t %c",
            ],
        ],
    );
}

#[test]
fn wrong_moves_of_code_and_memory() {
    let cell = "%i = AccessChain %cell %first 0u; %n = Load %uint %i";
    assert_refuted(
        FpMode::Module,
        &[
            [
                "uint: %p = IEqual %bool %x 99u; SelectionMerge %end None; BranchConditional %p %then %end;
                 %then = Label; Branch %end; %end = Label; %r = Phi %uint 1u %then %y %start",
                "uint: %r = CopyObject %uint %y",
            ],
            // The callee stores.
            [
                "uint: %v = Variable %local Function 5u; %t = FunctionCall %uint %helper %x %v; %r = Load %uint %v",
                "uint: %r = CopyObject %uint 5u",
            ],
            // Two indices may be equal.
            [
                "uint: %v = Variable %locals Function; %i = AccessChain %local %v %x; %j = AccessChain %local %v %y;
                 Store %i 1u; Store %j 2u; %r = Load %uint %i",
                "uint: %r = CopyObject %uint 1u",
            ],
            // So may two pointers.
            ["kernel: Store %p %x; Store %q %y", "kernel: Store %q %y; Store %p %x"],
            ["kernel: Store %p %x; %b = Bitcast %byte %p; %t = UConvert %uchar %y; Store %b %t", "kernel: Store %p %y"],
            [
                &format!("compute: {cell}; %j = AccessChain %cell %first 1u %n; Store %j 3u"),
                &format!(
                    "compute: {cell}; %m = BitwiseAnd %uint %n 127u; %j = AccessChain %cell %first 1u %m; Store %j 3u"
                ),
            ],
            // The load is out of bounds where it was not wanted.
            [
                &format!("compute: {cell}; Store %i 1u"),
                &format!("compute: {cell}; %j = AccessChain %cell %second 1u %n; %t = Load %uint %j; Store %i 1u"),
            ],
            [
                "fragment: %a = Load %float %in; %p = FOrdLessThan %bool %a 0.5f; SelectionMerge %end None;
                 BranchConditional %p %then %end; %then = Label; Kill; %end = Label; Store %out %a",
                "fragment: %a = Load %float %in; %p = FOrdLessThan %bool %a 0.25f; SelectionMerge %end None;
                 BranchConditional %p %then %end; %then = Label; Kill; %end = Label; Store %out %a",
            ],
        ],
    );
}
