/** The tokens of SPIR-V assembly, for the editor and for every view that prints an instruction. */

export type TokenKind = "comment" | "string" | "result" | "id" | "opcode" | "number" | "word" | "plain";

export interface Token {
  kind: TokenKind;
  text: string;
  from: number;
}

/** An id, with its sigil. */
export const ID = /%[^\s;"=]+/;

/** Gives the token that starts at `from`, or null at the end of the text. */
export type Lexer = (text: string, from: number) => Token | null;

/** The first pattern that matches wins. None may have a capturing group. */
export function lexer(patterns: [TokenKind, RegExp][]): Lexer {
  const any = new RegExp(patterns.map(([, pattern]) => `(${pattern.source})`).join("|"), "yu");
  return (text, from) => {
    any.lastIndex = from;
    const match = any.exec(text);
    const pattern = match && patterns.find((_, index) => match[index + 1] !== undefined);
    return pattern ? { kind: pattern[0], text: match[0], from } : null;
  };
}

export const tokenFrom = lexer([
  ["comment", /;.*/],
  ["string", /"(?:[^"\\]|\\[\s\S]?)*"?/],
  ["result", new RegExp(`${ID.source}(?=\\s*=)`)],
  ["id", ID],
  ["opcode", /Op[A-Z]\w*/],
  ["word", /[A-Za-z_]\w*|[123]D\b/],
  ["number", /[-+!]?\.?\d[\w.+-]*/],
  ["plain", /\s+|[\s\S]/],
]);

/** Every token, white space included: joined, they give the text back. */
export function* tokenize(text: string, next = tokenFrom): Generator<Token> {
  for (let token = next(text, 0); token; token = next(text, token.from + token.text.length)) yield token;
}

/** The tokens that the assembler reads. */
export function significantTokens(text: string): Token[] {
  return [...tokenize(text)].filter(({ kind }) => kind !== "plain" && kind !== "comment");
}

export const isId = ({ kind }: Token): boolean => kind === "id" || kind === "result";
