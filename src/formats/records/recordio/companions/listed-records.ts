import type { Job } from '../../../../core/io/job';
import type { NameList } from './name-list';

/** Which line of an `.lst` each record has, in 4 bytes a record. */
export class ListedRecords {
  readonly #list: NameList;
  /** Rows of the list's table plus one, or 0 for none. */
  readonly #entries: Uint32Array;

  constructor(list: NameList, count: number, idOf: (record: number) => number | undefined) {
    this.#list = list;
    this.#entries = new Uint32Array(count).map((_, record) => {
      const id = idOf(record);
      return id === undefined ? 0 : (list.find(id) ?? -1) + 1;
    });
  }

  /** NaN for a record that has none. */
  firstLabel(record: number): number {
    const [{ table }, entry] = [this.#list, this.#entries[record] - 1];
    return entry >= 0 && table.counts.at(entry) > 0 ? table.firstLabel(entry) : NaN;
  }

  /** In the list's order, so that it is read once however the records were shuffled. */
  async visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void> {
    // Records can share a line, so each line has a chain of record numbers plus one.
    const first = new Uint32Array(this.#list.table.ids.length + 1);
    const next = this.#entries.map((entry, record) => {
      const earlier = first[entry];
      first[entry] = record + 1;
      return earlier;
    });
    let entry = 1;
    for await (const lines of this.#list.lines(job)) {
      for (const { path } of lines) {
        for (let link = first[entry++]; link > 0 && path; link = next[link - 1]) visit(link - 1, path);
      }
    }
  }
}
