//! What must survive: everything with no pass, and debug information and unknown instructions through all of them.

use spvlab::{OptimizeOptions, disassemble, optimize, validate};

use super::{Shader, after, code};
use crate::support::{files, root, words};

fn optimized(binary: &[u32], flags: &[&str]) -> Vec<u32> {
    optimize(binary, &OptimizeOptions::from_flags(flags).unwrap()).unwrap().binary
}

fn valid_modules() -> impl Iterator<Item = (std::path::PathBuf, Vec<u32>)> {
    let assemble = |path| spvlab::assemble(&std::fs::read_to_string(path).unwrap(), &Default::default()).ok();
    let assembled = files(&root().join("tests"), "spvasm")
        .into_iter()
        .filter_map(move |path| Some((path.clone(), assemble(path)?)));
    assembled.filter(|(_, binary)| validate(binary, &Default::default()).valid)
}

#[test]
fn with_no_pass_every_word_comes_back() {
    let mut count = 0;
    for (path, binary) in valid_modules() {
        assert!(optimized(&binary, &[]) == binary, "{}", path.display());
        count += 1;
    }
    assert!(count > 0);
}

const DEBUG: &str = include_str!("../../fixtures/debug-info.spvasm");

#[test]
fn debug_information_follows_the_code_and_does_not_steer_it() {
    let described = after(DEBUG, "-O --check");
    described.has(0, "OpFunctionCall").has(0, "DebugDeclare").has(1, "DebugFunctionDefinition");
    assert!(described.0.contains("DebugValue") && described.0.contains("DebugInlinedAt"), "{}", described.0);

    let opcodes = |flags: &str| {
        let listing = after(DEBUG, flags).0;
        let body = listing.lines().skip_while(|line| !line.contains("OpFunction "));
        body.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("Op")).map(String::from))
            .collect::<Vec<_>>()
    };
    assert_eq!(opcodes("-O --strip-debug"), opcodes("--strip-debug -O"));
    after(DEBUG, "--strip-nonsemantic").has(0, "OpExtension").has(0, "DebugScope");
}

#[test]
fn an_unknown_instruction_keeps_its_words_and_what_they_may_name() {
    const UNKNOWN: u32 = 2 << 16 | 60_000;
    let main = "%x = get %c0; %same = OpIAdd %uint %x %c0; OpCopyMemory %same %same; %y = get %c0; %dead = OpIMul %uint %y %y; put %c1 %y";
    let mut binary = words(&Shader { decorations: "OpName %same \"same\"", ..code(main) }.text());
    // The copy makes room for the unknown instruction and an OpNop.
    let at = binary.iter().position(|&word| word == 3 << 16 | 63).unwrap();
    let named = binary[at + 1];
    (binary[at], binary[at + 2]) = (UNKNOWN, 1 << 16);

    let output = optimized(&binary, &["-O", "--skip-validation"]);
    let at = output.iter().position(|&word| word == UNKNOWN).unwrap();
    assert_eq!(output[at + 1], named);
    let mut known = output.clone();
    known[at..at + 2].fill(1 << 16);
    super::Listing(disassemble(&known, &Default::default()).unwrap())
        .has(1, "%same =")
        .has(2, "OpLoad")
        .has(0, "OpIMul");
}
