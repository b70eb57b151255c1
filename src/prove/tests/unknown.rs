//! What must not be called proved, though the interpreter may have no input to show against it.

use super::{compare, modules};
use crate::binary::Module;
use crate::ir::FpMode;
use crate::prove::{Outcome, ProofVerdict, Prover};

const EXPLICIT: &str = "ImageSampleExplicitLod";

#[track_caller]
fn assert_unknown(before: &str, after: &str, code: &str, words: &str) {
    let outcome = compare(before, after, FpMode::Module);
    let is_explained =
        matches!(&outcome, Outcome::Unknown { reason, .. } if reason.code == code && reason.message.contains(words));
    assert!(is_explained, "{before}\n{after}\n{outcome:?}");
}

#[test]
fn what_cannot_be_translated_is_named() {
    let cell = "%i = AccessChain %cell %first 0u";
    for (module, words) in [
        (
            "uint: Branch %head; %head = Label; %r = Phi %uint %x %start %n %head; %n = ShiftRightLogical %uint %r 1u;
             %p = IEqual %bool %n 0u; LoopMerge %end %head None; BranchConditional %p %end %head; %end = Label",
            "loop",
        ),
        (&format!("compute: {cell}; %t = AtomicIIncrement %uint %i 1u 0u"), "OpAtomicIIncrement"),
        (&format!("compute: {cell}; Store %i 1u Volatile"), "volatile"),
        ("compute: ControlBarrier 2u 2u 0u", "OpControlBarrier"),
    ] {
        assert_unknown(module, module, "prove.unsupported", words);
    }
}

#[test]
fn a_proof_about_nothing_is_none() {
    let anything = "uint: %r = CopyObject %uint 5u";
    for before in [
        "uint: %r = ShiftLeftLogical %uint %x 32u",
        "uint: %z = ISub %uint %y %y; %r = UDiv %uint %x %z",
        "uint: %v = Variable %local Function; %r = Load %uint %v",
        "uint: %v = Variable %locals Function; %i = BitwiseOr %uint %x 4u; %p = AccessChain %local %v %i;
         Store %p 1u; %r = CopyObject %uint 1u",
    ] {
        assert_unknown(before, anything, "prove.vacuous", "no defined result");
    }
}

#[test]
fn new_risks_and_lost_promises_are_not_proved() {
    let sum = "uint: %r = IAdd %uint %x %y";
    let product = "float: %t = FMul %float %a %b; %r = FAdd %float %t %c";
    let precise = format!("{product}; Decorate %t NoContraction; Decorate %r NoContraction");
    let cell = "compute: %i = AccessChain %cell %first 0u; %j = AccessChain %cell %second 0u; Store %j 1u";
    let slope = |of: &str| {
        format!(
            "fragment: %a = Load %float %in; %bits = Bitcast %uint %a; %p = IEqual %bool %bits 0u;
             %zero = Select %float %p %a 0f; %d = DPdx %float {of}; %r = Select %float %p %d 1f; Store %out %r"
        )
    };
    for [before, after] in [
        [sum, &format!("{sum}; Decorate %r NoSignedWrap")],
        [sum, &format!("{sum}; %unused = UDiv %uint %x %y")],
        [&precise, product],
        [&precise, "float: %r = ExtInst %float %std Fma %a %b %c"],
        // The input is zero here, but need not be in the neighbours.
        [&slope("%a"), &slope("%zero")],
        [&modules::sampling(EXPLICIT, "%a", "Lod 1f"), &modules::sampling(EXPLICIT, "%a", "Lod 2f")],
        [&modules::sampling(EXPLICIT, "%a", "Lod 1f"), &modules::sampling(EXPLICIT, "0f", "Lod 1f")],
        // The store may undo another invocation's.
        [cell, &format!("{cell}; %t = Load %uint %i; Store %i %t")],
        // The pointers may be one element apart, which the interpreter cannot set up.
        [
            "kernel: %n = PtrAccessChain %cell %p 1u; Store %n %x; Store %q %y",
            "kernel: %n = PtrAccessChain %cell %p 1u; Store %q %y; Store %n %x",
        ],
        // A kernel may be given the middle of an array.
        [
            "kernel: Store %q 1u; %n = PtrAccessChain %cell %p 4294967295u; Store %n %x",
            "kernel: Store %q 1u; %n = PtrAccessChain %cell %p 4294967295u; Store %n %y",
        ],
        ["kernel: Store %p %x; Store %q %y", "kernel: Decorate %p FuncParamAttr NoAlias; Store %p %x; Store %q %y"],
    ] {
        let outcome = compare(before, after, FpMode::Module);
        let is_vacuous = matches!(&outcome, Outcome::Unknown { reason, .. } if reason.code == "prove.vacuous");
        assert!(!matches!(outcome, Outcome::Proved(_)) && !is_vacuous, "{before}\n{after}\n{outcome:?}");
    }
}

#[test]
fn a_solver_is_believed_only_so_far() {
    let words = ["uint: %r = IMul %uint %x 2u", "uint: %r = IAdd %uint %x %x"].map(modules::words);
    let [before, after] = words.each_ref().map(|words| Module::parse(words).unwrap());
    let verdict = |answer: &dyn Fn(&str) -> String| {
        let prover = Prover { solver: &|script| Ok(answer(script)), steps: 1000 };
        prover.prove([&before, &after], &Default::default()).unwrap().verdict()
    };
    assert_eq!(verdict(&|_| "unsat\n".into()), ProofVerdict::Proved);
    for answer in ["unknown\n", "", "sat\n", "(error \"unknown constant\")\nunsat\n", "unsatisfactory"] {
        assert_eq!(verdict(&|_| answer.into()), ProofVerdict::Unknown, "{answer}");
    }
    // A made-up counterexample does not survive the interpreter.
    let invented = |script: &str| format!("sat\n{}", "((o0 #x01))\n".repeat(script.matches("get-value").count()));
    assert_eq!(verdict(&invented), ProofVerdict::Unknown);
}
