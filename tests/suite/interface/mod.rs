//! `reflect`, `link`, `diff`, and `opt` with `--pipeline` or `--entry`.

mod diff;
mod entry;
mod link;
mod pipeline;
mod random_pipelines;
mod reflect;
mod stage;

fn text(words: &[u32]) -> String {
    spvlab::disassemble(words, &spvlab::DisassembleOptions::default().header(false).indent(false)).unwrap()
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(crate::support::root().join(format!("tests/fixtures/{name}.spvasm"))).unwrap()
}
