#!/usr/bin/env bash
# Checks the crate as its users get it, outside the checkout: packaged, installed, and as a build dependency.
# The git install takes the last commit. Builds use the dev profile, since only the packaging is in question.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/check-crate
shader=$root/tests/fixtures/shader.spvasm

rm -f "$CARGO_TARGET_DIR"/package/*.crate
(cd "$root" && cargo package --quiet --locked --allow-dirty --no-verify)
cd "$scratch"
mkdir crate
# With the archive's fixed dates, Cargo would take an earlier run's build for current.
tar -xmzf "$CARGO_TARGET_DIR"/package/spvlab-*.crate -C crate --strip-components=1
ls crate/LICENSE-{MIT,APACHE,KHRONOS} crate/README.md >/dev/null

# Installs into the folder $1 from the source that the other arguments name, and runs the main job.
install_and_run() {
  cargo install --quiet --debug --locked --root "$@"
  "$1/bin/spvlab" as "$shader" -o before.spv
  "$1/bin/spvlab" opt -O --target-env vulkan1.3 before.spv -o "$1.spv"
  "$1/bin/spvlab" val --target-env vulkan1.3 "$1.spv"
  test "$(wc -c <"$1.spv")" -lt "$(wc -c <before.spv)"
}
install_and_run from-package --path crate
install_and_run from-git --git "file://$root" spvlab

mkdir -p user/src user/shaders
cp "$shader" user/shaders/
cp crate/examples/build_script.rs user/build.rs
cp crate/Cargo.lock user/
cat >user/Cargo.toml <<'TOML'
[package]
name = "user"
edition = "2024"

[build-dependencies]
spvlab = { path = "../crate", default-features = false }
TOML
cat >user/src/main.rs <<'RUST'
fn main() -> std::io::Result<()> {
    std::fs::write("embedded.spv", include_bytes!(concat!(env!("OUT_DIR"), "/shader.spv")))
}
RUST
cargo run --quiet --manifest-path user/Cargo.toml
cmp embedded.spv from-package.spv
if cargo tree --manifest-path user/Cargo.toml | grep -E 'indicatif|talc|tempfile|walkdir|wasm-bindgen|rspirv'; then
  echo "a library build has dependencies that only the command, wasm or a feature needs" >&2
  exit 1
fi
echo "the crate packages, installs and builds as a dependency"
