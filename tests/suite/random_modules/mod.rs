//! Random valid modules go through the optimizer, and must come out valid and with the same results.
//!
//! `SPVLAB_RANDOM_MODULES=5000` tries more, and `SPVLAB_RANDOM_SEED=N` starts elsewhere. A module that fails is
//! left in Cargo's scratch folder.

mod builder;
mod control;
mod values;

use spvlab::{CheckOptions, OptimizeOptions, Verdict, check, optimize, validate};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// Whether some input gave an output to compare, or else what went wrong.
fn optimize_and_compare(text: &str, level: &str, fp: &str) -> Result<bool, String> {
    let options = OptimizeOptions::from_flags([level, fp, "--validate-after-all"]).unwrap();
    let optimized = optimize(text, &options).map_err(|error| error.to_string())?;
    let options = CheckOptions::from_flags([fp, "--trials=16"]).unwrap();
    let comparison = check(text, &optimized.binary, &options).map_err(|error| error.to_string())?;
    match comparison.verdict {
        Verdict::Different => Err(comparison.to_string()),
        _ => Ok(comparison.entries[0].with_output > 0),
    }
}

#[test]
fn optimizing_random_modules_keeps_their_results() {
    let (first, count) = (setting("SPVLAB_RANDOM_SEED", 0), setting("SPVLAB_RANDOM_MODULES", 40));
    let (mut failures, mut compared) = (Vec::new(), 0);
    for seed in first..first + count {
        let text = builder::module(seed);
        let verdict = validate(&*text, &Default::default());
        assert!(verdict.valid, "the generator made an invalid module from {seed}: {:?}\n{text}", verdict.diagnostics);
        for (level, fp) in [("-O", "--fp=module"), ("-Os", if seed % 4 == 0 { "--fp=fast" } else { "--fp=strict" })] {
            let outcome = std::panic::catch_unwind(|| optimize_and_compare(&text, level, fp));
            match outcome.unwrap_or_else(|_| Err("a panic".into())) {
                Ok(has_output) => compared += u64::from(has_output),
                Err(what) => {
                    let path = format!("{}/random-{seed}.spvasm", env!("CARGO_TARGET_TMPDIR"));
                    std::fs::write(&path, &text).unwrap();
                    failures.push(format!("spvlab opt --check {level} {fp} {path}\n{what}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
    assert!(compared * 10 >= count * 2 * 9, "only {compared} of {} runs had outputs to compare", 2 * count);
}
