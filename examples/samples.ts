import { createHash } from "node:crypto";

export interface Sample {
  readonly story: string;
  /** Under drop/. */
  readonly folder: string;
  readonly manifest: string;
  readonly files: Readonly<Record<string, string>>;
  readonly ending: "released" | "quarantined";
}

const ORDERS = 'order_id,item,quantity\n1001,"Gloves, nitrile",40\n1002,Swabs,250\n1003,Sample tubes,600\n';
const PAYMENTS = "payment_id,amount\nP-1,120.00\nP-2,75.50\nP-3,310.25\nP-4,18.00\n";

/** What the lab's server holds. */
export const RESULTS = "result_id,test,value\n1,glucose,5.4\n2,sodium,139\n3,potassium,4.1\n";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

function manifestOf(path: string, content: string): string {
  const records = content.trimEnd().split("\n").length - 1;
  const claim = {
    path,
    size: Buffer.byteLength(content),
    checksum: `sha256:${sha256(content)}`,
    record_count: records,
  };
  return `${JSON.stringify({ files: [claim] }, null, 2)}\n`;
}

export function labContract(origin: string) {
  const text = `source: sample-lab\nrefetch:\n  origins: ["${origin}"]\n  url: "${origin}{path}"\n  backoff: 1s\n`;
  return { name: "sample-lab.yaml", text };
}

/** Each run has folders of its own, since a delivery that was released is not released again. */
export function samples(run: string): Sample[] {
  return [
    {
      story: "A good delivery: orders.csv, with its checksum in SHA256SUMS.",
      folder: `sample-shop/${run}`,
      manifest: "SHA256SUMS",
      files: { "orders.csv": ORDERS, SHA256SUMS: `${sha256(ORDERS)}  orders.csv\n` },
      ending: "released",
    },
    {
      story: "One digit of results.csv changed on the way. The lab's contract names a server to fetch it from again.",
      folder: `sample-lab/${run}`,
      manifest: "manifest.json",
      files: { "results.csv": RESULTS.replace("5.4", "8.4"), "manifest.json": manifestOf("results.csv", RESULTS) },
      ending: "released",
    },
    {
      story: "payments.csv lost its last row, and the bank has no server to ask.",
      folder: `sample-bank/${run}`,
      manifest: "manifest.json",
      files: {
        "payments.csv": PAYMENTS.replace("P-4,18.00\n", ""),
        "manifest.json": manifestOf("payments.csv", PAYMENTS),
      },
      ending: "quarantined",
    },
  ];
}
