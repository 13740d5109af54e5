import { MalformedError } from "../../document.ts";
import type { LoadedFile } from "../../reading.ts";
import { quoted } from "../../text.ts";

export const BAG_DECLARATION = "bagit.txt";

const VERSIONS = ["0.93", "0.94", "0.95", "0.96", "0.97", "1.0"];

/** What `bagit.txt` says. */
export interface Declaration {
  readonly version: string;
  /** Of every other tag file. */
  readonly encoding: string;
}

export function readDeclaration({ content }: LoadedFile): Declaration {
  if (/^(efbbbf|fffe|feff)/.test(content.toString("hex", 0, 3))) {
    throw new MalformedError("it starts with a byte order mark, which BagIt forbids here", { line: 1 });
  }
  const lines = content
    .toString()
    .trimEnd()
    .split(/\r\n?|\n/, 3);
  const valueOn = (line: number, label: string, example: string) => {
    const text = lines[line - 1]?.trimEnd() ?? "";
    if (text.startsWith(`${label}: `)) return text.slice(label.length + 1).trimStart();
    throw new MalformedError(
      `the line must be like "${label}: ${example}", and is ${text ? quoted(text) : "missing"}`,
      { line },
    );
  };

  const version = valueOn(1, "BagIt-Version", "1.0");
  if (!VERSIONS.includes(version)) {
    throw new MalformedError(`the version ${quoted(version)} is not one of ${VERSIONS.join(", ")}`, { line: 1 });
  }
  const encoding = valueOn(2, "Tag-File-Character-Encoding", "UTF-8");
  if (!isKnownEncoding(encoding))
    throw new MalformedError(`the encoding ${quoted(encoding)} is not known`, { line: 2 });
  if (lines.length > 2) throw new MalformedError("it must have only two lines", { line: 3 });
  return { version, encoding };
}

/** The text has no byte order mark, and its lines end in LF. */
export function decodeTagFile({ path, content }: LoadedFile, { encoding }: Declaration): string {
  // UTF-16 is big-endian unless a mark says otherwise; TextDecoder assumes the opposite, and ignores the mark.
  const isBigEndian = /^utf-16$/i.test(encoding) && content[0] !== 0xff && content[1] !== 0;
  const decode = (fatal: boolean) => {
    const decoder = new TextDecoder(isBigEndian ? "utf-16be" : encoding, { fatal });
    // Unless it streams, some releases of Node take a short cut that reads Windows-1252 as Latin-1.
    return (decoder.decode(content, { stream: true }) + decoder.decode()).replace(/\r\n?/g, "\n");
  };
  try {
    return decode(true);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const [sound = ""] = decode(false).split("\ufffd", 1);
    const line = sound.length - sound.replaceAll("\n", "").length + 1;
    throw new MalformedError(`it is not in ${encoding}, which ${BAG_DECLARATION} declares`, { line }, path);
  }
}

function isKnownEncoding(label: string): boolean {
  try {
    return new TextDecoder(label).encoding !== "";
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}
