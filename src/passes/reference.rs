//! Keeps docs/passes.md in step with the table. `UPDATE_EXPECT=1 cargo test reference` writes it again.

use std::fmt::Write;

use super::{PASSES, PIPELINE, Step, UNSUPPORTED};

const INTRODUCTION: &str = "\
# Passes

Generated from `src/passes/table.rs` and `reference.rs`.

Each pass has a flag of its own name. `-O` and `-Os` run the same pipeline, and differ
in what they will pay for. `-O` adds instructions where that [saves work on a GPU](gpu.md): it inlines small functions
and those marked `Inline`, and unrolls a loop marked `Unroll` if [that pays](gpu.md). `-Os` does
either only if the module gets no larger. `--unroll` by name unrolls every marked loop. Both levels honour `DontInline`,
`DontUnroll`, `Flatten` and `DontFlatten`. Inlining and unrolling together may add eight times the instructions
in the module's functions, or 100,000 if that is more; past that, a remark says so and the rest stays as it is.

```sh
spvlab opt --promote-locals --simplify --dead-code shader.spv -o optimized.spv
spvlab opt -O --disable unroll,share.sink,fuse shader.spv -o optimized.spv
```

- **Flags act where they stand.** Passes run in the order given, each with its own value, and `--goal` holds for the
  single passes after it. `--fp`, `--disable` and the `--preserve` flags hold for the whole run.
- **`--disable`** takes a pass, a rule, or a family, which is the part of a rule's name before the dot. The rules are
  those below and the [peephole rules](rules.md); `--remarks` shows which one made a change. Only `normalize` must run.
- **The output is validated** unless `--skip-validation` is given. If it is invalid, nothing is written and the error
  names the pass.
- **Debug information** never changes the code, and grows no faster than it. So a scope that is inlined again keeps only
  its 32 innermost calls; a copy of a body or a loop has no `DebugValue` or `DebugDeclare` if it would have more than
  eight for each instruction, plus 128; and a local with more than 16 names keeps its values under the first 16.
- **A specialization constant** is named by its SpecId, in any base, or by its name. A boolean takes `true`, `false` or
  a number. Values that make the module invalid, such as an array's length of 0, are the error `spec-constant.unsuitable`.
";

fn flags<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> String {
    names.into_iter().map(|name| format!("`--{name}`")).collect::<Vec<_>>().join(", ")
}

fn describe(steps: &[Step]) -> String {
    let describe_one = |step: &Step| match *step {
        Step::Run(index) => PASSES[index].name.to_owned(),
        Step::Group(steps) => describe(steps),
        Step::Repeat(limit, steps) => format!("repeat {limit} ({})", describe(steps)),
        Step::Then(first, rest) => format!("if ({}) then ({})", describe(&[*first]), describe(rest)),
    };
    steps.iter().map(describe_one).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_page_is_current() {
    let mut page = format!(
        "{INTRODUCTION}\n| Pass | What it does | Its rules | Also run by spirv-opt's |\n| --- | --- | --- | --- |\n"
    );
    for pass in PASSES {
        let rules = pass.rules.iter().map(|rule| format!("`{rule}`")).collect::<Vec<_>>().join(", ");
        writeln!(page, "| `--{}` | {} | {rules} | {} |", pass.name, pass.summary, flags(pass.stands_for)).unwrap();
    }
    page += "\n## The pipeline\n\n`repeat N` stops early once a round changes nothing. `if` runs its second part only \
             when the first changed something.\n\n";
    PIPELINE.iter().for_each(|step| writeln!(page, "1. {}", describe(&[*step])).unwrap());
    page += "\n## Passes of spirv-opt that are refused\n\nNothing here does their job, so each is a usage error: ";
    writeln!(page, "{}.", flags(UNSUPPORTED)).unwrap();
    expect_test::expect_file!["../../docs/passes.md"].assert_eq(&page);
}
