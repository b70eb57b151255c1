//! The disassembler's text. Where spirv-dis 2026.4 can print a module, the expected text is its own.

use spvlab::{AssembleOptions, DisassembleOptions, assemble, disassemble};

use crate::support::{SHADER, words};

fn listing(words: &[u32], flags: &str) -> String {
    disassemble(words, &DisassembleOptions::from_flags(flags.split_whitespace()).unwrap()).unwrap()
}

fn reprinted(text: &str, flags: &str) -> String {
    listing(&words(text), &format!("--no-header --no-indent {flags}"))
}

#[test]
fn the_annotated_listing_is_that_of_spirv_dis() {
    let ours = listing(&words(SHADER), "--comment --offsets --nested-indent --reorder-blocks");
    assert_eq!(ours, include_str!("../fixtures/shader.annotated.txt"));
}

#[test]
fn friendly_names_are_distinct_and_can_be_read_back() {
    let text = r#"OpDecorate %id BuiltIn WorkgroupId
        OpName %a "f(vf4;"  OpName %b "f_vf4_"  OpName %c ""  OpName %d "12"
        %int = OpTypeInt 32 1  %again = OpTypeInt 32 1  %minus = OpConstant %int -3
        %array = OpTypeArray %int %minus  %pointer = OpTypePointer Input %array
        %half = OpTypeFloat 16  %twelfth = OpTypeSampler  %tenth = OpConstant %half 0.1"#;
    let printed = reprinted(text, "");
    let names: Vec<&str> = printed.lines().filter_map(|line| line.split(' ').find(|w| w.starts_with('%'))).collect();
    let expected = "%gl_WorkGroupID %f_vf4_ %f_vf4__0 %_ %12 %int %int_0 %int_n3 %_arr_int_int_n3 \
                    %_ptr_Input__arr_int_int_n3 %half %12_0 %half_0x1_998pn4";
    assert_eq!(names.join(" "), expected);
    assert_eq!(words(&printed), words(text));
}

#[test]
fn floats_are_decimal_only_where_that_is_exact() {
    let cases = [
        (32, "0.1", "0.100000001"),
        (32, "1e20", "1.00000002e+20"),
        (32, "0.00001", "9.99999975e-06"),
        (32, "-0.0", "-0"),
        (32, "1e-40", "0x1.16c2p-133"),
        (32, "-0x1.8p128", "-0x1.8p+128"),
        (64, "0.1", "0.10000000000000001"),
        (64, "100", "100"),
        (16, "0", "0x0p+0"),
        (16, "1e-7", "0x1p-24"),
    ];
    for (width, value, expected) in cases {
        let printed = reprinted(&format!("%t = OpTypeFloat {width}  %c = OpConstant %t {value}"), "");
        assert_eq!(printed.split_whitespace().last(), Some(expected));
    }
}

#[test]
fn every_bit_pattern_of_a_float_survives_the_round_trip() {
    let mut random = fastrand::Rng::with_seed(1);
    let types = "16,32,64,16 BFloat16KHR,8 Float8E4M3EXT,8 Float8E5M2EXT,6 Float6E2M3EXT,6 Float6E3M2EXT,\
                 4 Float4E2M1EXT,8 Float8UnsignedE8M0EXT,8 MXInt8EXT";
    for ty in types.split(',') {
        let width: u32 = ty.split(' ').next().unwrap().parse().unwrap();
        let mut text = format!("%t = OpTypeFloat {ty}\n");
        for index in 0..1024 {
            // Shifting reaches subnormals, and inverting reaches NaNs.
            let wide = (random.u64(..) >> random.u32(..16)) ^ if random.bool() { u64::MAX } else { 0 };
            let bits = if width <= 8 { index % (1 << width) } else { wide >> (64 - width) };
            let high = if width == 64 { (bits >> 32).to_string() } else { String::new() };
            text += &format!("%c{index} = OpConstant %t !{} {high}\n", bits as u32);
        }
        assert!(words(&reprinted(&text, "")) == words(&text), "OpTypeFloat {ty}");
    }
}

#[test]
fn an_unknown_extended_set_passes_through() {
    let text = "%1 = OpExtInstImport \"Acme.Math\"\n%2 = OpTypeVoid\n%3 = OpExtInst %2 %1 7 %2 900\n";
    assert_eq!(reprinted(text, "--raw-id"), text);
}

#[test]
fn an_unknown_instruction_needs_its_flag() {
    for text in ["OpUnknown(999, 3) 1 2", "OpUnknown(17, 2) 9999", "OpUnknown(62, 4) 1 2 1073741824"] {
        let error = disassemble(text, &Default::default()).unwrap_err();
        assert!(error.diagnostics[0].notes[0].message.contains("--handle-unknown-opcodes"));
        assert!(reprinted(text, "--handle-unknown-opcodes").starts_with(&format!("{text}  ; note")));
    }
}

#[test]
fn an_id_bound_past_the_limit_is_refused_unless_the_limit_is_raised() {
    let module = assemble("%4000000000 = OpTypeVoid", &AssembleOptions::default().preserve_numeric_ids(true)).unwrap();
    assert_eq!(disassemble(&module, &Default::default()).unwrap_err().diagnostics[0].code, "binary.id-bound");
    assert!(listing(&module, "--raw-id --max-id-bound 4000000001").contains("%4000000000 = OpTypeVoid"));
}

#[test]
fn names_that_double_with_each_type_stay_small() {
    let arrays: String = (0..200).map(|n| format!("%t{} = OpTypeArray %t{n} %t{n}\n", n + 1)).collect();
    assert!(reprinted(&arrays, "").len() < 1 << 20);
}
