import type { TargetEnv } from "./common.js";

/** What this release can do. */
export interface Catalog {
  version: string;
  targetEnvs: TargetEnv[];
  passes: PassInfo[];
  /** The passes of each level, by name and in order. The level itself repeats some while they find work. */
  pipelines: { O: string[]; Os: string[] };
  rules: RuleInfo[];
}

export interface PassInfo {
  name: string;
  summary: string;
}

export interface RuleInfo {
  /** The family, a dot and the rule, such as `bitwise.xor-self`. */
  name: string;
  /** The rewrite in one line. */
  algebra: string;
  /** The float permissions that it needs, in words, or empty. */
  permission: string;
  /** A complete module, in assembly, on which it fires. */
  example: string;
}

/** SPIR-V's vocabulary, for editors. */
export interface Grammar {
  instructions: InstructionInfo[];
  /** The enumerants of each operand kind that has some, by the kind's name. */
  enums: Record<string, EnumInfo>;
  /** The instructions of each extended set, by import name. A name that ends in a dot takes any version after it. */
  extendedSets: Record<string, InstructionInfo[]>;
}

export interface InstructionInfo {
  /** `OpIAdd` for a core instruction, `FMin` for an extended one. */
  name: string;
  hasType: boolean;
  hasResult: boolean;
  /** Those after the result type and the result. */
  operands: OperandInfo[];
}

export interface OperandInfo {
  /** Khronos's name for the kind, such as `IdRef` or `StorageClass`. */
  kind: string;
  /** The specification's name for the operand, or empty. */
  name: string;
  quantifier: "one" | "optional" | "many";
}

export interface EnumInfo {
  /** Whether enumerants combine with `|`. */
  mask: boolean;
  enumerants: { name: string; parameters: OperandInfo[] }[];
}
