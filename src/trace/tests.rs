//! The views, on stages written by hand so that they hold whatever the passes do.

use super::*;
use crate::diagnostic::SourceLine;
use crate::text::{AssembleOptions, Names, Source};

/// Each line is an identity and an instruction with numeric ids.
struct Written {
    words: Vec<u32>,
    identities: Vec<u32>,
    names: Names,
}

fn written(lines: &str) -> Written {
    let split = lines.trim().lines().map(|line| line.trim().split_once(' ').unwrap());
    let (identities, text): (Vec<_>, Vec<_>) =
        split.map(|(identity, text)| (identity.parse::<u32>().unwrap(), text)).unzip();
    let options = AssembleOptions { preserve_numeric_ids: true, ..Default::default() };
    let words = Source::read((&text.join("\n")).into(), &options).unwrap().into_words();
    Written { words, identities, names: Names::default() }
}

impl Written {
    fn stage(&self) -> Stage<'_> {
        Stage::new(&self.words, &self.identities, &self.names).unwrap()
    }
}

/// The text with its marks in brackets.
fn bracketed(line: &Line) -> String {
    let mut text = line.text.clone();
    for &(start, end) in line.marks.iter().rev() {
        text.insert(end, ']');
        text.insert(start, '[');
    }
    text
}

fn rows(before: &str, after: &str, context: Option<usize>) -> Vec<String> {
    let Diff { rows, .. } = diff(&written(before).stage(), &written(after).stage(), context);
    let summary = |row: &DiffRow| match row {
        DiffRow::Same { after, .. } => format!("= {}", after.identity),
        DiffRow::Changed { before, after } => format!("{} => {}", bracketed(before), bracketed(after)),
        DiffRow::Removed { before } => format!("- {}", before.identity),
        DiffRow::Added { after } => format!("+ {}", after.identity),
        DiffRow::MovedFrom { before } => format!("< {}", bracketed(before)),
        DiffRow::MovedTo { after } => format!("> {}", bracketed(after)),
        DiffRow::Skipped { before_index, after_index, count } => format!("{count} from {before_index}/{after_index}"),
    };
    rows.iter().map(summary).collect()
}

const BEFORE: &str = "1 %1 = OpUndef %9\n2 %2 = OpNot %9 %1\n3 %3 = OpIAdd %9 %1 %2\n4 OpNop\n5 %5 = OpNot %9 %2";
const AFTER: &str = "5 %5 = OpNot %9 %1\n1 %1 = OpUndef %9\n3 %3 = OpISub %9 %1 %1\n6 OpNop\n4 OpNop";

#[test]
fn rows_follow_identities_and_not_text() {
    let changed = "%3 = [OpIAdd] %9 %1 [%2] => %3 = [OpISub] %9 %1 [%1]";
    let expected = ["> %5 = OpNot %9 [%1]", "= 1", "- 2", changed, "+ 6", "= 4", "< %5 = OpNot %9 [%2]"];
    assert_eq!(rows(BEFORE, AFTER, None), expected);
    let expected = Counts { added: 1, removed: 1, changed: 1, moved: 1 };
    assert_eq!(counts(&written(BEFORE).stage(), &written(AFTER).stage()), expected);
}

#[test]
fn a_shorter_list_marks_only_what_went() {
    let changed = rows("1 %1 = OpPhi %9 %2 %3 %4 %5 %6 %7", "1 %1 = OpPhi %9 %4 %5", None);
    assert_eq!(changed, ["%1 = OpPhi %9 [%2] [%3] %4 %5 [%6] [%7] => %1 = OpPhi %9 %4 %5"]);
}

#[test]
fn context_folds_what_is_far_from_a_change() {
    let nops =
        |missing: &[u32]| (1..=12).filter(|n| !missing.contains(n)).map(|n| format!("{n} OpNop\n")).collect::<String>();
    let expected = ["2 from 0/0", "= 3", "- 4", "= 5", "2 from 5/4", "= 8", "- 9", "= 10", "= 11", "- 12"];
    assert_eq!(rows(&nops(&[]), &nops(&[4, 9, 12]), Some(1)), expected);
    assert_eq!(rows(&nops(&[]), &nops(&[]), Some(3)), ["12 from 0/0"]);
    assert_eq!(rows(&nops(&[]), &nops(&[4]), Some(usize::MAX)).len(), 12);
}

#[test]
fn history_names_each_step() {
    let stages = [BEFORE, BEFORE, AFTER, "1 OpNop"].map(written);
    let steps = |identity| {
        let mut history = History::new(identity);
        for (number, after) in stages.iter().enumerate() {
            let before = stages[..number].last().map(Written::stage);
            history.step(number, before.as_ref(), &after.stage(), &PassRecord::default);
        }
        history.events.iter().map(|event| (event.stage, event.kind)).collect::<Vec<_>>()
    };
    use HistoryKind::*;
    assert_eq!(steps(3), [(0, Input), (2, Changed), (3, Removed)]);
    assert_eq!(steps(5), [(0, Input), (2, Moved), (3, Removed)]);
    assert_eq!(steps(6), [(2, Added), (3, Removed)]);
    assert_eq!(steps(99), []);
}

#[test]
fn a_source_line_holds_until_it_is_ended() {
    let module = written(
        r#"1 %1 = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        2 %2 = OpString "a.frag"
        3 %3 = OpTypeInt 32 0
        4 %4 = OpConstant %3 40
        5 %5 = OpExtInst %9 %1 DebugSource %2
        6 OpLine %2 7 1
        7 OpReturn
        8 %6 = OpLabel
        9 %7 = OpExtInst %9 %1 DebugLine %5 %4 %4 %4 %4
        10 OpNop
        11 %8 = OpExtInst %9 %1 DebugNoLine"#,
    );
    let places: Vec<_> = module.stage().lines(5..99).into_iter().map(|line| line.source).collect();
    let at = |line| Some(SourceLine { file: "a.frag".into(), line });
    assert_eq!(places, [at(7), at(7), None, at(40), at(40), None]);
}

#[test]
fn a_graph_has_merge_and_continue_edges() {
    let module = written(
        "1 %8 = OpTypeInt 32 0
        2 %7 = OpUndef %8
        3 %1 = OpFunction %9 None %9
        4 %2 = OpLabel
        5 OpLoopMerge %4 %3 None
        6 OpBranchConditional %7 %3 %4
        7 %3 = OpLabel
        8 OpSwitch %7 %2 5 %4
        9 %4 = OpLabel
        10 OpReturn
        11 OpFunctionEnd",
    );
    let [FunctionGraph { name, blocks, .. }] = &graphs(&module.stage())[..] else { panic!("one function has a body") };
    let edges = |block: &Block| block.edges.iter().map(|edge| (edge.kind, edge.to)).collect::<Vec<_>>();
    use EdgeKind::*;
    assert_eq!((&**name, blocks[1].identity, blocks[1].start, blocks[1].end), ("%1", 7, 6, 8));
    assert_eq!(edges(&blocks[0]), [(Merge, 2), (Continue, 1), (True, 1), (False, 2)]);
    assert_eq!(edges(&blocks[1]), [(Default, 0), (Case, 2)]);
    assert_eq!(edges(&blocks[2]), []);
}
