const PAGE = 2 ** 16;

/** A growing list of numbers in typed pages: tens of millions fit, and none is ever copied. */
export class Column<Page extends Float64Array | Float32Array | Uint32Array> {
  length = 0;
  readonly #pages: Page[] = [];
  readonly #Page: new (length: number) => Page;

  constructor(Page: new (length: number) => Page) {
    this.#Page = Page;
  }

  push(value: number): void {
    const page = this.length >>> 16;
    if (page === this.#pages.length) this.#pages.push(new this.#Page(PAGE));
    this.#pages[page][this.length++ & (PAGE - 1)] = value;
  }

  append(values: Page): void {
    for (let from = 0; from < values.length;) {
      const offset = this.length & (PAGE - 1);
      if (offset === 0) this.#pages.push(new this.#Page(PAGE));
      const piece = values.subarray(from, from + PAGE - offset);
      this.#pages[this.length >>> 16].set(piece, offset);
      from += piece.length;
      this.length += piece.length;
    }
  }

  at(index: number): number {
    return this.#pages[index >>> 16][index & (PAGE - 1)];
  }

  pages(): Page[] {
    return this.#pages.map((page, number) => page.subarray(0, this.length - number * PAGE) as Page);
  }
}

/** Finds a value's first position in a column. A `Map` would need five times the memory, and stops at 16 million. */
export class ColumnLookup {
  readonly #column: Column<Float64Array>;
  /** An open-addressed hash table of positions plus one. */
  readonly #slots: Uint32Array;

  constructor(column: Column<Float64Array>) {
    this.#column = column;
    this.#slots = new Uint32Array(Math.ceil(column.length * 1.5) + 1);
    for (let index = 0; index < column.length; index++) {
      const slot = this.#slotFor(column.at(index));
      this.#slots[slot] ||= index + 1;
    }
  }

  find(value: number): number | undefined {
    const entry = this.#slots[this.#slotFor(value)];
    return entry === 0 ? undefined : entry - 1;
  }

  #slotFor(value: number): number {
    const slots = this.#slots;
    let slot = (Math.imul(value ^ Math.imul(value / 2 ** 32, 0x85ebca6b), 0x9e3779b1) >>> 0) % slots.length;
    while (slots[slot] !== 0 && this.#column.at(slots[slot] - 1) !== value) slot = (slot + 1) % slots.length;
    return slot;
  }
}
