/** Values that outlast a reload of the tab. Where a browser refuses to store them, they last until then. */
export class TabStore<Value> {
  readonly #known = new Map<string, Value | undefined>();

  constructor(private readonly name: string) {}

  get(key: string): Value | undefined {
    if (!this.#known.has(key)) {
      try {
        this.#known.set(key, JSON.parse(sessionStorage.getItem(this.#item(key)) ?? ""));
      } catch {
        this.#known.set(key, undefined);
      }
    }
    return this.#known.get(key);
  }

  set(key: string, value: Value | undefined): void {
    this.#known.set(key, value);
    try {
      // First, so that a full store does not keep the older value.
      sessionStorage.removeItem(this.#item(key));
      if (value !== undefined) sessionStorage.setItem(this.#item(key), JSON.stringify(value));
    } catch {
      // It is still in memory.
    }
  }

  #item(key: string): string {
    return `surfaced:${this.name}:${key}`;
  }
}
