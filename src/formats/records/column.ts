const PAGE = 2 ** 16;
/** A set can have thousands of small shards, so the first page grows. */
const FIRST_ROOM = 2 ** 8;

/** A growing list of numbers in typed pages: tens of millions fit, and no full page is ever copied. */
export class Column<Page extends Float64Array | Float32Array | Uint32Array> {
  length = 0;
  readonly #pages: Page[] = [];
  readonly #Page: new (length: number) => Page;

  constructor(Page: new (length: number) => Page) {
    this.#Page = Page;
  }

  push(value: number): void {
    const offset = this.length & (PAGE - 1);
    this.#lastPage(offset + 1)[offset] = value;
    this.length++;
  }

  append(values: Page): void {
    for (let from = 0; from < values.length;) {
      const offset = this.length & (PAGE - 1);
      const piece = values.subarray(from, from + PAGE - offset);
      this.#lastPage(offset + piece.length).set(piece, offset);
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

  #lastPage(room: number): Page {
    const number = this.length >>> 16;
    if (number === this.#pages.length) this.#pages.push(new this.#Page(number > 0 ? PAGE : FIRST_ROOM));
    const page = this.#pages[number];
    if (room <= page.length) return page;
    const larger = new this.#Page(Math.min(PAGE, 2 * room));
    larger.set(page);
    return (this.#pages[number] = larger);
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
