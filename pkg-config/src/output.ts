// Writes an output file of `npx spvlab`, as src/cli/native_output.rs does.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";

/** As many symbolic links as Linux follows. */
const MOST_LINKS = 40;

export function write(path: string, bytes: Uint8Array): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  const canBeReplaced = !existing || (existing.isFile() && existing.nlink === 1);
  const target = canBeReplaced ? behindLinks(path) : undefined;
  if (target === undefined) return fs.writeFileSync(path, bytes);
  // Renaming asks only the folder's permission, so the file's own is asked here.
  if (existing) fs.closeSync(fs.openSync(target, fs.constants.O_WRONLY));
  try {
    replace(target, bytes, existing);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EACCES" && code !== "EPERM") throw error;
    // The file may be written, though its folder may not.
    fs.writeFileSync(path, bytes);
  }
}

function replace(path: string, bytes: Uint8Array, existing: fs.Stats | undefined): void {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(temporary, bytes, { flag: "wx" });
    if (existing) fs.chmodSync(temporary, existing.mode);
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** The file that `path` leads to, which need not exist. Undefined if it stands for a file that is already open. */
function behindLinks(path: string): string | undefined {
  for (let links = 0; links < MOST_LINKS; links++) {
    if (/^\/(dev\/fd|proc)\//.test(path)) return undefined;
    if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
    // A `..` in the link counts from the folder that really holds it.
    path = resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path));
  }
  return undefined;
}
