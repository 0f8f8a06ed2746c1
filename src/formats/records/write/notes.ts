// What the outputs of records tell the user.
import { sumOf } from '../../../core/collections';
import type { Note } from '../../../core/model/output';
import { fail } from '../../../core/model/problem';
import type { Ranges } from '../../../core/model/records';
import { counted, grouped, listed } from '../../../core/text/humanize';
import { Dataset } from '../dataset';
import { countIn } from './selection';

const MAX_NAMED = 5;

export function noteIf(applies: boolean, kind: Note['kind'], message: string): Note[] {
  return applies ? [{ kind, message }] : [];
}

export function damageLoss({ shards }: Dataset): Note[] {
  return shards.flatMap(({ file, damage, compressionProblem }) => {
    const bytes = sumOf(damage, ({ length }) => length);
    const message = `${file} is damaged in ${counted(damage.length, 'place')}. The ${counted(bytes, 'byte')} there hold no whole record, and are left out.`;
    const notes = noteIf(damage.length > 0, 'loss', message);
    return compressionProblem ? [...notes, { kind: 'loss', message: compressionProblem.message }] : notes;
  });
}

/** The records that a conversion of images passes over. */
export class LeftOut {
  count = 0;
  readonly #first: string[] = [];

  add(record: number): void {
    if (this.count++ < MAX_NAMED) this.#first.push(String(record));
  }

  refuseIfAll(ranges: Ranges, file: string): void {
    if (this.count === countIn(ranges)) fail('unsupported', `None of the chosen records of ${file} holds an image.`);
  }

  notes(): Note[] {
    const rest = this.count - this.#first.length;
    const which = listed(rest > 0 ? [...this.#first, `${grouped(rest)} more`] : this.#first, Infinity);
    return noteIf(this.count > 0, 'loss', `${counted(this.count, 'record')} left out for holding no image: ${which}.`);
  }
}
