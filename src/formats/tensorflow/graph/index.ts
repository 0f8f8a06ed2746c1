import type { Format } from '../../format';

/** There is no magic, and fields may come in any order. These are the tags of all that a GraphDef has. */
const TAGS = [0x0a, 0x12, 0x18, 0x22, 0x2a];

export const tfGraph: Format = {
  id: 'tf-graph',
  name: 'TensorFlow graph',
  matches: ({ head }) => TAGS.includes(head[0]),
  reader: () => import('./read'),
};
