//! Holds the rules to their documentation, their permissions, and the interpreter.

mod proofs;

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{Rule, all, example, operation};
use crate::api::{CheckOptions, OptimizeOptions, check, optimize, trace, validate};
use crate::interpret::Verdict;
use crate::ir::Remark;

fn remarks_of(rule: &Rule, module: &str, fp: &str) -> Vec<Remark> {
    let trace = trace(module, &OptimizeOptions::from_flags(["-O", fp]).unwrap()).unwrap();
    let remarks = trace.passes().iter().flat_map(|pass| &pass.remarks);
    remarks.filter(|remark| remark.rule == rule.name).cloned().collect()
}

#[test]
fn names_are_unique() {
    assert_eq!(all().map(|rule| rule.name).collect::<BTreeSet<_>>().len(), all().count());
}

#[test]
fn a_rule_that_is_denied_its_permission_says_why() {
    for rule in all().filter(|rule| !rule.needs.is_empty()) {
        let remarks = remarks_of(rule, &rule.example(), "--fp=strict");
        let is_denial = |remark: &Remark| !remark.fired && remark.message.contains("--fp=strict");
        assert!(!remarks.is_empty() && remarks.iter().all(is_denial), "{}: {remarks:?}", rule.name);
    }
}

#[test]
fn no_rule_touches_what_is_no_contraction() {
    for rule in all().filter(|rule| !rule.example.starts_with("kernel") && rule.name != "fold.constant") {
        let module = rule.example();
        for line in module.lines() {
            let Some((name, definition)) = line.split_once(" = ") else { continue };
            let op = definition.split(' ').next().unwrap();
            if !["OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpDot", "OpVectorTimesScalar"].contains(&op) {
                continue;
            }
            let precise = module.replacen("OpDecorate", &format!("OpDecorate {name} NoContraction\nOpDecorate"), 1);
            let output = optimize(&*precise, &OptimizeOptions::from_flags(["-O", "--fp=fast"]).unwrap()).unwrap();
            let text = crate::disassemble(&output.binary, &Default::default()).unwrap();
            let is_kept = text.contains(&format!("{name} = {op} ")) && text.contains(&format!("{name} NoContraction"));
            assert!(is_kept, "{}: {name} is lost in\n{text}", rule.name);
        }
    }
}

/// Operations that take and give the same types, so one may stand for another in a near miss.
#[rustfmt::skip]
const SIBLINGS: &[&[&str]] = &[
    &["IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "SMin", "SMax", "UMin", "UMax"],
    &["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"],
    &["UDiv", "UMod", "SDiv", "SRem", "SMod"],
    &["FAdd", "FSub", "FMul", "FDiv", "FMin", "FMax", "NMin", "NMax"],
    &["FNegate", "FAbs", "Floor", "Ceil", "Trunc"],
    &["SNegate", "Not", "SAbs"],
    &["LogicalAnd", "LogicalOr", "LogicalEqual", "LogicalNotEqual"],
    &["IEqual", "INotEqual", "SLessThan", "SLessThanEqual", "SGreaterThan", "SGreaterThanEqual", "ULessThan",
      "ULessThanEqual", "UGreaterThan", "UGreaterThanEqual"],
    &["FOrdEqual", "FUnordNotEqual", "FOrdLessThan", "FOrdLessThanEqual", "FOrdGreaterThan", "FOrdGreaterThanEqual",
      "FUnordLessThan", "FUnordGreaterThanEqual"],
    &["UConvert", "SConvert"],
    &["ConvertSToF", "ConvertUToF"],
    &["true", "false"],
    &["int", "uint"],
    &["uchar", "uint", "ulong"],
    &["#0", "#1", "#2", "#3", "#4"],
];
const INTEGERS: &[u32] =
    &[0, 1, 2, 3, 7, 8, 16, 24, 31, 32, 127, 255, 256, 65535, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FF00, u32::MAX];
const REALS: &[&str] = &["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "-4.0"];

/// An example with one operation, constant or operand changed.
fn mutate(rng: &mut fastrand::Rng, statements: &mut [Vec<String>]) {
    let index = rng.usize(..statements.len());
    let names: Vec<String> = statements[..index].iter().filter_map(|earlier| earlier.get(1).cloned()).collect();
    let words = &mut statements[index];
    let at = rng.usize(..words.len());
    let word = words[at].clone();
    let families: Vec<_> = SIBLINGS.iter().filter(|family| family.contains(&&*word)).collect();
    if at > 4 && rng.bool() {
        words.swap(at, at - 1);
    } else if let Some(family) = rng.choice(families) {
        words[at] = family[rng.usize(..family.len())].into();
    } else if word.trim_end_matches('u').parse::<i64>().is_ok() {
        let bits = INTEGERS[rng.usize(..INTEGERS.len())];
        words[at] = if word.ends_with('u') { format!("{bits}u") } else { (bits as i32).to_string() };
    } else if word.parse::<f64>().is_ok() {
        words[at] = REALS[rng.usize(..REALS.len())].into();
    } else if let Some(name) = rng.choice(names).filter(|_| at > 3) {
        words[at] = name;
    }
}

/// The same word in an example whose scalars have become vectors.
fn widened(word: &str) -> String {
    match word {
        "float" => "vec3".into(),
        "int" | "uint" | "bool" => format!("{}vec3", &word[..1]),
        "true" | "false" => format!("bvec3({word})"),
        _ if word.parse::<i64>().is_ok() => format!("ivec3({word})"),
        _ if word.parse::<f64>().is_ok() => format!("vec3({word})"),
        _ if word.trim_end_matches('u').parse::<u32>().is_ok() => format!("uvec3({})", word.trim_end_matches('u')),
        _ => word.into(),
    }
}

fn variant(rng: &mut fastrand::Rng, rule: &Rule) -> (String, String) {
    let is_widened = rng.u8(..4) == 0;
    let mut statements: Vec<Vec<String>> =
        rule.example.split("; ").map(|text| text.split(' ').map(String::from).collect()).collect();
    (0..rng.u8(1..8)).for_each(|_| mutate(rng, &mut statements));
    let spelt = |words: &Vec<String>| {
        words.iter().map(|word| if is_widened { widened(word) } else { word.clone() }).collect::<Vec<_>>().join(" ")
    };
    let text = statements.iter().map(spelt).collect::<Vec<_>>().join("; ");
    let module = example::module(&text);
    let (from, to, capability) = match rng.u8(..8) {
        0 => ("OpTypeInt 32", "OpTypeInt 64", "Int64"),
        1 => ("OpTypeInt 32", "OpTypeInt 16", "Int16"),
        2 => ("OpTypeFloat 32", "OpTypeFloat 64", "Float64"),
        _ => return (text, module),
    };
    (format!("{text} with {to}"), format!("OpCapability {capability}\n{}", module.replace(from, to)))
}

/// `SPVLAB_RULE_VARIANTS=500` tries more for each rule.
#[test]
fn near_misses_and_other_types_keep_their_results() {
    let count = std::env::var("SPVLAB_RULE_VARIANTS").map_or(8, |count| count.parse().unwrap());
    let (mut rng, mut faults, mut compared) = (fastrand::Rng::with_seed(1), String::new(), 0);
    for rule in all().flat_map(|rule| std::iter::repeat_n(rule, count)) {
        let (text, module) = variant(&mut rng, rule);
        if !validate(&*module, &Default::default()).valid {
            continue;
        }
        let fp = if rng.u8(..4) == 0 { "--fp=strict" } else { "--fp=module" };
        let outcome = optimize(&*module, &OptimizeOptions::from_flags(["-O", fp, "--validate-after-all"]).unwrap())
            .and_then(|output| {
                check(&*module, &output.binary, &CheckOptions::from_flags([fp, "--trials=24"]).unwrap())
            });
        match outcome {
            Ok(found) if found.verdict != Verdict::Different => compared += usize::from(found.verdict == Verdict::Same),
            Ok(found) => writeln!(faults, "{fp} {text}\n{found}").unwrap(),
            Err(error) => writeln!(faults, "{fp} {text}\n{error}").unwrap(),
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(compared * 3 > count * all().count(), "only {compared} variants were compared");
}

#[test]
fn comparisons_are_found_by_opcode_and_their_relations_undo_themselves() {
    for [op, mirror, inverse] in operation::COMPARISONS {
        assert_eq!((operation::mirrored(op), operation::opposite(op)), (Some(mirror), Some(inverse)));
        assert_eq!((operation::mirrored(mirror), operation::opposite(inverse)), (Some(op), Some(op)));
    }
}

/// `UPDATE_EXPECT=1 cargo test --lib rules` writes the page again.
#[test]
fn the_manual_lists_every_rule() {
    let page = expect_test::expect_file!["../../docs/rules.md"];
    let marker = "<!-- The rest is generated from src/rules. -->\n";
    let mut text = page.data().split_inclusive(marker).next().unwrap().to_owned();
    let mut family = "";
    for rule in all() {
        let own = rule.name.split('.').next().unwrap();
        if std::mem::replace(&mut family, own) != own {
            write!(text, "\n### {own}\n\n| Rule | Rewrite | Needs | Checked |\n| --- | --- | --- | --- |\n").unwrap();
        }
        let (algebra, mark) = (rule.algebra.replace('|', "\\|"), proofs::mark(rule));
        writeln!(text, "| `{}` | `{algebra}` | {} | {mark} |", rule.name, rule.permission()).unwrap();
    }
    page.assert_eq(&text);
}
