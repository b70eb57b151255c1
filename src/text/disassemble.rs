//! Lays a module out as `spirv-dis` does.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::blocks;
use super::input::Input;
use super::names::Names;
use super::print::{BLUE, GREY, Printer, RESET};
use crate::binary::{Header, Instruction, MAX_ID_BOUND, Module, instruction_offsets};
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::grammar::{Class, Op, generator_name};

/// Where opcodes start.
const OPCODE_COLUMN: usize = 15;
/// The leftmost place for a comment after an instruction.
const COMMENT_COLUMN: usize = 50;
/// How far one long line can push the comments of the lines after it.
const MAX_SHARED_COMMENT_COLUMN: usize = 256;
/// Names and nesting multiply a module's size, so the text has a limit of its own.
const MAX_LISTING_BYTES: usize = 1 << 30;

/// How to disassemble. The defaults are those of `spirv-dis` writing to a file.
#[derive(Clone, Debug)]
pub struct DisassembleOptions {
    /// Prints readable code in place of assembly.
    pub(crate) code: bool,
    /// Starts with the header, as comments.
    pub(crate) header: bool,
    /// Lines the opcodes up in a column.
    pub(crate) indent: bool,
    /// Writes `%float`, not `%6`.
    pub(crate) friendly_names: bool,
    /// Indents each block by its depth in structured control flow.
    pub(crate) nested_indent: bool,
    /// Prints blocks in the order of structured control flow.
    pub(crate) reorder_blocks: bool,
    /// Adds each instruction's byte offset.
    pub(crate) offsets: bool,
    /// Adds section headings, and each id's decorations.
    pub(crate) comments: bool,
    /// Adds a terminal's colour codes.
    pub(crate) color: bool,
    /// Prints an instruction that the grammar lacks as `OpUnknown`; otherwise it is an error.
    pub(crate) handle_unknown_opcodes: bool,
    /// The largest id bound to accept.
    pub(crate) max_id_bound: u32,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            code: false,
            header: true,
            indent: true,
            friendly_names: true,
            nested_indent: false,
            reorder_blocks: false,
            offsets: false,
            comments: false,
            color: false,
            handle_unknown_opcodes: false,
            max_id_bound: MAX_ID_BOUND,
        }
    }
}

/// The text is UTF-8 if the module's strings are.
pub fn disassemble(module: &Module<'_>, options: &DisassembleOptions) -> Result<Vec<u8>, Error> {
    module.check_id_bound(options.max_id_bound)?;
    let names = if options.friendly_names { Names::friendly(module) } else { Names::default() };
    let mut listing = Listing {
        printer: Printer { module, names: &names, color: options.color },
        options,
        out: Vec::with_capacity(module.words().len() * 12),
        headings: Vec::new(),
        decorations: FxHashMap::default(),
        comment_column: 0,
    };
    if options.header {
        listing.header();
    }
    let mut next = 0;
    while next < module.len() {
        let instruction = module.instruction(next);
        if instruction.op() != Op::Label || !(options.nested_indent || options.reorder_blocks) {
            listing.line(instruction, 0)?;
            next += 1;
            continue;
        }
        for block in blocks::arrange(module, next, options.reorder_blocks) {
            next = next.max(block.instructions.end);
            for index in block.instructions.clone() {
                let depth = block.depth + usize::from(index > block.instructions.start);
                listing.line(module.instruction(index), if options.nested_indent { depth } else { 0 })?;
            }
        }
    }
    Ok(listing.out)
}

/// The text of a binary that cannot be printed whole, up to the first instruction that is at fault. `None` if the
/// fault is in no instruction.
pub fn disassemble_up_to_fault(input: Input<'_>, options: &DisassembleOptions) -> Option<Vec<u8>> {
    let mut words = input.whole_words()?;
    // A malformed instruction is found first, and then an unknown one before it.
    loop {
        let error = match Module::parse(&words).and_then(|module| disassemble(&module, options)) {
            Ok(text) => return Some(text),
            Err(error) => error,
        };
        let end = instruction_offsets(&words).nth(error.diagnostics[0].place.instruction? as usize)?;
        words.truncate(end as usize);
    }
}

struct Listing<'a> {
    printer: Printer<'a>,
    options: &'a DisassembleOptions,
    out: Vec<u8>,
    /// The section headings printed so far.
    headings: Vec<&'static str>,
    /// The comment for each id, from the decorations printed so far.
    decorations: FxHashMap<u32, Vec<u8>>,
    /// Comments on consecutive lines never step back to the left.
    comment_column: usize,
}

impl Listing<'_> {
    fn header(&mut self) {
        let Header { version, generator, bound, schema } = self.printer.module.header;
        let (tool, tool_version) = ((generator >> 16) as u16, generator as u16);
        let tool = generator_name(tool).map_or_else(|| format!("Unknown({tool})"), str::to_owned);
        _ = writeln!(self.out, "; SPIR-V\n; Version: {version}\n; Generator: {tool}; {tool_version}");
        _ = writeln!(self.out, "; Bound: {bound}\n; Schema: {schema}");
    }

    fn line(&mut self, instruction: Instruction<'_>, depth: usize) -> Result<(), Error> {
        if self.out.len() > MAX_LISTING_BYTES {
            let message = format!("the text would be larger than the limit of {} MiB", MAX_LISTING_BYTES >> 20);
            return Err(Diagnostic::error("input.too-large", message).into());
        }
        if self.printer.is_unknown(instruction) {
            return self.unknown_line(instruction);
        }
        if self.options.comments {
            self.heading(instruction);
        }
        if self.options.nested_indent && instruction.op() == Op::Label {
            self.out.push(b'\n');
        }
        let start = self.out.len();
        match instruction.result_id() {
            0 => self.pad(self.margin()),
            id => self.result(id),
        }
        self.pad(2 * depth);
        self.printer.operation(instruction, &mut self.out);
        if self.options.offsets || self.options.comments {
            self.comment(instruction, start);
        }
        self.out.push(b'\n');
        Ok(())
    }

    fn unknown_line(&mut self, instruction: Instruction<'_>) -> Result<(), Error> {
        if !self.options.handle_unknown_opcodes {
            let place = Place::instruction(instruction.index());
            let error = self.printer.module.first_unknown().filter(|error| error.place == place).cloned();
            let message = || format!("{} at byte {} is not known", instruction.op(), instruction.word_offset() * 4);
            let error = error.unwrap_or_else(|| Diagnostic::error("binary.unknown-opcode", message()).at(place));
            return Err(error.note("`--handle-unknown-opcodes` prints it as numbers", Place::default()).into());
        }
        self.pad(self.margin());
        self.printer.operation(instruction, &mut self.out);
        self.out.extend_from_slice(b"  ; note: ID bound may be incorrect after reassembly\n");
        Ok(())
    }

    fn margin(&self) -> usize {
        if self.options.indent { OPCODE_COLUMN } else { 0 }
    }

    fn pad(&mut self, spaces: usize) {
        self.out.resize(self.out.len() + spaces, b' ');
    }

    fn result(&mut self, id: u32) {
        let length = self.printer.names.get(id).map_or(id.ilog10() as usize + 1, str::len);
        self.printer.paint(BLUE, &mut self.out);
        self.pad(self.margin().saturating_sub(length + "% = ".len()));
        self.printer.id(id, &mut self.out);
        self.printer.paint(RESET, &mut self.out);
        self.out.extend_from_slice(b" = ");
    }

    fn heading(&mut self, instruction: Instruction<'_>) {
        let op = instruction.op();
        let title = match op.class() {
            _ if op == Op::Function => "Function ",
            Some(Class::Debug) => "Debug Information",
            Some(Class::Annotation) if op != Op::DecorationGroup => "Annotations",
            _ if op.is_type() => "Types, variables and constants",
            _ => return,
        };
        if self.headings.contains(&title) {
            return;
        }
        self.out.extend_from_slice(if op == Op::Function && self.options.nested_indent { b"\n\n" } else { b"\n" });
        self.pad(self.margin());
        _ = write!(self.out, "; {title}");
        match op {
            Op::Function => self.printer.names.write(instruction.result_id(), &mut self.out),
            _ => self.headings.push(title),
        }
        self.out.push(b'\n');
    }

    /// Ends the line that began at `start` with its offset and its decorations.
    fn comment(&mut self, instruction: Instruction<'_>, start: usize) {
        let mut comment = Vec::new();
        if self.options.offsets {
            self.printer.paint(GREY, &mut comment);
            _ = write!(comment, "{:#010x}", instruction.word_offset() * 4);
            self.printer.paint(RESET, &mut comment);
        }
        if self.options.comments {
            self.describe(instruction, &mut comment);
        }
        if comment.is_empty() {
            self.comment_column = 0;
            return;
        }
        let width = visible_width(&self.out[start..]);
        let column = self.comment_column.max(width + 2).max(COMMENT_COLUMN).next_multiple_of(4);
        self.comment_column = column.min(MAX_SHARED_COMMENT_COLUMN);
        self.pad(column - width);
        self.out.extend_from_slice(b"; ");
        self.out.append(&mut comment);
    }

    fn describe(&mut self, instruction: Instruction<'_>, comment: &mut Vec<u8>) {
        if instruction.op() == Op::Name {
            _ = write!(next_item(comment), "id %{}", instruction.arg(0));
        } else if instruction.op() == Op::Decorate {
            let list = next_item(self.decorations.entry(instruction.arg(0)).or_default());
            for (index, operand) in instruction.operands().skip(1).enumerate() {
                list.extend((index > 0).then_some(b' '));
                self.printer.operand(instruction, operand, list);
            }
        } else if let Some(list) = self.decorations.get(&instruction.result_id()) {
            next_item(comment).extend_from_slice(list);
        }
    }
}

fn next_item(list: &mut Vec<u8>) -> &mut Vec<u8> {
    if !list.is_empty() {
        list.extend_from_slice(b", ");
    }
    list
}

/// The length without colour codes.
fn visible_width(line: &[u8]) -> usize {
    let mut in_code = false;
    let is_visible = |&&byte: &&u8| {
        let hidden = in_code || byte == RESET[0];
        in_code = hidden && byte != b'm';
        !hidden
    };
    line.iter().filter(is_visible).count()
}
