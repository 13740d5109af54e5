/** The nearest thing to `text` that a source may be called. */
export function sourceNameFrom(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, "-");
  return (
    words
      .replace(/^[_.-]+/, "")
      .slice(0, 64)
      .replace(/-$/, "") || "source"
  );
}
