import { sumOf } from '../../core/collections';
import { volume } from '../../core/model/box';
import { storedBytes } from '../../core/model/tensor';
import { byteSize, counted, roughCount } from '../../core/text/humanize';
import type { Entry } from './entry';
import type { OpenCheckpoint } from './open-checkpoint';

/** Tied tensors count once. */
export function valueCount(entries: readonly Entry[]): number {
  return sumOf(entries, ({ tensor }) => (tensor.tiedTo === undefined ? volume(tensor.shape) : 0));
}

/** What a checkpoint is, in a few phrases. `values` spares a caller that has counted them another pass. */
export function factsOf({ found, contents, entries }: OpenCheckpoint, values = valueCount(entries)): string[] {
  const records = contents.records?.summary();
  return [
    found.format.name,
    counted(contents.files.length, 'file'),
    records?.complete && counted(records.count, 'record'),
    records?.complete === false && records.count > 0 && `${counted(records.count, 'record')} so far`,
    (entries.length > 0 || !records) && counted(entries.length, 'tensor'),
    entries.length > 0 && `${roughCount(values)} ${values === 1 ? 'value' : 'values'}`,
    byteSize(sumOf(contents.files, ({ size }) => size)),
  ].filter((fact) => typeof fact === 'string');
}

/** Such as "12 tensors (3.4 GB)". */
export function tensorsInWords(entries: readonly Entry[]): string {
  return `${counted(entries.length, 'tensor')} (${byteSize(sumOf(entries, ({ tensor }) => storedBytes(tensor)))})`;
}
