import { isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument } from "yaml";
import { type Document, type DocumentPath, MAX_DEPTH, MalformedError, type Place } from "./document.ts";
import { quoted } from "./text.ts";

/** Parsing takes several hundred bytes of memory for each. About 20,000 files of a data package. */
const MAX_TOKENS = 500_000;
/** Values that aliases may add to those written out. */
const MAX_ALIASED_VALUES = 1_000_000;
const TOO_DEEP = `it is nested more than ${MAX_DEPTH} levels deep`;

export function parseYaml(text: string): Document {
  checkTokens(text);
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  // The library's own search for repeated keys takes quadratic time.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false, merge: true, logLevel: "error" } as const;
  const document = parseDocument(text, options);
  const [error] = document.errors;
  if (error) {
    const detail = error.code === "MULTIPLE_DOCS" ? "it holds more than one document" : error.message.slice(0, 160);
    const cause = error.code === "RESOURCE_EXHAUSTION" ? TOO_DEEP : `it is not valid YAML (${detail})`;
    throw new MalformedError(cause, placeAt(error.pos[0]));
  }
  checkNode(document.contents, 1, placeAt);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: 10_000 });
  } catch (cause) {
    if (!(cause instanceof Error)) throw cause;
    throw new MalformedError(`it is not valid YAML (${cause.message.slice(0, 160)})`);
  }
  checkExpansion(value, text.length + MAX_ALIASED_VALUES);
  return { value, placeOf: (path) => placeAt(offsetOf(document.contents, path)) };
}

/** Refuses, in constant memory, what the parser would run out of memory on. */
function checkTokens(text: string): void {
  let [tokens, depth, line] = [0, 0, 1];
  for (const token of new Lexer().lex(text)) {
    if (++tokens > MAX_TOKENS) throw new MalformedError("it has too many items for YAML; write it as JSON");
    if (token.includes("\n")) line += token.split("\n").length - 1;
    if (token === "]" || token === "}") depth = Math.max(0, depth - 1);
    if ((token === "[" || token === "{") && ++depth > MAX_DEPTH) throw new MalformedError(TOO_DEEP, { line });
  }
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

function checkNode(node: unknown, depth: number, placeAt: (offset: number) => Place): void {
  if (!isMap(node) && !isSeq(node)) return;
  const refusal = (cause: string, at: unknown) => new MalformedError(cause, placeAt(startOf(at) ?? 0));
  if (depth > MAX_DEPTH) throw refusal(TOO_DEEP, node);
  if (isSeq(node)) {
    for (const item of node.items) checkNode(item, depth + 1, placeAt);
    return;
  }
  const keys = new Set<string>();
  for (const { key, value } of node.items) {
    if (!isScalar(key)) throw refusal("a key is not plain text (a value that starts with { needs quotes)", node);
    const name = String(key.value);
    if (keys.has(name)) throw refusal(`the key ${quoted(name)} is there twice`, key);
    keys.add(name);
    checkNode(value, depth + 1, placeAt);
  }
}

/** Aliases can make a short text endless, or circular. */
function checkExpansion(root: unknown, maxValues: number): void {
  let values = 0;
  const walk = (value: unknown, depth: number): void => {
    if (++values > maxValues) throw new MalformedError("its aliases expand to too many values");
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw new MalformedError(TOO_DEEP);
    for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(root, 1);
}

function offsetOf(root: unknown, path: DocumentPath): number {
  let node = root;
  let offset = startOf(root) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value;
    offset = startOf(pair ? pair.key : node) ?? offset;
  }
  return offset;
}
