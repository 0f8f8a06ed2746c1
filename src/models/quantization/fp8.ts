// FP8 with a scale for each block, as DeepSeek-V3 has it.
import type { Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { valueTable } from '../../core/tensor/narrow-types';
import { TileReader } from '../../core/tensor/tile-reader';
import { scaleBytes } from './loops';
import { FP8_SETTINGS } from './known-settings';
import { before, isPositiveInteger, type Module, type Scheme } from './scheme';

export const fp8Block: Scheme = {
  title: 'FP8',
  methods: ['fp8'],
  marks: (tensor) => before('.weight_scale_inv', tensor),
  open(module) {
    module.onlySettings(FP8_SETTINGS);
    // The shapes cannot tell the size: 136 rows with two scales are 128 + 8, not 68 + 68.
    const block = blockSize(module, 'weight_block_size');
    const weight = module.part('.weight', ['float8_e4m3fn', 'float8_e4m3fnuz', 'float8_e5m2'], 2);
    const grid = weight.shape.map((length, axis) => Math.ceil(length / block[axis]));
    // In spite of its name, it multiplies.
    const scales = module.part('.weight_scale_inv', 'float', grid);
    return {
      scheme: 'fp8-block',
      precision: 'FP8 block',
      shape: weight.shape,
      start: () => scaledBytes(weight, scales, block),
    };
  },
};

export function blockSize(module: Module, key: string, from = module.settings): number[] {
  const block = from[key];
  return Array.isArray(block) && block.length === 2 && block.every(isPositiveInteger)
    ? block
    : module.unknownSetting(key, from);
}

/** For a matrix of one byte a value, and a grid of scales for its blocks. */
export function scaledBytes(weight: Tensor, scale: Tensor, [height, width]: readonly number[]): Compute {
  const [codeReader, scaleReader] = [new TileReader(weight), new TileReader(scale)];
  const table = valueTable(weight.dtype);
  const across = Math.ceil(weight.shape[1] / width);
  return async (tile, into) => {
    const { row, rows, column, columns } = tile;
    const codes = await codeReader.bytes(tile);
    const scales = await scaleReader.numbers();
    scaleBytes(codes, table, into, (take) => {
      for (let i = 0; i < rows; i++) {
        const first = Math.floor((row + i) / height) * across;
        for (let j = 0; j < columns;) {
          const block = Math.floor((column + j) / width);
          const end = Math.min(columns, (block + 1) * width - column);
          take(i * columns + j, i * columns + end, scales[first + block]);
          j = end;
        }
      }
    });
  };
}
