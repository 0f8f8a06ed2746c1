// The inner loops that most quantized values go through. Each runs in a kernel where it can, and otherwise plainly.
import { bytesOfView, type Numbers } from '../../core/tensor/elements';
import { sharedKernels } from '../../kernels/kernels';

/** `into[j] = (field of words[j] - zeros[j]) * scales[j]`, for fields that lie within one word. */
export function scaleFields(
  { words, shift, bits }: { words: Int32Array; shift: number; bits: number },
  zeros: Float32Array,
  scales: Numbers,
  into: Float32Array,
  kernels = sharedKernels,
): void {
  const count = into.length;
  const mask = (1 << bits) - 1;
  if (!kernels) {
    for (let j = 0; j < count; j++) into[j] = (((words[j] >>> shift) & mask) - zeros[j]) * Math.fround(scales[j]);
    return;
  }
  const { tile } = kernels;
  tile.codes.set(bytesOfView(words.subarray(0, count)));
  tile.zeros.set(zeros.subarray(0, count));
  tile.scales.set(scales.subarray(0, count));
  kernels.run.scaleFields(count, shift, mask);
  into.set(tile.values.subarray(0, count));
}

/** Takes the values from `start` up to `end`, which share a scale. */
type ScaleRun = (start: number, end: number, scale: number) => void;

/** `into[at] = table[codes[at]] * scale`, for each run that `forEachRun` gives. Together they must cover all. */
export function scaleBytes(
  codes: Uint8Array,
  table: Float32Array,
  into: Float32Array,
  forEachRun: (take: ScaleRun) => void,
  kernels = sharedKernels,
): void {
  if (!kernels) {
    return forEachRun((start, end, scale) => {
      for (let at = start; at < end; at++) into[at] = table[codes[at]] * Math.fround(scale);
    });
  }
  kernels.tile.codes.set(codes);
  kernels.tile.scales.set(table);
  forEachRun(kernels.run.scaleBytes);
  into.set(kernels.tile.values.subarray(0, into.length));
}
