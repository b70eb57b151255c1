/** The tokens of the shading languages and of spvlab's readable code, which are enough alike to share their colours. */
import { lexer } from "./tokens.ts";

const KEYWORDS = `alias attribute break buffer case cbuffer centroid coherent const constant continue continuing default device
  discard do else enable false flat fn for fragment goto groupshared highp if import in inout kernel layout let loop lowp
  mediump namespace noperspective out override precise precision readonly requires restrict return shared smooth static
  struct switch thread threadgroup true typedef uniform using var varying vertex volatile while with writeonly`;

const TYPES = String.raw`void (?:bool|u?int|u?short|u?char|u?long|float|half|double)(?:\d+(?:x\d|_t)?)? [iuf](?:16|32|64)
  (?:[biud]|[iuf]\d+)?(?:vec\d[fiuh]?|mat\d(?:x\d)?[fh]?) [iu]?(?:sampler|image|texture|subpassInput)[\d_A-Z]\w*(?!\()
  sampler array atomic ptr (?:RW)?(?:Texture\w+|\w*Buffer) Sampler\w*State`;

const oneOf = (words: string) => new RegExp(String.raw`(?:${words.split(/\s+/).join("|")})\b`);

export const sourceTokenFrom = lexer([
  ["comment", /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/],
  ["string", /"(?:[^"\\]|\\.)*"?/],
  ["opcode", /#[ \t]*\w+/],
  ["string", /@\w+/],
  ["opcode", oneOf(KEYWORDS)],
  ["word", oneOf(TYPES)],
  ["result", /[\p{L}_][\p{L}\p{N}_]*(?=\()/u],
  ["plain", /[\p{L}_][\p{L}\p{N}_]*/u],
  ["number", /\.?\d(?:[eEpP][-+]|[\w.])*/],
  ["plain", /\s+|[\s\S]/],
]);
