import { detectEncoding } from "../table/encoding.ts";
import type { Cause } from "./cause.ts";

/** Sign-in pages carry their scripts and styles with them. */
const MAX_PAGE_BYTES = 2 * 2 ** 20;
const MAX_BODY_BYTES = 16 * 1024;
const START_CHARACTERS = 4096;

/** Names under which HTML can be the data itself. Many programs export "Excel" as HTML. */
const MAY_BE_HTML = /(\.([sx]?html?|xml|xls|doc|txt|md|php|aspx?)|(^|\/)[^./]*)$/i;
const HTML = /^(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body|title|h1)[\s>]/i;
const HEADING = /<(?:title|h1)[^<>]*>([^<]{0,200})/i;
const STATUS =
  "bad request|unauthori[sz]ed|forbidden|not found|access denied|too many requests|internal server error|bad gateway|service (temporarily )?unavailable|gateway time-?out";
const TROUBLE = new RegExp(`${STATUS}|^\\s*((http )?error|[45]\\d\\d)\\b|\\b(sign|log)[ -]?(in|on)\\b`, "i");
const PLAIN_STATUS = new RegExp(`^(http\\S* )?(error:? )?([45]\\d\\d\\W{1,3})?(page |file )?(${STATUS})\\W*$`, "i");
const XML_ERROR =
  /^(<\?xml[^>]*>\s*)?<(\w+:)?(errors?|errorresponse|(service)?exceptionreport)[\s>]|<(\w+:)?Body[^<>]*>\s*<(\w+:)?Fault[\s>]/i;

/** The members of the error bodies of RFC 9457, OAuth, AWS and the common web frameworks. */
const ERROR_MEMBER =
  /^(errors?|error(code|message|type|description|uri|summary)|fault|message|msg|details?|title|type|instance|code|status|statuscode|reason|timestamp|path|success|ok|data|(request|trace|correlation)id|documentationurl)$/;

/** Whether a server's refusal was saved in place of the file. */
export function errorPageIn(path: string, head: Buffer, size: number): Cause | undefined {
  if (size > MAX_PAGE_BYTES) return undefined;
  const { encoding } = detectEncoding(head);
  const text = new TextDecoder(encoding === "bytes" ? "utf-8" : encoding).decode(head).trim();
  const kind =
    pageKind(path, text.slice(0, START_CHARACTERS), text) ?? (size <= MAX_BODY_BYTES ? bodyKind(text) : undefined);
  return (
    kind && {
      diagnosis: "error-page",
      explanation: `It holds ${kind} in place of the data: a download failed, and the server's answer was saved.`,
      nextStep:
        "Ask the producer to check the download's address and credentials, to make it fail on an HTTP error (curl --fail), and to send the file again.",
    }
  );
}

function pageKind(path: string, start: string, text: string) {
  if (!HTML.test(start)) return undefined;
  if (TROUBLE.test(HEADING.exec(text)?.[1] ?? "")) return "an HTML error or sign-in page";
  return MAY_BE_HTML.test(path) ? undefined : "an HTML page";
}

function bodyKind(text: string) {
  if (XML_ERROR.test(text.slice(0, START_CHARACTERS))) return "an XML error message";
  if (PLAIN_STATUS.test(text)) return "an HTTP error message";
  return isJsonError(text) ? "a JSON error message" : undefined;
}

function isJsonError(text: string): boolean {
  const members = new Map(membersOf(text).map(([name, value]) => [name.toLowerCase().replace(/[-_]/g, ""), value]));
  if (![...members.keys()].every((name) => ERROR_MEMBER.test(name)) || members.get("data")) return false;
  const isFilled = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return [...members].some(([name, value]) => {
    if (/^(error|fault)/.test(name)) return isFilled(value);
    if (/^(status|statuscode|code)$/.test(name))
      return /^([45]\d\d|error|fail)$/i.test(JSON.stringify(value).replaceAll('"', ""));
    return typeof value === "string" && (TROUBLE.test(value) || /authenticat|credential|token|throttl/i.test(value));
  });
}

function membersOf(text: string): [string, unknown][] {
  if (!text.startsWith("{")) return [];
  try {
    return Object.entries(JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}
