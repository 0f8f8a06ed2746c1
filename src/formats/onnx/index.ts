import type { Format } from '../format';

export const onnx: Format = {
  id: 'onnx',
  name: 'ONNX',
  // There is no magic number, but a model nearly always begins with field 1, a small IR version.
  matches: ({ path, head }) => (head[0] === 0x08 && head[1] > 0 && head[1] < 64) || /\.onnx$/i.test(path),
  reader: () => import('./read'),
};
