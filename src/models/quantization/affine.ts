// Tensors that bring their own scale and zero point, as PyTorch's and TFLite's do.
import { volume } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import type { Quantizer, Tensor } from '../../core/model/tensor';
import type { Compute } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';
import type { Scheme } from './scheme';

export const affine: Scheme = {
  title: 'affine',
  marks: ({ name, quantizer }) => quantizer && name,
  open(module) {
    const codes = module.part('', 'any');
    const { name, shape, dtype, quantizer = module.damaged('it has no scale') } = codes;
    const { scheme, per } = quantizer;
    const precision = `INT${dtype === 'int4' ? 4 : 8 * bytesOf(dtype)} ${per}`;
    return { name, scheme, precision, shape, start: () => tiles(codes, quantizer) };
  },
};

function tiles(codes: Tensor, quantizer: Quantizer): Compute {
  const reader = new TileReader(codes);
  const { shape } = codes;
  if (!('axis' in quantizer)) {
    const scale = Math.fround(quantizer.scale);
    return async (tile, into) => {
      const values = await reader.numbers(tile);
      for (let at = 0; at < into.length; at++)
        into[at] = Math.fround(Math.fround(values[at]) - quantizer.zeroPoint) * scale;
    };
  }
  const [scaleReader, zeroReader] = [new TileReader(quantizer.scales), new TileReader(quantizer.zeroPoints)];
  const [channels, run] = [volume(quantizer.scales.shape), volume(shape.slice(quantizer.axis + 1))];
  const { roundsOnce = false } = quantizer;
  return async (tile, into) => {
    const [values, scales, zeros] = [
      await reader.numbers(tile),
      await scaleReader.numbers(),
      await zeroReader.numbers(),
    ];
    const start = tile.row * (shape.at(-1) ?? 1) + tile.column;
    for (let at = 0, index = Math.floor(start / run); at < into.length; index++) {
      const scale = scales[index % channels];
      const zero = zeros[index % channels];
      for (const end = Math.min(into.length, (index + 1) * run - start); at < end; at++)
        into[at] = (roundsOnce ? values[at] - zero : Math.fround(values[at] - zero)) * scale;
    }
  };
}
