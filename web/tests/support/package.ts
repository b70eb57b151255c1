/** The built package in Node. Tests take their expectations from it, so they hold whatever the passes and rules are. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type * as Spvlab from "spvlab";

const DIST = new URL("../../../dist/", import.meta.url);

export const spvlab: typeof Spvlab = await import(new URL("node.js", DIST).href);

export const bytesOf = (words: Uint32Array) => Buffer.from(words.buffer, words.byteOffset, words.byteLength);

/** Runs a line of POSIX shell in which `spvlab` is the package's command. */
export function shell(line: string, cwd: string): void {
  const env = { ...process.env, NODE: process.execPath, CLI: fileURLToPath(new URL("cli.js", DIST)) };
  execFileSync("sh", ["-c", `spvlab() { "$NODE" "$CLI" "$@"; }\n${line}`], { cwd, env });
}
