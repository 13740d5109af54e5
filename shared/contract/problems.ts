import type { z } from "zod";
import type { DocumentPath } from "../manifest/document.ts";

export interface Problem {
  readonly path: DocumentPath;
  readonly cause: string;
}

/** Each cause starts with the keys that lead to it, or with `whole` where there are none. */
export function problemsIn({ issues }: z.ZodError, whole: string): Problem[] {
  function describe(issue: z.core.$ZodIssue, above: DocumentPath): Problem[] {
    const path = [...above, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const causes = issue.message.split("\n");
      return issue.keys.map((key, index) => ({ path: [...path, key], cause: causes[index] ?? issue.message }));
    }
    // Of the forms that a value may take, the one that it has the shape of knows best what is wrong.
    const meant = issue.code === "invalid_union" ? issue.errors.find((form) => !form.some(isOtherShape)) : undefined;
    if (meant) return meant.flatMap((inner) => describe(inner, path));
    const subject = path.filter((step) => typeof step === "string").join(".") || whole;
    return [{ path, cause: `${subject} ${issue.message}` }];
  }
  return issues.flatMap((issue) => describe(issue, []));
}

function isOtherShape({ code, path }: z.core.$ZodIssue): boolean {
  return path.length === 0 && (code === "invalid_type" || code === "invalid_value");
}
