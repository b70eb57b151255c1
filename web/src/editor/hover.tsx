/** Shows an id's definition and type, or an instruction's operands. */
import type { Text } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { render, type VNode } from "preact";
import type { Grammar, InstructionInfo } from "spvlab";
import { grammar } from "../state/vocabulary.ts";
import { Assembly } from "../ui/Assembly.tsx";
import { extendedSet, signature } from "./completion.ts";
import { type Definition, definitionOf, operandsOf, tokenAt } from "./definitions.ts";
import { isId, significantTokens, type Token } from "./tokens.ts";

/** How far to follow a type into its parts: pointer, vector, scalar. */
const TYPE_DEPTH = 3;

/** The type of a value, or the only type that a type is built on. */
function typeOf(doc: Text, definition: Definition): Definition | undefined {
  const operands = operandsOf(doc, definition).filter(isId);
  if (definition.opcode === "OpTypeStruct" || operands.length === 0) return undefined;
  const first = definitionOf(doc, operands[0].text);
  return first?.opcode.startsWith("OpType") ? first : undefined;
}

function idCard(doc: Text, id: string): VNode | undefined {
  const chain: Definition[] = [];
  for (let link = definitionOf(doc, id); link && chain.length <= TYPE_DEPTH; link = typeOf(doc, link)) chain.push(link);
  if (chain.length === 0) return undefined;
  return (
    <dl>
      {chain.map(({ from }, depth) => {
        const { number, text } = doc.lineAt(from);
        return (
          <>
            <dt>{[`line ${number}`, "type"][depth] ?? "of"}</dt>
            <dd>
              <Assembly text={text.trim()} />
            </dd>
          </>
        );
      })}
    </dl>
  );
}

/** An extended instruction's name follows the id of its set. */
function instructionsAt(known: Grammar, doc: Text, { kind, from }: Token): InstructionInfo[] {
  if (kind === "opcode") return known.instructions;
  const before = significantTokens(doc.sliceString(doc.lineAt(from).from, from));
  const [opcode, , set] = before.slice(-3);
  return set && opcode.text.startsWith("OpExtInst") ? extendedSet(known, doc, set.text) : [];
}

function opcodeCard(doc: Text, token: Token): VNode | undefined {
  const [known, { text }] = [grammar.peek(), token];
  const instruction = known && instructionsAt(known, doc, token).find(({ name }) => name === text);
  return (
    instruction && (
      <code>
        <span class="spv-opcode">{text}</span> {signature(instruction)}
      </code>
    )
  );
}

export const hover = hoverTooltip(({ state: { doc } }, position) => {
  const token = tokenAt(doc, position);
  const card = token && (isId(token) ? idCard(doc, token.text) : opcodeCard(doc, token));
  if (!token || !card) return null;
  const create = () => {
    const dom = Object.assign(document.createElement("div"), { className: "hover-card" });
    render(card, dom);
    return { dom };
  };
  return { pos: token.from, end: token.from + token.text.length, above: true, create };
});
