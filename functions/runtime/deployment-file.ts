/** A `Deployment`. It lies beside each function's bundle: contracts would not fit in Lambda's 4 KB of environment. */
export const DEPLOYMENT_FILE = "deployment.json";
