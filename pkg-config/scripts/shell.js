// Running other programs from the set-up scripts. It uses Node alone: it runs before any package is installed.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** @typedef {Record<string, string | undefined>} Environment */

/**
 * Runs a program at the repository's root, and says whether it succeeded. All its output goes to standard error,
 * which keeps that of `npm pack` clean.
 * @param {string} program
 * @param {string[]} args
 * @param {Environment} [env] additions to the environment
 */
export function attempt(program, args, env = {}) {
  console.error(`> ${program} ${args.join(" ")}`);
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: [0, 2, 2], env: { ...process.env, ...env } });
  if (error) console.error(error.message);
  return status === 0;
}

/**
 * Like `attempt`, but a failure ends the script.
 * @param {string} program
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function run(program, args, env) {
  if (!attempt(program, args, env)) fail(`${program} failed`);
}

/**
 * Runs an installed package's script with this Node.
 * @param {string} script a path within node_modules
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function runTool(script, args, env) {
  run(process.execPath, [join("node_modules", script), ...args], env);
}

/**
 * What a program prints, or nothing if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Environment} [env]
 */
export function outputOf(program, args, env = {}) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", env: { ...process.env, ...env } });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {string} program */
export function findOnPath(program) {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, file))
    .find(existsSync);
}

/**
 * Whether `output` is missing, or older than one of `inputs`.
 * @param {string} output
 * @param {string[]} inputs
 */
export function isStale(output, ...inputs) {
  return !existsSync(output) || inputs.some((input) => statSync(input).mtimeMs > statSync(output).mtimeMs);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}
