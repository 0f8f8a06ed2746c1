// The kernels that make ggml's blocks. They are a module of their own, so that the page loads them only to quantize.
import { bytesOf } from '../core/model/dtype';
import { fail } from '../core/model/problem';
import { compile, type KernelFloat } from './kernels';

/** The build defines it. */
declare const QUANTIZERS_BASE64: string;

export type Quantizer = 'q4_0' | 'q5_0' | 'q5_1' | 'q8_0' | 'q4_k' | 'q5_k' | 'q6_k';

/** A block's scale is a float16, and may be as great as its values. */
export const MAX_QUANTIZED = 65504;

interface Exports extends Record<Quantizer, (blocks: number) => void> {
  memory: WebAssembly.Memory;
  INPUT: WebAssembly.Global;
  INPUT_BYTES: WebAssembly.Global;
  SECOND_INPUT: WebAssembly.Global;
  widen(count: number, half: boolean, second: boolean): void;
  greatestMagnitude(count: number): number;
}

let started: Exports | undefined;

function start(): Exports {
  const module =
    compile(QUANTIZERS_BASE64) ??
    fail('unsupported', 'Quantizing needs WebAssembly with SIMD, which this browser lacks or has turned off.');
  return new WebAssembly.Instance(module).exports as unknown as Exports;
}

/** `elements` are whole blocks. False if one of them is not finite, or is past `MAX_QUANTIZED`. */
export function quantizeInto(
  out: Uint8Array,
  { name, values, bytes }: { name: Quantizer; values: number; bytes: number },
  dtype: KernelFloat,
  elements: Uint8Array,
): boolean {
  const kernels = (started ??= start());
  const memory = new Uint8Array(kernels.memory.buffer);
  const [input, output, step] = [Number(kernels.INPUT), Number(kernels.SECOND_INPUT), Number(kernels.INPUT_BYTES) / 4];
  const unit = bytesOf(dtype);
  for (let at = 0; at * unit < elements.length; at += step) {
    const piece = elements.subarray(at * unit, (at + step) * unit);
    const count = piece.length / unit;
    memory.set(piece, input);
    if (dtype !== 'float32') kernels.widen(count, dtype === 'float16', false);
    if (!(kernels.greatestMagnitude(count) <= MAX_QUANTIZED)) return false;
    kernels[name](count / values);
    out.set(memory.subarray(output, output + (count / values) * bytes), (at / values) * bytes);
  }
  return true;
}
