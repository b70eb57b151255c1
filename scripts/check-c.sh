#!/usr/bin/env bash
# Checks the C library as its users get it: installed, and found through pkg-config and CMake. Given the folder in
# which SPIRV-Tools is installed, it also runs one program, built for that library, with each of the two.
# The build uses the dev profile, since only the interface is in question.
# usage: scripts/check-c.sh [SPIRV_TOOLS_PREFIX]
set -euo pipefail

theirs=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ours=$scratch/prefix

cargo rustc --quiet --lib --no-default-features --features c --crate-type cdylib
bash pkg-config/c/install.sh "$ours" "${CARGO_TARGET_DIR:-target}/debug/libspvlab.so"
export PKG_CONFIG_PATH=$ours/lib/pkgconfig
grep -qx "version = \"$(pkg-config --modversion spvlab)\"" Cargo.toml

read -ra flags < <(pkg-config --cflags --libs spvlab)
c++ -x c++ -Wall -Wextra -pedantic -Werror -fsyntax-only "${flags[0]}" tests/c/verdicts.c
cc -std=c99 -Wall -Wextra -pedantic -Werror -pthread -fsanitize=address tests/c/verdicts.c "${flags[@]}" -o "$scratch/verdicts"
LD_LIBRARY_PATH=$ours/lib "$scratch/verdicts" | diff tests/c/verdicts.txt -

cmake -S pkg-config/c/example -B "$scratch/example" >/dev/null
cmake --build "$scratch/example" >/dev/null
"$scratch/example/shrink" | grep -x 'OpReturnValue %int_0' >/dev/null
echo "the C library installs, builds with pkg-config and CMake, and gives the expected verdicts"
[ -n "$theirs" ] || exit 0

# Prints the value of each constant that our header declares, as the header in the folder $1 has it.
constants() {
  {
    printf '#include <spirv-tools/libspirv.h>\n#include <stdio.h>\nint main(void) {\n'
    sed -nE 's/^  (SPV_\w+|spv_validator_limit_\w+)( = .*)?,$/printf("\1 %d\\n", \1);/p' "$ours/include/spvlab/spirv-tools/libspirv.h"
    echo '}'
  } | cc -x c - -I"$1" -o "$scratch/constants" && "$scratch/constants"
}
constants "$theirs/include" >"$scratch/constants.txt"
constants "$ours/include/spvlab" | diff "$scratch/constants.txt" -

# No C function takes the options of the reducer or the fuzzer.
exported() { nm -D --defined-only "$@" | grep -oE ' spv[A-Z]\w+$' | grep -vE 'spv(Reducer|Fuzzer)' | sort -u; }
diff <(exported "$theirs"/lib/libSPIRV-Tools{,-shared,-opt}.so | grep -Ff <(grep -oE 'spv[A-Z]\w+' "$theirs/include/spirv-tools/libspirv.h")) \
  <(exported "$ours/lib/libspvlab.so")

cc -pthread tests/c/verdicts.c -I"$theirs/include" -L"$theirs/lib" -Wl,-rpath-link,"$theirs/lib" \
  -lSPIRV-Tools-shared -lSPIRV-Tools-opt -o "$scratch/verdicts"
modules=()
while read -r path; do
  env=$(sed -n 's/^; env: //p' "$path")
  modules+=("${env:-spv1.6}" "$path")
done < <(find tests/cases tests/fixtures -name '*.spvasm' | sort)
for folder in "$theirs/lib" "$ours/lib/spvlab"; do
  LD_LIBRARY_PATH=$folder "$scratch/verdicts" | diff tests/c/verdicts.txt -
done
LD_LIBRARY_PATH=$theirs/lib "$scratch/verdicts" "${modules[@]}" >"$scratch/theirs.txt"
LD_LIBRARY_PATH=$ours/lib/spvlab "$scratch/verdicts" "${modules[@]}" | diff "$scratch/theirs.txt" -
echo "a program built for SPIRV-Tools gives the same verdicts with either library, on $((${#modules[@]} / 2)) modules too"
