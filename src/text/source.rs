//! An input as words, with the way back to what its author wrote.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::assemble::{AssembleOptions, Assembled, Gap, Span, assemble};
use super::input::{Decoded, Input};
use super::lines::Lines;
use super::names::Names;
use crate::binary::{Module, instruction_offsets};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::TargetEnv;

pub struct Source<'i> {
    words: Cow<'i, [u32]>,
    assembly: Option<Assembly>,
}

/// What could be assembled of a text that has errors.
pub struct Salvage {
    pub source: Source<'static>,
    pub gaps: Vec<Gap>,
    /// The ids whose definitions are left out, or are already blamed.
    pub lost_ids: FxHashSet<u32>,
}

struct Assembly {
    text: Vec<u8>,
    /// The text of each instruction, by the offset of its first word.
    spans: Vec<(u32, Span)>,
    names: Vec<(u32, Span)>,
    index: OnceLock<Index>,
}

/// What locating needs; built at the first diagnostic.
struct Index {
    lines: Lines,
    /// Where each instruction of the module starts. With `!` immediates these need not be those of the text.
    word_offsets: Vec<u32>,
}

impl<'i> Source<'i> {
    /// Reads any input; `options` apply if it is assembly.
    pub fn read(input: Input<'i>, options: &AssembleOptions) -> Result<Self, Error> {
        Ok(match input.decode()? {
            Decoded::Words(words) => Self { words, assembly: None },
            Decoded::Assembly(text) => {
                let assembled = assemble(&text, options)?;
                if !assembled.errors.is_empty() {
                    return Err(Error::input(assembled.errors));
                }
                Self::assembled(text.into_owned(), assembled).source
            }
        })
    }

    /// The instructions of assembly that have no error, as [`Self::read_for`] would read them.
    pub fn salvage(input: Input<'_>, env: TargetEnv) -> Option<Salvage> {
        let Decoded::Assembly(text) = input.decode().ok()? else { return None };
        let assembled = assemble(&text, &AssembleOptions { fallback_env: env, ..AssembleOptions::default() }).ok()?;
        Some(Self::assembled(text.into_owned(), assembled))
    }

    fn assembled(text: Vec<u8>, Assembled { words, spans, names, gaps, lost_ids, .. }: Assembled) -> Salvage {
        let assembly = Some(Assembly { text, spans, names, index: OnceLock::new() });
        Salvage { source: Source { words: words.into(), assembly }, gaps, lost_ids }
    }

    /// Reads an input for use in `env`. Assembly gets the version that its header comment states, so that a
    /// disassembly stands for its binary, and failing that the newest that `env` takes.
    pub fn read_for(input: Input<'i>, env: TargetEnv) -> Result<Self, Error> {
        Self::read(input, &AssembleOptions { fallback_env: env, ..AssembleOptions::default() })
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words.into_owned()
    }

    pub fn is_assembly(&self) -> bool {
        self.assembly.is_some()
    }

    /// Parses the words; an error is located in the text.
    pub fn module(&self) -> Result<Module<'_>, Error> {
        Module::parse(&self.words).map_err(|error| self.located(error))
    }

    /// What the assembly calls `id`, without the `%`.
    pub fn id_name(&self, id: u32) -> Option<&str> {
        let assembly = self.assembly.as_ref()?;
        let at = assembly.names.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        let span = &assembly.names[at].1;
        str::from_utf8(&assembly.text[span.start as usize..span.end as usize]).ok()
    }

    /// The author's own names for assembly, and friendly names for a binary.
    pub fn names(&self, module: &Module<'_>) -> Names {
        match &self.assembly {
            Some(assembly) => Names::given(assembly.names.iter().filter_map(|&(id, _)| Some((id, self.id_name(id)?)))),
            None => Names::friendly(module),
        }
    }

    /// The place of an instruction: its index and, in assembly, its line, column and length.
    pub fn place(&self, instruction: usize) -> Place {
        let in_text = || {
            let Assembly { text, spans, index, .. } = self.assembly.as_ref()?;
            let index = index.get_or_init(|| Index {
                lines: Lines::new(text),
                word_offsets: instruction_offsets(&self.words).collect(),
            });
            let offset = *index.word_offsets.get(instruction)?;
            let span = &spans[spans.partition_point(|&(start, _)| start <= offset).checked_sub(1)?].1;
            Some(index.lines.place(text, span.start as usize..span.end as usize))
        };
        Place { instruction: Some(instruction as u32), ..in_text().unwrap_or_default() }
    }

    /// Gives a line and a column to each diagnostic and note that names an instruction of this input.
    pub fn locate(&self, diagnostics: &mut [Diagnostic]) {
        for Diagnostic { place, notes, .. } in diagnostics {
            for place in notes.iter_mut().map(|note| &mut note.place).chain([place]) {
                if let Some(instruction) = place.instruction {
                    *place = self.place(instruction as usize);
                }
            }
        }
    }

    pub fn located(&self, mut error: Error) -> Error {
        self.locate(&mut error.diagnostics);
        error
    }
}
