import { hasMagic } from '../../core/io/bytes';
import type { Format } from '../format';

export const tflite: Format = {
  id: 'tflite',
  name: 'TFLite',
  matches: ({ head }) => hasMagic(head, 'TFL3', 4),
  reader: () => import('./read'),
};
