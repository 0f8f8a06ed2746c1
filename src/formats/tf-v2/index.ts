import type { Format } from '../format';

export const tfV2: Format = { id: 'tf-v2', matches: () => false, reader: async () => ({ find: async () => [] }) };
