//! Works out what an input is, and undoes what shells, editors and terminals did to it.

use std::borrow::Cow;

use zerocopy::FromBytes;

use super::lexer::Lexer;
use super::{array, dump, foreign};
use crate::binary::{MAGIC, MAX_BINARY_BYTES, in_native_order};
use crate::diagnostic::{Diagnostic, Error};

pub const MAX_TEXT_BYTES: usize = 256 << 20;
const ESCAPE: u8 = 0x1B;

/// A module in any form. Functions take `impl Into<Input>`, so pass a reference to a string, bytes or words.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// The contents of a file: a binary of either byte order, assembly in UTF-8 or UTF-16, a C array of
    /// words or bytes, or a hex dump.
    Bytes(&'a [u8]),
    /// A binary, of either byte order.
    Words(&'a [u32]),
}

macro_rules! input_from {
    ($([$($generics:tt)*] $from:ty => $variant:ident),*) => {$(
        impl<'a, $($generics)*> From<&'a $from> for Input<'a> {
            fn from(input: &'a $from) -> Self {
                Self::$variant(input.as_ref())
            }
        }
    )*};
}

input_from! {
    [] str => Bytes, [] String => Bytes, [] [u8] => Bytes, [] Vec<u8> => Bytes, [const N: usize] [u8; N] => Bytes,
    [] [u32] => Words, [] Vec<u32> => Words, [const N: usize] [u32; N] => Words
}

pub enum Decoded<'a> {
    Words(Cow<'a, [u32]>),
    Assembly(Cow<'a, [u8]>),
}

/// What an input is, before anything is made of it.
pub enum Form<'a> {
    Words(&'a [u32]),
    Binary(&'a [u8]),
    /// A binary that is written out as numbers, or the error at the first that is none.
    Array(Result<Vec<u8>, Error>),
    Assembly(Cow<'a, [u8]>),
}

impl<'a> Input<'a> {
    /// The one place that tells the forms apart. The error says what else the input is.
    pub(crate) fn form(self) -> Result<Form<'a>, Error> {
        let bytes = match self {
            Self::Words(words) => return Ok(Form::Words(words)),
            Self::Bytes(bytes) if starts_with_magic(bytes) => return Ok(Form::Binary(bytes)),
            Self::Bytes(bytes) => bytes,
        };
        foreign::refuse_binary(bytes)?;
        check_size(bytes.len(), MAX_TEXT_BYTES, "text")?;
        let text = plain_text(bytes);
        foreign::refuse_non_text(&text)?;
        match Lexer::new(&text).next() {
            None if text.trim_ascii().is_empty() => Err(Diagnostic::error("input.empty", "the input is empty").into()),
            None => Ok(Form::Assembly(text)),
            Some(first) if foreign::is_opcode(first) || first.text[0] == b'!' => Ok(Form::Assembly(text)),
            // LLVM IR can start with a `%` too.
            Some(first) if first.text[0] == b'%' => foreign::refuse_source(&text).map(|()| Form::Assembly(text)),
            Some(_) => {
                if let Some(bytes) = dump::read(&text) {
                    return Ok(Form::Array(bytes));
                }
                foreign::refuse_dump(&text)?;
                match array::read(&text) {
                    Some(bytes) => Ok(Form::Array(bytes)),
                    None => foreign::refuse_source(&text).map(|()| Form::Assembly(text)),
                }
            }
        }
    }

    pub(super) fn decode(self) -> Result<Decoded<'a>, Error> {
        Ok(match self.form()? {
            Form::Words(words) => {
                check_size(size_of_val(words), MAX_BINARY_BYTES, "binary")?;
                let is_native = words.first() == Some(&MAGIC);
                Decoded::Words(if is_native { words.into() } else { in_native_order(words.to_vec()).into() })
            }
            Form::Binary(bytes) => match <[u32]>::ref_from_bytes(bytes) {
                Ok(words) => return Self::Words(words).decode(),
                Err(_) => Decoded::Words(words_of(bytes)?.into()),
            },
            Form::Array(bytes) => Decoded::Words(words_of(&bytes?)?.into()),
            Form::Assembly(text) => Decoded::Assembly(text),
        })
    }

    /// The words of a binary, even of one that ends inside a word.
    pub(super) fn whole_words(self) -> Option<Vec<u32>> {
        let whole = |bytes: &[u8]| words_of(&bytes[..bytes.len() - bytes.len() % 4]).ok();
        match self.form().ok()? {
            Form::Words(words) => Some(in_native_order(words.to_vec())),
            Form::Binary(bytes) => whole(bytes),
            Form::Array(bytes) => whole(&bytes.ok()?),
            Form::Assembly(_) => None,
        }
    }
}

/// A text file's contents in UTF-8, with line feeds and without colour codes.
pub fn plain_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    without_colour(with_line_feeds(as_utf8(bytes)))
}

pub(super) fn check_size(size: usize, limit: usize, what: &str) -> Result<(), Error> {
    if size > limit {
        let message = format!("the {what} is larger than the limit of {} MiB", limit >> 20);
        return Err(Diagnostic::error("input.too-large", message).into());
    }
    Ok(())
}

pub fn starts_with_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

fn words_of(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    check_size(bytes.len(), MAX_BINARY_BYTES, "binary")?;
    let (words, []) = bytes.as_chunks() else {
        let message = format!("the binary is cut off inside a word: its {} bytes are not a multiple of 4", bytes.len());
        return Err(Diagnostic::error("binary.truncated", message).into());
    };
    Ok(in_native_order(words.iter().map(|&word| u32::from_le_bytes(word)).collect()))
}

/// A text file's contents without its byte-order mark, and in UTF-8 if it was in UTF-16.
pub fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (units, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xFF, 0xFE, units @ ..] => (units, u16::from_le_bytes),
        [0xFE, 0xFF, units @ ..] => (units, u16::from_be_bytes),
        [1..=0x7F, 0, 1..=0x7F, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=0x7F, 0, 1..=0x7F, ..] => (bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, text @ ..] | text => return text.into(),
    };
    let units: Vec<u16> = units.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
}

/// Where every line ends in CRLF, so do the lines inside strings, and they did not to begin with. In any other
/// file a string's carriage returns are its own.
fn with_line_feeds(text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    if !lines.all(|line| line.ends_with(b"\r\n") || !line.ends_with(b"\n")) {
        return text;
    }
    if !text.contains(&b'\n') {
        return text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    let ends_line = |at: usize| text[at..].starts_with(b"\r\n");
    (0..text.len()).filter(|&at| !ends_line(at)).map(|at| text[at]).collect()
}

/// Drops a terminal's colour codes, unless they are only inside strings.
fn without_colour(text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if !text.contains(&ESCAPE) || !Lexer::new(&text).any(|word| word.text[0] != b'"' && word.text.contains(&ESCAPE)) {
        return text;
    }
    let mut pieces = text.split(|&byte| byte == ESCAPE);
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let code = piece.iter().take_while(|byte| matches!(byte, b'[' | b';' | b'0'..=b'9')).count();
        plain.extend_from_slice(piece[code..].strip_prefix(b"m").unwrap_or(piece));
    }
    plain.into()
}
