import { detectEncoding } from "../table/encoding.ts";

/** Undoes one change, a chunk at a time. It is called once more, with `isLast`, when the file has ended. */
export type Step = (chunk: Buffer, isLast: boolean) => Buffer;

export interface Rewrite {
  /** Goes on from "the bytes match once". */
  readonly once: string;
  start(): Step;
}

export interface LineRewrite extends Rewrite {
  /** How many bytes it adds for each line end; negative if it takes some away. */
  readonly growth: number;
}

const UTF8_MARK = Buffer.from("\ufeff");
const UTF16_MARK = Buffer.from("\ufeff", "utf16le");

export const LINE_REWRITES: readonly LineRewrite[] = [
  { once: "CRLF is turned into LF", growth: -1, start: () => onText((text) => text.replaceAll("\r\n", "\n")) },
  { once: "LF is turned into CRLF", growth: 1, start: () => onText((text) => text.replace(/\r?\n/g, "\r\n")) },
];

/** Changes that a size says nothing about, or too little. */
export const SUBTLE_LINE_REWRITES: readonly Rewrite[] = [
  { once: "CR is turned into LF", start: () => onText((text) => text.replace(/\r\n?/g, "\n")) },
  { once: "the last line end is taken off", start: withoutLastLineEnd },
];

/** What may have been done to the way that a text is saved. Line ends are rewritten between the two steps. */
export interface MarkRewrite {
  readonly once: string;
  /** Whether the file shows the change itself, so that a size that fits is evidence enough. */
  readonly isVisible: boolean;
  readonly changesEncoding?: true;
  before?(): Step;
  after?(): Step;
}

export function markRewritesFor(head: Buffer): MarkRewrite[] {
  const { encoding, markBytes } = detectEncoding(head);
  const removed = { once: "the byte order mark is taken off", isVisible: true, before: () => without(markBytes) };
  const added = (mark: Buffer) => ({
    once: "a byte order mark is put in front",
    isVisible: false,
    after: () => withFirst(mark),
  });
  if (encoding === "bytes") {
    const toUtf16: MarkRewrite = {
      once: "the text is saved as UTF-16 with a byte order mark",
      isVisible: false,
      changesEncoding: true,
      after: () => inTurn([decoding("utf-8", "utf16le"), withFirst(UTF16_MARK)]),
    };
    return [markBytes > 0 ? removed : added(UTF8_MARK), toUtf16];
  }
  const toUtf8: MarkRewrite = {
    once: "UTF-16 is turned into UTF-8",
    changesEncoding: true,
    isVisible: true,
    before: () => decoding(encoding, "utf8"),
  };
  return [
    markBytes > 0 ? removed : added(encoding === "utf-16le" ? UTF16_MARK : Buffer.from(UTF16_MARK).swap16()),
    toUtf8,
    { ...toUtf8, once: `${toUtf8.once} with a byte order mark`, after: () => withFirst(UTF8_MARK) },
  ];
}

export function inTurn(steps: readonly (Step | undefined)[]): Step {
  return (chunk, isLast) => steps.reduce((bytes, step) => step?.(bytes, isLast) ?? bytes, chunk);
}

/** One character a byte, with a CR at a chunk's end held back until the byte after it is known. */
function onText(rewrite: (text: string) => string): Step {
  let held = "";
  return (chunk, isLast) => {
    const text = held + chunk.toString("latin1");
    held = !isLast && text.endsWith("\r") ? "\r" : "";
    return Buffer.from(rewrite(text.slice(0, text.length - held.length)), "latin1");
  };
}

function withoutLastLineEnd(): Step {
  let held = Buffer.alloc(0);
  return (chunk, isLast) => {
    const bytes = Buffer.concat([held, chunk]);
    held = bytes.subarray(-2);
    const lineEnd = /\r?\n$/.exec(held.toString("latin1"))?.[0] ?? "";
    return bytes.subarray(0, bytes.length - (isLast ? lineEnd.length : held.length));
  };
}

function without(firstBytes: number): Step {
  let left = firstBytes;
  return (chunk) => {
    const rest = chunk.subarray(left);
    left -= chunk.length - rest.length;
    return rest;
  };
}

function withFirst(mark: Buffer): Step {
  const waiting = [mark];
  return (chunk) => (waiting.length > 0 ? Buffer.concat([...waiting.splice(0), chunk]) : chunk);
}

/** The decoder drops a byte order mark. */
function decoding(from: string, to: BufferEncoding): Step {
  const decoder = new TextDecoder(from);
  return (chunk, isLast) => Buffer.from(decoder.decode(chunk, { stream: !isLast }), to);
}
