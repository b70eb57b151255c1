/** The built page on a plain static host, under a sub-path. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { gzipSync } from "node:zlib";

const BUILT = new URL("../../dist/", import.meta.url);
const SUB_PATH = "/some/folder/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const readBuilt = (file: string) => readFile(new URL(file, BUILT));

const compressed = new Map<string, Buffer>();

export class Site {
  url = "";
  /** While false, every connection is cut. */
  reachable = true;
  /** Whether a request for index.html is sent on to its folder, as many hosts do. */
  redirectsIndex = false;
  /** Served in place of the built files of these names. */
  readonly replaced = new Map<string, string>();
  /** The bytes of each file that was sent, gzipped. */
  readonly sent = new Map<string, number>();

  readonly #server = createServer(async (request, response) => {
    if (!this.reachable) return void request.destroy();
    const { pathname } = new URL(request.url ?? "", this.url);
    if (this.redirectsIndex && pathname.endsWith("/index.html"))
      return void response.writeHead(308, { location: SUB_PATH }).end();
    const file = pathname.slice(SUB_PATH.length) || "index.html";
    const body = pathname.startsWith(SUB_PATH) && (await this.#read(file).catch(() => undefined));
    if (!body) return void response.writeHead(404).end();
    this.sent.set(file, body.length);
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-encoding": "gzip" }).end(body);
  });

  async #read(file: string): Promise<Buffer> {
    const replacement = this.replaced.get(file);
    if (replacement !== undefined) return gzipSync(replacement);
    const body = compressed.get(file) ?? gzipSync(await readBuilt(file));
    compressed.set(file, body);
    return body;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${SUB_PATH}`;
    return this;
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
