import { MalformedError } from "../document.ts";
import type { Entry } from "../format.ts";

/** Room for a digest and the longest path with every byte escaped. It also bounds the work of any pattern. */
const MAX_LINE_CHARACTERS = 4096;

export interface Line {
  readonly line: number;
  /** With no indentation. */
  readonly content: string;
}

/** The lines that are neither blank nor start with one of the comment marks. */
export function* linesOf(text: string, commentMarks = "#", ending = "\n"): Generator<Line> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const lineEnd = text.indexOf(ending, start);
    const end = lineEnd === -1 ? text.length : lineEnd;
    const content = text.slice(start, end).trimStart();
    start = end + 1;
    // Control-Z ends the files of some Windows programs.
    if (content !== "" && content !== "\x1a" && !commentMarks.includes(content.charAt(0))) yield { line, content };
  }
}

/** As `linesOf`, for a reader: it stops at a line that is too long for any list. */
export function* boundedLinesOf(text: string, commentMarks?: string, ending?: string): Generator<Line> {
  for (const each of linesOf(text, commentMarks, ending)) {
    if (each.content.length > MAX_LINE_CHARACTERS) {
      throw new MalformedError("the line is too long to be a digest and a file name", { line: each.line });
    }
    yield each;
  }
}

/** The first lines, cut to a safe length: enough to tell a format by. */
export function openingOf(text: string, count: number, commentMarks?: string): string[] {
  const opening: string[] = [];
  for (const { content } of linesOf(text, commentMarks)) {
    if (opening.push(content.slice(0, MAX_LINE_CHARACTERS)) === count) break;
  }
  return opening;
}

export function problem(line: number, cause: string): Entry {
  return { kind: "problem", line, cause };
}

export function remark(line: number, cause: string, nextStep = "Nothing needs to be done."): Entry {
  return { kind: "remark", line, cause, nextStep };
}
