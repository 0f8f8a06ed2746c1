import { textPages } from '../../../../codecs/text/text-file';
import type { ByteSource } from '../../../../core/io/byte-source';
import type { Job } from '../../../../core/io/job';
import { counted, grouped } from '../../../../core/text/humanize';
import { warning, type Problem } from '../../../../core/model/problem';
import { firstIndex } from '../../../../core/search';
import { Column, ColumnLookup } from '../../column';

/** Of a trimmed line. A pattern for the whole line would take quadratic time on a long run of spaces. */
const OFFSET = /\s(\d{1,15})$/;
const PLAIN_NUMBER = /^(0|[1-9]\d{0,14})$/;

/** An `.idx` file: a `key<TAB>offset` line for each record. Its entries are numbered by ascending offset. */
export class KeyIndex {
  readonly problems: Problem[] = [];
  /** Greater than every number that is a key. */
  nextKey = 0;
  #offsets = new Column(Float64Array);
  /** Keys are nearly always numbers. Any other is stored as -1 less its place in `#words`. */
  #keys = new Column(Float64Array);
  readonly #words: string[] = [];
  #lookup: ColumnLookup | undefined;

  static async read(source: ByteSource, job: Job): Promise<KeyIndex> {
    const index = new KeyIndex();
    let [lineNumber, badLines, firstBad] = [0, 0, 0];
    for await (const page of textPages(source)) {
      for (const line of page.lines) {
        lineNumber++;
        const match = OFFSET.exec(line.trim());
        if (match) index.#add(match.input.slice(0, match.index).trimEnd(), Number(match[1]));
        else if (line.trim() !== '' && badLines++ === 0) firstBad = lineNumber;
      }
      await job.step(page.length);
    }
    if (badLines > 0) {
      const message = `${source.path} has ${counted(badLines, 'line')} other than a key, a tab and an offset, first at line ${grouped(firstBad)}. Those were left out.`;
      index.problems.push(warning('index-mismatch', message, { file: source.path }));
    }
    index.#sort();
    return index;
  }

  get length(): number {
    return this.#offsets.length;
  }

  get hasWords(): boolean {
    return this.#words.length > 0;
  }

  offset(entry: number): number {
    return this.#offsets.at(entry);
  }

  /** The first entry at or after an offset. */
  entryFrom(offset: number): number {
    return firstIndex(this.length, (entry) => this.#offsets.at(entry) >= offset);
  }

  keyAt(offset: number): string | undefined {
    const entry = this.entryFrom(offset);
    if (entry === this.length || this.offset(entry) !== offset) return undefined;
    const key = this.#keys.at(entry);
    return key < 0 ? this.#words[-1 - key] : String(key);
  }

  offsetOf(key: string): number | undefined {
    if (!PLAIN_NUMBER.test(key) && !this.#words.includes(key)) return undefined;
    this.#lookup ??= new ColumnLookup(this.#keys);
    const entry = this.#lookup.find(PLAIN_NUMBER.test(key) ? Number(key) : -1 - this.#words.indexOf(key));
    return entry === undefined ? undefined : this.offset(entry);
  }

  #add(key: string, offset: number): void {
    this.#keys.push(PLAIN_NUMBER.test(key) ? Number(key) : -this.#words.push(key));
    this.#offsets.push(offset);
    this.nextKey = Math.max(this.nextKey, this.#keys.at(this.length - 1) + 1);
  }

  #sort(): void {
    const [offsets, keys] = [this.#offsets, this.#keys];
    let ascending = true;
    for (let entry = 1; entry < offsets.length && ascending; entry++)
      ascending = offsets.at(entry - 1) <= offsets.at(entry);
    if (ascending) return;
    const order = new Uint32Array(offsets.length)
      .map((_, entry) => entry)
      .sort((a, b) => offsets.at(a) - offsets.at(b));
    [this.#offsets, this.#keys] = [new Column(Float64Array), new Column(Float64Array)];
    for (const entry of order) {
      this.#offsets.push(offsets.at(entry));
      this.#keys.push(keys.at(entry));
    }
  }
}
