import { byteString } from '../../../core/io/bytes';
import type { Format } from '../../format';

/** There is no magic. After any versions, the first node begins with its name and its op. */
const FIRST_NODE = /^(".{1,16}?)?\n[\x80-\xff]{0,4}[^\x80-\xff]\n[\x80-\xff]?.[ -~]{1,1000}\cR.[A-Z_]\w+/s;

export const tfGraph: Format = {
  id: 'tf-graph',
  name: 'TensorFlow graph',
  matches: ({ head }) => (head[0] === 0x0a || head[0] === 0x22) && FIRST_NODE.test(byteString(head)),
  reader: () => import('./read'),
};
