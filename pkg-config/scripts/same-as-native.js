// Checks that the built package and the native command give the same bytes.
// usage: node pkg-config/scripts/same-as-native.js NATIVE_COMMAND FOLDER
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { optimize } from "spvlab";
import { fail } from "./shell.js";

const [native, folder] = process.argv.slice(2);
const modules = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".spv"));
if (modules.length === 0) fail(`${folder} holds no .spv file`);

let differences = 0;
for (const name of modules) {
  const path = join(folder, name);
  for (const level of ["-O", "-Os"]) {
    const flags = [level, "--scalar-block-layout"];
    const expected = execFileSync(native, ["opt", ...flags, path, "-o", "-"], { maxBuffer: Infinity });
    if (!expected.equals(new Uint8Array(optimize(readFileSync(path), { flags }).binary.buffer))) {
      console.log(`${name}: the bytes differ at ${level}`);
      differences++;
    }
  }
}
console.log(`${modules.length} modules at two levels: ${differences} differences`);
process.exitCode = differences ? 1 : 0;
