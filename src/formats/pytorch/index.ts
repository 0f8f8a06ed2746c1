import type { Format } from '../format';

export const pytorch: Format = { id: 'pytorch', matches: () => false, reader: async () => ({ find: async () => [] }) };
