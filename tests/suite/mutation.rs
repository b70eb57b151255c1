//! Seeded mutants of words and text, through every function. None may panic, and what is accepted must hold up.

use std::panic::catch_unwind;
use std::sync::LazyLock;

use fastrand::Rng;
use spvlab::{AssembleOptions, DisassembleOptions, Error, Input, OptimizeOptions, ValidateOptions};

use crate::support::{SHADER, bytes, files, root, words};

/// `SPVLAB_MUTANTS=100000 cargo test mutation` searches further.
fn mutant_count() -> u64 {
    std::env::var("SPVLAB_MUTANTS").map_or(600, |count| count.parse().unwrap())
}

/// Every module under tests/ that assembles, with the test shader as a quarter of them.
static SEEDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let texts = files(&root().join("tests"), "spvasm").into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    let mut texts: Vec<String> = texts.filter(|text| spvlab::assemble(text, &Default::default()).is_ok()).collect();
    texts.extend(vec![SHADER.to_owned(); texts.len() / 3]);
    texts
});

/// Tries `property` on one mutant for each seed, and names the seeds that fail.
fn for_each_seed(property: fn(&mut Rng, &str)) {
    let fails = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        let text = &SEEDS[random.usize(..SEEDS.len())];
        catch_unwind(move || property(&mut random, text)).is_err()
    };
    let failing: Vec<u64> = (0..mutant_count()).filter(fails).take(20).collect();
    assert!(failing.is_empty(), "failing seeds: {failing:?}");
}

/// Drops, doubles, swaps or overwrites an element.
fn disturb<T: Clone>(random: &mut Rng, items: &mut Vec<T>) {
    let [at, other] = [(); 2].map(|()| random.usize(..items.len()));
    match random.u8(..4) {
        0 if items.len() > 1 => _ = items.remove(at),
        1 => items.insert(other, items[at].clone()),
        2 => items.swap(at, other),
        _ => items[at] = items[other].clone(),
    }
}

/// A refusal must be explained, and the explanation must render.
fn accepted<T>(input: Input<'_>, result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(spvlab::render(input, "mutant", &error.diagnostics).contains("error["))).ok()
}

fn exercise(random: &mut Rng, input: Input<'_>) {
    let layouts = ["--comment", "--nested-indent", "--reorder-blocks", "--offsets", "--color"];
    let options = DisassembleOptions::from_flags(layouts.into_iter().filter(|_| random.bool())).unwrap();
    accepted(input, spvlab::disassemble(input, &options));
    accepted(input, spvlab::disassemble(input, &options.code(true)));

    let env = format!("--target-env={}", random.choice(["spv1.6", "vulkan1.3"]).unwrap());
    let rules = ValidateOptions::from_flags([&env]).unwrap();
    let verdict = spvlab::validate(input, &rules);
    assert_eq!(spvlab::render(input, "mutant", &verdict.diagnostics).contains("error["), !verdict.valid);

    let options =
        OptimizeOptions::from_flags([random.choice(["-O", "-Os"]).unwrap(), "--skip-validation", &env]).unwrap();
    if let Some(optimized) = accepted(input, spvlab::optimize(input, &options)).filter(|_| verdict.valid) {
        let after = spvlab::validate(&optimized.binary, &rules);
        assert!(after.valid, "{}", spvlab::render(&optimized.binary, "optimized", &after.diagnostics));
    }
}

fn mutated_words(random: &mut Rng, text: &str) -> Vec<u32> {
    let mut module = words(text);
    for _ in 0..random.usize(1..3) {
        let (at, bound) = (random.usize(..module.len()), module.get(3).map_or(1, |&bound| bound.max(1)));
        match random.u8(..12) {
            0 => module.truncate(at + 1),
            1 => disturb(random, &mut module),
            2 => module[at] = random.choice([0, 1, 0xFFFF, 0x1_0000, 0x7FFF_FFFF, 0x8000_0000, u32::MAX]).unwrap(),
            3 | 4 => module[at] ^= 1 << random.u32(..32),
            5 | 6 => module[at] = module[at].wrapping_add_signed(random.i32(-3..4)),
            // Another id in an operand, or another opcode of the same length.
            _ if module[at] <= 0xFFFF => module[at] = random.u32(..bound),
            _ => module[at] = module[at] & !0xFFFF | random.u32(..400),
        }
    }
    module
}

#[test]
fn mutated_words_never_panic() {
    for_each_seed(|random, text| {
        let module = mutated_words(random, text);
        exercise(random, Input::Words(&module));
    });
}

#[test]
fn whatever_disassembles_assembles_to_the_same_text() {
    for_each_seed(|random, text| {
        let options = DisassembleOptions::from_flags(["--raw-id", "--no-header", "--max-id-bound=4294967295"]).unwrap();
        let Ok(listing) = spvlab::disassemble(&mutated_words(random, text), &options) else { return };
        match spvlab::assemble(&listing, &AssembleOptions::default().preserve_numeric_ids(true)) {
            Ok(again) => assert_eq!(spvlab::disassemble(&again, &options), Ok(listing)),
            // A literal with bits beyond its type's width has no spelling, and a lone header has no text.
            Err(error) => assert!(["text.number", "input.empty"].contains(&error.diagnostics[0].code), "{error}"),
        }
    });
}

#[test]
fn mutated_lines_and_tokens_never_panic() {
    for_each_seed(|random, text| {
        let separator = if random.bool() { "\n" } else { " " };
        let mut pieces: Vec<&str> = text.split(separator).filter(|piece| !piece.is_empty()).collect();
        (0..random.usize(1..3)).for_each(|_| disturb(random, &mut pieces));
        exercise(random, (&pieces.join(separator)).into());
    });
}

#[test]
fn mutated_bytes_never_panic() {
    for_each_seed(|random, text| {
        let mut file: Vec<u8> = match random.u8(..6) {
            0 => bytes(&words(text)),
            1 => words(text).iter().flat_map(|word| format!("{word:#x}, ").into_bytes()).collect(),
            2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        };
        let oddities: [&[u8]; 14] = [
            b"\"",
            b"\\",
            b"!",
            b"%",
            b"|",
            b"=",
            b"\r",
            b"\0",
            b"\x1b[",
            b"\xFF",
            "é".as_bytes(),
            b"-0x",
            b"9999999999",
            b" OpUnknown(",
        ];
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=file.len());
            let end = if random.u8(..8) == 0 { file.len() } else { file.len().min(at + random.usize(..3)) };
            file.splice(at..end, random.choice(oddities).unwrap().iter().copied());
        }
        exercise(random, Input::Bytes(&file));
    });
}
