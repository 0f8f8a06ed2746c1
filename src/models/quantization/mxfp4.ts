// MXFP4, as gpt-oss stores its experts: blocks of 32 E2M1 values that share a power of two.
import type { Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { valueTable } from '../../core/tensor/narrow-types';
import { TileReader } from '../../core/tensor/tile-reader';
import { MXFP4_SETTINGS } from './known-settings';
import { before, type Scheme } from './scheme';

export const mxfp4: Scheme = {
  title: 'MXFP4',
  methods: ['mxfp4'],
  marks: (tensor) => (tensor.dtype === 'uint8' && tensor.shape.at(-1) === 16 ? before('_blocks', tensor) : undefined),
  open(module) {
    module.onlySettings(MXFP4_SETTINGS);
    const blocks = module.part('_blocks', ['uint8'], 4);
    const [experts, outputs, count] = blocks.shape;
    const scales = module.part('_scales', ['uint8'], [experts, outputs, count]);
    const shape = [experts, count * 32, outputs];
    return {
      name: module.path,
      scheme: 'mxfp4',
      precision: 'MXFP4',
      shape,
      transposed: true,
      start: () => tiles(blocks, scales),
    };
  },
};

function tiles(blocks: Tensor, scales: Tensor): Compute {
  const [blockReader, scaleReader] = [new TileReader(blocks), new TileReader(scales)];
  const [table, powers] = [valueTable('float4_e2m1fn'), valueTable('float8_e8m0fnu')];
  const count = blocks.shape[2];
  return async ({ row, rows, column, columns }, into) => {
    const bytes = await blockReader.bytes({ row: row * count, rows: rows * count, column: 0, columns: 16 });
    const exponents = await scaleReader.bytes({ row, rows, column: 0, columns: count });
    for (let i = 0; i < rows; i++) {
      // The low half of a byte comes first.
      for (let at = i * columns, end = at + columns, half = i * count * 32 + column; at < end; at++, half++)
        into[at] = table[(bytes[half >> 1] >> ((half & 1) << 2)) & 15] * powers[exponents[half >> 5]];
    }
  };
}
