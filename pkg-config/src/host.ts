// The files and streams of `npx spvlab`. Each method keeps the promise that src/cli/host.rs makes for it.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { isatty } from "node:tty";
import type { Host } from "spvlab-bindings";

export const host: Host = {
  read(path, limit) {
    const file = path === undefined ? 0 : fs.openSync(path, "r");
    try {
      const [chunks, buffer]: [Buffer[], Buffer] = [[], Buffer.allocUnsafe(1 << 16)];
      for (let left = limit; ;) {
        const count = patiently(() => fs.readSync(file, buffer, 0, Math.min(left, buffer.length), null));
        if (count === 0) return Buffer.concat(chunks);
        chunks.push(Buffer.from(buffer.subarray(0, count)));
        left -= count;
      }
    } finally {
      if (path !== undefined) fs.closeSync(file);
    }
  },

  write(path, bytes) {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    // A device or a pipe must not be replaced; a symbolic link stays, and its target changes.
    if (existing && !existing.isFile()) return fs.writeFileSync(path, bytes);
    const target = existing ? fs.realpathSync(path) : path;
    const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
    try {
      fs.writeFileSync(temporary, bytes, { flag: "wx" });
      if (existing) fs.chmodSync(temporary, existing.mode);
      fs.renameSync(temporary, target);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  },

  createFolder: (path) => void fs.mkdirSync(path, { recursive: true }),

  filesIn(path) {
    if (!isFolder(path)) return undefined;
    const entries = fs.readdirSync(path, { recursive: true, withFileTypes: true });
    const files = entries.map((entry) => join(entry.parentPath, entry.name)).filter((file) => !isFolder(file));
    // Paths in the wasm know only the forward slash.
    return files.map((file) => relative(path, file).replaceAll(sep, "/"));
  },

  print(stream, bytes) {
    for (let done = 0; done < bytes.length;) done += patiently(() => fs.writeSync(stream, bytes, done));
  },

  isTerminal: isatty,

  variable: (name) => process.env[name],
};

function isFolder(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory();
}

/** npm can hand down a pipe in non-blocking mode, and the wasm cannot wait for an event. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
