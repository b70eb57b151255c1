// The files and streams of `npx spvlab`. Each method keeps the promise that src/cli/host.rs makes for it.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { isatty } from "node:tty";
import type { Host } from "spvlab-bindings";
import { write } from "./output.js";

const MAX_OUTPUT_BYTES = 64 << 20;

export const host: Omit<Host, "forEach"> = {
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

  write,

  createFolder: (path) => void fs.mkdirSync(path, { recursive: true }),

  contents(path) {
    if (!isFolder(path)) return undefined;
    const [files, unreadable, folders]: string[][] = [[], [], [""]];
    for (const folder of folders) {
      try {
        for (const entry of fs.readdirSync(join(path, folder), { withFileTypes: true })) {
          // Paths in the wasm know only the forward slash.
          const name = posix.join(folder, entry.name);
          if (entry.isDirectory()) folders.push(name);
          else if (!isFolder(join(path, name))) files.push(name);
        }
      } catch {
        unreadable.push(folder);
      }
    }
    return { files, unreadable };
  },

  print(stream, bytes) {
    for (let done = 0; done < bytes.length;) done += patiently(() => fs.writeSync(stream, bytes, done));
  },

  isTerminal: isatty,

  variable: (name) => process.env[name],

  fileIdentity(path) {
    const file = fs.statSync(path, { bigint: true });
    return file.isFile() ? `${file.dev}:${file.ino}` : undefined;
  },

  scratchFolder() {
    const folder = fs.mkdtempSync(join(tmpdir(), "spvlab-"));
    process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
    return folder;
  },

  run(program, args, input, milliseconds) {
    const limits = { timeout: Math.ceil(milliseconds), maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const;
    const { error, signal, status, stdout, stderr } = spawnSync(program, args, { input, ...limits });
    // A program that has started has ended somehow, even if it read no input or was stopped at a limit.
    if (status === null && signal === null) throw error;
    const timedOut = signal !== null && (error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT";
    return { status: status ?? undefined, timedOut, stdout, stderr };
  },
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
