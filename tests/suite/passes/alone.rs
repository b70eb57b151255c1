//! Every pass has a case in `tests/cases/alone` that runs it by itself. The case has `; passes: --NAME`, with one flag,
//! and a pattern that holds only after the pass. Its result is validated, and `check` must find it the same unless the
//! case says `; unchecked: WHY`.

use std::collections::BTreeSet;
use std::fs;

use crate::cases::{expects_a_change, header, run_case};
use crate::support::{files, root};

/// From the page that another test keeps in step with the table.
fn pass_names() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/passes.md")).unwrap();
    page.lines().filter_map(|row| Some(row.strip_prefix("| `--")?.split(['`', '=', ' ']).next()?.to_owned())).collect()
}

/// Returns the name of the pass.
fn run_alone(text: &str) -> Result<String, String> {
    let header = header(text);
    let value = |key| header.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
    let flag = value("passes").filter(|flags| !flags.contains(' ')).ok_or("`passes` must be one flag")?;
    if !expects_a_change(text) {
        return Err("its patterns hold without the pass".into());
    }
    let check = if value("unchecked").is_some() { "" } else { "; same: check\n" };
    run_case(&format!("; passes: {flag} --validate-after-all\n{check}{text}"), "")?;
    Ok(flag.trim_start_matches('-').split('=').next().unwrap().into())
}

#[test]
fn every_pass_does_its_job_alone() {
    let (mut tested, mut failures) = (BTreeSet::new(), Vec::new());
    for path in files(&root().join("tests/cases/alone"), "spvasm") {
        match run_alone(&fs::read_to_string(&path).unwrap()) {
            Ok(name) => _ = tested.insert(name),
            Err(reason) => failures.push(format!("{}: {reason}", path.display())),
        }
    }
    let names = pass_names();
    assert!(names.iter().any(|name| name == "merge-return"), "{names:?}");
    let untested = names.iter().filter(|&name| !tested.contains(name));
    failures.extend(untested.map(|name| format!("--{name} needs a case, such as tests/cases/alone/{name}.spvasm")));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_case_must_show_one_pass_at_work() {
    let case = fs::read_to_string(root().join("tests/cases/alone/freeze-spec-const.spvasm")).unwrap();
    let refusal = |from, to| run_alone(&case.replace(from, to)).unwrap_err();
    assert!(refusal("--freeze-spec-const", "--freeze-spec-const --simplify").contains("one flag"));
    assert!(refusal("; unchecked:", ";").contains("`same: check` does not hold"));
    let idle = case.replace("; expect:", ";").replace("; reject: SpecId", "; expect: OpIAdd");
    assert!(run_alone(&idle).unwrap_err().contains("without the pass"));
}
