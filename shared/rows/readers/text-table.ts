import { binaryKindOf, textKindOf } from "../../table/content.ts";
import { narrow } from "../../table/encoding.ts";
import { HEAD_BYTES } from "../../table/table-start.ts";
import { withoutControlLines } from "../controls/control-lines.ts";
import { chooseEncoding, createDelimitedReader } from "../delimited.ts";
import type { TableSpec } from "../table-spec.ts";
import { encodingNamed, Transcoder } from "../text/transcoder.ts";
import { createFixedWidthReader } from "./fixed-width.ts";
import { createJsonLinesReader } from "./json-lines.ts";
import type { TextReader } from "./lines.ts";
import { CONTROLS_NEED_LINES, hasControls, type TableCheck } from "./table-check.ts";

/** Reads unpacked bytes with the reader that the spec's format, or else the content, calls for. */
export function createTextTableReader(spec: TableSpec, check: TableCheck): TextReader {
  const head: Buffer[] = [];
  let headBytes = 0;
  let reader: TextReader | undefined;

  function begin(): void {
    const bytes = Buffer.concat(head.splice(0));
    const chosen = readerFor(bytes, spec, check);
    if (typeof chosen === "string") check.stop({ uncountable: chosen });
    else reader = chosen;
    reader?.update(bytes);
  }

  return {
    update(chunk) {
      if (check.hasStopped()) return;
      if (reader) return reader.update(chunk);
      const taken = Buffer.from(chunk.subarray(0, HEAD_BYTES - headBytes));
      head.push(taken);
      headBytes += taken.length;
      if (headBytes < HEAD_BYTES) return;
      begin();
      this.update(chunk.subarray(taken.length));
    },
    finish() {
      if (headBytes < HEAD_BYTES) begin();
      if (!check.hasStopped()) reader?.finish();
    },
  };
}

/** A string says why no reader will do. */
function readerFor(head: Buffer, spec: TableSpec, check: TableCheck): TextReader | string {
  const { format, dialect } = spec;
  const stated = spec.encoding === undefined ? undefined : encodingNamed(spec.encoding);
  if (spec.encoding !== undefined && !stated) return `its encoding, ${spec.encoding}, is not known`;
  const { encoding, units, markBytes } = chooseEncoding(head, stated);
  const text = Buffer.from(narrow({ encoding: units, heldByte: null }, head.subarray(markBytes))).toString("latin1");
  const binaryKind = binaryKindOf(text, dialect?.delimiter);
  if (binaryKind) return `it is ${binaryKind}, not a text table`;
  if (format === "parquet") return "it is named or declared as Parquet, and is something else";

  const inUtf8 = (reader: TextReader) => transcoded(encoding, markBytes, reader);
  if (format === "fixed") return inUtf8(framed(spec, check, createFixedWidthReader(spec, check.sink)));
  const kind = format === "unnamed" && dialect ? "delimited" : textKindOf(text, format);
  if (kind === "json-lines") {
    return hasControls(spec) ? CONTROLS_NEED_LINES : inUtf8(createJsonLinesReader(spec, check.sink));
  }
  if (kind !== "delimited") return `it is ${kind}, not a record on each line`;
  if (!hasControls(spec)) return createDelimitedReader(spec, check.sink);
  return inUtf8(framed(spec, check, createDelimitedReader({ ...spec, encoding: "utf-8" }, check.sink)));
}

function framed(spec: TableSpec, { controlLines, sink }: TableCheck, reader: TextReader): TextReader {
  return hasControls(spec) ? withoutControlLines(spec, controlLines, reader, sink.unreadable) : reader;
}

/** The first chunk must hold all of the byte order mark. */
function transcoded(encoding: string | undefined, markBytes: number, reader: TextReader): TextReader {
  const transcoder = new Transcoder(encoding, (utf8) => reader.update(utf8));
  let start = markBytes;
  return {
    update(chunk) {
      transcoder.update(chunk.subarray(start));
      start = 0;
    },
    finish() {
      transcoder.finish();
      reader.finish();
    },
  };
}
