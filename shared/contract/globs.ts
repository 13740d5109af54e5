import picomatch from "picomatch";
import { PACKED_ENDING } from "../table/counting.ts";

/** A glob with no slash matches a name in any folder. */
function matcher(nocase: boolean): (globs: readonly string[], path: string) => boolean {
  const matchers = new WeakMap<readonly string[], picomatch.Matcher[]>();
  return (globs, path) => {
    const compiled =
      matchers.get(globs) ??
      globs.map((glob) => picomatch(glob, { dot: true, windows: false, nocase, basename: !glob.includes("/") }));
    matchers.set(globs, compiled);
    return compiled.some((matches) => matches(path));
  };
}

export const matchesAny = matcher(false);
const matchesInAnyCase = matcher(true);

/** A table's globs match in any letter case, and past a packing ending: a near miss would leave rows unchecked. */
export function matchesTable(globs: readonly string[], path: string): boolean {
  return matchesInAnyCase(globs, path) || matchesInAnyCase(globs, path.replace(PACKED_ENDING, ""));
}
