// The packed tarball, installed outside the checkout, loads in each way that the manual promises.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "@playwright/test";
import * as esbuild from "esbuild";
import sirv from "sirv";
import { optimize } from "spvlab";
import * as vite from "vite";
import webpack from "webpack";
import { launchOptions } from "../scripts/chromium.js";
import { SHADER, installTarball, node, scratchFolder } from "./support.js";

const { project } = installTarball();
const ENTRY = "/node_modules/spvlab/dist/index.js";
const WASM = "/node_modules/spvlab/dist/spvlab.wasm";

/** Each way of loading evaluates this, and must get the words that the checkout's own build gives. */
const JOB = `optimize(${JSON.stringify(SHADER)}).binary.join()`;
const EXPECTED = optimize(SHADER).binary.join();

/** @type {(name: string, content: string) => void} */
const write = (name, content) => writeFileSync(join(project, name), content);

describe("in Node", () => {
  /** @type {(name: string, prelude: string) => string} */
  const outcome = (name, prelude) => {
    write(name, `${prelude}\nprocess.stdout.write(${JOB});`);
    return node(project, name);
  };

  test("import needs no init", () => {
    assert.equal(outcome("import.mjs", `import { optimize } from "spvlab";`), EXPECTED);
  });

  test("require needs no init", () => {
    assert.equal(outcome("require.cjs", `const { optimize } = require("spvlab");`), EXPECTED);
  });

  for (const [format, extension] of /** @type {const} */ ([
    ["esm", "mjs"],
    ["cjs", "cjs"],
  ])) {
    for (const prelude of [`import { optimize } from "spvlab";`, `const { optimize } = require("spvlab");`]) {
      test(`an esbuild bundle as ${format} runs with no other file: ${prelude}`, async () => {
        const outfile = join(scratchFolder(), `bundle.${extension}`);
        const stdin = { contents: `${prelude}\nprocess.stdout.write(${JOB});`, resolveDir: project };
        const { warnings } = await esbuild.build({ stdin, outfile, format, bundle: true, platform: "node" });
        assert.deepEqual(warnings, []);
        assert.equal(node(dirname(outfile), outfile), EXPECTED);
      });
    }
  }

  for (const source of ["", "url", "url.href", "`.${path}`", "bytes", "new WebAssembly.Module(bytes)"]) {
    test(`init(${source})`, () => {
      const prelude = `import { readFileSync } from "node:fs";
        import { init, optimize } from "spvlab";
        const [path, url] = ["${WASM}", new URL(import.meta.resolve("spvlab/spvlab.wasm"))];
        const bytes = readFileSync(url);
        await init(${source});`;
      assert.equal(outcome("init.mjs", prelude), EXPECTED);
    });
  }
});

describe("in Chromium", () => {
  const server = createServer(sirv(project, { dev: true }));
  /** @type {import("@playwright/test").Browser} */
  let browser;

  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    browser = await chromium.launch(launchOptions);
    write("app.js", `import { init, optimize } from "spvlab"; init().then(() => report(${JOB}));`);
    write("index.html", `<script type="module" src="./app.js"></script>`);
  });

  after(async () => {
    await browser?.close();
    server.close();
  });

  /**
   * What the page at `path` gives to `report`.
   * @param {string} path
   * @param {{ address(): unknown }} [host] the server that has it
   */
  async function reportOf(path, host = server) {
    const { port } = /** @type {import("node:net").AddressInfo} */ (host.address());
    const page = await browser.newPage();
    return new Promise((resolve, reject) => {
      page.on("pageerror", reject);
      page
        .exposeFunction("report", resolve)
        .then(() => page.goto(`http://127.0.0.1:${port}/${path}`))
        .then(() => page.waitForEvent("close", { timeout: 120_000 }))
        .catch(reject);
    }).finally(() => page.close());
  }

  /** @param {string} script */
  function reportOfScript(script) {
    write("plain.html", `<script type="module">import { init, optimize } from "${ENTRY}"; ${script}</script>`);
    return reportOf("plain.html");
  }

  test("a Vite build", async () => {
    await vite.build({ root: project, base: "./", logLevel: "error", build: { outDir: "vite" } });
    assert.equal(await reportOf("vite/index.html"), EXPECTED);
  });

  test("Vite's development server", async (context) => {
    const dev = await vite.createServer({ root: project, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
    context.after(() => dev.close());
    await dev.listen();
    assert.equal(await reportOf("index.html", dev.httpServer ?? assert.fail("Vite has no server")), EXPECTED);
  });

  test("a webpack build", async () => {
    const output = { path: join(project, "webpack") };
    const compiler = webpack({ mode: "production", context: project, entry: "./app.js", output, performance: false });
    const stats = await promisify(compiler.run.bind(compiler))();
    assert.ok(stats && !stats.hasErrors() && !stats.hasWarnings(), stats?.toString());
    write("webpack/index.html", `<script src="main.js"></script>`);
    assert.equal(await reportOf("webpack/index.html"), EXPECTED);
  });

  test("a plain module script", async () => {
    assert.equal(await reportOfScript(`await init(); report(${JOB});`), EXPECTED);
  });

  test("a web worker", async () => {
    write("worker.js", `import { init, optimize } from "${ENTRY}"; await init(); postMessage(${JOB});`);
    const script = `new Worker("worker.js", { type: "module" }).onmessage = (event) => report(event.data);`;
    assert.equal(await reportOfScript(script), EXPECTED);
  });

  for (const [what, source] of [
    ["bytes", "bytes"],
    ["compiled module", "await WebAssembly.compile(bytes)"],
  ]) {
    test(`init given the wasm's ${what}, where nothing can be fetched`, async () => {
      const script = `const bytes = await (await fetch("${WASM}")).arrayBuffer();
        window.fetch = undefined;
        await init(${source});
        report(${JOB});`;
      assert.equal(await reportOfScript(script), EXPECTED);
    });
  }

  test("init given a URL, after one that was wrong", async () => {
    const script = `const { name } = await init("/missing.wasm").catch((error) => error);
      await init("${WASM}");
      report([name, ${JOB}]);`;
    assert.deepEqual(await reportOfScript(script), ["SpvlabError", EXPECTED]);
  });

  test("a call before init says what to do", async () => {
    assert.match(await reportOfScript(`try { ${JOB} } catch (error) { report(error.message) }`), /await init\(\)/);
  });
});
