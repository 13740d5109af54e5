/** Runs tasks of the same name one after another. */
export class Locks {
  readonly #lastByName = new Map<string, Promise<unknown>>();

  async hold<T>(name: string, task: () => Promise<T>): Promise<T> {
    const run = (this.#lastByName.get(name) ?? Promise.resolve()).then(task, task);
    this.#lastByName.set(name, run);
    try {
      return await run;
    } finally {
      if (this.#lastByName.get(name) === run) this.#lastByName.delete(name);
    }
  }
}
