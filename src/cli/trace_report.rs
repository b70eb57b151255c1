//! The text of `opt --diff` and `opt --remarks`.

use crate::api::{Size, Trace, TracedPass};
use crate::code::Hints;
use crate::grammar::Op;
use crate::passes::Remark;
use crate::trace::{self, Counts, DiffRow, Line, Places, Stage};

pub const CONTEXT: usize = 3;

/// The parameters of terminal colour codes.
const PLAIN: &str = "";
pub const BOLD: &str = "1";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
const YELLOW: &str = "33";
const MAGENTA: &str = "35";
const CYAN: &str = "36";

/// What to print of a trace, and how.
#[derive(Clone, Copy)]
pub struct Report {
    pub diff: bool,
    /// Whether the diff is of code, and not of assembly.
    pub code: bool,
    pub remarks: bool,
    pub color: bool,
}

impl Report {
    pub fn text(self, file: &str, trace: &Trace) -> String {
        let mut page = Page { text: String::new(), color: self.color };
        let mut previous = trace.optimized().stats.before;
        for (index, pass) in trace.passes().iter().enumerate() {
            let has_remarks = self.remarks && !pass.remarks.is_empty();
            if pass.changed || has_remarks {
                let (before, after) = (trace.stage(index), trace.stage(index + 1));
                page.line(BOLD, &heading(index + 1, pass, previous));
                if self.diff && pass.changed {
                    page.diff(&before, &after, self.code.then_some(&trace.hints));
                }
                if has_remarks {
                    page.remarks(&pass.remarks, &before, &after);
                }
                page.text.push('\n');
            }
            previous = pass.size;
        }
        let (stats, passes) = (trace.optimized().stats, trace.passes());
        let summary = format!(
            "{file}: {} -> {} instructions, {} -> {} bytes, estimated cost {} -> {}; {} of {} passes changed it",
            stats.before.instructions,
            stats.after.instructions,
            stats.before.bytes,
            stats.after.bytes,
            stats.before.estimated_cost,
            stats.after.estimated_cost,
            passes.iter().filter(|pass| pass.changed).count(),
            passes.len(),
        );
        page.line(BOLD, &summary);
        page.text
    }
}

fn heading(stage: usize, pass: &TracedPass, before: Size) -> String {
    let TracedPass { name, milliseconds, size, counts, .. } = pass;
    let counts: String = counted(*counts).map(|count| count + ", ").collect();
    format!(
        "== {stage}. {name}: {} -> {} instructions, estimated cost {} -> {} ({counts}{milliseconds:.2} ms)",
        before.instructions, size.instructions, before.estimated_cost, size.estimated_cost
    )
}

/// Each count that is not zero, in words.
pub fn counted(Counts { added, removed, changed, moved }: Counts) -> impl Iterator<Item = String> {
    let counts = [(added, "added"), (removed, "removed"), (changed, "changed"), (moved, "moved")];
    counts.into_iter().filter(|&(n, _)| n > 0).map(|(n, what)| format!("{n} {what}"))
}

pub struct Page {
    pub text: String,
    pub color: bool,
}

impl Page {
    fn diff(&mut self, before: &Stage, after: &Stage, as_code: Option<&Hints>) {
        let functions: Vec<_> = after.module.instructions().filter(|found| found.op() == Op::Function).collect();
        let diff = match as_code {
            Some(hints) => trace::code_diff(before, after, hints, Some(CONTEXT)),
            None => trace::diff(before, after, Some(CONTEXT)),
        };
        self.rows(&diff.rows, &|next| {
            let function = functions[..functions.partition_point(|start| start.index() <= next)].last();
            function.map(|start| after.name(start.result_id()))
        });
    }

    /// `function_at` names the function that holds an instruction of the later side.
    pub fn rows(&mut self, rows: &[DiffRow], function_at: &dyn Fn(usize) -> Option<String>) {
        for (position, row) in rows.iter().enumerate() {
            match row {
                DiffRow::Same { after, .. } => self.row(' ', PLAIN, after),
                DiffRow::Changed { before, after } => {
                    self.row('-', RED, before);
                    self.row('+', GREEN, after);
                }
                DiffRow::Removed { before } => self.row('-', RED, before),
                DiffRow::Added { after } => self.row('+', GREEN, after),
                DiffRow::MovedFrom { before } => self.row('<', MAGENTA, before),
                DiffRow::MovedTo { after } => self.row('>', MAGENTA, after),
                DiffRow::Skipped { .. } if position + 1 == rows.len() => {}
                DiffRow::Skipped { after_index, count, .. } => {
                    // What is skipped may be lines of code, which are not numbered as instructions are.
                    let next = if let DiffRow::Same { after, .. } = &rows[position + 1] {
                        after.index
                    } else {
                        after_index + count
                    };
                    let place = function_at(next).map(|name| format!(" in {name}"));
                    self.line(CYAN, &format!("@@ instruction {next}{}", place.unwrap_or_default()));
                }
            }
        }
    }

    /// Each remark starts with its source line's number, and is followed by that line and by its instructions.
    fn remarks(&mut self, remarks: &[Remark], before: &Stage, after: &Stage) {
        let places = Places::new(before, after);
        for remark @ Remark { rule, algebra, fired, message, source, .. } in remarks {
            if let Some(source) = source {
                self.paint(BOLD, &format!("{source}: "));
            }
            let (outcome, color) = if *fired { ("fired", CYAN) } else { ("missed", YELLOW) };
            self.paint(color, &format!("{outcome} {rule}"));
            let sentences = [*algebra, message].into_iter().filter(|sentence| !sentence.is_empty());
            self.line(PLAIN, &sentences.map(|sentence| format!(": {sentence}")).collect::<String>());
            let main = places.of(remark).next();
            if let Some(quote) = main.and_then(|(stage, index)| stage.origins().quote(&stage.module, index)) {
                self.line(PLAIN, &format!("  | {quote}"));
            }
            for (stage, index) in places.of(remark) {
                let Line { text, source: own, .. } = stage.line(index);
                let source = own.filter(|own| source.as_deref() != Some(own)).map(|own| format!("  ; {own}"));
                self.line(PLAIN, &format!("    {text}{}", source.unwrap_or_default()));
            }
        }
    }

    /// Operands that differ are in reverse video.
    fn row(&mut self, sign: char, color: &str, Line { text, marks, .. }: &Line) {
        self.paint(color, &format!("{sign} "));
        let mut done = 0;
        for &(start, end) in marks {
            self.paint(color, &text[done..start]);
            self.paint(&format!("{color};7"), &text[start..end]);
            done = end;
        }
        self.line(color, &text[done..]);
    }

    pub fn line(&mut self, color: &str, text: &str) {
        self.paint(color, text);
        self.text.push('\n');
    }

    /// A module's strings may hold line breaks and terminal codes, which are escaped to keep a row one row.
    fn paint(&mut self, color: &str, text: &str) {
        let is_colored = self.color && color != PLAIN && !text.is_empty();
        if is_colored {
            self.text.extend(["\x1b[", color, "m"]);
        }
        for letter in text.chars() {
            if letter.is_control() { self.text.extend(letter.escape_default()) } else { self.text.push(letter) }
        }
        if is_colored {
            self.text.push_str("\x1b[0m");
        }
    }
}
