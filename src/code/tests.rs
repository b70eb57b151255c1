use std::collections::BTreeSet;

use super::*;
use crate::grammar::ExtSet;
use crate::text::assemble;

/// Structure that the layout of the lines shows, and what needs no line.
const UNWRITTEN: [Op; 10] = [
    Op::Label,
    Op::Branch,
    Op::Phi,
    Op::Return,
    Op::Unreachable,
    Op::Undef,
    Op::Line,
    Op::NoLine,
    Op::Nop,
    Op::ExtInst,
];

#[test]
fn every_instruction_has_a_line_and_every_goto_a_label() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let mut modules = 0;
    for path in paths.filter(|path| path.extension() == Some("spvasm".as_ref())) {
        let Ok(words) = assemble(&std::fs::read_to_string(&path).unwrap()) else { continue };
        let module = Module::parse(&words).unwrap();
        let (lines, text) = (lines(&module, &Hints::default()), text(&module));
        let shown: BTreeSet<usize> = lines.iter().flat_map(|line| line.instructions.clone()).collect();
        for inst in module.instructions().skip_while(|inst| inst.op() != Op::Function) {
            let is_computed = matches!(inst.ext_set(), Some(ExtSet::Glsl | ExtSet::OpenCl));
            let needs_line = is_computed || !UNWRITTEN.contains(&inst.op());
            let is_bodiless =
                inst.op() == Op::FunctionEnd && !module.instruction(inst.index() - 1).op().is_terminator();
            assert!(
                !needs_line || is_bodiless || shown.contains(&inst.index()),
                "{path:?}: {} at {}\n{text}",
                inst.op(),
                inst.index()
            );
        }
        for label in lines.iter().filter_map(|line| line.text.split_once("goto ")?.1.strip_suffix(';')) {
            assert!(lines.iter().any(|line| line.text == format!("{label}:")), "{path:?}: {label}\n{text}");
        }
        assert_eq!(text.matches('{').count(), text.matches('}').count(), "{path:?}");
        modules += 1;
    }
    assert!(modules > 100);
}
