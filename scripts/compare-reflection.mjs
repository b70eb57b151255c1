// Compares `spvlab reflect --json` with `spirv-cross --reflect`, and fails if they differ on any module.
import { spawnSync } from "node:child_process";

const USAGE = `usage: node scripts/compare-reflection.mjs INPUT...

An INPUT is a .spv file or a folder of them. spirv-cross must be on PATH; SPVLAB names the command under test
(default: spvlab). Both reflections are turned into lists of facts, which must be equal.`;

/**
 * @typedef {{ length?: number, specialized: boolean, specId?: number, stride?: number }} Extent
 * @typedef {{ name: string, structIndex?: number, array: Extent[], pointer?: string,
 *   pointerStride?: number }} DataType
 * @typedef {{ name: string, type: DataType, qualifiers: string[], kind?: string, builtIn?: string, location?: number,
 *   index?: number, offset?: number, size?: number, matrixStride?: number, set?: number, binding?: number,
 *   format?: string, inputAttachmentIndex?: number }} Ours A variable, a member or a descriptor.
 * @typedef {{ name: string, stage: string, workgroupSize: Extent[], inputs: Ours[], outputs: Ours[] }} EntryPoint
 * @typedef {{ file?: string, entryPoints: EntryPoint[], descriptors: Ours[], pushConstants: Ours[],
 *   specConstants: { name: string, id: number, type: DataType, default: number | boolean }[],
 *   structs: { name: string, members: Ours[] }[] }} Reflection
 * @typedef {{ name: string, type: string, array?: number[], array_size_is_literal?: boolean[], array_stride?: number,
 *   physical_pointer?: boolean, row_major?: boolean, location?: number, index?: number, offset?: number,
 *   block_size?: number, matrix_stride?: number, set?: number, binding?: number, format?: string,
 *   input_attachment_index?: number, readonly?: boolean, writeonly?: boolean, id?: number, variable_id?: number,
 *   default_value?: number | boolean, mode?: string, workgroup_size?: number[],
 *   workgroup_size_is_spec_constant_id?: boolean[] }} Theirs Anything in a list of spirv-cross.
 * @typedef {Record<string, Theirs[] | undefined>} Lists
 * @typedef {Record<string, { name: string, members?: Theirs[] } | undefined>} Types
 */

/** The list of spirv-cross that each kind of descriptor is in. @type {Record<string, string>} */
const LISTS = {
  sampler: "separate_samplers",
  "combined-image-sampler": "textures",
  "sampled-image": "separate_images",
  "uniform-texel-buffer": "separate_images",
  "storage-image": "images",
  "storage-texel-buffer": "images",
  "uniform-buffer": "ubos",
  "storage-buffer": "ssbos",
  "input-attachment": "subpass_inputs",
  "acceleration-structure": "acceleration_structures",
};

/** @type {Record<string, string>} */
const STAGES = {
  Vertex: "vert",
  TessellationControl: "tesc",
  TessellationEvaluation: "tese",
  Geometry: "geom",
  Fragment: "frag",
  GLCompute: "comp",
  RayGenerationKHR: "rgen",
  IntersectionKHR: "rint",
  AnyHitKHR: "rahit",
  ClosestHitKHR: "rchit",
  MissKHR: "rmiss",
  CallableKHR: "rcall",
};

/** @type {(fields: Record<string, unknown>) => string} */
const fact = (fields) =>
  Object.entries(fields)
    .filter(([, value]) => value !== undefined && value !== false && value !== "")
    .map(([key, value]) => `${key}=${String(value)}`)
    .join(" ");

/** @type {(value: unknown) => unknown} */
const rounded = (value) => (typeof value === "number" && !Number.isInteger(value) ? Math.fround(value) : value);

/** @type {(list: string) => boolean} */
const isBuffer = (list) => list === "ubos" || list === "ssbos";

/** @type {(reflection: Reflection) => string[]} */
function ourFacts({ entryPoints, descriptors, pushConstants, specConstants, structs }) {
  /** @type {(path: string, item: Ours, isMember: boolean) => string[]} */
  const describe = (path, { type, qualifiers, ...item }, isMember) => {
    // The layout behind a pointer may lead back here.
    const members = type.structIndex === undefined || type.pointer ? undefined : structs[type.structIndex]?.members;
    const own = fact({
      type: type.pointer ? "pointer" : members ? "struct" : type.name,
      array: type.array.map(({ length, specialized }) => (specialized ? "spec" : (length ?? 0))).join(),
      stride: isMember && (type.array[0]?.stride ?? type.pointerStride),
      location: item.location,
      offset: isMember && item.offset,
      matrixStride: item.matrixStride,
      rowMajor: qualifiers.includes("RowMajor"),
      set: item.set,
      binding: item.binding,
      size: item.kind && item.size,
      format: item.format?.toLowerCase(),
      attachment: item.inputAttachmentIndex,
      readonly: item.kind === "storage-buffer" && qualifiers.includes("NonWritable"),
      writeonly: item.kind === "storage-buffer" && qualifiers.includes("NonReadable"),
    });
    const inner = (members ?? []).flatMap((member, at) =>
      describe(`${path}.${member.name || `_m${at}`}`, member, true),
    );
    return [`${path} ${own}`, ...inner];
  };
  /** @type {(list: string, items: Ours[]) => string[]} */
  const all = (list, items) =>
    items.flatMap((item) => describe(`${list} ${isBuffer(list) || isBlock(item) ? "" : item.name}`, item, false));
  const isBlock = (/** @type {Ours} */ item) => item.type.structIndex !== undefined;
  const isOwn = (/** @type {Ours} */ item) =>
    !item.builtIn && !structs[item.type.structIndex ?? -1]?.members.some((member) => member.builtIn);
  const size = (/** @type {EntryPoint} */ entry) =>
    entry.workgroupSize.map(({ length, specId }) => (specId === undefined ? length : `spec${specId}`)).join();
  return [
    ...entryPoints.map(
      (entry) =>
        `entry ${entry.name} ${STAGES[entry.stage] ?? "???"} ${entry.stage === "GLCompute" ? size(entry) : ""}`,
    ),
    ...all("inputs", entryPoints[0]?.inputs.filter(isOwn) ?? []),
    ...all("outputs", entryPoints[0]?.outputs.filter(isOwn) ?? []),
    ...descriptors.flatMap((item) => (item.kind === "shader-record" ? [] : all(LISTS[item.kind ?? ""] ?? "", [item]))),
    ...all("push_constants", pushConstants),
    ...specConstants.map(
      (constant) => `spec ${constant.name} ${constant.id} ${constant.type.name} ${String(rounded(constant.default))}`,
    ),
  ];
}

/** @type {(lists: Lists, types: Types) => string[]} */
function theirFacts(lists, types) {
  /** @type {(path: string, item: Theirs, isMember: boolean) => string[]} */
  const describe = (path, item, isMember) => {
    const members = item.physical_pointer ? undefined : types[item.type]?.members;
    const lengths = item.array?.map((length, at) => (item.array_size_is_literal?.[at] ? length : "spec"));
    const own = fact({
      type: item.physical_pointer ? "pointer" : members ? "struct" : item.type.replace(/NV$/, "EXT"),
      array: lengths?.toReversed().join(),
      stride: isMember && item.array_stride,
      location: item.location,
      offset: isMember && item.offset,
      matrixStride: item.matrix_stride,
      rowMajor: item.row_major,
      set: item.set,
      binding: item.binding,
      size: item.block_size,
      format: item.format,
      attachment: item.input_attachment_index,
      readonly: members && item.readonly,
      writeonly: members && item.writeonly,
    });
    return [`${path} ${own}`, ...(members ?? []).flatMap((member) => describe(`${path}.${member.name}`, member, true))];
  };
  const size = (/** @type {Theirs} */ entry) =>
    entry.workgroup_size?.map((n, at) => (entry.workgroup_size_is_spec_constant_id?.[at] ? `spec${n}` : n)).join();
  // It calls a block by its type, its variable or its id.
  const resources = [...new Set(["inputs", "outputs", "push_constants", ...Object.values(LISTS)])].flatMap((list) =>
    (lists[list] ?? []).flatMap((item) => describe(`${list} ${types[item.type] ? "" : item.name}`, item, false)),
  );
  return [
    ...(lists["entryPoints"] ?? []).map((entry) => `entry ${entry.name} ${entry.mode} ${size(entry) ?? ""}`),
    ...resources,
    ...(lists["specialization_constants"] ?? []).map(
      (constant) => `spec ${constant.name} ${constant.id} ${constant.type} ${String(rounded(constant.default_value))}`,
    ),
  ];
}

const inputs = process.argv.slice(2);
if (inputs.length === 0) {
  console.error(USAGE);
  process.exit(2);
}
const run = (/** @type {string} */ program, /** @type {string[]} */ words) =>
  spawnSync(program, words, { encoding: "utf8", maxBuffer: 1 << 30 });
const ours = run(process.env["SPVLAB"] ?? "spvlab", ["reflect", "--json", ...inputs]);
process.stderr.write(ours.stderr);
const counts = { same: 0, different: 0, refused: 0, facts: 0 };
for (const line of ours.stdout.split("\n").filter(Boolean)) {
  /** @type {Reflection} */
  const reflection = JSON.parse(line);
  const file = reflection.file ?? inputs[0] ?? "";
  const theirs = run("spirv-cross", [file, "--reflect"]);
  if (theirs.status !== 0) {
    counts.refused++;
    continue;
  }
  const { types = {}, ...lists } = JSON.parse(theirs.stdout);
  const [have, want] = [ourFacts(reflection).toSorted(), theirFacts(lists, types).toSorted()];
  const isSame = have.join("\n") === want.join("\n");
  counts[isSame ? "same" : "different"]++;
  counts.facts += want.length;
  if (!isSame) {
    console.log(file);
    have.filter((found) => !want.includes(found)).forEach((found) => console.log(`  only spvlab: ${found}`));
    want.filter((found) => !have.includes(found)).forEach((found) => console.log(`  only spirv-cross: ${found}`));
  }
}
console.log(
  `${counts.same} same, ${counts.different} different, ${counts.refused} refused by spirv-cross; ${counts.facts} facts`,
);
process.exit(ours.status !== 0 || counts.different > 0 || counts.same === 0 ? 1 : 0);
