//! The pairs of modules in tests/validator/pairs: one is valid, and its twin breaks one rule.
//!
//! A pair starts with `== CODE FRAME... FLAG...`. Its lines are added to those of `common` and of the named frames
//! in tests/validator/frames.txt, whose flags it also takes, and are then sorted into SPIR-V's sections.
//!
//! | Text | Meaning |
//! | --- | --- |
//! | `{A\|B}` | `A` in the valid module, and `B` in the broken one |
//! | `CODE+CODE` | The fault breaks both rules |
//! | An indented line | Code in `%main`, after the label `%entry` and before a last `OpReturn` |
//! | A line after `>` | What follows `%main` |
//! | `GLOBALS` | Every global variable, for an entry point's interface |
//!
//! The memory model is `Logical GLSL450` unless a line gives another.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use spvlab::{AssembleOptions, ValidateOptions, assemble, validate};

use crate::support::{Scratch, bytes, files, root};

/// How the opcodes of each section before the declarations start.
const SECTIONS: [&str; 13] = [
    "OpCapability",
    "OpExtension",
    "OpExtInstImport",
    "OpMemoryModel",
    "OpSamplerImageAddressingModeNV",
    "OpEntryPoint",
    "OpExecutionMode",
    "OpString",
    "OpSource",
    "OpMemberName",
    "OpDecorat",
    "OpMemberDecorate",
    "OpGroupDecorate",
];
const DECLARATIONS: usize = SECTIONS.len();

#[derive(Clone, Copy, PartialEq)]
enum Twin {
    Valid,
    Broken,
}

/// A pair or a frame, with one twin chosen.
struct Part {
    name: String,
    frames: Vec<String>,
    flags: Vec<String>,
    lines: String,
}

struct Module {
    text: String,
    flags: Vec<String>,
}

struct Pair {
    codes: BTreeSet<String>,
    valid: Module,
    broken: Module,
}

fn choose(text: &str, twin: Twin) -> String {
    let mut pieces = text.split('{');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |done, piece| {
        let (choice, rest) = piece.split_once('}').unwrap();
        let (valid, broken) = choice.split_once('|').unwrap();
        done + if twin == Twin::Valid { valid } else { broken } + rest
    })
}

fn parts(path: &Path, twin: Twin) -> Vec<Part> {
    let part = |text: &str| {
        let (heading, lines) = text.split_once('\n').unwrap();
        let words: Vec<String> = heading.split_whitespace().map(String::from).collect();
        let (names, flags) = words.split_at(words.iter().take_while(|word| !word.starts_with('-')).count());
        Part { name: names[0].clone(), frames: names[1..].to_vec(), flags: flags.to_vec(), lines: lines.into() }
    };
    let text = choose(&fs::read_to_string(path).unwrap(), twin);
    format!("\n{text}").split("\n== ").skip(1).map(part).collect()
}

fn section(line: &str) -> usize {
    let opcode = line.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or_default();
    match line.chars().next() {
        Some(' ') => DECLARATIONS + 1,
        Some('>') => DECLARATIONS + 2,
        _ => SECTIONS.iter().position(|start| opcode.starts_with(start)).unwrap_or(DECLARATIONS),
    }
}

fn global_variables(lines: &[&str]) -> String {
    let declarations = lines.iter().filter(|line| section(line) == DECLARATIONS);
    let words: Vec<&str> = declarations.flat_map(|line| line.split_whitespace()).collect();
    let variables = words.windows(3).filter(|words| ["OpVariable", "OpUntypedVariableKHR"].contains(&words[2]));
    variables.map(|words| words[0]).collect::<Vec<_>>().join(" ")
}

fn build(own: &Part, frames: &[Part]) -> Module {
    let frame = |name| frames.iter().find(|frame| frame.name == name).unwrap_or_else(|| panic!("no frame {name}"));
    let all: Vec<&Part> =
        ["common"].into_iter().chain(own.frames.iter().map(String::as_str)).map(frame).chain([own]).collect();
    let mut lines: Vec<&str> = all.iter().flat_map(|part| part.lines.lines()).collect();
    lines.retain(|line| !line.starts_with(';'));
    if !lines.iter().any(|line| line.starts_with("OpMemoryModel")) {
        lines.push("OpMemoryModel Logical GLSL450");
    }
    lines.extend(["%main = OpFunction %void None %action  %entry = OpLabel", "  OpReturn  OpFunctionEnd"]);
    lines.sort_by_key(|line| section(line));
    let text = lines.join("\n").replace("\n>", "\n").replace("GLOBALS", &global_variables(&lines));
    Module { text, flags: all.iter().flat_map(|part| part.flags.clone()).collect() }
}

fn pairs() -> Vec<Pair> {
    let folder = root().join("tests/validator");
    let frames = parts(&folder.join("frames.txt"), Twin::Valid);
    let pair = |(valid, broken): (Part, Part)| Pair {
        codes: valid.name.split('+').map(String::from).collect(),
        valid: build(&valid, &frames),
        broken: build(&broken, &frames),
    };
    let paths = files(&folder.join("pairs"), "txt");
    paths
        .iter()
        .flat_map(|path| parts(path, Twin::Valid).into_iter().zip(parts(path, Twin::Broken)))
        .map(pair)
        .collect()
}

impl Pair {
    /// Both twins get the version of the valid one's environment.
    fn words(&self, module: &Module) -> Vec<u32> {
        let environments = self.valid.flags.windows(2).filter(|flag| flag[0] == "--target-env");
        let options = AssembleOptions::from_flags(environments.flatten()).unwrap();
        assemble(&module.text, &options).unwrap_or_else(|error| panic!("{:?}: {error}\n{}", self.codes, module.text))
    }
}

#[test]
fn only_the_broken_twin_is_refused_and_only_for_its_rule() {
    for pair in pairs() {
        for (module, expected) in [(&pair.valid, &BTreeSet::new()), (&pair.broken, &pair.codes)] {
            let found = validate(&pair.words(module), &ValidateOptions::from_flags(&module.flags).unwrap()).diagnostics;
            let codes = found.iter().map(|diagnostic| diagnostic.code.to_owned()).collect();
            assert_eq!(expected, &codes, "the pair of {:?}: {found:#?}\n{}", pair.codes, module.text);
        }
    }
}

/// The list of codes is generated from the rules, and a test holds it current.
#[test]
fn every_rule_has_a_module_that_breaks_it() {
    let mut tested: BTreeSet<String> = pairs().into_iter().flat_map(|pair| pair.codes).collect();
    for path in files(&root().join("tests/validator"), "spvasm") {
        let text = fs::read_to_string(path).unwrap();
        tested.extend(text.split("; error:").skip(1).filter_map(|mark| Some(mark.split_whitespace().next()?.into())));
    }
    let page = fs::read_to_string(root().join("docs/diagnostics.md")).unwrap();
    let rows = page.split_once("## Validation\n").unwrap().1.lines();
    let codes: Vec<&str> = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert!(codes.len() > 400, "only {} codes were found", codes.len());
    let untested: Vec<_> = codes.into_iter().filter(|&code| !tested.contains(code)).collect();
    assert_eq!(untested, [""; 0], "add a pair for each of these to tests/validator/pairs");
}

#[test]
#[ignore = "needs spirv-val 2026.4 on PATH"]
fn spirv_val_gives_the_same_verdicts() {
    // It refuses the first of these flags, and the second does not limit its switches.
    let is_comparable = |flag: &String| !["--max-struct-depth", "--max-switch-branches"].contains(&flag.as_str());
    let scratch = Scratch::new();
    for pair in pairs().iter().filter(|pair| pair.broken.flags.iter().all(is_comparable)) {
        for (module, is_valid) in [(&pair.valid, true), (&pair.broken, false)] {
            scratch.write("twin.spv", bytes(&pair.words(module)));
            let done = Command::new("spirv-val").args(&module.flags).arg(scratch.path("twin.spv")).output().unwrap();
            let said = String::from_utf8_lossy(&done.stderr);
            assert_eq!(done.status.success(), is_valid, "{:?}: {said}\n{}", pair.codes, module.text);
        }
    }
}
