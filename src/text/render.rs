//! Shows diagnostics as rustc does: under the line of assembly, or of a binary's disassembly.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::input::{Decoded, Input};
use super::lines::Lines;
use super::names::Names;
use super::print::instruction_text;
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Place, Severity};

/// A longer line is not quoted: a whole module may be on it, and have many errors.
const MAX_LINE_BYTES: usize = 4096;

/// Renders diagnostics about `input`, which is called `path`. Each ends in a blank line.
pub fn render(input: Input<'_>, path: &str, diagnostics: &[Diagnostic], color: bool) -> String {
    let decoded = if diagnostics.is_empty() { None } else { input.decode().ok() };
    let context = match &decoded {
        Some(Decoded::Assembly(text)) => Context::Text(text, Lines::new(text)),
        Some(Decoded::Words(words)) => match Module::parse(words) {
            Ok(module) => Context::Binary(Box::new((Names::friendly(&module), module))),
            Err(_) => Context::None,
        },
        None => Context::None,
    };
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    diagnostics.iter().map(|diagnostic| renderer.render(&[context.group(path, diagnostic)]) + "\n\n").collect()
}

enum Context<'a> {
    Text(&'a [u8], Lines),
    Binary(Box<(Names, Module<'a>)>),
    None,
}

impl<'a> Context<'a> {
    fn group(&self, path: &'a str, diagnostic: &'a Diagnostic) -> Group<'a> {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
        group = match self.snippet(path, diagnostic.place, AnnotationKind::Primary, None) {
            Some(snippet) => group.element(snippet),
            None if path.is_empty() => group,
            None => group.element(origin(path, diagnostic.place)),
        };
        let mut hints = Vec::new();
        for note in &diagnostic.notes {
            match self.snippet(path, note.place, AnnotationKind::Context, Some(&note.message)) {
                Some(snippet) => group = group.element(snippet),
                None => hints.push(Level::NOTE.message(match note.place.instruction {
                    Some(index) => Cow::from(format!("{} (instruction {index})", note.message)),
                    None => Cow::from(&note.message),
                })),
            }
        }
        group.elements(hints).elements(diagnostic.vuid.as_ref().map(|vuid| Level::NOTE.message(vuid)))
    }

    fn snippet(
        &self,
        path: &'a str,
        place: Place,
        kind: AnnotationKind,
        label: Option<&'a str>,
    ) -> Option<Snippet<'a, Annotation<'a>>> {
        let (snippet, span) = match self {
            Self::Text(text, lines) => {
                let number = place.line? as usize;
                let line = &text[lines.span(text, number).filter(|line| line.len() <= MAX_LINE_BYTES)?];
                let line = String::from_utf8_lossy(line).trim_end().to_owned();
                let span = byte_span(&line, place.column? as usize - 1, place.length.unwrap_or(1) as usize);
                (Snippet::source(line).path(path).line_start(number), span)
            }
            Self::Binary(binary) => {
                let (names, module) = &**binary;
                let index = place.instruction.map(|index| index as usize).filter(|&index| index < module.len())?;
                let line = instruction_text(module, module.instruction(index), names).lines().next()?.to_owned();
                let span = 0..line.len();
                (Snippet::source(line).path(format!("{path}, instruction {index}")).line_numbering(false), span)
            }
            Self::None => return None,
        };
        Some(snippet.annotation(kind.span(span).label(label)))
    }
}

fn origin(path: &str, place: Place) -> Origin<'_> {
    match place {
        Place { line: Some(line), column: Some(column), .. } => {
            Origin::path(path).line(line as usize).char_column(column as usize)
        }
        Place { instruction: Some(index), .. } => Origin::path(format!("{path}, instruction {index}")),
        _ => Origin::path(path),
    }
}

fn byte_span(line: &str, first_character: usize, characters: usize) -> Range<usize> {
    let offset = |character| line.char_indices().nth(character).map_or(line.len(), |(at, _)| at);
    offset(first_character)..offset(first_character + characters)
}
