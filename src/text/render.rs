//! Shows diagnostics as rustc does: under the line of assembly, or of a binary's disassembly.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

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
    diagnostics.iter().map(|diagnostic| renderer.render(&context.groups(path, diagnostic)) + "\n\n").collect()
}

enum Context<'a> {
    Text(&'a [u8], Lines),
    Binary(Box<(Names, Module<'a>)>),
    None,
}

/// A diagnostic being laid out.
struct Report<'a> {
    level: Level<'a>,
    finished: Vec<Group<'a>>,
    current: Group<'a>,
}

impl<'a> Report<'a> {
    fn add(&mut self, element: impl Into<Element<'a>>) {
        self.current = self.take_group().element(element);
    }

    fn take_group(&mut self) -> Group<'a> {
        std::mem::replace(&mut self.current, Group::with_level(self.level.clone()))
    }
}

impl<'a> Context<'a> {
    fn groups(&self, path: &'a str, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.clone().primary_title(&diagnostic.message).id(diagnostic.code);
        let mut report = Report { level, finished: Vec::new(), current: Group::with_title(title) };
        if self.quote(&mut report, path, diagnostic.place, None).is_none() && !path.is_empty() {
            report.add(origin(path, diagnostic.place));
        }
        let mut hints: Vec<Cow<'_, str>> = Vec::new();
        for note in &diagnostic.notes {
            if self.quote(&mut report, path, note.place, Some(&note.message)).is_none() {
                hints.push(match note.place.instruction {
                    Some(index) => format!("{} (instruction {index})", note.message).into(),
                    None => (&note.message).into(),
                });
            }
        }
        hints.extend(diagnostic.vuid.as_ref().map(Cow::from));
        hints.into_iter().for_each(|hint| report.add(Level::NOTE.message(hint)));
        report.finished.push(report.current);
        report.finished
    }

    /// Adds the line of the fault, or of a note about it. `None` if there is no line to show.
    fn quote(&self, report: &mut Report<'a>, path: &'a str, place: Place, note: Option<&'a str>) -> Option<()> {
        let kind = if note.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        match self {
            Self::Text(text, lines) => {
                let number = place.line? as usize;
                let line = &text[lines.span(text, number).filter(|line| line.len() <= MAX_LINE_BYTES)?];
                let line = String::from_utf8_lossy(line).trim_end().to_owned();
                let span = byte_span(&line, place.column? as usize - 1, place.length.unwrap_or(1) as usize);
                report.add(Snippet::source(line).path(path).line_start(number).annotation(kind.span(span).label(note)));
            }
            Self::Binary(binary) => {
                let (names, module) = &**binary;
                let index = place.instruction.map(|index| index as usize).filter(|&index| index < module.len())?;
                let line = instruction_text(module, module.instruction(index), names).lines().next()?.to_owned();
                let mark = kind.span(0..line.len()).label(note.map(|note| format!("{note} (instruction {index})")));
                if note.is_none() {
                    report.add(origin(path, place));
                }
                // Only the first snippet of a group goes without a path, a line and a column, which a binary lacks.
                let group = report.take_group();
                report.finished.push(group);
                report.add(Snippet::source(line).line_numbering(false).annotation(mark));
            }
            Self::None => return None,
        }
        Some(())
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
