import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { positionOf, splitBox, volume, wholeBox } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import { bytesOfView } from '../../core/tensor/elements';
import { sharedKernels } from '../../kernels/kernels';
import { MagnitudeSums } from './magnitude-sums';

/** The bit patterns of 0, 1, -2 and 3. */
const CODES = {
  float32: Float32Array,
  float64: Float64Array,
  bfloat16: [0, 0x3f80, 0xc000, 0x4040],
  float16: [0, 0x3c00, 0xc000, 0x4200],
};
const VALUES = [0, 1, -2, 3];

function encoded(dtype: keyof typeof CODES, picks: number[]) {
  const codes = CODES[dtype];
  return bytesOfView(
    Array.isArray(codes)
      ? Uint16Array.from(picks, (pick) => codes[pick])
      : new codes(picks.map((pick) => VALUES[pick])),
  );
}

/** As an accumulator does, which has them anywhere in its kernels' input. */
function show(channels: MagnitudeSums, bytes: Uint8Array, useKernels: boolean) {
  if (!useKernels) return channels.add(bytes);
  const [start, step] = [24, 2 ** 15];
  for (let at = 0; at < bytes.length; at += step) {
    const piece = bytes.subarray(at, at + step);
    sharedKernels.input.set(piece, start);
    channels.add(sharedKernels.input.subarray(start, start + piece.length), sharedKernels);
  }
}

test.each([true, false])('sums are right for any slices, order of axes and chunks (kernels: %s)', (useKernels) => {
  const layouts = fc
    .array(fc.integer({ min: 2, max: 19 }), { minLength: 2, maxLength: 3 })
    .chain((shape) =>
      fc.tuple(fc.constant(shape), fc.shuffledSubarray(indices(shape.length), { minLength: shape.length })),
    );
  const dtypes = fc.constantFrom(...(Object.keys(CODES) as (keyof typeof CODES)[]));
  fc.assert(
    fc.property(layouts, dtypes, fc.nat(), fc.integer({ min: 1, max: 300 }), ([shape, order], dtype, seed, chunk) => {
      const channels = new MagnitudeSums(dtype, shape);
      const wanted = shape.slice(0, shape.length === 2 ? 2 : 1).map((length) => new Array(length).fill(0));
      const axis = seed % shape.length;
      for (const box of splitBox(wholeBox(shape), axis, 1 + (seed % (shape[axis] - 1)))) {
        const picks = indices(volume(box.size)).map((at) => (at * at + (at >> 2) + seed) % 4);
        for (const [at, pick] of picks.entries()) {
          const stored = positionOf(
            at,
            order.map((each) => box.size[each]),
          );
          wanted.forEach(
            (sums, each) => (sums[box.start[each] + stored[order.indexOf(each)]] += Math.abs(VALUES[pick])),
          );
        }
        channels.startSlice(box, order);
        const [bytes, step] = [encoded(dtype, picks), chunk * bytesOf(dtype)];
        for (let at = 0; at < bytes.length; at += step) show(channels, bytes.subarray(at, at + step), useKernels);
      }
      channels.collect();
      const unit = useKernels && dtype === 'float16' ? 2 ** 112 : 1;
      expect(channels.sums.map((sums) => Array.from(sums, (sum) => sum * unit))).toEqual(wanted);
    }),
  );
});

test('an axis past the limit has no sums, and the other has', () => {
  const shape = [2, 2 ** 20 + 3];
  const channels = new MagnitudeSums('float32', shape);
  channels.startSlice(wholeBox(shape), [0, 1]);
  show(channels, bytesOfView(new Float32Array(volume(shape)).fill(1, shape[1])), true);
  channels.collect();
  expect(channels.sums).toEqual([Float64Array.of(0, shape[1]), undefined]);
});
