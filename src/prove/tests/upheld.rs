//! Right rewrites, each of which must be proved.

use super::modules::sampling;
use super::{Arithmetic, compare};
use crate::ir::FpMode;
use crate::prove::Outcome;

fn assert_proved(fp: FpMode, arithmetic: Arithmetic, rewrites: &[[&str; 2]]) {
    for [before, after] in rewrites {
        let outcome = compare(before, after, fp);
        assert!(matches!(outcome, Outcome::Proved(found) if found == arithmetic), "{before}\n{after}\n{outcome:?}");
    }
}

#[test]
fn what_is_undefined_may_become_anything() {
    let copy = "uint: %r = CopyObject %uint %x";
    assert_proved(
        FpMode::Module,
        Arithmetic::Exact,
        &[
            ["uint: %p = IEqual %bool %y 77u; %r = Select %uint %p %undefined %x", copy],
            ["uint: %r = UDiv %uint %x %x", "uint: %r = CopyObject %uint 1u"],
            [
                "uint: %r = ShiftLeftLogical %uint %x %y",
                "uint: %n = BitwiseAnd %uint %y 31u; %r = ShiftLeftLogical %uint %x %n",
            ],
            [
                "uint: %t = IAdd %uint %x 1u; Decorate %t NoSignedWrap; %p = SGreaterThan %bool %t %x;
                 %r = Select %uint %p 1u 0u",
                "uint: %r = CopyObject %uint 1u",
            ],
            [
                "uint: %p = IEqual %bool %x 5u; SelectionMerge %end None; BranchConditional %p %end %never;
                 %never = Label; Unreachable; %end = Label; %r = CopyObject %uint 5u",
                copy,
            ],
        ],
    );
}

#[test]
fn branches_calls_and_locals() {
    assert_proved(
        FpMode::Module,
        Arithmetic::Exact,
        &[
            [
                "uint: SelectionMerge %end None; Switch %x %other 1 %one 2 %end 3 %one; %one = Label; Branch %end;
                 %other = Label; Branch %end; %end = Label; %r = Phi %uint 9u %one %x %start %y %other",
                "uint: %t = BitwiseOr %uint %x 2u; %p = IEqual %bool %t 3u; %q = IEqual %bool %x 2u;
                 %u = Select %uint %q 2u %y; %r = Select %uint %p 9u %u",
            ],
            [
                "uint: %v = Variable %local Function 5u; %t = FunctionCall %uint %helper %x %v; %u = Load %uint %v;
                 %w = FunctionCall %uint %helper 0u %v; %s = IAdd %uint %t %u; %r = IAdd %uint %s %w",
                "uint: %p = IEqual %bool %x 0u; %t = IMul %uint %x 3u; %u = IAdd %uint %t 1u; %r = Select %uint %p 7u %u",
            ],
            [
                "uint: %v = Variable %locals Function; %i = AccessChain %local %v %x; %j = AccessChain %local %v %y;
                 Store %i 1u; Store %j 2u; %r = Load %uint %i",
                "uint: %p = IEqual %bool %x %y; %r = Select %uint %p 2u 1u",
            ],
            // A loop that cannot go round.
            [
                "uint: Branch %head; %head = Label; LoopMerge %end %again None; Branch %body; %body = Label;
                 Branch %end; %again = Label; Branch %head; %end = Label; %r = IAdd %uint %x %spec",
                "uint: %r = IAdd %uint %spec %x",
            ],
        ],
    );
}

#[test]
fn buffers_and_pointers() {
    let cells = "%i = AccessChain %cell %first 0u; %v = Load %uvec3 %id; %n = CompositeExtract %uint %v 0;
        %j = AccessChain %cell %second 1u %n";
    assert_proved(
        FpMode::Module,
        Arithmetic::Exact,
        &[
            [
                &format!("compute: {cells}; Store %i 1u; Store %j 2u; %t = Load %uint %i; Store %j %t"),
                &format!("compute: {cells}; Store %j 1u; Store %i 1u"),
            ],
            [
                "kernel: Decorate %p FuncParamAttr NoAlias; Store %p %x; Store %q %y",
                "kernel: Decorate %p FuncParamAttr NoAlias; Store %q %y; Store %p %x",
            ],
            [
                "kernel: %v = Variable %slot Function; Store %v %p; %t = Load %cell %v; %u = PtrAccessChain %cell %t %x;
                 Store %u %y",
                "kernel: %u = PtrAccessChain %cell %p %x; Store %u %y",
            ],
            [
                "kernel: Store %p %x; %b = Bitcast %byte %p; %t = UConvert %uchar %y; Store %b %t",
                "kernel: %t = BitwiseAnd %uint %x 4294967040u; %u = BitwiseAnd %uint %y 255u;
                 %w = BitwiseOr %uint %t %u; Store %p %w",
            ],
            [
                "kernel: %c = IEqual %bool %x 1u; SelectionMerge %end None; BranchConditional %c %then %end; %then = Label;
                 Branch %end; %end = Label; %t = Phi %cell %p %then %q %start; Store %t %y",
                "kernel: %c = IEqual %bool %x 1u; SelectionMerge %end None; BranchConditional %c %then %else;
                 %then = Label; Store %p %y; Branch %end; %else = Label; Store %q %y; Branch %end; %end = Label",
            ],
        ],
    );
}

#[test]
fn floats_bit_for_bit_and_over_the_reals() {
    let doubling = ["float: %r = FMul %float %a 2f", "float: %r = FAdd %float %a %a"];
    let exchange = ["float: %r = FMul %float %a %b", "float: %r = FMul %float %b %a"];
    assert_proved(FpMode::Strict, Arithmetic::Exact, &[doubling, exchange]);
    assert_proved(FpMode::Module, Arithmetic::Exact, &[exchange]);
    assert_proved(
        FpMode::Module,
        Arithmetic::Reals,
        &[
            ["float: %r = FAdd %float %a 0f", "float: %r = CopyObject %float %a"],
            [
                "float: %t = FAdd %float %a %b; %r = FAdd %float %t %c",
                "float: %t = FAdd %float %b %c; %r = FAdd %float %a %t",
            ],
            [
                "float: %t = FMul %float %a %a; %r = ExtInst %float %std Sqrt %t",
                "float: %r = ExtInst %float %std FAbs %a",
            ],
        ],
    );
}

#[test]
fn equal_reads_of_an_image() {
    for (op, operands) in [("ImageSampleImplicitLod", ""), ("ImageSampleExplicitLod", "Lod 1f")] {
        assert_proved(
            FpMode::Module,
            Arithmetic::Exact,
            &[[&sampling(op, "%copy", operands), &sampling(op, "%a", operands)]],
        );
    }
}
