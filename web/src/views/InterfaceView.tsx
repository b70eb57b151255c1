import type { DataType, Extent, Reflection, Variable } from "spvlab";
import type { Result } from "../state/run.ts";
import { range } from "../state/selection.ts";
import { Empty } from "../ui/controls.tsx";
import { useQuery } from "../ui/useQuery.ts";
import { ViewBar } from "./ViewBar.tsx";

/** A row's first cell tells it from the others of its table. */
interface Table {
  title: string;
  columns: string[];
  rows: string[][];
}

const lengthOf = ({ length, specId }: Extent) => `${length ?? ""}${specId === undefined ? "" : ` (SpecId ${specId})`}`;

const typeOf = ({ name, array = [], pointer }: DataType) =>
  name + (pointer ? "*" : "") + array.map((extent) => `[${lengthOf(extent)}]`).join("");

const notesOf = ({ qualifiers = [], used, semantic }: Pick<Variable, "qualifiers" | "used" | "semantic">) =>
  [semantic, ...qualifiers, used === false && "unused"].filter(Boolean).join(", ");

function portsOf(direction: string, variables: Variable[] = []): string[][] {
  return variables.map((variable) => {
    const { builtIn, location, component, name, type } = variable;
    const place = builtIn ?? (location === undefined ? name : location + (component ? `.${component}` : ""));
    return [`${direction} ${place}`, name, typeOf(type), notesOf(variable)];
  });
}

function tablesOf({ entryPoints, descriptors, pushConstants, specConstants, structs }: Reflection): Table[] {
  const stages = entryPoints.map(({ name, stage, modes = [], workgroupSize = [], inputs, outputs, payloads }) => ({
    title: `${stage} ${name}`,
    columns: ["Place", "Name", "Type", "Notes"],
    rows: [
      ...portsOf("in", inputs),
      ...portsOf("out", outputs),
      ...portsOf("payload", payloads),
      ...(workgroupSize.length > 0 ? [["workgroup", "", "", workgroupSize.map(lengthOf).join(" × ")]] : []),
      ...(modes.length > 0 ? [["modes", "", "", modes.join(", ")]] : []),
    ],
  }));
  const holders = [...descriptors, ...pushConstants];
  const holderOf = (index: number) => holders.find(({ type }) => type.structIndex === index)?.name;
  const layouts = structs.map(({ name, size, members }, index) => ({
    // A struct with no name is known by its buffer.
    title: `Layout of ${name === "struct" ? (holderOf(index) ?? "a struct") : name}${size ? `, ${size} bytes` : ""}`,
    columns: ["Offset", "Name", "Type", "Notes"],
    rows: members.map((it, at) => [`${it.offset ?? it.builtIn ?? at}`, it.name, typeOf(it.type), notesOf(it)]),
  }));
  return [
    ...stages,
    {
      title: "Descriptors",
      columns: ["Set, binding", "Name", "Type", "Kind"],
      rows: descriptors.map((it) => [
        `${it.set ?? "–"}, ${it.binding ?? "–"}`,
        it.name,
        typeOf(it.type),
        [it.kind, it.format, notesOf(it)].filter(Boolean).join(", "),
      ]),
    },
    {
      title: "Push constants",
      columns: ["Offset", "Name", "Type", "Bytes"],
      rows: pushConstants.map(({ offset = 0, name, type, size = "" }) => [`${offset}`, name, typeOf(type), `${size}`]),
    },
    {
      title: "Specialization constants",
      columns: ["SpecId", "Name", "Type", "Default"],
      rows: specConstants.map((it) => [`${it.id}`, it.name, typeOf(it.type), `${it.default}`]),
    },
    ...layouts,
  ].filter(({ rows }) => rows.length > 0);
}

/** The later tables, with the rows that only the earlier ones have. */
function withRemoved(before: Table[], after: Table[]) {
  const rowsAfter = (title: string) => after.find((table) => table.title === title)?.rows ?? [];
  const removedFrom = (title: string) =>
    before
      .find((table) => table.title === title)
      ?.rows.filter(([key]) => !rowsAfter(title).some(([other]) => other === key)) ?? [];
  const emptied = before.filter(({ title }) => rowsAfter(title).length === 0).map((table) => ({ ...table, rows: [] }));
  return [...after, ...emptied].map((table) => ({ ...table, removed: removedFrom(table.title) }));
}

function Cells({ row, Tag }: { row: string[]; Tag: "span" | "del" }) {
  return (
    <tr>
      {row.map((cell, column) => (
        <td key={column}>
          <Tag>{cell}</Tag>
        </td>
      ))}
    </tr>
  );
}

/** What the module offers and needs after the selected pass. */
export function InterfaceView({ shown }: { shown: Result }) {
  const { from, to } = range.value;
  const tablesAt = async (stage: number) => tablesOf(await shown.worker.call((api) => api.reflect(stage)));
  const { value: tables, pending } = useQuery(
    async () => withRemoved(await tablesAt(from), await tablesAt(to)),
    [shown, from, to],
  );
  return (
    <>
      <ViewBar shown={shown} />
      <div class="page" tabIndex={0} aria-busy={pending}>
        {tables?.length === 0 && <Empty title="This module has no interface" />}
        {tables?.map(({ title, columns, rows, removed }, index) => (
          <table key={index} class="card interface">
            <caption>{title}</caption>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{column}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row, at) => (
                <Cells key={at} row={row} Tag="span" />
              ))}
              {removed.map((row, at) => (
                <Cells key={`removed ${at}`} row={row} Tag="del" />
              ))}
            </tbody>
          </table>
        ))}
        {tables?.some(({ removed }) => removed.length > 0) && <p class="hint">What is struck out was removed.</p>}
      </div>
    </>
  );
}
