//! Proves the rules as they fire: the optimizer runs on a rule's example and on variants of it, and wherever the
//! remarks say that the rule fired, its output is proved against its input. These tests need z3 on `PATH`.

use std::collections::BTreeSet;

use super::{mutate, widened};
use crate::api::{OptimizeOptions, assemble, trace, validate};
use crate::eval::Scalar;
use crate::ir::FpMode;
use crate::prove::Outcome;
use crate::prove::tests::{Arithmetic, outcome};
use crate::rules::{Rule, all, example};

/// The rules whose examples the solver cannot prove.
const ONLY_TESTED: &[&str] =
    &["power.of-power", "power.product", "power.inverse", "power.logarithm", "geometry.saturate"];
/// The families in which every rule must be proved.
const CORE_FAMILIES: [&str; 6] = ["integer", "bitwise", "compare", "logic", "select", "convert"];

const EXAMPLE_STEPS: u32 = 30_000_000;
/// A variant may be left undecided, so it gets less.
const VARIANT_STEPS: u32 = 1_000_000;
/// How many variants may be drawn in search of one on which the rule fires.
const DRAWS: usize = 6;

/// The declaration that is replaced, and the type that it becomes.
const WIDTHS: [(&str, Scalar); 7] = [
    ("OpTypeInt", Scalar::I8),
    ("OpTypeInt", Scalar::I16),
    ("OpTypeInt", Scalar::I32),
    ("OpTypeInt", Scalar::I64),
    ("OpTypeFloat", Scalar::F16),
    ("OpTypeFloat", Scalar::F32),
    ("OpTypeFloat", Scalar::F64),
];

/// What the manual says of a rule.
pub fn mark(rule: &Rule) -> &'static str {
    match () {
        _ if ONLY_TESTED.contains(&rule.name) => "only tested",
        _ if rule.needs.is_empty() => "proved",
        _ => "proved over the reals",
    }
}

/// `None` unless the module is valid and the rule fires on it. A rule that needs no permission is given none.
fn outcome_of(rule: &Rule, module: &str, steps: u32) -> Option<Outcome> {
    let (flag, fp) = match rule.needs.is_empty() {
        true => ("--fp=strict", FpMode::Strict),
        false => ("--fp=module", FpMode::Module),
    };
    let words =
        assemble(module, &Default::default()).ok().filter(|words| validate(words, &Default::default()).valid)?;
    let trace = trace(&words, &OptimizeOptions::from_flags(["-O", "--skip-validation", flag]).unwrap()).unwrap();
    let mut remarks = trace.passes().iter().flat_map(|pass| &pass.remarks);
    let has_fired = remarks.any(|remark| remark.fired && remark.rule == rule.name);
    has_fired.then(|| outcome(&words, &trace.optimized().binary, fp, steps))
}

fn hard_integer(rng: &mut fastrand::Rng, scalar: Scalar) -> u64 {
    let (width, top, all) = (u64::from(scalar.bits()), scalar.sign_bit(), scalar.mask());
    let power = 1 << rng.u64(..width);
    let small = [0, 1, 2, 3, width / 2, width - 1, width, rng.u64(..width)];
    let large = [top, top - 1, top + 1, all, all - 1, all / 3, power, power - 1, all - (power - 1), rng.u64(..=all)];
    rng.choice([&small[..], &large].concat()).unwrap()
}

/// The module with its 32-bit integers or floats of another width. With `is_hard`, most integer constants change.
fn at_width(rng: &mut fastrand::Rng, module: &str, (declaration, to): (&str, Scalar), is_hard: bool) -> String {
    let mut lines =
        vec![["Int8", "Int16", "Int64", "Float16", "Float64"].map(|it| format!("OpCapability {it}\n")).concat()];
    let integer = if to.is_float() { Scalar::I32 } else { to };
    for line in module.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let (name, ty, old, scalar) = match words[..] {
            [name, "=", "OpConstant", ty @ ("%int" | "%uint"), old] => (name, ty, old, integer),
            [name, "=", "OpConstant", ty @ "%ulong", old] => (name, ty, old, Scalar::I64),
            _ => {
                lines.push(line.replace(&format!("{declaration} 32"), &format!("{declaration} {}", to.bits())));
                continue;
            }
        };
        let bits =
            if is_hard && rng.u8(..4) > 0 { hard_integer(rng, scalar) } else { old.parse::<i64>().unwrap() as u64 };
        lines.push(format!("{name} = OpConstant {ty} {:#x}", bits & scalar.mask()));
    }
    lines.join("\n")
}

/// The example with hard constants, and at times with other operations or operands, or with vectors.
fn variant(rng: &mut fastrand::Rng, rule: &Rule, width: (&str, Scalar)) -> String {
    let mut statements: Vec<Vec<String>> =
        rule.example.split("; ").map(|text| text.split(' ').map(String::from).collect()).collect();
    (0..rng.u8(..4)).for_each(|_| mutate(rng, &mut statements));
    if rng.u8(..8) == 0 {
        statements.iter_mut().flatten().for_each(|word| *word = widened(word));
    }
    let text = statements.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("; ");
    at_width(rng, &example::module(&text), width, true)
}

/// What the variants of some rules came to.
#[derive(Debug, Default)]
struct Tally {
    proved: usize,
    /// BEFORE is never defined, as with a shift that is too long for a narrower type.
    vacuous: usize,
    undecided: usize,
    faults: Vec<String>,
}

impl Tally {
    fn add(&mut self, rule: &Rule, module: &str, outcome: &Outcome) {
        match outcome {
            Outcome::Proved(_) => self.proved += 1,
            Outcome::Unknown { reason, .. } if reason.code == "prove.vacuous" => self.vacuous += 1,
            Outcome::Unknown { reason, .. } if reason.code == "prove.undecided" || is_rounded(rule, reason.code) => {
                eprintln!("a variant of {} is undecided: {reason}", rule.name);
                self.undecided += 1;
            }
            _ => self.faults.push(format!("{}: {outcome:?}\n{module}", rule.name)),
        }
    }
}

/// A folded constant is rounded, which makes a difference over the reals that the interpreter rightly excuses.
fn is_rounded(rule: &Rule, reason: &str) -> bool {
    reason == "prove.not-replayed" && mark(rule) != "proved"
}

/// Holds a rule's mark to what comes of its example, at each width at which the rule fires.
fn prove_example(rule: &Rule, widths: &[(&str, Scalar)], tally: &mut Tally) {
    let found = outcome_of(rule, &rule.example(), EXAMPLE_STEPS);
    let deserved = match found {
        Some(Outcome::Proved(Arithmetic::Exact)) if rule.needs.is_empty() => "proved",
        Some(Outcome::Proved(_)) => "proved over the reals",
        Some(Outcome::Unknown { .. }) => "only tested",
        _ => "refuted, or does not fire",
    };
    if deserved != mark(rule) {
        return tally.faults.push(format!("{} is {deserved}, but is marked {}: {found:?}", rule.name, mark(rule)));
    }
    for &width in widths.iter().filter(|(_, scalar)| scalar.bits() != 32 && deserved != "only tested") {
        let module = at_width(&mut fastrand::Rng::with_seed(0), &rule.example(), width, false);
        match outcome_of(rule, &module, EXAMPLE_STEPS) {
            Some(Outcome::Unknown { reason, .. }) if reason.code != "prove.vacuous" => {
                tally.faults.push(format!("{} is not proved for {:?}: {reason}", rule.name, width.1));
            }
            Some(outcome) => tally.add(rule, &module, &outcome),
            None => {}
        }
    }
}

fn prove_variants(rule: &Rule, widths: &[(&str, Scalar)], count: usize, tally: &mut Tally) {
    // Each rule has its own seed, so that a new rule changes nothing for the others.
    let mut rng =
        fastrand::Rng::with_seed(rule.name.bytes().fold(0u64, |seed, byte| seed.rotate_left(7) ^ u64::from(byte)));
    for &width in widths {
        let mut seen = BTreeSet::from([at_width(&mut rng, &example::module(rule.example), width, false)]);
        let modules =
            (0..count * DRAWS).map(|_| variant(&mut rng, rule, width)).filter(|module| seen.insert(module.clone()));
        let fired = modules.filter_map(|module| Some((outcome_of(rule, &module, VARIANT_STEPS)?, module)));
        fired.take(count).for_each(|(outcome, module)| tally.add(rule, &module, &outcome));
    }
}

/// `SPVLAB_PROOF_VARIANTS=20` proves more for each rule and width, and `SPVLAB_PROOF_RULES=bitwise.` takes only the
/// rules whose names start so.
fn prove_every_other_rule(first: usize) {
    let count = std::env::var("SPVLAB_PROOF_VARIANTS").map_or(1, |count| count.parse().unwrap());
    let prefix = std::env::var("SPVLAB_PROOF_RULES").unwrap_or_default();
    let mut tally = Tally::default();
    for rule in all().skip(first).step_by(2).filter(|rule| rule.name.starts_with(&prefix)) {
        let module = rule.example();
        let widths: Vec<_> = WIDTHS.into_iter().filter(|(name, _)| module.contains(&format!("{name} 32"))).collect();
        prove_example(rule, &widths, &mut tally);
        prove_variants(rule, &widths, count, &mut tally);
    }
    let Tally { proved, vacuous, undecided, faults } = tally;
    eprintln!("variants: {proved} proved, {vacuous} vacuous, {undecided} undecided");
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(undecided * 10 <= proved, "{undecided} variants are undecided, and {proved} proved");
}

// Two tests, so that they run side by side.
#[test]
fn the_even_rules_are_proved_as_marked() {
    prove_every_other_rule(0);
}

#[test]
fn the_odd_rules_are_proved_as_marked() {
    prove_every_other_rule(1);
}

#[test]
fn few_rules_are_only_tested() {
    for name in ONLY_TESTED {
        assert!(all().any(|rule| rule.name == *name), "there is no rule {name}");
        assert!(!CORE_FAMILIES.contains(&name.split('.').next().unwrap()), "{name} must be proved");
    }
    assert!(ONLY_TESTED.len() * 5 <= all().count());
}
