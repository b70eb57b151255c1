/** Completes opcodes, enumerants, extended instructions and ids, by where the grammar says the cursor is. */
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Text } from "@codemirror/state";
import type { Grammar, InstructionInfo, OperandInfo } from "spvlab";
import { definitionOf, definitions, operandsOf } from "./definitions.ts";
import { tokenize } from "./tokens.ts";

/** A module can have 100,000 ids; typing more narrows the list. */
const MOST_IDS = 200;
const RESULT_TYPE: OperandInfo = { kind: "IdResultType", name: "Result Type", quantifier: "one" };
const QUANTIFIER_MARK = { one: "", optional: "?", many: "…" };

const operandsAfterOpcode = ({ hasType, operands }: InstructionInfo) =>
  hasType ? [RESULT_TYPE, ...operands] : operands;

export function signature(instruction: InstructionInfo): string {
  return operandsAfterOpcode(instruction)
    .map(({ name, kind, quantifier }) => (name || kind) + QUANTIFIER_MARK[quantifier])
    .join(", ");
}

/** The instructions of the set that this id imports. */
export function extendedSet(grammar: Grammar, doc: Text, id: string): InstructionInfo[] {
  const definition = definitionOf(doc, id);
  const imported = definition ? (operandsOf(doc, definition)[0]?.text.slice(1, -1) ?? "") : "";
  const matches = (name: string) => (name.endsWith(".") ? imported.startsWith(name) : imported === name);
  return Object.entries(grammar.extendedSets).find(([name]) => matches(name))?.[1] ?? [];
}

/** The operand that follows those written. An enumerant's parameters come right after it. */
function nextOperand(grammar: Grammar, instruction: InstructionInfo, written: string[]): OperandInfo | undefined {
  const expected = [...operandsAfterOpcode(instruction)];
  for (const word of written) {
    const operand = expected[0]?.quantifier === "many" ? expected[0] : expected.shift();
    if (!operand) break;
    const chosen = grammar.enums[operand.kind]?.enumerants.filter(({ name }) => word.split("|").includes(name));
    expected.unshift(...(chosen?.flatMap(({ parameters }) => parameters) ?? []));
  }
  return expected[0];
}

function ids(doc: Text, typed: string, typesOnly: boolean): Completion[] {
  const part = typed.replace(/^%/, "");
  const wanted = (id: string, opcode: string) => id.includes(part) && (!typesOnly || opcode.startsWith("OpType"));
  const found: Completion[] = [];
  for (const { id, opcode } of definitions(doc, wanted)) {
    if (found.push({ label: id, detail: opcode }) === MOST_IDS) break;
  }
  return found;
}

const describe = (instruction: InstructionInfo): Completion => ({
  label: instruction.name,
  detail: signature(instruction),
});

function choices(grammar: Grammar, doc: Text, words: string[], typed: string): Completion[] {
  const hasResult = words[1] === "=";
  const [opcode, ...written] = hasResult ? words.slice(2) : words;
  if (opcode === undefined) {
    return typed.startsWith("%")
      ? []
      : grammar.instructions.filter((each) => each.hasResult === hasResult).map(describe);
  }
  const instruction = grammar.instructions.find(({ name }) => name === opcode);
  const kind = (instruction && nextOperand(grammar, instruction, written)?.kind) ?? "";
  if (typed.startsWith("%") || kind.startsWith("Id")) return ids(doc, typed, kind === RESULT_TYPE.kind);
  if (kind === "LiteralExtInstInteger") return extendedSet(grammar, doc, written.at(-1) ?? "").map(describe);
  if (kind === "LiteralSpecConstantOpInteger") {
    return grammar.instructions
      .filter(({ hasType }) => hasType)
      .map(({ name }) => ({ label: name.slice("Op".length) }));
  }
  return grammar.enums[kind]?.enumerants.map(({ name }) => ({ label: name, detail: kind })) ?? [];
}

export function complete(grammar: Grammar, { state, pos, explicit }: CompletionContext): CompletionResult | null {
  const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const tokens = [...tokenize(before)];
  const last = tokens.at(-1)?.kind;
  if (last === "comment" || last === "string") return null;

  // A mask such as `Volatile|Aligned` is one operand, and a string is one whatever it holds.
  const spaced = tokens.map(({ kind, text }) => (kind === "string" ? '""' : text.replace("=", " = "))).join("");
  const words = spaced.trimStart().split(/\s+/);
  const typed = words.pop()?.split("|").at(-1) ?? "";
  if (!typed && !explicit) return null;
  return { from: pos - typed.length, options: choices(grammar, state.doc, words, typed) };
}
