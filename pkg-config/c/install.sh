#!/usr/bin/env bash
# Installs the C library, once it is built, with its header and its pkg-config file.
# usage: install.sh PREFIX [LIBRARY]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
prefix=${1:?usage: install.sh PREFIX [LIBRARY]}
library=${2:-${CARGO_TARGET_DIR:-$here/../../target}/release/libspvlab.so}
if [ ! -f "$library" ]; then
  echo "error: $library is missing; docs/c.md says how to build it" >&2
  exit 1
fi

# What bears SPIRV-Tools' names has folders of its own, so that both can be installed.
mkdir -p "$prefix"/{include/spvlab/spirv-tools,lib/pkgconfig,lib/spvlab}
install -m 755 "$library" "$prefix/lib/libspvlab.so"
install -m 644 "$here/include/spirv-tools/libspirv.h" "$prefix/include/spvlab/spirv-tools/"
install -m 644 "$here/spvlab.pc" "$prefix/lib/pkgconfig/"
for name in SPIRV-Tools-shared SPIRV-Tools-opt; do ln -sf ../libspvlab.so "$prefix/lib/spvlab/lib$name.so"; done
