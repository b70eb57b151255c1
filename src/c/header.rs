//! Generates the header. `UPDATE_EXPECT=1 cargo test --lib header` rewrites it.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("pkg-config/c/cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/c/mod.rs")).generate().unwrap();
    let mut header = Vec::new();
    bindings.write(&mut header);
    expect_test::expect_file!["../../pkg-config/c/include/spirv-tools/libspirv.h"]
        .assert_eq(&String::from_utf8(header).unwrap());
}
