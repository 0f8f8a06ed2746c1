import { baseName } from '../../core/io/paths';
import { error, warning, type Problem } from '../../core/model/problem';
import { RECORD_DEFECTS, type RecordDefect, type RecordSet } from '../../core/model/records';
import { counted, grouped, listed } from '../../core/text/humanize';

/** What a record's content turned out to be. */
export const CONTENT = { tooLarge: 0, whole: 1, cut: 2, damaged: 3, 'no-image': 4, tiff: 5, headerAlone: 6 } as const;

/** How a problem names one record with each defect, and several. */
const NOUNS: Record<RecordDefect, [one: string, many: string]> = {
  cut: ['image that is cut short', 'images that are cut short'],
  damaged: ['image with a damaged structure', 'images with a damaged structure'],
  'no-image': ['record that is no image', 'records that are no images'],
  duplicate: ['exact duplicate of an earlier record', 'exact duplicates of earlier records'],
};
const MAX_LISTED = 1000;
const MAX_NAMED = 5;

export interface DatasetReport {
  /** False for a file that is no set of images. Then only duplicates were sought. */
  ofImages: boolean;
  /** Images whose structure is whole. */
  whole: number;
  /** Records that were too large to hold, and images of a type that is not followed. */
  unchecked: number;
  /** Records that are a header by design. */
  headers: number;
  /** How many records have each defect, and the first thousand of them. */
  flaws: Record<RecordDefect, { count: number; records: number[] }>;
  /** Duplicates whose first label is not their original's. */
  relabelled: number;
}

/** What reading every record has shown, in 5 bytes a record. */
export class DatasetCheck {
  /** For each record, the first that has the same content. Most are their own. */
  readonly originals: Uint32Array;
  readonly report: DatasetReport;
  readonly #contents: Uint8Array;
  readonly #counts: number[] = Object.values(CONTENT).map(() => 0);

  /** `beginsWithImages` says that some of the file's first records are images. */
  constructor(
    contents: Uint8Array,
    originals: Uint32Array,
    beginsWithImages: boolean,
    { whole, relabelled }: Pick<DatasetReport, 'whole' | 'relabelled'>,
  ) {
    this.#contents = contents;
    this.originals = originals;
    const counts = this.#counts;
    for (let record = 0; record < contents.length; record++) counts[contents[record]]++;
    const images = counts[CONTENT.whole] + counts[CONTENT.cut] + counts[CONTENT.damaged] + counts[CONTENT.tiff];
    // Among millions of other payloads, a few begin like an image by chance.
    const ofImages = beginsWithImages || images > counts[CONTENT['no-image']];
    const flaws = Object.fromEntries(RECORD_DEFECTS.map((defect) => [defect, { count: 0, records: [] as number[] }]));
    this.report = {
      ofImages,
      whole: ofImages ? whole : 0,
      unchecked: counts[CONTENT.tooLarge] + (ofImages ? counts[CONTENT.tiff] : 0),
      headers: counts[CONTENT.headerAlone],
      flaws: flaws as DatasetReport['flaws'],
      relabelled,
    };
    for (let record = 0; record < contents.length; record++) {
      if (originals[record] === record && (!ofImages || contents[record] === CONTENT.whole)) continue;
      for (const defect of this.defectsOf(record))
        if (flaws[defect].count++ < MAX_LISTED) flaws[defect].records.push(record);
    }
  }

  /** The first of equal records is no duplicate, so that leaving the duplicates out keeps one. */
  has(record: number, defect: RecordDefect): boolean {
    if (defect === 'duplicate') return this.originals[record] !== record;
    return this.report.ofImages && this.#contents[record] === CONTENT[defect];
  }

  defectsOf(record: number): RecordDefect[] {
    return RECORD_DEFECTS.filter((defect) => this.has(record, defect));
  }

  /** What was checked, and what was not. */
  get coverage(): string {
    const { ofImages, whole, headers } = this.report;
    const [large, tiffs] = [this.#counts[CONTENT.tooLarge], this.#counts[CONTENT.tiff]];
    return [
      ofImages
        ? `${counted(whole, 'image is', 'images are')} well formed. Pixels were not decoded.`
        : 'This is no set of images, so only duplicates were sought.',
      ofImages && tiffs > 0 && `Checked only for duplicates: ${counted(tiffs, 'TIFF image')}.`,
      large > 0 && `Not checked: ${counted(large, 'record')} too large to hold.`,
      headers > 0 &&
        `Passed over: ${counted(headers, 'header')} with a range of keys and no content, as in InsightFace.`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  problems(set: RecordSet): Problem[] {
    const { file } = set;
    const nameOf = (record: number): string =>
      set.fileOf(record) === file ? String(record) : `${record} (in ${baseName(set.fileOf(record))})`;
    const { flaws, relabelled, unchecked } = this.report;
    const describe = (defect: RecordDefect): Problem => {
      const { count, records } = flaws[defect];
      const named = records.slice(0, MAX_NAMED).map(nameOf);
      const which = listed(
        count > named.length ? [...named, `${grouped(count - named.length)} more`] : named,
        Infinity,
      );
      const found = `${file} has ${counted(count, ...NOUNS[defect])}: ${count > 1 ? 'records' : 'record'} ${which}.`;
      const remedy = `Copy it with the filter -is:${defect} to leave ${count > 1 ? 'them' : 'that'} out.`;
      if (defect === 'duplicate') {
        const labels = relabelled > 0 ? ` ${counted(relabelled, 'has', 'have')} another label than the original.` : '';
        return warning('duplicate-record', `${found}${labels} ${remedy}`, { file });
      }
      const types = defect === 'no-image' ? ' JPEG, PNG, GIF, WebP, BMP and TIFF are known.' : '';
      return error(defect === 'cut' ? 'truncated' : 'corrupt', `${found}${types} ${remedy}`, { file });
    };
    const problems = RECORD_DEFECTS.filter((defect) => flaws[defect].count > 0).map(describe);
    const message = `${file} has ${counted(unchecked, 'record')} that the dataset check cannot judge: TIFF images, or too large to hold.`;
    return unchecked > 0 ? [...problems, warning('unsupported', message, { file })] : problems;
  }
}
