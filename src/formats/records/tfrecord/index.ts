import { wrappingOf } from '../../../containers/probe';
import type { Format, Probe } from '../../format';
import { RECORDIO, TFRECORD } from '../names';
import { RECORD_OPTIONS } from '../options';
import { lengthAt } from './framing';

/** There is no magic, but the first length has a checksum. */
function isEvident(head: Uint8Array): boolean {
  return lengthAt(head, 0) !== undefined;
}

/** The reader looks into a compressed file, and past the damaged start of one that has such a name. */
function matches({ path, head }: Probe): boolean {
  return isEvident(head) || wrappingOf(head) !== undefined || /\.(tfrecords?|tfrec|record)(-\d+-of-\d+)?$/i.test(path);
}

export const tfrecord = {
  ...TFRECORD,
  matches,
  isEvident,
  reader: () => import('./read'),
  outputs: [
    {
      id: 'images',
      label: 'An Example for each image',
      from: 'records',
      sources: [RECORDIO],
      needsImages: true,
      options: RECORD_OPTIONS,
      load: () => import('../write/images-to-tfrecord'),
    },
    { id: 'copy', label: 'The valid records', from: 'records', options: RECORD_OPTIONS, load: () => import('./write') },
  ],
} as const satisfies Format;
