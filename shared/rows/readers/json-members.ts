import { SPACE, TAB } from "../../table/ascii.ts";

const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const LOWER_E = 0x65;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const LOWER_CASE_BIT = 0x20;
const END = -1;
const WORDS = (["true", "false", "null"] as const).map((kind) => ({ kind, spelling: Buffer.from(kind) }));

/** `verbatim` is a value whose bytes are its text: an integer, a string with no escape, an object or an array. */
export type ValueKind = "verbatim" | "escaped" | "decimal" | "true" | "false" | "null";

/** Ranges of a line's bytes, with no quotes around a string. */
export interface Member {
  keyStart: number;
  keyEnd: number;
  kind: ValueKind;
  start: number;
  end: number;
}

/** Finds the members of a JSON object without decoding them, so that numbers keep every digit. */
export class MemberScanner {
  /** Only the first `count` belong to the latest line. */
  readonly members: Member[] = [];
  count = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private at = 0;
  private end = 0;

  /** False unless the range is exactly one valid object. It gives up after one member more than `maxMembers`. */
  scan(bytes: Buffer, start: number, end: number, maxMembers: number): boolean {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
    this.count = 0;
    if (!this.takeMark(OPEN_BRACE)) return false;
    if (!this.takeMark(CLOSE_BRACE)) {
      do {
        if (!this.member() || this.count > maxMembers) return false;
      } while (this.takeMark(COMMA));
      if (!this.takeMark(CLOSE_BRACE)) return false;
    }
    this.skipSpace();
    return this.at === end;
  }

  private member(): boolean {
    const member = this.members[this.count] ?? { keyStart: 0, keyEnd: 0, kind: "null", start: 0, end: 0 };
    this.members[this.count++] = member;
    if (!this.takeMark(QUOTE)) return false;
    member.keyStart = this.at;
    if (!this.string()) return false;
    member.keyEnd = this.at - 1;
    if (!this.takeMark(COLON)) return false;

    const isString = this.takeMark(QUOTE);
    member.start = this.at;
    const kind = isString ? this.string() : this.unquoted();
    if (!kind) return false;
    member.kind = kind;
    member.end = isString ? this.at - 1 : this.at;
    return true;
  }

  /** From after the opening quote to after the closing one. */
  private string(): ValueKind | undefined {
    const { bytes, end, at: start } = this;
    let isEscaped = false;
    for (let at = start; at < end; at++) {
      const byte = bytes[at] ?? END;
      if (byte === QUOTE) {
        this.at = at + 1;
        if (!isEscaped) return "verbatim";
        return isJson(bytes.toString("utf8", start - 1, at + 1)) ? "escaped" : undefined;
      }
      if (byte < SPACE) return undefined;
      if (byte === BACKSLASH) {
        isEscaped = true;
        at++;
      }
    }
    return undefined;
  }

  private unquoted(): ValueKind | undefined {
    const first = this.peek();
    if (first === OPEN_BRACE || first === OPEN_BRACKET) return this.nested();
    if (first <= NINE) return this.number();
    const word = WORDS.find(({ spelling }) => spelling[0] === first);
    return word?.spelling.every((byte) => this.take(byte)) ? word.kind : undefined;
  }

  private number(): ValueKind | undefined {
    this.take(MINUS);
    if (!this.take(ZERO) && !this.digits()) return undefined;
    const hasPoint = this.take(POINT);
    if (hasPoint && !this.digits()) return undefined;
    if ((this.peek() | LOWER_CASE_BIT) === LOWER_E) {
      this.at++;
      if (!this.take(MINUS)) this.take(PLUS);
      if (!this.digits()) return undefined;
    }
    return hasPoint ? "decimal" : "verbatim";
  }

  private nested(): ValueKind | undefined {
    const start = this.at;
    let depth = 0;
    do {
      const byte = this.peek();
      this.at++;
      if (byte === END || (byte === QUOTE && !this.string())) return undefined;
      if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
      if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    } while (depth > 0);
    return isJson(this.bytes.toString("utf8", start, this.at)) ? "verbatim" : undefined;
  }

  private digits(): boolean {
    const start = this.at;
    for (let byte = this.peek(); byte >= ZERO && byte <= NINE; byte = this.peek()) this.at++;
    return this.at > start;
  }

  private peek(): number {
    return this.at < this.end ? (this.bytes[this.at] ?? END) : END;
  }

  private take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  private takeMark(mark: number): boolean {
    this.skipSpace();
    return this.take(mark);
  }

  private skipSpace(): void {
    for (let byte = this.peek(); byte === SPACE || byte === TAB; byte = this.peek()) this.at++;
  }
}

/** The text of a string that a scan has accepted. */
export function stringAt(bytes: Buffer, start: number, end: number): string {
  return String(JSON.parse(bytes.toString("utf8", start - 1, end + 1)));
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
