import type { ByteRange } from '../../core/io/byte-source';
import type { Region } from '../../core/model/file-layout';
import { error, type Problem } from '../../core/model/problem';
import { counted, grouped } from '../../core/text/humanize';
import { Column } from './column';

const MAX_LISTED = 100;

/** Bytes that belong to no whole record. */
export interface Damage<Defect> extends ByteRange {
  /** Saved scans have it under this name. */
  flaw: Defect;
}

export interface IndexSnapshot<Defect> extends Pick<
  RecordIndex<Defect>,
  'damage' | 'multipart' | 'bytes' | 'position'
> {
  offsets: Float64Array[];
  lengths: Uint32Array[];
}

/** What a walk through a file's framing has found so far. It keeps 12 bytes a record. */
export class RecordIndex<Defect> {
  readonly offsets = new Column<Float64Array>(Float64Array);
  readonly lengths = new Column<Uint32Array>(Uint32Array);
  readonly damage: Damage<Defect>[] = [];
  multipart = 0;
  bytes = 0;
  position = 0;

  snapshot(): IndexSnapshot<Defect> {
    const { offsets, lengths, damage, multipart, bytes, position } = this;
    return { offsets: offsets.pages(), lengths: lengths.pages(), damage, multipart, bytes, position };
  }

  /** For a walk that has not begun. */
  restore({ offsets, lengths, damage, ...counts }: IndexSnapshot<Defect>): void {
    for (const page of offsets) this.offsets.append(page);
    for (const page of lengths) this.lengths.append(page);
    for (const one of damage) this.damage.push(one);
    Object.assign(this, counts);
  }

  damagedRegions(): Region[] {
    return this.damage.map(({ offset, length }) => ({ kind: 'damage', label: 'damaged', offset, length }));
  }

  /** For a finished walk. `explain` goes on after "is damaged:", and is given the range in words. */
  damageProblems(file: string, explain: (damage: Damage<Defect>, skipped: string) => string): Problem[] {
    const problems = this.damage.slice(0, MAX_LISTED).map((damage) => {
      const { offset, length, flaw: defect } = damage;
      const skipped = `${counted(length, 'byte')} from byte ${grouped(offset)}`;
      const cut = `${file} is cut short: it ends inside a record, so the last ${skipped} are left out. Copy or download it again.`;
      return defect === 'cut' && offset + length === this.position
        ? error('truncated', cut, { file, offset })
        : error(
            defect === 'bad-checksum' ? 'bad-checksum' : 'corrupt',
            `${file} is damaged: ${explain(damage, skipped)}`,
            { file, offset },
          );
    });
    const rest = this.damage.length - MAX_LISTED;
    return rest > 0
      ? [...problems, error('corrupt', `${file} is damaged in ${counted(rest, 'more place')}.`, { file })]
      : problems;
  }
}
