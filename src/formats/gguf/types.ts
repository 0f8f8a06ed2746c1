// ggml's tensor types, by their numbers in a file.
import type { DType } from '../../core/model/dtype';
import type { Dequantize } from './block';
import { q2_k, q3_k, q4_k, q5_k, q6_k } from './k-quants';
import { iq4_nl, iq4_xs, mxfp4, nvfp4, q4_0, q4_1, q5_0, q5_1, q8_0, tq1_0, tq2_0 } from './simple-quants';

export interface BlockType {
  name: string;
  /** In one block. */
  values: number;
  bytes: number;
  load: () => Promise<Dequantize>;
}

export const PLAIN_TYPES = new Map<number, DType>([
  [0, 'float32'],
  [1, 'float16'],
  [24, 'int8'],
  [25, 'int16'],
  [26, 'int32'],
  [27, 'int64'],
  [28, 'float64'],
  [30, 'bfloat16'],
]);

function computed(name: string, values: number, bytes: number, dequantize: Dequantize): BlockType {
  return { name, values, bytes, load: async () => dequantize };
}

/** The grids are loaded only for a file that needs them. */
function gridded(name: keyof typeof import('./i-quants'), bytes: number): BlockType {
  return { name, values: 256, bytes, load: async () => (await import('./i-quants'))[name] };
}

export const BLOCK_TYPES = new Map<number, BlockType>([
  [2, computed('q4_0', 32, 18, q4_0)],
  [3, computed('q4_1', 32, 20, q4_1)],
  [6, computed('q5_0', 32, 22, q5_0)],
  [7, computed('q5_1', 32, 24, q5_1)],
  [8, computed('q8_0', 32, 34, q8_0)],
  [10, computed('q2_k', 256, 84, q2_k)],
  [11, computed('q3_k', 256, 110, q3_k)],
  [12, computed('q4_k', 256, 144, q4_k)],
  [13, computed('q5_k', 256, 176, q5_k)],
  [14, computed('q6_k', 256, 210, q6_k)],
  [16, gridded('iq2_xxs', 66)],
  [17, gridded('iq2_xs', 74)],
  [18, gridded('iq3_xxs', 98)],
  [19, gridded('iq1_s', 50)],
  [20, computed('iq4_nl', 32, 18, iq4_nl)],
  [21, gridded('iq3_s', 110)],
  [22, gridded('iq2_s', 82)],
  [23, computed('iq4_xs', 256, 136, iq4_xs)],
  [29, gridded('iq1_m', 56)],
  [34, computed('tq1_0', 256, 54, tq1_0)],
  [35, computed('tq2_0', 256, 66, tq2_0)],
  [39, computed('mxfp4', 32, 17, mxfp4)],
  [40, computed('nvfp4', 64, 36, nvfp4)],
]);

/** Known by name, but not decoded. */
export const OTHER_TYPES = new Map([
  [9, 'q8_1'],
  [15, 'q8_k'],
  [41, 'q1_0'],
  [42, 'q2_0'],
]);
