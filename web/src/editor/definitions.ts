/** Where each id of the editor's text is defined. */
import type { Text } from "@codemirror/state";
import { ID, isId, significantTokens, type Token, tokenize } from "./tokens.ts";

export interface Definition {
  id: string;
  opcode: string;
  /** Where the id stands in the document. */
  from: number;
}

const DEFINITION = new RegExp(`^([ \\t]*)(${ID.source})\\s*=\\s*(\\w*)`, "gm");

// An edit shares all but a few leaves of the document's tree with its predecessor, so only those are scanned again.
const scanned = new WeakMap<Text, Definition[]>();

function scan(leaf: Text): Definition[] {
  const found =
    scanned.get(leaf) ??
    Array.from(leaf.toString().matchAll(DEFINITION), ({ 1: indent = "", 2: id = "", 3: opcode = "", index }) => ({
      id,
      opcode,
      from: index + indent.length,
    }));
  scanned.set(leaf, found);
  return found;
}

/** The definitions that `wanted` accepts, in the document's order. */
export function* definitions(doc: Text, wanted: (id: string, opcode: string) => boolean): Generator<Definition> {
  const pending = [doc];
  let offset = 0;
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.children) {
      pending.push(...node.children.toReversed());
      continue;
    }
    for (const found of scan(node)) if (wanted(found.id, found.opcode)) yield { ...found, from: found.from + offset };
    offset += node.length + 1;
  }
}

export function definitionOf(doc: Text, id: string): Definition | undefined {
  const [first] = definitions(doc, (candidate) => candidate === id);
  return first;
}

/** The operands of the instruction that defines an id, its result type first. */
export function operandsOf(doc: Text, definition: Definition): Token[] {
  return significantTokens(doc.lineAt(definition.from).text).slice(2);
}

/** The token that touches a position, placed in the document. */
export function tokenAt(doc: Text, position: number): Token | undefined {
  const line = doc.lineAt(position);
  for (const token of tokenize(line.text)) {
    const from = line.from + token.from;
    if (from > position) break;
    if (token.kind !== "plain" && position <= from + token.text.length) return { ...token, from };
  }
  return undefined;
}

export function idAt(doc: Text, position: number): string | undefined {
  const token = tokenAt(doc, position);
  return token && isId(token) ? token.text : undefined;
}
