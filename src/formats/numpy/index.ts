import type { Format } from '../format';

export const numpy: Format = { id: 'numpy', matches: () => false, reader: async () => ({ find: async () => [] }) };
