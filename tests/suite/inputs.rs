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

#[test]
fn other_languages_are_named() {
    let cases: [(&[u8], &str); 8] = [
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
        assert!(message.contains(name) && message.ends_with("[input.not-spirv]"), "{name}: {message}");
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
