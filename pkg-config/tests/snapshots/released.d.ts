// The declarations of the last release. A program that was written against them must still compile.
export declare function init(wasm?: WasmSource): Promise<void>;
export declare function assemble(text: Input, options?: AssembleOptions): Uint32Array;
export declare function disassemble(input: Input, options?: DisassembleOptions): string;
export declare function validate(input: Input, options?: ValidateOptions): Validation;
export declare function optimize(input: Input, options?: OptimizeOptions): Optimized;
export declare function run(input: Input, options?: RunOptions): RunResult;
export declare function check(before: Input, after: Input, options?: CheckOptions): CheckResult;
export declare function catalog(): Catalog;
export declare function grammar(): Grammar;
export declare function trace(input: Input, options?: TraceOptions): Trace;
export declare function listing(trace: Trace, stage: number, options?: ListingOptions): Line[];
export declare function diff(trace: Trace, from: number, to: number, options?: DiffOptions): Diff;
export declare function history(trace: Trace, identity: number): HistoryEvent[];
export declare function controlFlow(trace: Trace, stage: number): FunctionGraph[];
export interface Catalog {
  version: string;
  targetEnvs: TargetEnv[];
  passes: PassInfo[];
  pipelines: {
    O: string[];
    Os: string[];
  };
  rules: RuleInfo[];
}
export interface PassInfo {
  name: string;
  summary: string;
}
export interface RuleInfo {
  name: string;
  algebra: string;
  permission: string;
  example: string;
}
export interface Grammar {
  instructions: InstructionInfo[];
  enums: Record<string, EnumInfo>;
  extendedSets: Record<string, InstructionInfo[]>;
}
export interface InstructionInfo {
  name: string;
  hasType: boolean;
  hasResult: boolean;
  operands: OperandInfo[];
}
export interface OperandInfo {
  kind: string;
  name: string;
  quantifier: "one" | "optional" | "many";
}
export interface EnumInfo {
  mask: boolean;
  enumerants: {
    name: string;
    parameters: OperandInfo[];
  }[];
}
export type Input = string | Uint8Array | Uint32Array | ArrayBuffer;
export type TargetEnv =
  | `spv1.${0 | 1 | 2 | 3 | 4 | 5 | 6}`
  | `vulkan1.${0 | 1 | 2 | 3 | 4}`
  | "vulkan1.1spv1.4"
  | `opencl${"1.2" | "2.0" | "2.1" | "2.2"}${"" | "embedded"}`
  | `opengl4.${0 | 1 | 2 | 3 | 5}`;
export type FpMode = "module" | "strict" | "fast";
export interface Place {
  instruction?: number;
  line?: number;
  column?: number;
  length?: number;
}
export interface Note extends Place {
  message: string;
}
export interface Diagnostic extends Place {
  severity: "error" | "warning";
  code: string;
  message: string;
  vuid?: string;
  notes?: Note[];
}
export interface SpvlabError extends Error {
  name: "SpvlabError";
  kind: "input" | "usage" | "cannot-execute" | "internal";
  diagnostics: Diagnostic[];
}
export interface CommonOptions {
  flags?: readonly string[];
}
export type WasmSource = string | ArrayBuffer | Uint8Array | object;
export interface AssembleOptions extends CommonOptions {
  targetEnv?: TargetEnv;
  preserveNumericIds?: boolean;
}
export interface DisassembleOptions extends CommonOptions {
  rawId?: boolean;
  noHeader?: boolean;
  noIndent?: boolean;
}
export interface ValidateOptions extends CommonOptions {
  targetEnv?: TargetEnv;
}
export interface Validation {
  valid: boolean;
  diagnostics: Diagnostic[];
}
export interface OptimizeOptions extends CommonOptions {
  level?: "O" | "Os";
  passes?: readonly string[];
  goal?: "speed" | "size";
  fp?: FpMode;
  targetEnv?: TargetEnv;
  skipValidation?: boolean;
  preserveBindings?: boolean;
  preserveSpecConstants?: boolean;
  preserveInterface?: boolean;
  specConstants?: Readonly<Record<number, string | number | bigint | boolean>>;
  freezeSpecConstants?: boolean | readonly number[];
  check?: boolean;
}
export interface Size {
  instructions: number;
  bytes: number;
}
export interface Stats {
  before: Size;
  after: Size;
}
export interface Optimized {
  binary: Uint32Array;
  diagnostics: Diagnostic[];
  stats: Stats;
}
export type Value =
  | number
  | string
  | boolean
  | null
  | Value[]
  | {
      [member: string]: Value;
    };
export interface ExecutionOptions extends CommonOptions {
  targetEnv?: TargetEnv;
  entry?: string;
  seed?: number;
  specConstants?: Readonly<Record<string | number, string | number | bigint | boolean>>;
}
export interface RunOptions extends ExecutionOptions {
  inputs?: Readonly<Record<string, Value>>;
  json?: string;
}
export interface CheckOptions extends ExecutionOptions {
  fp?: FpMode;
  trials?: number;
}
export interface NamedValue {
  name: string;
  value: Value;
}
export interface RunResult {
  entry: string;
  outputs: NamedValue[];
  instructions: number;
  diagnostics: Diagnostic[];
  summary: string;
}
export type Verdict = "same" | "different" | "cannot-execute";
export interface CheckResult {
  verdict: Verdict;
  entries: EntryResult[];
  summary: string;
}
export interface EntryResult {
  name: string;
  verdict: Verdict;
  inputs: number;
  withOutput: number;
  leftOut: number;
  blocks: number;
  blocksReached: number;
  instructions: number;
  diagnostic?: Diagnostic;
  module?: "before" | "after";
  counterexample?: Counterexample;
}
export interface Counterexample {
  inputs: NamedValue[];
  output?: string;
  before: Value;
  after: Value;
  fault?: Diagnostic;
  runBefore: string[];
  runAfter: string[];
}
export interface TraceOptions extends OptimizeOptions {
  onPass?: (name: string, index: number) => void;
}
export interface Trace extends Optimized {
  input: Snapshot;
  passes: TracedPass[];
  inputLines: Uint32Array;
  names: string;
}
export interface Snapshot {
  binary: Uint32Array;
  identities: Uint32Array;
}
export interface TracedPass {
  name: string;
  changed: boolean;
  milliseconds: number;
  size: Size;
  counts: Counts;
  remarks: Remark[];
  check?: CheckResult;
  snapshot: Snapshot;
}
export interface Counts {
  added: number;
  removed: number;
  changed: number;
  moved: number;
}
export interface Remark {
  rule: string;
  algebra: string;
  fired: boolean;
  message: string;
  instructions: number[];
}
export interface Line {
  index: number;
  identity: number;
  text: string;
  marks?: [start: number, end: number][];
  source?: SourceLine;
}
export interface SourceLine {
  file: string;
  line: number;
}
export interface ListingOptions {
  start?: number;
  end?: number;
}
export interface DiffOptions {
  context?: number;
}
export type DiffRow =
  | {
      kind: "same" | "changed";
      before: Line;
      after: Line;
    }
  | {
      kind: "removed" | "moved-from";
      before: Line;
    }
  | {
      kind: "added" | "moved-to";
      after: Line;
    }
  | {
      kind: "skipped";
      beforeIndex: number;
      afterIndex: number;
      count: number;
    };
export interface Diff {
  rows: DiffRow[];
  counts: Counts;
}
export interface HistoryEvent {
  stage: number;
  kind: "input" | "added" | "changed" | "moved" | "removed";
  line: Line;
}
export interface FunctionGraph {
  identity: number;
  name: string;
  blocks: Block[];
}
export interface Block {
  identity: number;
  name: string;
  start: number;
  end: number;
  edges: Edge[];
}
export interface Edge {
  to: number;
  kind: "branch" | "true" | "false" | "case" | "default" | "merge" | "continue";
}
export declare function optimizeFlags(options?: OptimizeOptions): string[];
