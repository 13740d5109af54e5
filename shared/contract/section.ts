import { z } from "zod";
import { quoted } from "../manifest/text.ts";

/** A mapping that takes no unknown key. The message for unknown keys has one line for each, in their order. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => unknownKey(key, known)).join("\n")
        : `must be a mapping with the keys ${known.join(", ")}`,
  });
}

function unknownKey(key: string, known: readonly string[]): string {
  const typed = key.slice(0, 64).toLowerCase();
  const [nearest] = known
    .map((name) => ({ name, distance: editDistance(typed, name.toLowerCase()) }))
    .filter(({ name, distance }) => distance <= Math.max(2, name.length / 3))
    .sort((a, b) => a.distance - b.distance);
  const hint = nearest ? `did you mean "${nearest.name}"?` : `the keys here are ${known.join(", ")}`;
  return `unknown key ${quoted(key)}; ${hint}`;
}

export function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [row, letter] of [...from].entries()) {
    let [left, diagonal] = [row + 1, row];
    const rest = above.slice(1).map((up, column) => {
      left = Math.min(left + 1, up + 1, diagonal + (letter === to[column] ? 0 : 1));
      diagonal = up;
      return left;
    });
    above = [row + 1, ...rest];
  }
  return above.at(-1) ?? 0;
}
