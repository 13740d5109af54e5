import picomatch from "picomatch";

const matchers = new WeakMap<readonly string[], picomatch.Matcher[]>();

/** A glob with no slash matches a name in any folder. */
export function matchesAny(globs: readonly string[], path: string): boolean {
  const compiled =
    matchers.get(globs) ??
    globs.map((glob) => picomatch(glob, { dot: true, windows: false, basename: !glob.includes("/") }));
  matchers.set(globs, compiled);
  return compiled.some((matches) => matches(path));
}
