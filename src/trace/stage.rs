//! One snapshot, parsed, and its instructions as lines of text.

use std::cell::OnceCell;
use std::ops::Range;

use serde::Serialize;

use super::marks::{Marks, differing_operands};
use crate::binary::{Module, Origins};
use crate::diagnostic::{Error, SourceLine};
use crate::text::{Names, instruction_parts, instruction_text};

/// One instruction at one stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Line {
    /// The position in that stage's module, from zero.
    pub index: usize,
    /// The number that the instruction keeps through all stages.
    pub identity: u32,
    /// In a listing of the written binary, the result's id there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<u32>,
    /// The assembly, not indented. An id has the same name at every stage.
    pub text: String,
    /// The operands that differ from the other side, each as its start and its end in `text`: in bytes, or in
    /// JavaScript as `slice` takes them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub marks: Vec<(usize, usize)>,
    /// Where debug info places the instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
    /// In a line of code, the other instructions that it stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub(crate) parts: Vec<Part>,
}

/// An instruction within a line of code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "LinePart"))]
pub struct Part {
    pub identity: u32,
    /// The line of the source at which debug info places it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

pub struct Stage<'a> {
    pub module: Module<'a>,
    pub identities: &'a [u32],
    pub names: &'a Names,
    /// Each instruction that the pass before replaced or copied, and what stands for it, as identities.
    pub successors: &'a [(u32, u32)],
    origins: OnceCell<Origins>,
}

impl<'a> Stage<'a> {
    pub fn new(words: &'a [u32], identities: &'a [u32], names: &'a Names) -> Result<Self, Error> {
        let module = Module::parse(words)?;
        if module.len() != identities.len() {
            return Err(Error::usage("the trace has been altered: a snapshot's identities do not fit its binary"));
        }
        Ok(Self { module, identities, names, successors: &[], origins: OnceCell::new() })
    }

    pub fn with_successors(self, successors: &'a [(u32, u32)]) -> Self {
        Self { successors, ..self }
    }

    pub fn name(&self, id: u32) -> String {
        format!("%{}", self.names.name(id))
    }

    pub fn line(&self, index: usize) -> Line {
        self.line_with_text(index, instruction_text(&self.module, self.module.instruction(index), self.names))
    }

    pub fn line_with_text(&self, index: usize, text: String) -> Line {
        Line {
            index,
            identity: self.identities[index],
            id: None,
            text,
            marks: Marks::new(),
            source: self.origins().line(&self.module, index),
            parts: Vec::new(),
        }
    }

    pub fn origins(&self) -> &Origins {
        self.origins.get_or_init(|| Origins::new(&self.module))
    }

    /// As much of `range` as the module has.
    pub fn lines(&self, range: Range<usize>) -> Vec<Line> {
        (range.start..range.end.min(self.module.len())).map(|index| self.line(index)).collect()
    }
}

/// Whether an instruction is the same at two stages. Snapshots share their ids, so its words decide.
pub fn is_unchanged(before: &Module, old: usize, after: &Module, new: usize) -> bool {
    before.instruction(old).words() == after.instruction(new).words()
}

/// An instruction's line at two stages, each marked where it differs from the other.
pub fn marked_lines(before: &Stage, old: usize, after: &Stage, new: usize) -> (Line, Line) {
    let (mut was, mut is) = (before.line(old), after.line(new));
    if was.text != is.text {
        let parts = |stage: &Stage, at| instruction_parts(&stage.module, stage.module.instruction(at), stage.names);
        (was.marks, is.marks) = differing_operands(&parts(before, old), &parts(after, new));
    }
    (was, is)
}
