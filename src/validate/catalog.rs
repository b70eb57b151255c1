//! Keeps the list of rules in `docs/diagnostics.md` current.

use std::fmt::Write;

use expect_test::expect_file;

/// What follows this heading is generated.
const HEADING: &str = "## Validation\n";

fn rules_by_code() -> Vec<&'static super::Rule> {
    let mut rules: Vec<_> = super::all_rules().collect();
    rules.sort_by_key(|rule| rule.code);
    rules
}

#[test]
fn no_two_rules_share_a_code() {
    let rules = rules_by_code();
    let repeats: Vec<_> = rules.windows(2).filter(|pair| pair[0].code == pair[1].code).map(|it| it[0].code).collect();
    assert_eq!(repeats, [""; 0]);
}

/// `UPDATE_EXPECT=1 cargo test --lib catalog` rewrites the page.
#[test]
fn the_manual_lists_every_rule() {
    let (written, _) = include_str!("../../docs/diagnostics.md").split_once(HEADING).unwrap();
    let mut page = format!("{written}{HEADING}\n| Code | Rule | VUID |\n| --- | --- | --- |\n");
    for rule in rules_by_code() {
        writeln!(page, "| `{}` | {} | {} |", rule.code, rule.summary, rule.vuid().unwrap_or_default()).unwrap();
    }
    expect_file!["../../docs/diagnostics.md"].assert_eq(&page);
}
