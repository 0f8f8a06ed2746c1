import type { Format } from '../format';

export const safetensors: Format = { id: 'safetensors', matches: () => false, reader: async () => ({ find: async () => [] }) };
