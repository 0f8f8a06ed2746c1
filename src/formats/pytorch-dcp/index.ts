import type { Format } from '../format';

export const pytorchDcp: Format = { id: 'pytorch-dcp', matches: () => false, reader: async () => ({ find: async () => [] }) };
