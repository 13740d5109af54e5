import { tableContract } from "../ledger/table-contract.ts";
import { objectStoreContract } from "../storage/object-store-contract.ts";
import { MemoryStore } from "./memory-store.ts";
import { MemoryTable } from "./memory-table.ts";

objectStoreContract("the in-memory store", () => {
  const store = new MemoryStore(["bucket"]);
  return { store, bucket: "bucket", erase: async (object) => store.erase(object) };
});

tableContract("the in-memory table", () => new MemoryTable());
