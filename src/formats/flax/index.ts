import { latin1Text } from '../../core/io/bytes';
import type { Format, Probe } from '../format';

/** A map whose first key is text. */
const START = /^([\x81-\x8f]|\xde..|\xdf....)[\xa0-\xbf\xd9]/s;
/** How an array's payload goes on after its shape: the name of its type, and then its bytes. */
const ARRAY = /\x93[\x90-\x9f].{0,64}?[\xa4-\xb2](b?float|u?int|complex|bool)\w*[\xc4-\xc6]/s;

function matches({ path, head }: Probe): boolean {
  return (
    START.test(latin1Text(head.subarray(0, 6))) && (/\.(msgpack|mpack)$/i.test(path) || ARRAY.test(latin1Text(head)))
  );
}

export const flax: Format = { id: 'flax', name: 'Flax', matches, reader: () => import('./read') };
