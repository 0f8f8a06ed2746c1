import { textPages } from '../../../../codecs/text/text-file';
import type { ByteSource } from '../../../../core/io/byte-source';
import type { Job } from '../../../../core/io/job';
import { warning, type Problem } from '../../../../core/model/problem';
import { firstIndex } from '../../../../core/search';
import { counted, grouped } from '../../../../core/text/humanize';
import { ColumnLookup } from '../../column';
import { LabelTable } from './label-table';
import { kindOfLine, parseLine, type ListKind, type ListLine } from './list-line';

const LAYOUTS = { im2rec: 'an id, labels and a path', insightface: 'a flag, a path and a label' };

/** An `.lst` file. Its paths and labels are not held, but read again when they are wanted. */
export class NameList {
  readonly problems: Problem[] = [];
  readonly table = new LabelTable();
  readonly file: string;
  /** That of the first line that has one. */
  kind: ListKind | undefined;
  hasPaths = false;
  badLines = 0;
  /** The lines with a whole number for a label that float32 cannot hold, and the first such label. */
  rounded: { lines: number; first: number } | undefined;
  readonly #source: ByteSource;
  readonly #pages: { offset: number; firstEntry: number }[] = [];
  #lookup: ColumnLookup | undefined;
  #recent: { page: number; lines: ListLine[] } | undefined;

  private constructor(source: ByteSource) {
    this.#source = source;
    this.file = source.path;
  }

  static async read(source: ByteSource, job: Job): Promise<NameList> {
    const list = new NameList(source);
    let [lineNumber, blankLines, firstBad] = [0, 0, 0];
    for await (const { offset, length, lines } of textPages(source)) {
      list.#pages.push({ offset, firstEntry: list.table.ids.length });
      for (const line of lines) {
        lineNumber++;
        list.kind ??= kindOfLine(line);
        const entry = list.kind && parseLine(line, list.kind);
        if (entry) list.table.push(entry.id ?? lineNumber - blankLines, entry.labels);
        else if (line.trim() === '') blankLines++;
        else if (list.badLines++ === 0) firstBad = lineNumber;
        const rounded = entry?.labels.find((label) => Number.isSafeInteger(label) && Math.fround(label) !== label);
        if (rounded !== undefined) (list.rounded ??= { lines: 0, first: rounded }).lines++;
        list.hasPaths ||= Boolean(entry?.path);
      }
      await job.step(length);
    }
    if (list.badLines > 0) {
      const message = `${source.path} has ${counted(list.badLines, 'line')} other than ${LAYOUTS[list.kind ?? 'im2rec']} with tabs between them, first at line ${grouped(firstBad)}. Those were left out.`;
      list.problems.push(warning('index-mismatch', message, { file: source.path }));
    }
    return list;
  }

  /** The row of `table` that has this id. */
  find(id: number): number | undefined {
    return (this.#lookup ??= new ColumnLookup(this.table.ids)).find(id);
  }

  async lineOf(id: number): Promise<ListLine | undefined> {
    const entry = this.find(id);
    if (entry === undefined) return undefined;
    const page = firstIndex(this.#pages.length, (number) => this.#pages[number].firstEntry > entry) - 1;
    return (await this.#linesOn(page))[entry - this.#pages[page].firstEntry];
  }

  /** Every row of `table`, a page at a time. */
  async *lines(job: Job): AsyncGenerator<ListLine[]> {
    job.expect(this.#source.size);
    for await (const { length, lines } of textPages(this.#source)) {
      yield this.#parsed(lines);
      await job.step(length);
    }
  }

  #parsed(lines: string[]): ListLine[] {
    return lines.flatMap((line) => parseLine(line, this.kind ?? 'im2rec') ?? []);
  }

  async #linesOn(page: number): Promise<ListLine[]> {
    if (this.#recent?.page === page) return this.#recent.lines;
    for await (const { lines } of textPages(this.#source, this.#pages[page].offset)) {
      this.#recent = { page, lines: this.#parsed(lines) };
      return this.#recent.lines;
    }
    return [];
  }
}
