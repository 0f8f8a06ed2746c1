import type { Format } from '../format';

export const gguf: Format = { id: 'gguf', matches: () => false, reader: async () => ({ find: async () => [] }) };
