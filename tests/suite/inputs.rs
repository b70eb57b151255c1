//! An input as people really have it gives the same module, or a message that names the cause.

use spvlab::{DisassembleOptions, assemble, disassemble};

use crate::support::{SHADER, bytes, words};

#[track_caller]
fn assert_is_the_shader(what: &str, input: impl AsRef<[u8]>) {
    let read = assemble(input.as_ref(), &Default::default()).unwrap_or_else(|error| panic!("{what}: {error}"));
    assert!(read == words(SHADER), "{what} gives another module");
}

fn refusal(input: impl AsRef<[u8]>) -> String {
    disassemble(input.as_ref(), &Default::default()).unwrap_err().to_string()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn text_as_editors_and_shells_save_it() {
    let windows = SHADER.replace('\n', "\r\n");
    assert_is_the_shader("CRLF", &windows);
    assert_is_the_shader("CR", SHADER.replace('\n', "\r"));
    assert_is_the_shader("a byte-order mark", format!("\u{feff}{SHADER}"));
    assert_is_the_shader("PowerShell's redirect", utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes));
    assert_is_the_shader("big-endian UTF-16", utf16(&format!("\u{feff}{SHADER}"), u16::to_be_bytes));
    assert_is_the_shader("UTF-16 with no mark", utf16(SHADER, u16::to_le_bytes));
    assert_is_the_shader("a Latin-1 comment", [b"; \xA9 2026\n", SHADER.as_bytes()].concat());
    assert_is_the_shader("no-break spaces from a web page", SHADER.replace("  ", "\u{a0}\u{a0}"));
}

#[test]
fn a_string_keeps_its_own_carriage_returns_and_escape_codes() {
    let string = "\"a\r\nb\x1b[0m\"";
    assert!(disassemble(&format!("OpNop\n%s = OpString {string}\n"), &Default::default()).unwrap().contains(string));
}

#[test]
fn listings_with_colour_and_annotations() {
    for flags in ["--color", "--offsets", "--comment", "--nested-indent", "--color --offsets --comment --no-header"] {
        let options = DisassembleOptions::from_flags(flags.split(' ')).unwrap();
        assert_is_the_shader(flags, disassemble(SHADER, &options).unwrap());
    }
}

#[test]
fn binaries_of_either_byte_order() {
    let swapped: Vec<u32> = words(SHADER).iter().map(|word| word.swap_bytes()).collect();
    assert_is_the_shader("little-endian", bytes(&words(SHADER)));
    assert_is_the_shader("big-endian", bytes(&swapped));
    assert_eq!(assemble(&swapped, &Default::default()), Ok(words(SHADER)));
}

#[test]
fn arrays_of_words_or_bytes() {
    let module = words(SHADER);
    let of_words = |spell: fn(&u32) -> String| module.iter().map(spell).collect::<String>();
    let of_bytes = |spell: fn(&u8) -> String| bytes(&module).iter().map(spell).collect::<String>();
    let (hex_words, hex_bytes) = (of_words(|w| format!("{w:#010x},\n")), of_bytes(|b| format!("{b:#04x}, ")));
    let glslang = format!("\t// 16.0.0\n\t #pragma once\nconst uint32_t a[{}] = {{\n{hex_words}}};", module.len());
    assert_is_the_shader("glslang --vn", glslang);
    assert_is_the_shader("glslc -mfmt=num", &hex_words);
    assert_is_the_shader("xxd -i", format!("unsigned char a[] = {{ /* 0x01 */ {hex_bytes} }};\nint a_len = 12;"));
    assert_is_the_shader("dxc -Fh", format!("#if 0\n{SHADER}\n#endif\nconst unsigned char a[] = {{{hex_bytes}}};"));
    assert_is_the_shader("short suffixed words", of_words(|word| format!("{word:#X}u, ")));
    assert_is_the_shader("bare words", of_words(|word| format!("{word:08x} ")));
    assert_is_the_shader("bare bytes", of_bytes(|byte| format!("{byte:02x} ")));
    assert_is_the_shader("decimal words", format!("[{}]", of_words(|word| format!("{word}, "))));
    assert!(refusal("{ 0x07230203, 0x00010000,\n  0x0001000g }").starts_with("line 2, column 3"));
}

/// The shader, with words and bytes in it that are negative when signed, and with lines of a dump that repeat.
fn varied_module() -> Vec<u32> {
    let mut module = words(SHADER);
    module.extend([14 << 16 | 0xFFF0, u32::MAX - 1, 0x8000_0000, 10]);
    module.extend([0; 10]);
    module
}

#[track_caller]
fn assert_is_varied_module(what: &str, input: &str) {
    let read = assemble(input, &Default::default()).unwrap_or_else(|error| panic!("{what}: {error}"));
    assert!(read == varied_module(), "{what} gives another module");
}

#[test]
fn arrays_of_signed_numbers_and_of_mixed_bases() {
    let module = varied_module();
    let of_words = |spell: fn(i32) -> String| module.iter().map(|&word| spell(word as i32)).collect::<String>();
    let of_bytes = |spell: fn(i8) -> String| bytes(&module).iter().map(|&byte| spell(byte as i8)).collect::<String>();
    assert_is_varied_module("signed words", &format!("int a[] = {{{}}};", of_words(|word| format!("{word},"))));
    assert_is_varied_module("signed bytes", &format!("byte[] a = {{{}}};", of_bytes(|byte| format!("{byte}, "))));
    assert_is_varied_module("columns with both signs", &of_bytes(|byte| format!("{byte:+5}")));
    assert_is_varied_module("casts", &of_bytes(|byte| format!("(signed char) {byte:#04x}, ")));
    assert_is_varied_module("Rust's suffixes", &of_words(|word| format!("{word}_i32, ")));
    assert_is_varied_module("dashes between bytes", of_bytes(|byte| format!("{byte:02X}-")).trim_end_matches('-'));
    assert_is_varied_module("a string of escapes", &format!("\"{}\"", of_bytes(|byte| format!("\\x{byte:02x}"))));
    let mixed = of_words(|word| match word {
        ..0 => format!("-{:#x}, ", word.unsigned_abs()),
        8 => "010, ".into(),
        0..100 => format!("{word}, "),
        _ => format!("{word:#x}, "),
    });
    assert_is_varied_module("hexadecimal, decimal and octal", &mixed);
}

#[test]
fn a_bad_element_of_an_array_is_named() {
    let cases = [
        ("{ 0x07230203, 0x0001000g, 0 }", "`0x0001000g` is not a 32-bit word"),
        ("{ 0x07230203, VERSION, 0 }", "`VERSION`"),
        ("{ 0x07230203, 0x10000, -2147483649 }", "`-2147483649`"),
        ("{ 0x07230203, 0x10000, 5-2 }", "`-`"),
        ("{ 0x07230203, 0x10000, 5 - 2 }", "`-`"),
        ("{ 0x07230203, 0x10000, ~0 }", "`~`"),
        ("{ 0x07230203, 0x10000, 1 << 4 }", "`<`"),
        ("{ 0x07230203, 0x10000, \u{2212}2 }", "`\u{2212}`"),
        ("{ 3, 2, 35, 7, 0, -129 }", "`-129` is not a byte"),
        ("{ 3, 2, 35, 7, 0, 256 }", "`256`"),
    ];
    for (input, message) in cases {
        assert!(refusal(input).contains(message), "{input}: {}", refusal(input));
    }
}

#[test]
fn only_code_is_searched_for_an_array() {
    let array = varied_module().iter().map(|word| format!("{word:#x},")).collect::<String>();
    let source = "OpSource HLSL 600 %file \"/* open\n#endif\nuint a[] = { 0x07230203, 1, 2 };\"";
    assert_is_varied_module("dxc -Fh", &format!("#if 0\n; SPIR-V\n{source}\n#endif\nconst int a[] = {{{array}}};"));
    assert_is_the_shader("a comment", format!("; 0x07230203 0x00010000 starts a module\n{SHADER}"));
    assert!(refusal("Capability Shader\n; 0x07230203 0x00010000").contains("did you mean `OpCapability`?"));
    assert!(refusal("// 0x07230203, 0x00010000").contains("plain text"));
}

/// Lines of 16 bytes, each spelt from its offset, its groups of digits and its characters.
fn dump(group: usize, is_reversed: bool, line: fn(usize, String, String) -> String) -> String {
    let digits = |group: &[u8]| {
        let pairs = group.iter().map(|byte| format!("{byte:02x}"));
        if is_reversed { pairs.rev().collect::<String>() } else { pairs.collect() }
    };
    let all = bytes(&varied_module());
    let lines = all.chunks(16).enumerate().map(|(index, row)| {
        let shown = row.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' });
        line(index * 16, row.chunks(group).map(digits).collect::<Vec<_>>().join(" "), shown.collect()) + "\n"
    });
    lines.collect()
}

#[test]
fn hex_dumps() {
    let xxd = |at, digits, shown| format!("{at:08x}: {digits:39}  {shown}");
    assert_is_varied_module("xxd", &dump(2, false, xxd));
    assert_is_varied_module("xxd -g1", &dump(1, false, xxd));
    assert_is_varied_module("xxd -e", &dump(4, true, xxd));
    assert_is_varied_module("xxd -u, on Windows", &dump(2, false, xxd).to_uppercase().replace('\n', "\r\n"));
    assert_is_varied_module("xxd, under its command", &format!("$ xxd a.spv\n{}", dump(1, false, xxd)));
    assert_is_varied_module("xxd -p", &dump(16, false, |_, digits, _| digits));
    assert_is_varied_module("od -x", &dump(2, true, |at, digits, _| format!("{at:07o} {digits}")));

    let hexdump = dump(1, false, |at, digits, shown| format!("{at:08x}  {digits}  |{shown}|"));
    let lines: Vec<&str> = hexdump.lines().collect();
    let zeros = lines.iter().position(|line| line.contains(&["00"; 16].join(" "))).unwrap();
    let end = format!("{:08x}", varied_module().len() * 4);
    let squeezed = [&lines[..=zeros], &["*"], &lines[zeros + 2..], &[&end]].concat();
    assert_is_varied_module("hexdump -C", &squeezed.join("\n"));
    let with_hole = [&lines[..3], &lines[4..]].concat().join("\n");
    assert!(refusal(with_hole).starts_with("line 4, column 1: `00000040` in the hex dump is not the offset"));
    let padded = "00000000: 0001000007230203 0000000100000000  ..#.............\n00000010:         00000005                   ....";
    assert_eq!(assemble(padded, &Default::default()), Ok(vec![0x0723_0203, 0x0001_0000, 0, 1, 5]));
    assert!(refusal("0000000 3 2 35 7 0 0 1 0\n0000010 0 0").contains("a dump in another base"));
    assert!(refusal("030223070000\n01zz").starts_with("line 2, column 1: `01zz`"));
}

#[test]
fn other_languages_are_named() {
    let cases: [(&[u8], &str); 13] = [
        (b"#version 450\nstruct OpResult { int a; };\nvoid main() {\n  OpResult r;\n}", "GLSL"),
        (b"OpResult r;\nvoid main() {}", "GLSL"),
        (b"struct OpImage { int a; };\nOpImage picture; // Named as an opcode is.\nvoid main() {}", "GLSL"),
        (b"Buy milk.", "plain text"),
        (b"00000000: 8950 4e47 0d0a 1a0a  .PNG....", "hex dump of some other file"),
        (b"#version 450\nvoid main() { gl_Position = vec4(0); }", "GLSL"),
        (b"// OpKill is next\nlayout(location = 0) out vec4 color;", "GLSL"),
        (b"float4 main() : SV_Target { return 1; }", "HLSL"),
        (b"@fragment fn main() -> @location(0) vec4f { return vec4f(); }", "WGSL"),
        (b"DXBC\x01\x02\x00\x00", "DXIL"),
        (b"target triple = \"dxil-ms-dx\"", "DXIL"),
        (b"__kernel void k(__global float4 *a) {}", "OpenCL C"),
        (b"; ModuleID = 'a.c'\n%struct.a = type { i32 }\ndefine void @f() {}", "LLVM IR"),
    ];
    for (input, name) in cases {
        let message = refusal(input);
        assert!(message.contains(name) && message.contains("[input.not-spirv]\n  note: "), "{name}: {message}");
    }
}

#[test]
fn damaged_binaries_say_what_is_wrong() {
    let binary = bytes(&words(SHADER));
    assert!(refusal(&binary[..101]).contains("not a multiple of 4"));
    assert!(refusal(&binary[..68]).starts_with("instruction 3: OpEntryPoint at byte 64"));
    assert!(refusal(&binary[4..]).contains("magic number"));
    assert!(
        refusal(utf16(&format!("\u{feff}{}", String::from_utf8_lossy(&binary)), u16::to_le_bytes))
            .contains("re-encoded")
    );
    assert!(refusal("").contains("is empty"));
}

#[test]
fn inputs_past_the_limits_name_them() {
    let mut binary = vec![0; (64 << 20) + 4];
    binary[..4].copy_from_slice(&0x0723_0203_u32.to_le_bytes());
    assert!(refusal(binary).contains("limit of 64 MiB"));
    assert!(refusal(vec![0; (256 << 20) + 1]).contains("limit of 256 MiB"));
}
