import type { Format } from '../format';

export const onnx: Format = { id: 'onnx', matches: () => false, reader: async () => ({ find: async () => [] }) };
