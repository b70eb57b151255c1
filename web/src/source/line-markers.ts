const HEADER_WORDS = 5;
const [OP_LINE, OP_FUNCTION, OP_LABEL] = [8, 54, 248];

/**
 * An `OpLine` holds to the end of its block, but this glslang writes one only where the line changes. So the arms of a
 * one-line `if`, or the test of a loop, would have no line. This repeats the last one at the start of each such block.
 */
export function withLineInEachBlock(words: Uint32Array): Uint32Array {
  const result = [...words.subarray(0, HEADER_WORDS)];
  let marker: Iterable<number> = [];
  for (let at = HEADER_WORDS; at < words.length;) {
    const instruction = words.subarray(at, (at += words[at] >>> 16));
    const opcode = instruction[0] & 0xffff;
    for (const word of instruction) result.push(word);
    if (opcode === OP_LINE) marker = instruction;
    if (opcode === OP_FUNCTION) marker = [];
    if (opcode === OP_LABEL && (words[at] & 0xffff) !== OP_LINE) result.push(...marker);
  }
  return Uint32Array.from(result);
}
