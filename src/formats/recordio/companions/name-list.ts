import { textPages } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Job } from '../../../core/io/job';
import { counted, grouped } from '../../../core/text/humanize';
import { warning, type Problem } from '../../../core/model/problem';
import { firstIndex } from '../../../core/search';
import { Column, ColumnLookup } from '../column';

/** Not one pattern, which would take quadratic time on a long run of spaces. */
function parseLine(line: string): { id: number; path: string } | undefined {
  const text = line.trim();
  const id = /^(\d{1,15}) *\t/.exec(text)?.[1];
  return id === undefined ? undefined : { id: Number(id), path: text.slice(text.lastIndexOf('\t') + 1) };
}

/** An `.lst` file: `id<TAB>label…<TAB>path` lines. Only the ids are held; a path is read again when it is wanted. */
export class NameList {
  readonly problems: Problem[] = [];
  readonly #source: ByteSource;
  readonly #ids = new Column(Float64Array);
  readonly #pages: { offset: number; firstEntry: number }[] = [];
  #lookup: ColumnLookup | undefined;
  #recent: { page: number; names: string[] } | undefined;

  private constructor(source: ByteSource) {
    this.#source = source;
  }

  static async read(source: ByteSource, job: Job): Promise<NameList> {
    const list = new NameList(source);
    let [lineNumber, badLines, firstBad] = [0, 0, 0];
    for await (const { offset, length, lines } of textPages(source)) {
      list.#pages.push({ offset, firstEntry: list.#ids.length });
      for (const line of lines) {
        lineNumber++;
        const entry = parseLine(line);
        if (entry) list.#ids.push(entry.id);
        else if (line.trim() !== '' && badLines++ === 0) firstBad = lineNumber;
      }
      await job.step(length);
    }
    if (badLines > 0) {
      const message = `${source.path} has ${counted(badLines, 'line')} other than an id, labels and a path with tabs between them, first at line ${grouped(firstBad)}. Those were left out.`;
      list.problems.push(warning('index-mismatch', message, { file: source.path }));
    }
    return list;
  }

  async nameOf(id: number): Promise<string | undefined> {
    const entry = (this.#lookup ??= new ColumnLookup(this.#ids)).find(id);
    if (entry === undefined) return undefined;
    const page = firstIndex(this.#pages.length, (number) => this.#pages[number].firstEntry > entry) - 1;
    return (await this.#namesOn(page))[entry - this.#pages[page].firstEntry];
  }

  async #namesOn(page: number): Promise<string[]> {
    if (this.#recent?.page === page) return this.#recent.names;
    for await (const { lines } of textPages(this.#source, this.#pages[page].offset)) {
      this.#recent = { page, names: lines.flatMap((line) => parseLine(line)?.path ?? []) };
      return this.#recent.names;
    }
    return [];
  }
}
