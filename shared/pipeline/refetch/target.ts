import type { Source } from "../../contract/sources.ts";
import { isWorthRefetching } from "../../diagnosis/diagnose.ts";
import { type Finding, information } from "../../rules/finding.ts";
import { isListed, withoutSecrets } from "../../url/allowed.ts";
import type { Pin } from "../settle/pin.ts";

interface Delivery {
  readonly source: Source;
  readonly folder: string;
}

/** Where to fetch a file from; undefined if a re-fetch would not help, or is not allowed. */
export function refetchUrl(pin: Pin, delivery: Delivery): string | undefined {
  const url = statedUrl(pin, delivery);
  return url !== undefined && isListed(url, delivery.source.contract.refetch?.origins ?? []) ? url : undefined;
}

/** Tells people why a file that has an address was not fetched from it. */
export function originNotes(pin: Pin, delivery: Delivery): Finding[] {
  const url = statedUrl(pin, delivery);
  if (url === undefined || refetchUrl(pin, delivery)) return [];
  const file = pin.claim.path;
  return [
    information("origin-unlisted", {
      file,
      message: `${file} was not re-fetched: ${withoutSecrets(url).slice(0, 300)} is under none of the contract's origins.`,
      nextStep: "If that origin is to be trusted, add it to refetch.origins in the contract.",
    }),
  ];
}

function statedUrl({ key, claim, findings, afterVerdict }: Pin, { source, folder }: Delivery): string | undefined {
  const { refetch } = source.contract;
  if (!refetch || afterVerdict || !isWorthRefetching(findings)) return undefined;
  const encoded = (path: string) => path.split("/").map(encodeURIComponent).join("/");
  const parts = { path: key.slice(folder.length), folder: folder.slice(source.prefix.length) };
  return (
    claim.sourceUrl ??
    refetch.url?.replace(/\{(path|folder)\}/g, (_, name) => encoded(name === "path" ? parts.path : parts.folder))
  );
}
