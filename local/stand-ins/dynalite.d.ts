declare module "dynalite" {
  import type { Server } from "node:http";

  export default function dynalite(options: { path?: string; createTableMs?: number }): Server;
}

declare module "dynalite/db/index.js" {
  const store: {
    getIndexActions(
      indexes: readonly object[],
      before: null,
      item: unknown,
      table: object,
    ): { puts: { index: string; key: string; item: unknown }[] };
  };
  export default store;
}
