//! Outputs and folders, as the command meets them on a Unix system.

use crate::support::{Ran, Scratch};

/// Runs a line of bash that permissions bind. Root gives up the capabilities that override them.
fn bound_by_permissions(scratch: &Scratch, line: &str) -> Ran {
    scratch.write("line.sh", line);
    let drop = "setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all";
    scratch.shell(&format!("if [ $(id -u) = 0 ]; then {drop} bash line.sh; else bash line.sh; fi"))
}

#[test]
fn standard_output_by_any_name_keeps_what_it_holds() {
    let scratch = Scratch::new();
    let expected = [b"before\n", &scratch.read("shader.spv")[..], b"after\n"].concat();
    for name in ["/dev/stdout", "/dev/fd/1"] {
        scratch.shell(&format!("{{ echo before; spvlab as shader.spvasm -o {name}; echo after; }} > out")).ok();
        assert!(scratch.read("out") == expected, "{name}");
    }
    scratch.shell("spvlab opt -O --diff shader.spv -o /dev/stdout | spvlab val").ok();
    scratch.shell("exec 3> open; spvlab as shader.spvasm -o /dev/fd/3 && cmp /dev/fd/3 shader.spv").ok();
}

#[test]
fn an_output_is_written_through_its_links() {
    let scratch = Scratch::new();
    scratch.shell("mkdir in && ln -s ../new in/dangling && ln -s in/dangling link && ln -s loop loop").ok();
    scratch.shell("spvlab as shader.spvasm -o link && test -L link -a -L in/dangling && cmp new shader.spv").ok();
    scratch.shell("touch first && ln first second && spvlab as shader.spvasm -o first && cmp second shader.spv").ok();
    scratch.spvlab("as shader.spvasm -o loop").expect(1, "cannot write `loop`");
}

#[test]
fn a_file_s_own_permission_decides_whether_it_is_written() {
    let scratch = Scratch::new();
    scratch.write("kept", "as it was");
    bound_by_permissions(&scratch, "chmod 444 kept; spvlab as shader.spvasm -o kept").expect(1, "cannot write `kept`");
    assert_eq!(scratch.read("kept"), b"as it was");

    scratch.write("locked/out", "");
    let line = "chmod 555 locked; ! touch locked/new && spvlab as shader.spvasm -o locked/out";
    let ran = bound_by_permissions(&scratch, line);
    scratch.shell("chmod 755 locked").ok();
    ran.ok();
    assert_eq!(scratch.read("locked/out"), scratch.read("shader.spv"));
}

#[test]
fn a_batch_outlives_a_folder_that_it_cannot_read() {
    let scratch = Scratch::new();
    for name in ["in/a.spv", "in/locked/b.spv", "in/z/c.spv"] {
        scratch.write(name, scratch.read("shader.spv"));
    }
    let inner = bound_by_permissions(&scratch, "chmod 0 in/locked; spvlab opt -O --out-dir out in");
    let operand = bound_by_permissions(&scratch, "spvlab opt -O --out-dir other in/locked shader.spv");
    scratch.shell("chmod 755 in/locked").ok();
    inner.expect(1, "cannot read `in/locked`: Permission denied");
    operand.expect(1, "Permission denied");
    assert_eq!(scratch.shell("find out other -type f | sort").text(), "other/shader.spv\nout/a.spv\nout/z/c.spv\n");
}
