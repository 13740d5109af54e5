import { findNodeAtLocation, type ParseErrorCode, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { LineCounter } from "yaml";
import { type Document, type DocumentPath, MAX_DEPTH, MalformedError, type Place } from "./document.ts";
import { quoted } from "./text.ts";

/** Ten for each file of the longest manifest. The size limit alone would let in more than memory holds. */
const MAX_VALUES = 5_000_000;
const MAX_TREE_CHARACTERS = 256 * 1024;

/** An item of a top-level list. Only these are indexed: a syntax tree of a large manifest would not fit in memory. */
interface Item {
  readonly line: number;
  readonly start: number;
  end: number;
}

interface Member {
  readonly line: number;
  readonly items: Item[];
}

export function parseJson(text: string): Document {
  const members = checkAndIndex(text);
  let placeInTree: Document["placeOf"] | undefined;
  return {
    value: JSON.parse(text),
    placeOf(path) {
      if (typeof path[1] !== "string" || text.length > MAX_TREE_CHARACTERS) return placeOf(text, members, path);
      placeInTree ??= treePlaces(text);
      return placeInTree(path);
    },
  };
}

/** For what is not in a top-level list. */
function treePlaces(text: string): Document["placeOf"] {
  const tree = parseTree(text);
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  return (path) => {
    let node = tree;
    for (const step of path) node = (node && typeof step !== "symbol" && findNodeAtLocation(node, [step])) || node;
    return { line: lines.linePos(node?.offset ?? 0).line };
  };
}

/** Refuses, with a line, all that JSON.parse would refuse without one, and what it would let through in silence. */
function checkAndIndex(text: string): Map<PropertyKey | undefined, Member> {
  const members = new Map<PropertyKey | undefined, Member>();
  const keysByDepth: Set<string>[] = [];
  let items: Item[] = [];
  let depth = 0;
  let values = 0;

  const refuse = (cause: string, line: number, column: number) => {
    throw new MalformedError(cause, { line: line + 1, column: column + 1 });
  };
  const value = (start: number, length: number, line: number) => {
    if (++values > MAX_VALUES) refuse("it holds more than 5,000,000 values; split the delivery", line, 0);
    if (depth === 2) items.push({ line: line + 1, start, end: start + length });
  };
  const open = (start: number, length: number, line: number, column: number) => {
    value(start, length, line);
    if (++depth > MAX_DEPTH) refuse(`it is nested more than ${MAX_DEPTH} levels deep`, line, column);
    keysByDepth[depth]?.clear();
  };
  const close = (offset: number) => {
    const item = --depth === 2 && items.at(-1);
    if (item) item.end = offset + 1;
  };

  visit(
    text,
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(key, _offset, _length, line, column) {
        keysByDepth[depth] ??= new Set();
        const keys = keysByDepth[depth];
        if (keys?.has(key)) refuse(`the key ${quoted(key)} is there twice`, line, column);
        keys?.add(key);
        if (depth !== 1) return;
        items = [];
        members.set(key, { line: line + 1, items });
      },
      onLiteralValue(literal: unknown, start, length, line, column) {
        if (typeof literal === "number" && !Number.isFinite(literal)) refuse("a number is too large", line, column);
        value(start, length, line);
      },
      onError(code, offset, _length, line, column) {
        refuse(`it is not valid JSON (${syntaxCause(text, code, offset)})`, line, column);
      },
    },
    { disallowComments: true },
  );
  return members;
}

function syntaxCause(text: string, code: ParseErrorCode, offset: number): string {
  const name = printParseErrorCode(code);
  if (offset >= text.length) return "it ends too early";
  if (/^,[\]}]/.test(text.slice(0, offset).trimEnd().slice(-1) + text[offset])) return "a comma follows the last item";
  if (name === "InvalidCommentToken") return "JSON has no comments";
  if (name === "InvalidSymbol") return "a word is not in straight double quotes";
  if (name === "InvalidEscapeCharacter") return "a back-slash in text must be doubled";
  return name.replace(/\B[A-Z]/g, " $&").toLowerCase();
}

function placeOf(
  text: string,
  members: Map<PropertyKey | undefined, Member>,
  [key, index, ...rest]: DocumentPath,
): Place {
  const member = members.get(key);
  const item = typeof index === "number" ? member?.items[index] : undefined;
  if (!item) return { line: member?.line ?? 1 };
  if (rest.length === 0) return { line: item.line };
  const source = text.slice(item.start, item.end);
  const tree = parseTree(source);
  const steps = rest.filter((step) => typeof step !== "symbol");
  const offset = (tree && findNodeAtLocation(tree, steps))?.offset ?? 0;
  return { line: item.line + source.slice(0, offset).split("\n").length - 1 };
}
