//! WGSL to SPIR-V.

use naga::Span;
use naga::back::PipelineConstants;
use naga::back::spv::{self, DebugInfo, SourceLanguage, WriterFlags};
use naga::front::wgsl::{self, ParseError};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{reason, settle_overrides, validate};

/// As spvlab's diagnostics have it.
#[derive(Default, Serialize)]
struct Problem {
    message: String,
    line: Option<usize>,
    column: Option<usize>,
    length: Option<usize>,
    notes: Vec<Problem>,
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

impl Problem {
    fn at(self, span: Span, source: &str) -> Self {
        let Some(range) = span.to_range() else { return self };
        let (before, quoted) = (&source[..range.start], &source[range]);
        Self {
            line: Some(before.matches('\n').count() + 1),
            column: Some(before.chars().rev().take_while(|&letter| letter != '\n').count() + 1),
            length: Some(quoted.chars().take_while(|&letter| letter != '\n').count()),
            ..self
        }
    }

    fn of_parser(error: &ParseError, source: &str) -> Self {
        let labels = error.labels().filter(|(_, label)| !label.is_empty() && !error.message().contains(label));
        let labels = labels.map(|(span, label)| Self::from(label.to_owned()).at(span, source));
        let notes = labels.chain(error.notes().map(|note| note.to_owned().into())).collect();
        let place = error.labels().next().map(|(span, _)| span).unwrap_or_default();
        Self { notes, ..error.message().to_owned().into() }.at(place, source)
    }
}

#[derive(Serialize)]
struct Compiled {
    words: Vec<u32>,
    warnings: Vec<Problem>,
}

/// Compiles to SPIR-V 1.`minor`. Gives a `Compiled`, or throws a `Problem`.
#[wasm_bindgen]
pub fn compile(source: &str, minor: u8) -> Result<JsValue, JsValue> {
    match to_spirv(source, minor) {
        Ok(compiled) => Ok(serde_wasm_bindgen::to_value(&compiled)?),
        Err(problem) => Err(serde_wasm_bindgen::to_value(&problem)?),
    }
}

fn to_spirv(source: &str, minor: u8) -> Result<Compiled, Problem> {
    let module = wgsl::parse_str(source).map_err(|error| Problem::of_parser(&error, source))?;
    let info = validate(&module, spv::supported_capabilities()).map_err(|error| {
        // The spans lead from the function inwards.
        let innermost = error.spans().last().map(|(span, _)| *span).unwrap_or_default();
        Problem::from(reason(error.as_inner())).at(innermost, source)
    })?;
    if module.entry_points.is_empty() {
        return Err("there is no entry point: mark a function `@vertex`, `@fragment` or `@compute`".to_owned().into());
    }
    let (mut assumed, mut warnings) = (PipelineConstants::default(), Vec::new());
    for (handle, open) in module.overrides.iter().filter(|(_, constant)| constant.init.is_none()) {
        let name = open.name.clone().unwrap_or_default();
        let warning = Problem::from(format!("`{name}` has no default, and is compiled as 1"));
        warnings.push(warning.at(module.overrides.get_span(handle), source));
        assumed.insert(open.id.map_or(name, |id| id.to_string()), 1.0);
    }
    let (module, info) = settle_overrides(&module, &info, &assumed)?;
    let options = spv::Options {
        lang_version: (1, minor),
        flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS | WriterFlags::CLAMP_FRAG_DEPTH,
        // A counter in every loop is a host's defence against endless ones, and would bury the author's code.
        force_loop_bounding: false,
        debug_info: Some(DebugInfo { source_code: source, file_name: "", language: SourceLanguage::WGSL }),
        ..Default::default()
    };
    Ok(Compiled { words: spv::write_vec(&module, &info, &options, None).map_err(reason)?, warnings })
}
