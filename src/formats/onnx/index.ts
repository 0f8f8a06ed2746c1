import type { Format } from '../format';

/** The tags of a model's fields and of a tensor's. There is no magic number, and fields may come in any order. */
const TAGS = [0x08, 0x0a, 0x10, 0x12, 0x1a, 0x22, 0x28, 0x2a, 0x32, 0x3a, 0x42, 0x4a, 0x72, 0xca];

export const onnx: Format = {
  id: 'onnx',
  name: 'ONNX',
  matches: ({ path, head }) => TAGS.includes(head[0]) || /\.(onnx|pb)$/i.test(path),
  reader: () => import('./read'),
};
