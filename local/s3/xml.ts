import { XMLParser } from "fast-xml-parser";
import type { z } from "zod";
import type { Reply } from "./request.ts";
import { S3Error } from "./s3-error.ts";

type Content = string | number | boolean | undefined | Elements | readonly Content[];

/** A list repeats its element, and undefined leaves it out. */
export interface Elements {
  readonly [name: string]: Content;
}

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const parser = new XMLParser({
  // A key may look like a number, and may begin or end with white space.
  parseTagValue: false,
  trimValues: false,
  // Only XML's own references are resolved, never entities that a document declares.
  processEntities: false,
  tagValueProcessor: (_name, text) => resolveReferences(text),
  isArray: (name) => name === "Object" || name === "Part",
});

export function parseXml<T>(text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(parser.parse(text, true));
  } catch {
    throw new S3Error("MalformedXML", "The body is not the XML that this call takes.");
  }
}

/** Several `contents` follow one another, for elements of different names that must keep their order. */
export function xmlReply(root: string, ...contents: (Elements | string)[]): Reply {
  const namespace = root === "Error" ? "" : ' xmlns="http://s3.amazonaws.com/doc/2006-03-01/"';
  return {
    headers: { "content-type": "application/xml" },
    body: `<?xml version="1.0" encoding="UTF-8"?>\n<${root}${namespace}>${contents.map(render).join("")}</${root}>`,
  };
}

function render(content: NonNullable<Content>): string {
  if (typeof content !== "object") {
    return String(content).replace(/[&<>\p{Cc}]/gu, (character) => `&#x${character.charCodeAt(0).toString(16)};`);
  }
  return Object.entries(content)
    .flatMap(([name, value]) =>
      [value].flat().map((item) => (item === undefined ? "" : `<${name}>${render(item)}</${name}>`)),
    )
    .join("");
}

function resolveReferences(text: string): string {
  return text.replace(
    /&(amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);/g,
    (_reference, name: string) => ENTITIES[name] ?? String.fromCodePoint(Number(`0${name.slice(1)}`)),
  );
}
