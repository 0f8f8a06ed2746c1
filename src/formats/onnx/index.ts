import type { Format } from '../format';

export const onnx: Format = {
  id: 'onnx',
  name: 'ONNX',
  // There is no magic number. A model nearly always begins with its IR version, and a tensor with an axis or its type.
  matches: ({ path, head }) => head[0] === 0x08 || head[0] === 0x10 || /\.(onnx|pb)$/i.test(path),
  reader: () => import('./read'),
};
