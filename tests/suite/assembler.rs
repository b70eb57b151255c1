//! The assembler's words and errors. The expected words are those of spirv-as 2026.4.

use spvlab::{AssembleOptions, assemble};

use crate::support::words;

/// The value words of a constant of the type `ty`, or the code of the error.
fn constant(ty: &str, value: &str) -> Result<Vec<u32>, &'static str> {
    let declaration = format!("%t = {ty}\n");
    let assembled = assemble(&format!("{declaration}%c = OpConstant %t {value}"), &Default::default());
    assembled.map(|all| all[words(&declaration).len() + 3..].to_vec()).map_err(|error| error.diagnostics[0].code)
}

/// Each error as `line:column code`, with its hint.
fn errors(text: &str) -> Vec<String> {
    let found = assemble(text, &Default::default()).unwrap_err().diagnostics.into_iter();
    let shown = found.map(|error| {
        let hints: String = error.notes.iter().map(|note| format!(" {}", note.message)).collect();
        format!("{}:{} {}{hints}", error.place.line.unwrap(), error.place.column.unwrap(), error.code)
    });
    shown.collect()
}

#[test]
fn literals_take_their_type_s_width_and_encoding() {
    let cases: &[(&str, &str, &[u32])] = &[
        ("OpTypeInt 32 0", "0x10", &[16]),
        ("OpTypeInt 32 0", "4294967295", &[u32::MAX]),
        ("OpTypeInt 16 1", "0x8000", &[0xFFFF_8000]),
        ("OpTypeInt 16 1", "-32768", &[0xFFFF_8000]),
        ("OpTypeInt 48 1", "-1", &[u32::MAX, u32::MAX]),
        ("OpTypeInt 64 1", "-010", &[0xFFFF_FFF8, u32::MAX]),
        ("OpTypeInt 64 1", "-9223372036854775808", &[0, 0x8000_0000]),
        ("OpTypeFloat 32", "0.1", &[0x3DCC_CCCD]),
        ("OpTypeFloat 32", "-0", &[0x8000_0000]),
        ("OpTypeFloat 32", "1e-60", &[0]),
        ("OpTypeFloat 32", "0x1p128", &[0x7F80_0000]),
        ("OpTypeFloat 32", "-0x1.8p+128", &[0xFFC0_0000]),
        ("OpTypeFloat 32", "0x1.8p-149", &[1]),
        ("OpTypeFloat 32", "0x1.ffffffp0", &[0x3FFF_FFFF]),
        ("OpTypeFloat 64", "0.1", &[0x9999_999A, 0x3FB9_9999]),
        ("OpTypeFloat 16", "0.3", &[0x34CC]),
        ("OpTypeFloat 16", "65535", &[0x7BFF]),
        ("OpTypeFloat 16 BFloat16KHR", "-1.7", &[0xBFD9]),
        ("OpTypeFloat 8 Float8E4M3EXT", "448", &[0x7E]),
        ("OpTypeFloat 8 Float8E5M2EXT", "470", &[0x5F]),
        ("OpTypeFloat 4 Float4E2M1EXT", "-1.7", &[0xB]),
        ("OpTypeFloat 8 Float8UnsignedE8M0EXT", "0x1p40", &[0xA7]),
        ("OpTypeFloat 8 MXInt8EXT", "0x1.8p-1", &[0x30]),
        ("OpTypeInt 128 0", "!1 2 3 4", &[1, 2, 3, 4]),
    ];
    for &(ty, value, expected) in cases {
        assert_eq!(constant(ty, value).as_deref(), Ok(expected), "{ty}: {value}");
    }
}

#[test]
fn literals_outside_their_type_are_refused() {
    let cases = [
        ("OpTypeInt 32 0", ["-1", "4294967296", "08", "1.0"]),
        ("OpTypeInt 8 1", ["128", "-129", "0x100", "0x"]),
        ("OpTypeFloat 32", ["1e39", "inf", "1.0f", "0x1.8"]),
        ("OpTypeFloat 16", ["65536", "1e9", "nan", "0xp1"]),
        ("OpTypeFloat 8 MXInt8EXT", ["0.3", "2", "-3", "0x1p-200"]),
    ];
    for (ty, values) in cases {
        for value in values {
            assert_eq!(constant(ty, value), Err("text.number"), "{ty}: {value}");
        }
    }
    assert_eq!(constant("OpTypeBool", "1"), Err("text.literal-type"));
}

#[test]
fn masks_strings_and_immediates() {
    let cases: &[(&str, &[u32])] = &[
        ("OpStore %a %b MakePointerAvailable|Aligned|Volatile 4 %c", &[0x6_003E, 1, 2, 0xB, 4, 3]),
        (r#"OpName %a "a\"\\;" ; comment"#, &[0x4_0005, 1, 0x3B5C_2261, 0]),
        ("%a = OpVariable !7 1", &[0x4_003B, 7, 1, 1]),
        ("OpCapability !1 \"a\" %b 1.5 -1 OpNop", &[0x6_0011, 1, 0x61, 1, 0x3FC0_0000, u32::MAX, 0x1_0000]),
        ("!0x20011 1", &[0x2_0011, 1]),
        ("OpUnknown(999, 3) %a 2", &[0x3_03E7, 1, 2]),
        ("%a = OpSpecConstantOp %t CompositeExtract %b 1", &[0x6_0034, 1, 2, 81, 3, 1]),
        ("%a = OpPhi %t %b", &[0x4_00F5, 1, 2, 3]),
    ];
    for &(text, expected) in cases {
        assert_eq!(&words(text)[5..], expected, "{text}");
    }
}

#[test]
fn a_switch_s_cases_are_as_wide_as_its_selector() {
    let module = words("%long = OpTypeInt 64 1  %x = OpUndef %long  OpSwitch %x %a -2 %b");
    assert!(module.ends_with(&[0x6_00FB, 2, 3, 0xFFFF_FFFE, u32::MAX, 4]));
}

#[test]
fn named_ids_fill_the_gaps_between_preserved_ones() {
    let options = AssembleOptions::default().preserve_numeric_ids(true);
    let module = assemble("%5 = OpTypeVoid  %a = OpTypeBool  %1 = OpTypeSampler", &options).unwrap();
    assert_eq!([module[3], module[6], module[8], module[10]], [6, 5, 2, 1]);
}

#[test]
fn the_environment_outranks_the_version_comment() {
    let text = "; SPIR-V\n; Version: 1.3\nOpNop";
    let options = AssembleOptions::from_flags(["--target-env=vulkan1.0"]).unwrap();
    assert_eq!([words("OpNop")[1], words(text)[1], assemble(text, &options).unwrap()[1]], [0x10600, 0x10300, 0x10000]);
}

#[test]
fn every_error_is_reported_with_its_place_and_a_hint() {
    let text = "OpCapability Shadr
%set = OpExtInstImport \"GLSL.std.450\"
OpName %a \"é\" 3
%int = OpTypInt 32 1
%one = OpConstant %int 1
%a = OpExtInst %int %set Fabs %one
OpStore %a %a Volatile|Alined
OpStore %a %a
Store %a %a
%b = OpIAdd %int %a
OpTypeVoid
%c = OpSpecConstantOp %int OpIAdd %one %one
%d=OpTypeBool
%a = OpUndef %int
%c = OpUndef %int
%c = OpUndef %int
OpName %a \"open";
    let expected = [
        "1:14 text.unknown-enumerant did you mean `Shader`?",
        "3:15 text.extra-operand",
        "4:8 text.unknown-opcode did you mean `OpTypeInt`?",
        "6:26 text.unknown-ext-inst did you mean `FAbs`?",
        "7:24 text.unknown-enumerant did you mean `Aligned`?",
        "9:1 text.unknown-opcode did you mean `OpStore`?",
        "10:6 text.missing-operand",
        "11:1 text.result-id",
        "12:28 text.unknown-opcode did you mean `IAdd`?",
        "13:1 text.expected-opcode",
        "16:1 text.duplicate-id",
        "17:11 text.string",
    ];
    assert_eq!(errors(text), expected);
}

#[test]
fn an_instruction_too_long_to_encode_is_refused() {
    assert_eq!(errors(&format!("%s = OpTypeStruct{}", " %m".repeat(65_534))), ["1:6 text.too-long"]);
    assert_eq!(words(&format!("%s = OpTypeStruct{}", " %m".repeat(65_533)))[5], 0xFFFF_001E);
}
