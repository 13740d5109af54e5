import type { TableFormat } from "./counting.ts";

const SIGNATURES: readonly (readonly [string, string])[] = [
  ["\x1f\x8b", "gzip data"],
  ["\x28\xb5\x2f\xfd", "zstd data"],
  ["\xfd7zXZ", "xz data"],
  ["PK\x03\x04", "a zip archive or a workbook"],
  ["\xd0\xcf\x11\xe0", "an old Office document"],
  ["PAR1\x15", "Parquet"],
  ["Obj\x01", "Avro"],
  ["%PDF-", "a PDF document"],
  ["-----BEGIN PGP MESSAGE", "encrypted"],
];

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text does not have.
const CONTROL_BYTES = /[\x00-\x08\x0e-\x19]/g;
/** Compressed and encrypted data has four times this share. A stray byte in a large table stays below it. */
const MAX_CONTROL_SHARE = 0.02;

/** What a file is, if its head (one character a byte) shows that it is not text. */
export function binaryKindOf(head: string, delimiter: string | undefined): string | undefined {
  const known = SIGNATURES.find(([signature]) => head.startsWith(signature));
  if (known) return known[1];
  if (/^BZh\d1AY&SY/.test(head)) return "bzip2 data";
  if (head.startsWith("ustar", 257) && head.includes("\0")) return "a tar archive";
  const controls = head.match(CONTROL_BYTES)?.filter((byte) => byte !== delimiter).length ?? 0;
  return controls > head.length * MAX_CONTROL_SHARE ? "binary data (it has NUL or other control bytes)" : undefined;
}

type TextKind = "delimited" | "json-lines" | "one JSON document" | "XML or HTML";

export function textKindOf(head: string, format: TableFormat): TextKind {
  if (format !== "jsonl" && format !== "unnamed") return "delimited";
  const text = head.trimStart();
  const firstLine = (text.split(/[\r\n]/, 1)[0] ?? "").trimEnd();
  if (/^<[?!a-z]/i.test(text)) return "XML or HTML";
  if (format === "jsonl")
    return /^([[{]|\[\s*\{|[[{].{0,4096},)$/s.test(firstLine) ? "one JSON document" : "json-lines";
  // DynamoDB exports Ion as one item a line.
  if (text.startsWith("$ion_1_0 {")) return "json-lines";
  if (/^\[\s*[[\]{"\d-]/.test(text)) return "one JSON document";
  if (!/^\{\s*["}]/.test(text)) return "delimited";
  return firstLine.endsWith("}") ? "json-lines" : "one JSON document";
}
