import { randomBytes } from "node:crypto";
import { Receipt } from "../../events/documents.ts";
import { CANARY } from "../../shared/contract/sources.ts";
import { sha256Hex } from "../../shared/digest/fingerprint.ts";
import { receiptKey } from "../../shared/pipeline/places.ts";
import { CanaryProgress, DeliveryDetail, DeliveryHistory } from "../../shared/review/responses.ts";
import { ask } from "../review/ask.ts";
import type { OperatedGate } from "./operated-gate.ts";

const FILE = "canary.csv";

/** A delivery of one small file. Its folder decides its content, so any later run can mend it. */
export class Canary {
  readonly fileKey: string;
  readonly manifestKey: string;
  readonly content: string;
  readonly #gate: OperatedGate;

  static named(gate: OperatedGate, purpose: string): Canary {
    const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
    return new Canary(gate, `${CANARY.prefix}${time}-${randomBytes(4).toString("hex")}-${purpose}/`);
  }

  constructor(gate: OperatedGate, folder: string) {
    this.#gate = gate;
    this.fileKey = folder + FILE;
    this.manifestKey = `${folder}manifest.json`;
    this.content = `id,folder\n1,${folder}\n`;
  }

  /** Send it first: the gate asks S3 before it calls a file missing, so no backlog can then raise an alert. */
  sendManifest(): Promise<string> {
    const checksum = `sha256:${sha256Hex(this.content)}`;
    const files = [{ path: FILE, size: Buffer.byteLength(this.content), checksum, record_count: 1 }];
    return this.#upload(this.manifestKey, JSON.stringify({ files }));
  }

  /** Gives its version. */
  sendFile(content = this.content): Promise<string> {
    return this.#upload(this.fileKey, content);
  }

  fileProgress(): Promise<CanaryProgress> {
    return ask(this.#gate.review, CanaryProgress, "/health/canary", { key: this.fileKey });
  }

  manifestProgress(): Promise<CanaryProgress> {
    return ask(this.#gate.review, CanaryProgress, "/health/canary", { key: this.manifestKey });
  }

  /** The messages about it that the alerts and events queues have accepted. */
  async messages(): Promise<CanaryProgress["sent"]> {
    return (await this.manifestProgress()).sent;
  }

  history(): Promise<DeliveryHistory> {
    return ask(this.#gate.review, DeliveryHistory, "/history", { key: this.manifestKey });
  }

  revision(id: string): Promise<DeliveryDetail> {
    return ask(this.#gate.review, DeliveryDetail, `/deliveries/${id}`);
  }

  /** Reads the release as a consumer would, and throws unless it is what was sent. */
  async verifyRelease(): Promise<void> {
    const { store, buckets } = this.#gate;
    const bucket = buckets.verified;
    const document = await store.get({ bucket, key: receiptKey(this.manifestKey) });
    if (!document) throw new Error("The verified bucket has no receipt.");
    const { files } = Receipt.parse(JSON.parse(Buffer.from(document).toString()));
    const file = files.find(({ key }) => key === this.fileKey);
    if (file?.digests.sha256 !== sha256Hex(this.content)) throw new Error("The receipt does not name what was sent.");

    const chunks: Uint8Array[] = [];
    for await (const chunk of store.read({ bucket, key: file.key, version: file.version })) chunks.push(chunk);
    const plain = await store.get({ bucket, key: file.key });
    const expected = Buffer.from(this.content);
    if (!(expected.equals(Buffer.concat(chunks)) && plain && expected.equals(plain))) {
      throw new Error(`The bytes of ${file.key} in the verified bucket are not those that were sent.`);
    }
  }

  #upload(key: string, text: string): Promise<string> {
    const { store, buckets } = this.#gate;
    return store.put({ bucket: buckets.landing, key }, Buffer.from(text));
  }
}
