// The endpoint in a process of its own, for tests that kill it. Takes its options as JSON, and prints its URL.
import { startS3Endpoint } from "../../local/s3/server.ts";

const { url } = await startS3Endpoint({ ...JSON.parse(process.argv[2] ?? ""), port: 0, onEvent() {} });
console.log(url);
