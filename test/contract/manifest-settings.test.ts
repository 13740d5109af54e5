import { describe, expect, it } from "vitest";
import { readContract } from "../../shared/contract/read-contract.ts";

const read = (text) => readContract({ name: "lab.yaml", text: `source: lab\n${text}` }, { allowLoopback: false });

describe("what a contract says of manifests", () => {
  it("is read into the values that the engine uses", () => {
    expect(read('ignore: "*.log"\nmanifest: { files: [a], algorithm: SHA-256, partSize: 1KiB }')).toMatchObject({
      contract: {
        ignore: ["*.log"],
        manifest: { files: ["a"], algorithm: "sha256", partSize: 1024 },
        delivery: { quietMs: 10_000 },
      },
    });
  });

  it.each([
    ["manifest: { algorithm: sha999 }", "known algorithm"],
    ["manifest: { marker: _SUCCESS }", 'needs "from: objects"'],
    ["manifest: { from: objects, files: a }", "cannot go with"],
    ["manifest: { columns: { pth: a } }", 'did you mean "path"'],
    ['ignore: ["!a"]', "no leading"],
  ])("is refused with its line: %s", (text, cause) => {
    expect(read(text)).toEqual({ problems: [expect.stringMatching(`^lab.yaml:2:.*${cause}`)] });
  });
});
