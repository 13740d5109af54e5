import type { Field } from "../table-spec.ts";
import { numberReader } from "./numbers.ts";
import { CLOCKS, DATES_BY_ORDER, formatReader, ISO, PLAIN_DATES, type TimeType } from "./times.ts";
import { type ReadValue, readText } from "./value.ts";

const MAX_HINTED_CHARACTERS = 200;
const NULL_WORDS = /^(n\/?a|null|none|nil|nan|\\N|-+|\.|\?)$/i;
const VALUE_CHECKS = ["type", "pattern", "enum", "range"];
const NUMBER_STYLES: readonly (readonly [string, Partial<Field>])[] = [
  ["a decimal comma", { decimalChar: "," }],
  ["a decimal point", { decimalChar: "." }],
  ["a thousands mark", { decimalChar: ".", groupChar: "," }],
  ["a thousands mark", { decimalChar: ",", groupChar: "." }],
  ["a thousands mark", { decimalChar: ".", groupChar: " " }],
  ["a decimal comma and a thousands mark", { decimalChar: ",", groupChar: " " }],
  ["a thousands mark", { decimalChar: ".", groupChar: "'" }],
];

/** Why a cell may have broken a check, and what a contract could state. It quotes nothing of the cell. */
export function hintFor(field: Field, check: string, text: string, passes: (text: string) => boolean) {
  // A cell that fails `required` is already read as missing, so its spelling is not at fault.
  if (check === "required" || text.length > MAX_HINTED_CHARACTERS || text === "") return undefined;
  if (text !== text.trim() && passes(text.trim())) {
    return "it has spaces around it: have them removed, or state dialect.skipInitialSpace for those after a delimiter";
  }
  if (/^\s+".*"$/.test(text)) return "a space stands before its quote: state dialect.skipInitialSpace";
  if (/^#(REF!|N\/A|VALUE!|DIV\/0!|NAME\?|NUM!|#+)$/.test(text)) return "it is a spreadsheet's error mark";
  if (/^\d(\.\d+)?E\+\d+$/.test(text) && check !== "range") return "a spreadsheet has rounded it to an exponent";
  if (/[ÃÂ][\u0080-¿]|â€|\ufffd/.test(text)) return "its letters look garbled: check the encoding, and state it";
  if (passes(text.normalize("NFC"))) return "its accents are stored apart from their letters: have it saved as NFC";
  if (passes(text.normalize("NFKC"))) return "it has full-width or other look-alike characters";
  if (/^(grand |sub)?(total|sum)s?:?$/i.test(text)) return "if it starts a row of totals, declare that as the trailer";
  if (VALUE_CHECKS.includes(check) && NULL_WORDS.test(text))
    return "if it stands for no value, list it in missingValues";
  if (check === "type") return typeHint(field, text);
  if (check === "range") return undefined;
  if (passes(text.toUpperCase()) || passes(text.toLowerCase()) || passes(capitalised(text))) {
    return "it differs only in letter case";
  }
  const lostZeros = /^\d+$/.test(text) && ["0", "00", "000"].some((zeros) => passes(zeros + text));
  return lostZeros ? "a spreadsheet may have dropped its leading zeros" : undefined;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
}

function typeHint(field: Field, text: string): string | undefined {
  const { type } = field;
  if (type === "boolean") return "state the file's spellings in trueValues and falseValues";
  if (type === "integer" || type === "number") return numberHint(field, text);
  return type === "date" || type === "time" || type === "datetime" ? timeHint(type, field.format, text) : undefined;
}

function numberHint({ name, type }: Field, text: string): string | undefined {
  const fits = (style: Partial<Field>) => readText(numberReader({ name, type, ...style }), text) !== undefined;
  const fitting = NUMBER_STYLES.filter(([, style]) => fits(style));
  const [first] = fitting;
  if (first) {
    const rival = first[1].groupChar
      ? undefined
      : fitting.find(([, { groupChar }]) => groupChar === first[1].decimalChar);
    const advice = (rival ? [first, rival] : [first]).map(([what, { decimalChar, groupChar }]) => {
      return `${what}: state decimalChar: "${decimalChar}"${groupChar ? ` and groupChar: "${groupChar}"` : ""}`;
    });
    return `it has ${advice.join("; or ")}`;
  }
  if (type === "integer" && /^[-+]?\d*[.,]\d+$/.test(text)) return "it has decimals: state type: number if it may";
  const isDecorated = NUMBER_STYLES.some(([, style]) => fits({ ...style, bareNumber: false }));
  return isDecorated ? "it has a currency, unit or other text around it: state bareNumber: false" : undefined;
}

const knownFormats = new Map<TimeType, { format: string; read: ReadValue }[]>();

function formatsOf(type: TimeType): { format: string; read: ReadValue }[] {
  const known = knownFormats.get(type);
  if (known) return known;
  const ordered = [...DATES_BY_ORDER.dmy, ...DATES_BY_ORDER.mdy];
  const dates = [...PLAIN_DATES, ...ordered, ...[...ordered, "%d-%b-%Y"].map((date) => date.replace("%Y", "%y"))];
  const stamps = dates.flatMap((date) => CLOCKS.flatMap((clock) => [`${date} ${clock}`, `${date}T${clock}`]));
  const formats = type === "time" ? CLOCKS : [...dates, ...stamps];
  const readers = formats.map((format) => ({ format, read: formatReader(type, format) }));
  knownFormats.set(type, readers);
  return readers;
}

function timeHint(type: TimeType, format: string | undefined, text: string): string | undefined {
  if (readText(ISO[type], text)) return "it is spelt as in ISO 8601: state format: default, or any";
  const fitting = formatsOf(type).filter(({ read }) => readText(read, text));
  if (fitting.length > 1 && format === "any" && fitting[0]?.format.includes("%Y")) {
    return "its day and month could be either way round: state dateOrder: dmy or mdy";
  }
  if (fitting.length > 0) {
    return `it is spelt another way: state format: ${fitting.map((known) => `"${known.format}"`).join(" or ")}`;
  }
  if (/^\d{5}([.,]\d+)?$/.test(text)) return "it looks like a spreadsheet's day number: have it saved as a date";
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return "the calendar has no such day";
  return /\d[-/.: ]\w/.test(text) ? "if it is spelt another way, state its format" : undefined;
}
