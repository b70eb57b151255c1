// Writes src/grammar/generated/ from a folder of Khronos's grammar files.
// usage: node scripts/generate-grammar.mjs FOLDER [OUTPUT_FOLDER]
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {{ kind: string, quantifier?: "?" | "*", name?: string }} Operand
 * @typedef {{ version?: string, lastVersion?: string, capabilities?: string[], extensions?: string[], aliases?: string[] }} Gated
 * @typedef {Gated & { opname: string, opcode: number, class?: string, operands?: Operand[] }} Instruction
 * @typedef {Gated & { enumerant: string, value: number | string, parameters?: Operand[] }} Enumerant
 * @typedef {{ kind: string, category: string, enumerants?: Enumerant[], bases?: string[] }} Kind
 * @typedef {{ instructions: Instruction[], operand_kinds?: Kind[] }} Grammar
 */

/**
 * The JSON does not say how a set is imported. Each row is a file's stem, its Rust name and its import name;
 * a name that ends in a dot takes any version after it.
 * @type {Record<string, [string, string] | null>}
 */
const SETS = {
  "glsl.std.450": ["Glsl", "GLSL.std.450"],
  "opencl.std.100": ["OpenCl", "OpenCL.std"],
  debuginfo: ["DebugInfo", "DebugInfo"],
  "opencl.debuginfo.100": ["OpenClDebugInfo", "OpenCL.DebugInfo.100"],
  "nonsemantic.shader.debuginfo": ["ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."],
  "nonsemantic.shader.debuginfo.100": null, // A subset of the row above.
  "nonsemantic.clspvreflection": ["ClspvReflection", "NonSemantic.ClspvReflection."],
  "nonsemantic.vkspreflection": ["VkspReflection", "NonSemantic.VkspReflection."],
  "nonsemantic.debugbreak": ["DebugBreak", "NonSemantic.DebugBreak"],
  "nonsemantic.debugprintf": ["DebugPrintf", "NonSemantic.DebugPrintf"],
  "nonsemantic.graph.debuginfo": ["GraphDebugInfo", "NonSemantic.Graph.DebugInfo."],
  "spv-amd-gcn-shader": ["AmdGcnShader", "SPV_AMD_gcn_shader"],
  "spv-amd-shader-ballot": ["AmdBallot", "SPV_AMD_shader_ballot"],
  "spv-amd-shader-explicit-vertex-parameter": ["AmdExplicitVertex", "SPV_AMD_shader_explicit_vertex_parameter"],
  "spv-amd-shader-trinary-minmax": ["AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax"],
  "tosa.001000.1": ["Tosa", "TOSA.001000.1"],
  "arm.motion-engine.100": ["ArmMotionEngine", "Arm.MotionEngine.100"],
  "arm.experimental-ml-operations": ["ArmExperimentalMl", "Arm.ExperimentalMLOperations."],
};

const [folder, output = fileURLToPath(new URL("../src/grammar/generated", import.meta.url))] = process.argv.slice(2);
if (!folder) throw new Error("usage: node scripts/generate-grammar.mjs FOLDER [OUTPUT_FOLDER]");

const readText = (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8");
/** @type {(name: string) => Grammar} */
const readGrammar = (name) => JSON.parse(readText(name));
const core = readGrammar("spirv.core.grammar.json");

const sets = readdirSync(folder)
  .sort()
  .flatMap((file) => {
    const stem = /^extinst\.(.*)\.grammar\.json$/.exec(file)?.[1];
    const row = stem === undefined ? null : SETS[stem];
    if (row === undefined) throw new Error(`${file}: add this set's import name to SETS`);
    return row ? [{ name: row[0], importName: row[1], grammar: readGrammar(file) }] : [];
  });

const quote = JSON.stringify;
const list = (/** @type {string[]} */ items) => `&[${items.join(", ")}]`;
const strings = (/** @type {string[]} */ items = []) => list(items.map((item) => quote(item)));
const identifier = (/** @type {string} */ name) => name.replace(/^\d/, "_$&");
const camelCase = (/** @type {string} */ name) =>
  name.replace(/(?:[^a-z\d]+|^)(.)/gi, (_, /** @type {string} */ first) => first.toUpperCase());

/** A set's own operand kinds take its name as a prefix, since sets reuse names with other values. */
const kinds = [{ name: "", grammar: core }, ...sets].flatMap((owner) =>
  (owner.grammar.operand_kinds ?? []).map((kind) => ({ ...kind, rustName: owner.name + kind.kind, owner })),
);

/** @type {(operands: Operand[] | undefined, grammar: Grammar) => string} */
function operandSpecs(operands = [], grammar) {
  return list(
    operands.map(({ kind, quantifier, name = "" }) => {
      const named = kinds.filter((candidate) => candidate.kind === kind);
      const found = named.find((candidate) => candidate.owner.grammar === grammar) ?? named[0];
      if (!found) throw new Error(`unknown operand kind ${kind}`);
      const make = quantifier === "?" ? "optional" : quantifier === "*" ? "many" : "one";
      const label = (name.split("\n")[0] ?? "").replace(/'|, \+$/g, "");
      return `${make}(K::${found.rustName}, ${quote(label)})`;
    }),
  );
}

/** Most entries share their conditions, so each distinct one is written once. @type {Map<string, string>} */
const availabilities = new Map();

/** @type {(entry: Gated) => string} */
function availability({ version = "1.0", lastVersion, capabilities = [], extensions }) {
  const since = (/** @type {string | undefined} */ text) =>
    text && text !== "None" ? `Some(Version::new(${text.replace(".", ", ")}))` : "None";
  const fields =
    `version: ${since(version)}, last_version: ${since(lastVersion)}, ` +
    `capabilities: ${list(capabilities.map((name) => `Capability::${name}`))}, extensions: ${strings(extensions)}`;
  if (!availabilities.has(fields)) availabilities.set(fields, `A${availabilities.size}`);
  return `${availabilities.get(fields)}`;
}

/** @type {(instructions: Instruction[], grammar: Grammar) => string} */
function instructionSpecs(instructions, grammar) {
  const rows = instructions
    .toSorted((a, b) => a.opcode - b.opcode)
    .map((instruction) => {
      const operands = instruction.operands ?? [];
      const has = (/** @type {string} */ kind) => operands.some((operand) => operand.kind === kind);
      const rest = operands.filter(({ kind }) => kind !== "IdResultType" && kind !== "IdResult");
      return (
        `    InstructionSpec { name: ${quote(instruction.opname)}, aliases: ${strings(instruction.aliases)}, ` +
        `number: ${instruction.opcode}, class: Class::${classOf(instruction)}, has_type: ${has("IdResultType")}, ` +
        `has_result: ${has("IdResult")}, operands: ${operandSpecs(rest, grammar)}, availability: ${availability(instruction)} },\n`
      );
    });
  return `[\n${rows.join("")}]`;
}

/** @type {(instruction: Instruction) => string} */
function classOf({ opname, class: name = "Extended" }) {
  // The grammar files some vendors' types under other headings.
  return opname.startsWith("OpType") ? "TypeDeclaration" : camelCase(name);
}

/** @type {(type: string, entries: { names: string[], value: number | string }[]) => string} */
function constants(type, entries) {
  const rows = entries.flatMap(({ names, value }) =>
    names.map((name) => `    pub const ${identifier(name)}: Self = Self(${value});\n`),
  );
  return `impl ${type} {\n${rows.join("")}}\n`;
}

const enums = kinds.filter((kind) => kind.enumerants);
const classes = [...new Set([...core.instructions.map(classOf), "Extended"])];
const derive = "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n";

const vocabulary = [
  "use super::super::{Op, word_enum};\n",
  `${derive}pub enum Class { ${classes.join(", ")} }\n`,
  `${derive}pub enum OperandKind {\n    /// An instruction's first word.\n    Opcode,\n` +
    "    /// A later word of a string or of a wide number.\n    Continuation,\n" +
    "    /// A word whose meaning the grammar does not give.\n    Unknown,\n" +
    `${kinds.map((kind) => `    ${kind.rustName},\n`).join("")}}\n`,
  `${derive}pub enum ExtSet { ${sets.map((set) => set.name).join(", ")}, UnknownNonSemantic, Unknown }\n`,
  constants(
    "Op",
    core.instructions.map((i) => ({ names: [i.opname.replace(/^Op/, "")], value: i.opcode })),
  ),
  ...enums.map(
    ({ rustName, enumerants = [] }) =>
      `word_enum!(${rustName}, OperandKind::${rustName});\n` +
      constants(
        rustName,
        enumerants.map((e) => ({ names: [e.enumerant, ...(e.aliases ?? [])], value: e.value })),
      ),
  ),
  ...sets.map(
    ({ name, grammar }) =>
      `word_enum!(${name}Op, ExtSet::${name});\n` +
      constants(
        `${name}Op`,
        grammar.instructions.map((i) => ({ names: [i.opname], value: i.opcode })),
      ),
  ),
];

const kindRows = kinds.map(({ kind, category, enumerants = [], bases = [], owner }) => {
  const rows = enumerants
    .toSorted((a, b) => Number(a.value) - Number(b.value))
    .map(
      (e) =>
        `\n        Enumerant { name: ${quote(e.enumerant)}, aliases: ${strings(e.aliases)}, value: ${e.value}, ` +
        `parameters: ${operandSpecs(e.parameters, owner.grammar)}, availability: ${availability(e)} }`,
    );
  const parts = list(bases.map((base) => `K::${base}`));
  return `    KindSpec { name: ${quote(kind)}, category: Category::${category}, parts: ${parts}, enumerants: ${list(rows)} },\n`;
});

const generators = [
  ...readText("spir-v.xml").matchAll(/<id value="(\d+)"\s+vendor="([^"]*)"(?:\s+tool="([^"]*)")?/g),
].map(([, id, vendor, tool]) => `    (${id}, ${quote(tool ? `${vendor} ${tool}` : vendor)}),\n`);

const tables = [
  "use super::super::Version;\n" +
    "use super::super::spec::{Availability, Category, Enumerant, ExtSetSpec, InstructionSpec, KindSpec, many, one, optional};\n" +
    "use super::vocabulary::{Capability, Class, ExtSet, OperandKind as K};\n",
  `pub static INSTRUCTIONS: [InstructionSpec; ${core.instructions.length}] = ${instructionSpecs(core.instructions, core)};\n`,
  `/// In the order of \`OperandKind\`.\npub static KINDS: [KindSpec; ${kinds.length + 3}] = [\n` +
    ["Opcode", "Continuation", "Unknown"]
      .map((name) => `    KindSpec { name: "${name}", category: Category::Literal, parts: &[], enumerants: &[] },\n`)
      .join("") +
    `${kindRows.join("")}];\n`,
  `/// In the order of \`ExtSet\`.\npub static EXT_SETS: [ExtSetSpec; ${sets.length}] = [\n${sets
    .map(
      ({ name, importName, grammar }) =>
        `ExtSetSpec { set: ExtSet::${name}, import_name: ${quote(importName)}, instructions: &${instructionSpecs(grammar.instructions, grammar)} },\n`,
    )
    .join("")}];\n`,
  `pub static GENERATORS: &[(u16, &str)] = &[\n${generators.join("")}];\n`,
];
tables.push(
  [...availabilities].map(([fields, name]) => `const ${name}: Availability = Availability { ${fields} };\n`).join(""),
);

const header =
  "// Generated by scripts/generate-grammar.mjs from Khronos's SPIR-V grammar. Do not edit.\n" +
  "// The grammar is copyright The Khronos Group Inc.: see LICENSE-KHRONOS.\n\n";
mkdirSync(output, { recursive: true });
writeFileSync(join(output, "vocabulary.rs"), header + vocabulary.join("\n"));
writeFileSync(join(output, "tables.rs"), header + tables.join("\n"));
