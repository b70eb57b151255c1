//! Diagnostics, as C sees them.

use std::ffi::{CStr, CString, c_char};
use std::io::Write;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::boundary::{c_string, guarded, hand_out, string, take_back};
use super::results::{result_of, spv_result_t};
use crate::binary::Module;
use crate::diagnostic::{Diagnostic, Error, Place, Severity};
use crate::text::{Names, instruction_text};

/// Where a fault is. In text, all three count from zero, and `column` and `index` count bytes. In a binary, `index`
/// is the instruction's number from one, or zero for the module as a whole.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct spv_position_t {
    line: usize,
    column: usize,
    index: usize,
}

/// Why a call failed. Free it with `spvDiagnosticDestroy`.
#[repr(C)]
pub struct spv_diagnostic_t {
    position: spv_position_t,
    /// The message. Its first line ends with the rule's stable code, in brackets.
    error: *mut c_char,
    /// Whether `position` is in text.
    isTextSource: bool,
}

/// Makes a diagnostic that holds a copy of `message`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticCreate(
    position: Option<&spv_position_t>,
    message: *const c_char,
) -> *mut spv_diagnostic_t {
    new_diagnostic(position.copied().unwrap_or_default(), unsafe { string(message) }, false)
}

/// Frees a diagnostic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticDestroy(diagnostic: *mut spv_diagnostic_t) {
    unsafe { take_back::<_, u8>(diagnostic) }
}

/// Writes a diagnostic to standard error, after its position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticPrint(diagnostic: Option<&spv_diagnostic_t>) -> spv_result_t {
    let Some(&spv_diagnostic_t { position, error, isTextSource }) = diagnostic else {
        return spv_result_t::SPV_ERROR_INVALID_DIAGNOSTIC;
    };
    let place = match position {
        spv_position_t { line, column, .. } if isTextSource => {
            format!("{}: {}: ", line.wrapping_add(1), column.wrapping_add(1))
        }
        spv_position_t { index: 0, .. } => String::new(),
        spv_position_t { index, .. } => format!("{index}: "),
    };
    _ = writeln!(std::io::stderr(), "error: {place}{}", unsafe { string(error) }.to_string_lossy());
    spv_result_t::SPV_SUCCESS
}

fn new_diagnostic(position: spv_position_t, message: &CStr, isTextSource: bool) -> *mut spv_diagnostic_t {
    let bytes = message.to_bytes_with_nul().to_vec();
    hand_out(bytes, |error| spv_diagnostic_t { position, error: error.cast(), isTextSource })
}

/// What diagnostics point into.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Text(&'a [u8]),
    Binary { words: &'a [u32], friendly_names: bool },
}

impl<'a> Subject<'a> {
    pub fn binary(words: &'a [u32]) -> Self {
        Self::Binary { words, friendly_names: true }
    }

    /// Does a function's work. Its first error decides the result, and is stored if the caller wants it.
    pub fn report(
        self,
        out: Option<&mut MaybeUninit<*mut spv_diagnostic_t>>,
        work: impl FnOnce() -> Result<(), Error>,
    ) -> spv_result_t {
        let diagnostics = guarded(work).and_then(|done| done).err().map(|error| error.diagnostics).unwrap_or_default();
        let first = diagnostics.iter().find(|found| found.severity == Severity::Error);
        if let Some(out) = out {
            let described = first.and_then(|first| self.describe(std::slice::from_ref(first)).pop());
            let is_text = matches!(self, Self::Text(_));
            out.write(described.map_or(null_mut(), |(position, message)| new_diagnostic(position, &message, is_text)));
        }
        first.map_or(spv_result_t::SPV_SUCCESS, |first| result_of(first.code))
    }

    /// The position and the message of each diagnostic.
    pub fn describe(self, diagnostics: &[Diagnostic]) -> Vec<(spv_position_t, CString)> {
        let quotes = guarded(|| self.quotes(diagnostics)).unwrap_or_default();
        let described = diagnostics.iter().enumerate();
        described.map(|(at, found)| (self.position(found.place), message(found, quotes.get(at)))).collect()
    }

    /// The text of the instruction that each diagnostic blames, which the caller of a binary's function cannot see.
    fn quotes(self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let (Self::Binary { words, friendly_names }, [_, ..]) = (self, diagnostics) else { return Vec::new() };
        let Ok(module) = Module::parse(words) else { return Vec::new() };
        let names = if friendly_names { Names::friendly(&module) } else { Names::default() };
        let blamed = diagnostics.iter().map(|found| found.place.instruction.map(|index| index as usize));
        let quote = |index| instruction_text(&module, module.instruction(index), &names);
        blamed.map(|index| index.filter(|&index| index < module.len()).map(quote).unwrap_or_default()).collect()
    }

    fn position(self, place: Place) -> spv_position_t {
        let (Self::Text(text), Some(line), Some(column)) = (self, place.line, place.column) else {
            let index = place.instruction.map_or(0, |index| index as usize + 1);
            return spv_position_t { index, ..Default::default() };
        };
        let line = line as usize - 1;
        let start: usize = text.split_inclusive(|&byte| byte == b'\n').take(line).map(<[u8]>::len).sum();
        let mut characters = (start..text.len()).filter(|&at| text[at] & 0xC0 != 0x80);
        let index = characters.nth(column as usize - 1).unwrap_or(text.len());
        spv_position_t { line, column: index - start, index }
    }
}

/// Vulkan's validation layers look for the VUID at the start.
fn message(Diagnostic { code, message, vuid, notes, .. }: &Diagnostic, quote: Option<&String>) -> CString {
    let vuid = vuid.as_ref().map(|vuid| format!("[{vuid}] ")).unwrap_or_default();
    let mut lines = vec![format!("{vuid}{message} [{code}]")];
    lines.extend(quote.filter(|quote| !quote.is_empty()).cloned());
    lines.extend(notes.iter().map(|note| format!("note: {}", note.message)));
    c_string(&lines.join("\n  "))
}

/// A pointer that must not be null.
pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T, Error> {
    pointer.ok_or_else(|| Error::usage(format!("`{name}` is a null pointer")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let mut out = MaybeUninit::uninit();
        let result = Subject::binary(&[]).report(Some(&mut out), || panic!("{} went wrong", "this"));
        assert_eq!(result, spv_result_t::SPV_ERROR_INTERNAL);
        unsafe {
            let diagnostic = out.assume_init();
            assert_eq!(string((*diagnostic).error), c"spvlab has a bug: this went wrong [internal.panic]");
            spvDiagnosticDestroy(diagnostic);
        }
    }
}
