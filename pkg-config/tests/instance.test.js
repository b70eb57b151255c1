// The life of the wasm instance, which these tests watch by wrapping the constructor that makes it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, diff, disassemble, optimize, trace, validate } from "spvlab";
import { INVALID, SHADER, errorOf } from "./support.js";

/** @type {WebAssembly.Memory[]} */
const memories = [];
Object.assign(WebAssembly, {
  Instance: new Proxy(WebAssembly.Instance, {
    construct(Instance, [module, imports]) {
      const instance = new Instance(module, imports);
      memories.push(/** @type {WebAssembly.Memory} */ (instance.exports.memory));
      return instance;
    },
  }),
});

test("memory stays level over 10,000 calls, failed ones among them", () => {
  const binary = assemble(SHADER);
  const traced = trace(binary);
  const calls = [
    () => assemble(SHADER),
    () => disassemble(binary),
    () => validate(INVALID),
    () => optimize(binary),
    () => trace(binary),
    () => diff(traced, 0, traced.passes.length),
    () => errorOf(() => optimize(INVALID)),
    () => errorOf(() => assemble("OpNonsense")),
    () => errorOf(() => optimize(binary, { flags: ["--nonsense"] })),
    () => assert.throws(() => trace(binary, { onPass: () => assert.fail("stop") }), /stop/),
  ];
  /** @param {number} count */
  const sizeAfter = (count) => {
    for (let done = 0; done < count; done++) calls[done % calls.length]();
    return memories[0].buffer.byteLength;
  };
  const warm = sizeAfter(100);
  // Fragmentation may cost a page or two; a leak of 16 bytes a call would cost more.
  assert.ok(sizeAfter(10_000) - warm <= 2 * 65536);
  assert.equal(memories.length, 1);
});

test("an exception in the middle of a call gets a new instance", (context) => {
  const expected = optimize(SHADER).binary;
  const clock = context.mock.method(performance, "now", () => assert.fail("the clock broke"));
  const error = errorOf(() => trace(SHADER));
  clock.mock.restore();
  assert.equal(error.kind, "internal");
  assert.equal(memories.length, 2);
  assert.deepEqual(optimize(SHADER).binary, expected);
});
