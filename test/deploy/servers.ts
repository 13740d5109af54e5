import path from "node:path";
import type { Defer } from "../e2e/target.ts";
import { DUMMY_ACCOUNT, isolatedEnvironment, serve, tool, workFolder } from "./tools.ts";

/** Its functions trust the certificates in the file `trusted`. */
export async function startMoto(defer: Defer, trusted?: string) {
  const folder = await workFolder(defer);
  const launcher = path.join(import.meta.dirname, "moto", "launch.py");
  return serve(defer, tool("python"), ["-B", launcher, tool("node24"), folder], {
    env: isolatedEnvironment(folder, { NODE_EXTRA_CA_CERTS: trusted }),
    announcement: /^moto listens at (\S+)\n/m,
  });
}

export async function startMinio(defer: Defer) {
  const folder = await workFolder(defer);
  return serve(defer, tool("minio"), ["server", "--address", "127.0.0.1:0", path.join(folder, "data")], {
    env: isolatedEnvironment(folder, {
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_ROOT_USER: DUMMY_ACCOUNT.credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: DUMMY_ACCOUNT.credentials.secretAccessKey,
    }),
    announcement: /API: (http:\/\/127\.0\.0\.1:\d+)\s/,
  });
}
