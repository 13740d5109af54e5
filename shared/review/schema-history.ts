import type { SchemaVersion } from "./contract-responses.ts";

type Observed = Omit<SchemaVersion, "changes">;
type Columns = Observed["columns"];

/** Each version with what changed since its table's version before; by table, oldest first. */
export function schemaHistory(versions: readonly Observed[]): SchemaVersion[] {
  const sorted = versions.toSorted((a, b) =>
    a.table === b.table ? a.version - b.version : a.table < b.table ? -1 : 1,
  );
  return sorted.map((each, index) => {
    const before = sorted[index - 1];
    return { ...each, changes: before?.table === each.table ? changesOf(before.columns, each.columns) : null };
  });
}

/** Columns match as they do in a table's header: trimmed, in any letter case. */
const byName = (columns: Columns) => new Map(columns.map((column) => [column.name.trim().toLowerCase(), column]));

function changesOf(earlier: Columns, later: Columns): SchemaVersion["changes"] {
  const [before, after] = [byName(earlier), byName(later)];
  const keptOrder = [...before.keys()].filter((name) => after.has(name));
  return {
    added: [...after].flatMap(([name, column]) => (before.has(name) ? [] : [column])),
    removed: [...before].flatMap(([name, column]) => (after.has(name) ? [] : [column])),
    retyped: [...after].flatMap(([key, { name, type: to }]) => {
      const from = before.get(key)?.type ?? to;
      return from === to ? [] : [{ name, from, to }];
    }),
    reordered: [...after.keys()].filter((name) => before.has(name)).some((name, index) => name !== keptOrder[index]),
  };
}
