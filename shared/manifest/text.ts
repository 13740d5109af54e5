import { isUtf8 } from "node:buffer";
import { detectEncoding } from "../table/encoding.ts";

/** Bytes 0x80 to 0x9F. Some releases of Node's TextDecoder read Windows-1252 as Latin-1, which differs only here. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** Reads UTF-8, UTF-16 or else Windows-1252. The text has no byte order mark, and its lines end in LF. */
export function decodeText(content: Buffer): string {
  const text = decode(content);
  // Where NUL ends each record, as with `sha256sum -z`, a line break is part of a name.
  return text.endsWith("\0") ? text : text.replace(/\r\n?/g, "\n");
}

function decode(content: Buffer): string {
  const { encoding, markBytes } = detectEncoding(content);
  const bytes = content.subarray(markBytes);
  if (encoding !== "bytes") return new TextDecoder(encoding).decode(bytes);
  if (markBytes > 0 || isUtf8(bytes)) return bytes.toString("utf8");
  return bytes.toString("latin1").replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

/** A user's text as a message shows it: in quotes, with control characters escaped, and of bounded length. */
export function quoted(text: string): string {
  const MAX_CHARACTERS = 120;
  return JSON.stringify(text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text);
}
