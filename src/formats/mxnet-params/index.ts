import type { Format } from '../format';

export const mxnetParams: Format = { id: 'mxnet-params', matches: () => false, reader: async () => ({ find: async () => [] }) };
