//! The command, as a shell sees it.

use serde_json::{Value, json};

use crate::support::{SHADER, Scratch, bytes, words};

const MISSPELT: &str = "OpCapability Shadr\n";

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn as_and_dis_have_the_defaults_of_spirv_tools() {
    let scratch = Scratch::new();
    scratch.spvlab("as shader.spvasm").ok();
    assert_eq!(scratch.read("out.spv"), bytes(&words(SHADER)));
    let listing = scratch.piped("dis", &scratch.read("out.spv")).ok().stdout;
    assert_eq!(listing, scratch.spvlab("dis shader.spvasm -o -").ok().stdout);
    assert_eq!(scratch.piped("as - -o -", &listing).ok().stdout, scratch.read("out.spv"));
}

#[test]
fn a_string_that_is_not_utf8_keeps_its_bytes() {
    let (scratch, text) = (Scratch::new(), b"%1 = OpString \"\xA9 2026\"\n");
    assert_eq!(scratch.piped("dis --no-header --no-indent", text).ok().stdout, text);
}

#[test]
fn a_flag_s_value_may_be_joined_or_apart_and_the_last_one_wins() {
    let scratch = Scratch::new();
    scratch.write("-odd.spvasm", SHADER);
    for flags in
        ["--target-env=spv1.3 -o -", "-o- --target-env spv1.3", "-o x --target-env=spv1.0 --target-env=spv1.3 -o -"]
    {
        assert_eq!(scratch.spvlab(&format!("as {flags} -- -odd.spvasm")).ok().stdout[4..8], [0, 3, 1, 0]);
    }
}

#[test]
fn wrong_usage_exits_2() {
    let scratch = Scratch::new();
    let cases = [
        ("", "Usage: spvlab COMMAND"),
        ("disassemble shader.spv", "did you mean `dis`?"),
        ("dis --raw-ids shader.spv", "did you mean `--raw-id`?"),
        ("dis --raw-id=yes shader.spv", "takes no value"),
        ("as shader.spvasm -o", "-o needs a value"),
        ("as --target-env vulkan9 shader.spvasm", "vulkan1.3"),
        ("val -j many shader.spv", "takes a whole number"),
        ("val shader.spv -o out.spv", "`-o` is not a flag"),
        ("dis shader.spv shader.spvasm", "--out-dir"),
        ("dis shader.spv -o a --out-dir b", "not both"),
        ("dis --out-dir out shader.spv shader.spvasm", "would both be written"),
        ("opt -O shader.spv", "no output"),
        ("opt --loop-fission 5 shader.spv -o out.spv", "no pass that does the job"),
        ("opt --fp=loose shader.spv -o out.spv", "module, strict or fast"),
        ("completions csh", "bash, zsh or fish"),
    ];
    for (arguments, message) in cases {
        scratch.spvlab(arguments).expect(2, message);
    }
}

#[test]
fn bad_input_exits_1_and_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("kept", "as it was");
    scratch.write("bad.spvasm", MISSPELT);
    scratch.write("cut.spv", &scratch.read("shader.spv")[..68]);
    scratch.spvlab("as bad.spvasm -o kept").expect(1, "--> bad.spvasm:1:14");
    scratch.spvlab("dis cut.spv -o kept").expect(1, "cut.spv, instruction 3");
    scratch.spvlab("dis missing.spv -o kept").expect(1, "cannot read `missing.spv`");
    scratch.spvlab("dis shader.spv -o missing/out").expect(1, "cannot write `missing/out`");
    assert_eq!(scratch.read("kept"), b"as it was");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let scratch = Scratch::new();
    let line = "touch real && chmod 640 real && ln -s real link && spvlab as shader.spvasm -o link && test -L link \
                && spvlab as shader.spvasm -o /dev/stdout | cmp - real && ls -l real";
    assert!(scratch.shell(line).ok().text().starts_with("-rw-r-----"));
}

#[test]
fn a_batch_mirrors_its_folder_and_outlives_a_bad_file() {
    let scratch = Scratch::new();
    for (name, text) in [("a", SHADER), ("b", MISSPELT), ("deep/er/c.frag", SHADER)] {
        scratch.write(&format!("in/{name}.spvasm"), text);
    }
    scratch.write("in/notes.txt", "not a module");
    scratch.spvlab("as -j2 --out-dir out in shader.spvasm").expect(1, "1 of 4 modules failed");
    for name in ["a", "deep/er/c.frag", "shader"] {
        assert_eq!(scratch.read(&format!("out/{name}.spv")), scratch.read("shader.spv"));
    }
    assert!(!scratch.path("out/b.spv").exists());
    scratch.spvlab("dis --out-dir text in").expect(1, "holds no .spv file");
}

#[test]
fn val_prints_a_line_of_json_for_each_module_in_order() {
    let scratch = Scratch::new();
    let alone = scratch.spvlab("val --json shader.spv").ok();
    assert_eq!(json_lines(&alone.text()), [json!({ "valid": true, "diagnostics": [] })]);

    (10..40).for_each(|n| scratch.write(&format!("in/{n}.spvasm"), if n % 3 == 0 { MISSPELT } else { SHADER }));
    let lines = json_lines(&scratch.spvlab("val --json -j 4 in").expect(1, "").text());
    assert_eq!(lines.len(), 30);
    for (n, line) in (10..).zip(lines) {
        assert!(line["file"].as_str().unwrap().ends_with(&format!("{n}.spvasm")));
        assert_eq!(line["valid"], n % 3 != 0);
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced() {
    let scratch = Scratch::new();
    let is_coloured = |flags: &str| scratch.spvlab(&format!("dis {flags} shader.spv")).ok().stdout.contains(&0x1B);
    assert_eq!(["", "--color", "--color --no-color"].map(is_coloured), [false, true, false]);
    assert!(!scratch.piped("val", MISSPELT.as_bytes()).stderr.contains('\x1b'));
    assert!(scratch.piped("val --color", MISSPELT.as_bytes()).stderr.contains('\x1b'));
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let scratch = Scratch::new();
    scratch.write("long.spvasm", "OpNop\n".repeat(50_000));
    assert_eq!(scratch.shell("spvlab dis long.spvasm | head -n 1").ok().text(), "; SPIR-V\n");
}

#[test]
fn help_and_version() {
    let scratch = Scratch::new();
    assert!(scratch.spvlab("--version").ok().text().starts_with(concat!("spvlab ", env!("CARGO_PKG_VERSION"))));
    assert_eq!(scratch.spvlab("help dis").ok().stdout, scratch.spvlab("dis -h").ok().stdout);
}

#[test]
fn bash_completes_commands_flags_and_environments() {
    let scratch = Scratch::new();
    let complete = |typed: &str| {
        let set_up = format!("source <(spvlab completions bash); COMP_WORDS=(spvlab {typed})");
        scratch
            .shell(&format!("{set_up}; COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _spvlab; echo ${{COMPREPLY[*]}}"))
            .text()
    };
    assert_eq!(
        ["di", "dis --raw", "val --target-env opengl4.5"].map(complete),
        ["dis diff\n", "--raw-id\n", "opengl4.5\n"]
    );
}

#[test]
fn opt_validates_first_with_the_validator_s_flags() {
    let scratch = Scratch::new();
    scratch.write("kept", "as it was");
    scratch.write("lower.spvasm", SHADER.replace("OriginUpperLeft", "OriginLowerLeft"));
    scratch.spvlab("opt -O --target-env=vulkan1.3 lower.spvasm -o kept").expect(1, "--> lower.spvasm:");
    scratch.spvlab("opt -O --max-function-args 0 shader.spv -o kept").expect(1, "shader.spv, instruction");
    assert_eq!(scratch.read("kept"), b"as it was");
    scratch.spvlab("opt -O --target-env=vulkan1.3 --skip-validation lower.spvasm -o kept").ok();
    scratch.spvlab("val kept").ok();
}

#[test]
fn opt_refuses_a_huge_id_bound_even_without_validation() {
    let (scratch, mut module) = (Scratch::new(), words(SHADER));
    module[3] = 4_000_000_000;
    scratch.write("huge.spv", bytes(&module));
    scratch.spvlab("opt -O --skip-validation huge.spv -o out.spv").expect(1, "past the limit of 4194303");
    scratch.spvlab("opt -O --max-id-bound=4000000000 huge.spv -o out.spv").ok();
}

#[test]
fn a_config_file_stands_for_its_flags() {
    let scratch = Scratch::new();
    scratch.write("flags.cfg", "\u{feff}# Don't mind this.\r\n--set-spec-const-default-value \"0:2\"\r\n-Os\r\n");
    let optimized = |flags: &str| scratch.spvlab(&format!("opt {flags} shader.spv -o -")).ok().stdout;
    assert_eq!(optimized("-Oconfig=flags.cfg"), optimized("--set-spec-const-default-value=0:2 -Os"));
    assert!(optimized("-Oconfig=flags.cfg") != optimized(""));
    scratch.write("loop.cfg", "-Oconfig=loop.cfg");
    scratch.spvlab("opt -Oconfig=loop.cfg shader.spv -o -").expect(2, "names another -Oconfig");
}

#[test]
fn a_second_batch_does_not_read_the_first_one_s_outputs() {
    let scratch = Scratch::new();
    (0..2).for_each(|_| _ = scratch.spvlab("opt -O --out-dir out .").ok());
    assert_eq!(scratch.shell("find out -type f").text(), "out/shader.spv\n");
}

#[test]
fn opt_can_print_each_pass_and_its_time() {
    let log = Scratch::new().spvlab("opt -O --print-all --time-report shader.spv").ok().stderr;
    assert!(log.contains("; shader.spv: after ") && log.contains("OpFunctionEnd") && log.ends_with(" ms  total\n"));
}

#[test]
fn an_error_in_a_binary_quotes_the_disassembly() {
    let scratch = Scratch::new();
    scratch.write("bad.spv", bytes(&words(&SHADER.replace("%int %count %one", "%int %count %color"))));
    let shown = scratch.spvlab("val bad.spv").expect(1, "--> bad.spv, instruction 56\n").stderr;
    assert!(shown.contains("| %36 = OpIAdd %int %29 %color\n") && shown.contains("| %color = OpVariable"), "{shown}");
}

#[test]
fn dis_prints_a_malformed_binary_up_to_its_fault() {
    let scratch = Scratch::new();
    let whole = scratch.spvlab("dis --raw-id --no-header shader.spv").ok().text();
    let (binary, first_three) = (scratch.read("shader.spv"), whole.split_inclusive('\n').take(3).collect::<String>());
    let with_fourth = |first_word: u32| [&binary[..64], &first_word.to_le_bytes(), &binary[68..]].concat();
    let cases = [
        (binary[..68].to_vec(), "the module ends"),
        (binary[..70].to_vec(), "inside a word"),
        (with_fourth(15), "a word count of zero"),
        (with_fourth(1 << 16 | 0xFFF0), "instruction"),
    ];
    for (damaged, message) in cases {
        assert_eq!(scratch.piped("dis --raw-id --no-header", &damaged).expect(1, message).text(), first_three);
    }
}
