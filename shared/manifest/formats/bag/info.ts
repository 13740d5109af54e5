import type { Metadata } from "../../claim.ts";
import { MalformedError } from "../../document.ts";
import { checkSize } from "../../load.ts";
import type { LoadedFile, Payload } from "../../reading.ts";
import { quoted } from "../../text.ts";
import { type Declaration, decodeTagFile } from "./declaration.ts";

const MAX_INFO_MIB = 1;
const OXUM = /^(?<bytes>\d{1,15})\.(?<files>\d{1,15})$/;

interface Element {
  readonly label: string;
  readonly line: number;
  value: string;
}

/** Reads `bag-info.txt`. A label that is repeated gives a list. */
export function readInfo(
  file: LoadedFile,
  declaration: Declaration,
): { metadata: Metadata; totals: Omit<Payload, "prefix"> } {
  checkSize(file.path, file.content.length, MAX_INFO_MIB);
  const elements = elementsOf(file.path, decodeTagFile(file, declaration));
  const values = new Map<string, string[]>();
  for (const { label, value } of elements) {
    const earlier = values.get(label);
    if (earlier) earlier.push(value);
    else values.set(label, [value]);
  }
  const fields = Array.from(values, ([label, all]) => [label, all.length > 1 ? all : all.join()] as const);
  return { metadata: Object.fromEntries(fields), totals: totalsOf(file.path, elements) };
}

function elementsOf(path: string, text: string): Element[] {
  const elements: Element[] = [];
  for (const [index, content] of text.split("\n").entries()) {
    if (content.trim() === "") continue;
    const line = index + 1;
    const continued = /^[ \t]/.test(content) ? elements.at(-1) : undefined;
    const colon = content.indexOf(":");
    if (continued) continued.value += `${continued.value && " "}${content.trim()}`;
    else if (colon < 1)
      throw new MalformedError('the line is neither "Label: value" nor indented to continue one', { line }, path);
    else elements.push({ label: content.slice(0, colon).trim(), line, value: content.slice(colon + 1).trim() });
  }
  return elements;
}

function totalsOf(path: string, elements: readonly Element[]): Omit<Payload, "prefix"> {
  const [oxum, ...repeats] = elements.filter(({ label }) => label.toLowerCase() === "payload-oxum");
  if (!oxum) return {};
  const other = repeats.find(({ value }) => value !== oxum.value);
  if (other) throw new MalformedError(`Payload-Oxum has a different value on line ${oxum.line}`, other, path);
  const totals = OXUM.exec(oxum.value)?.groups;
  if (totals) return { bytes: Number(totals.bytes), files: Number(totals.files) };
  throw new MalformedError(`Payload-Oxum must be BYTES.FILES, such as 120.3, and is ${quoted(oxum.value)}`, oxum, path);
}
