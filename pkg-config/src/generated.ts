// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test --lib typescript`.
import type { Binary, Value } from "./types.js";

/**
 * What a descriptor gives access to.
 */
export type BindingKind = "buffer" | "image" | "other" | "sampler";

/**
 * A node of a `FunctionGraph`.
 */
export type Block = {
/**
 * That of its `OpLabel`.
 */
identity: number,
/**
 * As in the text.
 */
name: string,
/**
 * The index of the label in the stage's module.
 */
start: number,
/**
 * The index past the terminator.
 */
end: number,
/**
 * Those of the merge instruction, then those of the terminator.
 */
edges: Array<Edge>, };

/**
 * What this release can do.
 */
export type Catalog = { version: string, targetEnvs: TargetEnv[], passes: Array<PassInfo>,
/**
 * The passes of each level, by name and in order. The level itself repeats some while they find work.
 */
pipelines: { O: Array<string>, Os: Array<string>, }, rules: Array<RuleInfo>,
/**
 * Every name that the option `disable` takes.
 */
switches: Array<string>, };

/**
 * What came of running two modules on the same inputs. `"same"` says that no input that was tried showed a
 * difference, which is no proof.
 */
export type CheckResult = {
/**
 * The result as the command prints it.
 */
summary: string,
/**
 * The worst of the entries' verdicts.
 */
verdict: Verdict,
/**
 * One for each entry point and exported function.
 */
entries: Array<EntryResult>, };

/**
 * An input on which two modules differ.
 */
export type Counterexample = {
/**
 * The inputs that are not zero.
 */
inputs: Array<NamedValue>,
/**
 * The first output that differs, unless the second module faults.
 */
output?: string,
/**
 * That output of the first module.
 */
before: Value,
/**
 * That output of the second module; null if it is undefined.
 */
after: Value,
/**
 * What the second module does wrong, and where.
 */
fault?: Diagnostic,
/**
 * The flags with which `run` repeats it on the first module.
 */
runBefore: Array<string>,
/**
 * The same for the second module.
 */
runAfter: Array<string>, };

/**
 * How many instructions differ between two stages. One that both moved and changed counts as moved.
 */
export type Counts = {
/**
 * Only the later stage has these.
 */
added: number,
/**
 * Only the earlier stage has these.
 */
removed: number,
/**
 * These have another opcode or other operands.
 */
changed: number,
/**
 * These stand elsewhere.
 */
moved: number, };

/**
 * A type, with the arrays around it.
 */
export type DataType = {
/**
 * An element's type as GLSL spells it, such as `vec3` or `sampler2D`, or the name of a struct.
 */
name: string,
/**
 * For a struct, an index into the module's structs.
 */
structIndex?: number,
/**
 * The dimensions, outermost first.
 */
array: Array<Extent>,
/**
 * If an element is a pointer to the named type, its storage class.
 */
pointer?: string,
/**
 * The distance between the neighbours that such a pointer can be indexed to.
 */
pointerStride?: number, };

/**
 * A resource that the application binds.
 */
export type Descriptor = {
/**
 * The variable's name. A block's own name is in its type.
 */
name: string,
/**
 * Its type. The array's dimensions count descriptors.
 */
type: DataType,
/**
 * The type of descriptor that it needs.
 */
kind: DescriptorKind,
/**
 * Its descriptor set.
 */
set?: number,
/**
 * Its binding in that set.
 */
binding?: number,
/**
 * The least size of a buffer. A runtime array takes nothing.
 */
size?: number,
/**
 * The format that an image declares, such as `Rgba8`.
 */
format?: string,
/**
 * Which of the subpass's input attachments it is.
 */
inputAttachmentIndex?: number,
/**
 * The decorations with no value, such as `NonWritable`, of the variable or of all the members of its buffer.
 */
qualifiers: Array<string>, };

/**
 * Vulkan's types of descriptor, and what else a module may ask the application for.
 */
export type DescriptorKind = "sampler" | "combined-image-sampler" | "sampled-image" | "storage-image" | "uniform-texel-buffer" | "storage-texel-buffer" | "uniform-buffer" | "storage-buffer" | "input-attachment" | "acceleration-structure" | "tensor" | "shader-record" | "other";

/**
 * One thing that is wrong with an input.
 */
export type Diagnostic = {
/**
 * Whether the input is refused for it.
 */
severity: Severity,
/**
 * The rule's stable name, such as `binary.truncated`.
 */
code: string,
/**
 * What was found, and what was expected. The wording may change between releases.
 */
message: string,
/**
 * Vulkan's identifier for the rule.
 */
vuid?: string,
/**
 * Related definitions, and hints.
 */
notes?: Array<Note>,
/**
 * Where debug info places the instruction.
 */
source?: SourceLine,
/**
 * The instruction's index in the module, from zero.
 */
instruction?: number,
/**
 * The line of the assembly, from one.
 */
line?: number,
/**
 * The column of the assembly, in characters from one.
 */
column?: number,
/**
 * How many characters of that line are meant.
 */
length?: number, };

/**
 * Two stages, aligned by the identity of their instructions.
 */
export type Diff = {
/**
 * In the order of both modules.
 */
rows: Array<DiffRow>,
/**
 * The rows, summed up.
 */
counts: Counts, };

/**
 * A row of a `Diff`. A moved instruction has two, with the same identity.
 */
export type DiffRow = { "kind": "same", before: Line, after: Line, } | { "kind": "changed", before: Line, after: Line, } | { "kind": "removed", before: Line, } | { "kind": "added", after: Line, } | { "kind": "moved-from", before: Line, } | { "kind": "moved-to", after: Line, } | { "kind": "skipped", beforeIndex: number, afterIndex: number, count: number, };

/**
 * An edge of a `FunctionGraph`.
 */
export type Edge = {
/**
 * The target's position among the function's blocks.
 */
to: number,
/**
 * How the block refers to it.
 */
kind: EdgeKind,
/**
 * For a case, its literal. It is serialized as a string, since JSON's readers round wide integers.
 */
value?: string, };

/**
 * The operand that an `Edge` stands for.
 */
export type EdgeKind = "branch" | "true" | "false" | "case" | "default" | "merge" | "continue";

/**
 * An entry point, and what it uses, itself or through its calls.
 */
export type EntryPoint = {
/**
 * What the API calls it.
 */
name: string,
/**
 * Its execution model, such as `Fragment` or `GLCompute`.
 */
stage: string,
/**
 * Its execution modes with their operands, such as `OutputVertices 3`.
 */
modes: Array<string>,
/**
 * In x, y and z. Empty if it has none.
 */
workgroupSize: Array<Extent>,
/**
 * Built-ins included. A kernel's parameters come first.
 */
inputs: Array<Variable>,
/**
 * Built-ins included.
 */
outputs: Array<Variable>,
/**
 * What ray-tracing and task stages share. The first qualifier of each is its storage class.
 */
payloads: Array<Variable>,
/**
 * Indices into the module's descriptors.
 */
descriptors: Array<number>,
/**
 * Indices into the module's push constants.
 */
pushConstants: Array<number>,
/**
 * Indices into the module's specialization constants.
 */
specConstants: Array<number>, };

/**
 * The comparison of one entry point or exported function.
 */
export type EntryResult = {
/**
 * As `--entry` takes it.
 */
name: string,
/**
 * The outcome.
 */
verdict: Verdict,
/**
 * The inputs on which the two agreed.
 */
inputs: number,
/**
 * Those of them on which the first module gave some defined output.
 */
withOutput: number,
/**
 * The inputs for which the first module promises nothing, or on which it did not end.
 */
leftOut: number,
/**
 * The first module's blocks, in all the functions that the entry may call.
 */
blocks: number,
/**
 * Those that the agreeing inputs reached.
 */
blocksReached: number,
/**
 * How many instructions were executed, in both modules.
 */
instructions: number,
/**
 * What could not be executed, or how the interfaces differ.
 */
diagnostic?: Diagnostic,
/**
 * The module that the diagnostic points into.
 */
module?: Side,
/**
 * An input on which the results differ.
 */
counterexample?: Counterexample, };

export type EnumInfo = {
/**
 * Whether enumerants combine with `|`.
 */
mask: boolean, enumerants: Array<EnumerantInfo>, };

export type EnumerantInfo = { name: string, parameters: Array<OperandInfo>, };

/**
 * One dimension of an array or of a workgroup.
 */
export type Extent = {
/**
 * A runtime array has none.
 */
length?: number,
/**
 * Whether specialization can change the length.
 */
specialized: boolean,
/**
 * The `SpecId` of the length, unless it is worked out from other constants.
 */
specId?: number,
/**
 * The distance between an array's elements.
 */
stride?: number, };

/**
 * How freely float arithmetic may be rewritten.
 */
export type FpMode = "module" | "strict" | "fast";

/**
 * The control-flow graph of a function that has a body.
 */
export type FunctionGraph = {
/**
 * That of its `OpFunction`.
 */
identity: number,
/**
 * As in the text, such as `%main`.
 */
name: string,
/**
 * The entry block is first.
 */
blocks: Array<Block>, };

/**
 * SPIR-V's vocabulary, for editors.
 */
export type Grammar = { instructions: Array<InstructionInfo>,
/**
 * The enumerants of each operand kind that has some, by the kind's name.
 */
enums: { [key in string]: EnumInfo },
/**
 * The instructions of each extended set, by import name. A name that ends in a dot takes any version after it.
 */
extendedSets: { [key in string]: Array<InstructionInfo> }, };

/**
 * One step in the life of an instruction.
 */
export type HistoryEvent = {
/**
 * The first stage that shows the step.
 */
stage: number,
/**
 * What happened.
 */
kind: HistoryKind,
/**
 * The instruction after the step; for a removal, before it.
 */
line: Line,
/**
 * In the first step, the text of the instruction's source line, if the module embeds it.
 */
quote?: string,
/**
 * For a removal, why. The wording may change between releases.
 */
reason?: string,
/**
 * For a removal, the value or the copies that took its place, in this pass or an earlier one.
 */
successors?: Array<Successor>, };

/**
 * What a `HistoryEvent` records.
 */
export type HistoryKind = "input" | "added" | "changed" | "moved" | "removed";

/**
 * What an input holds. An `"array"` is a binary written as numbers: a C array or a hex dump.
 */
export type InputForm = "binary" | "array" | "assembly" | "other";

export type InstructionInfo = {
/**
 * `OpIAdd` for a core instruction, `FMin` for an extended one.
 */
name: string, hasType: boolean, hasResult: boolean,
/**
 * Those after the result type and the result.
 */
operands: Array<OperandInfo>, };

/**
 * One instruction at one stage.
 */
export type Line = {
/**
 * The position in that stage's module, from zero.
 */
index: number,
/**
 * The number that the instruction keeps through all stages.
 */
identity: number,
/**
 * In a listing of the written binary, the result's id there.
 */
id?: number,
/**
 * The assembly, not indented. An id has the same name at every stage.
 */
text: string,
/**
 * The operands that differ from the other side, each as its start and its end in `text`: in bytes, or in
 * JavaScript as `slice` takes them.
 */
marks?: Array<[number, number]>,
/**
 * Where debug info places the instruction.
 */
source?: SourceLine,
/**
 * In a line of code, the other instructions that it stands for.
 */
parts?: Array<LinePart>, };

/**
 * An instruction within a line of code.
 */
export type LinePart = { identity: number,
/**
 * The line of the source at which debug info places it.
 */
line?: number, };

/**
 * A linked module.
 */
export type Linked = {
/**
 * Its words.
 */
binary: Binary,
/**
 * Warnings.
 */
diagnostics: Array<Diagnostic>, };

/**
 * Two modules, aligned by what their instructions are and do. Both are printed with the ids and names of the first.
 */
export type ModuleDiff = {
/**
 * Whether they differ in nothing but their ids, their generator, and the order of declarations and functions.
 */
same: boolean,
/**
 * The version of SPIR-V that each has.
 */
versions: [string, string],
/**
 * In the order of the first module. Two instructions that are paired have one identity.
 */
rows: Array<DiffRow>,
/**
 * The rows, summed up.
 */
counts: Counts,
/**
 * Each id of the first module that is paired, with its id in the second.
 */
ids: Array<[number, number]>, };

/**
 * A descriptor that the program around the module must bind in a new place.
 */
export type MovedBinding = {
/**
 * Its variable's name, if that has one.
 */
name?: string,
/**
 * What is bound.
 */
kind: BindingKind,
/**
 * Its descriptor set, which stays.
 */
set: number,
/**
 * Its binding before. For a sampler that was split off, that of the combined image sampler.
 */
from: number,
/**
 * Its binding now.
 */
to: number, };

/**
 * An input or an output, or a part of one.
 */
export type NamedValue = {
/**
 * Such as `color@2` or `ubo.lights[1].position`.
 */
name: string,
/**
 * Null where it is undefined.
 */
value: Value, };

/**
 * A further fact about a diagnostic, such as a related definition.
 */
export type Note = {
/**
 * The fact, as a sentence.
 */
message: string,
/**
 * The instruction's index in the module, from zero.
 */
instruction?: number,
/**
 * The line of the assembly, from one.
 */
line?: number,
/**
 * The column of the assembly, in characters from one.
 */
column?: number,
/**
 * How many characters of that line are meant.
 */
length?: number, };

export type OperandInfo = {
/**
 * Khronos's name for the kind, such as `IdRef` or `StorageClass`.
 */
kind: string,
/**
 * The specification's name for the operand, or empty.
 */
name: string, quantifier: "one" | "optional" | "many", };

/**
 * An optimized module.
 */
export type Optimized = {
/**
 * Its words.
 */
binary: Binary,
/**
 * Warnings.
 */
diagnostics: Array<Diagnostic>,
/**
 * How much it shrank.
 */
stats: Stats,
/**
 * The descriptors that `--for-webgpu` or `--resolve-binding-conflicts` gave another binding.
 */
movedBindings?: Array<MovedBinding>, };

export type PassInfo = { name: string, summary: string, };

/**
 * One run of one pass.
 */
export type PassRun = {
/**
 * As its flag has it.
 */
name: string,
/**
 * Whether the module differs from that of the stage before.
 */
changed: boolean,
/**
 * The pass's own time, without that of tracing and checking it.
 */
milliseconds: number,
/**
 * The module's size after the pass.
 */
size: Size,
/**
 * What it did to the instructions.
 */
counts: Counts,
/**
 * Why it did so, or did not.
 */
remarks: Array<Remark>, };

/**
 * Where a diagnostic or a note points. Each part is present where it applies.
 */
export type Place = {
/**
 * The instruction's index in the module, from zero.
 */
instruction?: number,
/**
 * The line of the assembly, from one.
 */
line?: number,
/**
 * The column of the assembly, in characters from one.
 */
column?: number,
/**
 * How many characters of that line are meant.
 */
length?: number, };

/**
 * A module's interface. Sizes and offsets are in bytes, at the defaults of the specialization constants. A name
 * that the module does not give is empty.
 */
export type Reflection = {
/**
 * In the order of the module, as are the other lists.
 */
entryPoints: Array<EntryPoint>,
/**
 * Buffers, images, samplers and acceleration structures, used or not.
 */
descriptors: Array<Descriptor>,
/**
 * Each has the `offset` of its first member, and the `size` from there.
 */
pushConstants: Array<Variable>,
/**
 * Those that have a `SpecId`.
 */
specConstants: Array<SpecConstant>,
/**
 * The structs that all the above lead to, in the order in which they are met.
 */
structs: Array<StructLayout>, };

/**
 * Why a rule fired, or why a near miss did not.
 */
export type Remark = {
/**
 * A stable name, such as `bitwise.xor-self`.
 */
rule: string,
/**
 * The rewrite in one line, or empty.
 */
algebra: string,
/**
 * False for a near miss.
 */
fired: boolean,
/**
 * The reason, in words. The wording may change between releases.
 */
message: string,
/**
 * The identities of the instructions concerned, the main one first.
 */
instructions: Array<number>,
/**
 * Where debug info places the main one.
 */
source?: SourceLine, };

export type RuleInfo = {
/**
 * The family, a dot and the rule, such as `bitwise.xor-self`.
 */
name: string,
/**
 * The rewrite in one line.
 */
algebra: string,
/**
 * The float permissions that it needs, in words, or empty.
 */
permission: string,
/**
 * A complete module, in assembly, on which it fires.
 */
example: string, };

/**
 * What came of a run.
 */
export type RunResult = {
/**
 * The outputs as the command prints them.
 */
summary: string,
/**
 * The entry point or exported function.
 */
entry: string,
/**
 * The stage's outputs or the function's result, what was written, and each call out of the shader.
 */
outputs: Array<NamedValue>,
/**
 * How many instructions were executed, over all invocations.
 */
instructions: number,
/**
 * The first read out of bounds, if there was one. It gave an undefined value, and the run went on.
 */
diagnostics: Array<Diagnostic>, };

/**
 * How much a diagnostic matters.
 */
export type Severity = "error" | "warning";

/**
 * One of the two modules.
 */
export type Side = "before" | "after";

/**
 * The size of a binary, and what it costs to run.
 */
export type Size = {
/**
 * All its instructions, in functions or not.
 */
instructions: number,
/**
 * Its length, with the header.
 */
bytes: number,
/**
 * An estimate of the work of one invocation of each entry point, in scalar operations. It takes every loop to go
 * round eight times, so it compares versions of one module, and is no time.
 */
estimatedCost: number, };

/**
 * A line of the program that the module was compiled from.
 */
export type SourceLine = {
/**
 * The file's name, as the compiler recorded it.
 */
file: string,
/**
 * From one.
 */
line: number, };

/**
 * A constant that the application may set when it makes a pipeline.
 */
export type SpecConstant = {
/**
 * Its name in the source.
 */
name: string,
/**
 * Its `SpecId`.
 */
id: number,
/**
 * Its type.
 */
type: DataType,
/**
 * A number or a boolean. An infinity or a NaN is a string.
 */
default: Value, };

/**
 * A module's size before and after.
 */
export type Stats = {
/**
 * The input's.
 */
before: Size,
/**
 * The output's.
 */
after: Size, };

/**
 * A struct or a block.
 */
export type StructLayout = {
/**
 * As in a `DataType`.
 */
name: string,
/**
 * Where its last member ends, if they have offsets.
 */
size?: number,
/**
 * In the order of their declaration.
 */
members: Array<Variable>, };

/**
 * An instruction that stands for a removed one.
 */
export type Successor = {
/**
 * The first stage at which it does so.
 */
stage: number,
/**
 * The instruction at that stage.
 */
line: Line, };

/** Where a module is meant to run, by SPIRV-Tools' name for it. The default is `spv1.6`. */
export type TargetEnv = "spv1.0" | "spv1.1" | "spv1.2" | "spv1.3" | "spv1.4" | "spv1.5" | "spv1.6" | "vulkan1.0" | "vulkan1.1" | "vulkan1.1spv1.4" | "vulkan1.2" | "vulkan1.3" | "vulkan1.4" | "opencl1.2" | "opencl1.2embedded" | "opencl2.0" | "opencl2.0embedded" | "opencl2.1" | "opencl2.1embedded" | "opencl2.2" | "opencl2.2embedded" | "opengl4.0" | "opengl4.1" | "opengl4.2" | "opengl4.3" | "opengl4.5";

/**
 * The validator's verdict.
 */
export type Validation = {
/**
 * Whether no diagnostic is an error.
 */
valid: boolean,
/**
 * Everything that was found.
 */
diagnostics: Array<Diagnostic>, };

/**
 * A variable, or a member of a struct. Each optional field is present where it applies.
 */
export type Variable = {
/**
 * Its name in the source.
 */
name: string,
/**
 * Its type.
 */
type: DataType,
/**
 * Its first location.
 */
location?: number,
/**
 * Its first component in that location.
 */
component?: number,
/**
 * Which input of the blend equation a fragment output is.
 */
index?: number,
/**
 * Which built-in it is, such as `Position`.
 */
builtIn?: string,
/**
 * Its semantic in HLSL.
 */
semantic?: string,
/**
 * Where it starts in its struct, or in its transform feedback buffer.
 */
offset?: number,
/**
 * What it takes from its offset on. A runtime array takes nothing.
 */
size?: number,
/**
 * The distance between a matrix's columns, or its rows if it is `RowMajor`.
 */
matrixStride?: number,
/**
 * Its decorations that have no value, such as `Flat`, `RowMajor` or `NonWritable`.
 */
qualifiers: Array<string>,
/**
 * Whether the entry point that lists it has code that names it.
 */
used?: boolean, };

/**
 * The outcome of a comparison. Of several, the greatest stands for all.
 */
export type Verdict = "same" | "cannot-execute" | "different";
