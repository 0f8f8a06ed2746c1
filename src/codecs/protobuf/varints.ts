import { bytesOf, type DType } from '../../core/model/dtype';
import { viewAs } from '../../core/tensor/elements';
import { sharedKernels, type Kernels } from '../../kernels/kernels';
import type { Cursor } from '../cursor';

export const MAX_VARINT_BYTES = 10;
/** The kernel takes this many bytes at a time. */
const KERNEL_STEP = 64;

/**
 * Decodes varints into elements until either side runs out, and returns the bytes filled. With `more`, the run goes on
 * past the cursor's bytes, so a varint that might cross their end is left for the next call.
 */
export function decodeVarints(cursor: Cursor, dtype: DType, out: Uint8Array, more: boolean): number {
  const filled = sharedKernels ? inKernels(sharedKernels, cursor, dtype, out) : 0;
  return filled + plainly(cursor, dtype, out.subarray(filled), more);
}

/** Leaves the last few, and any that is damaged. */
function inKernels(
  { input, secondInput, results, run }: Kernels,
  cursor: Cursor,
  dtype: DType,
  out: Uint8Array,
): number {
  const unit = bytesOf(dtype);
  let filled = 0;
  while (Math.min(cursor.bytes.length - cursor.position, (out.length - filled) / unit) >= KERNEL_STEP) {
    const room = Math.min(out.length - filled, secondInput.length - 16);
    const length = Math.min(input.length, (room / unit) * MAX_VARINT_BYTES);
    const piece = cursor.bytes.subarray(cursor.position, cursor.position + length);
    input.set(piece);
    run.decodeVarints(piece.length, room, unit, dtype === 'bool');
    const [taken, decoded] = results;
    if (taken === 0) break;
    out.set(secondInput.subarray(0, decoded), filled);
    cursor.position += taken;
    filled += decoded;
  }
  return filled;
}

function plainly(cursor: Cursor, dtype: DType, out: Uint8Array, more: boolean): number {
  const unit = bytesOf(dtype);
  const words = unit === 1 ? out : unit === 2 ? viewAs(Uint16Array, out) : viewAs(Uint32Array, out);
  const { bytes } = cursor;
  const stop = more ? bytes.length - MAX_VARINT_BYTES : bytes.length;
  const isBool = dtype === 'bool';
  let at = cursor.position;
  let filled = 0;
  while (at < stop && filled < words.length) {
    let low = 0;
    let high = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      if (shift === 70 || at === bytes.length) cursor.corrupt('a number has no end');
      byte = bytes[at++];
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >> 4 : bits << (shift - 32);
    }
    words[filled++] = isBool ? Number((low | high) !== 0) : low;
    if (unit === 8) words[filled++] = high;
  }
  cursor.position = at;
  return filled * words.BYTES_PER_ELEMENT;
}
