import { Document, Scalar, visit } from "yaml";

/** Anything else goes in double quotes, the one style in which an invisible character can be spelt as an escape. */
const PLAIN = /^[ -~]*$/;

function documentOf(value: unknown): Document {
  // Other tools still read YAML 1.1, where a bare `no` or 2026-03-01 is not text.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !PLAIN.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document;
}

const STYLE = { lineWidth: 0, doubleQuotedAsJSON: true } as const;

export function yamlText(value: unknown): string {
  return documentOf(value).toString(STYLE);
}

export function yamlLine(value: unknown): string {
  return documentOf(value)
    .toString({ ...STYLE, collectionStyle: "flow", blockQuote: false })
    .trimEnd();
}
