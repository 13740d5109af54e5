/** esbuild heads each module's code with its path. */
const MODULE_START = /^(?=\/\/ \S+\.[cm]?[jt]s\n)/m;
const WORKS_ON_EVERY_BYTE = /^\/\/ shared\/(rows|table)\//;
/** Constants, classes and arrow functions, none of which is ever assigned again. */
const DEMOTED = /^var (?=[A-Z]\w* = |\w+ = \(.*\) =>)/gm;

/**
 * In a bundle, esbuild turns each top-level `const` into `var`, which V8 must load and test at every use. Undoing
 * that for the modules that look at every byte speeds up row checks.
 */
export function restoreConstants(bundle: string): string {
  return bundle
    .split(MODULE_START)
    .map((code) => (WORKS_ON_EVERY_BYTE.test(code) ? code.replace(DEMOTED, "const ") : code))
    .join("");
}
