// The kernel that multiplies a weight with the tokens' inputs. It is a module of its own, so that only the probe loads it.
import { roundUp } from '../core/io/bytes';
import { bytesOf } from '../core/model/dtype';
import { fail } from '../core/model/problem';
import { compile, KERNEL_FLOATS, type KernelFloat } from './kernels';

/** The build defines it. */
declare const PRODUCTS_BASE64: string;

/** The rows that are multiplied at a time. Each block of the inputs is fetched once for them all. */
const PANEL_ROWS = 32;
const PAGE_BYTES = 2 ** 16;

interface Exports {
  memory: WebAssembly.Memory;
  FREE: WebAssembly.Global;
  multiply(
    weights: number,
    type: number,
    rows: number,
    columns: number,
    inputs: number,
    tokens: number,
    out: number,
    outStride: number,
  ): void;
}

interface Operands {
  dtype: KernelFloat;
  rows: number;
  columns: number;
  /** The rows, in runs of any length. */
  runs: AsyncIterable<Uint8Array>;
  /** `columns` values for each token. */
  inputs: Float32Array;
}

let compiled: WebAssembly.Module | undefined;
/** A product keeps its instance while it waits for a run, so two that overlap each get their own. */
const idle: Exports[] = [];

function start(): Exports {
  compiled ??=
    compile(PRODUCTS_BASE64) ??
    fail('unsupported', 'Probing needs WebAssembly with SIMD, which this browser lacks or has turned off.');
  return new WebAssembly.Instance(compiled).exports as unknown as Exports;
}

/** Gives `rows` values for each token. `pause` is awaited between panels. */
export async function multiplyRows(operands: Operands, pause: () => Promise<void>): Promise<Float32Array> {
  const kernel = idle.pop() ?? start();
  try {
    return await multiplyIn(kernel, operands, pause);
  } finally {
    idle.push(kernel);
  }
}

async function multiplyIn(
  kernel: Exports,
  { dtype, rows, columns, runs, inputs }: Operands,
  pause: () => Promise<void>,
): Promise<Float32Array> {
  const tokens = inputs.length / columns;
  const [width, outWidth, unit] = [roundUp(columns, 8), roundUp(rows, 4), bytesOf(dtype)];
  const panel = Number(kernel.FREE);
  const input = panel + PANEL_ROWS * width * unit;
  const out = input + 4 * roundUp(tokens, 2) * width;
  const end = out + 4 * roundUp(tokens, 2) * outWidth;
  const lacking = end - kernel.memory.buffer.byteLength;
  if (lacking > 0) kernel.memory.grow(Math.ceil(lacking / PAGE_BYTES));
  const [bytes, floats] = [new Uint8Array(kernel.memory.buffer), new Float32Array(kernel.memory.buffer)];
  // The columns that fill a row up must be zeros on both sides.
  bytes.fill(0, width === columns ? out : panel, end);
  for (let token = 0; token < tokens; token++)
    floats.set(inputs.subarray(token * columns, (token + 1) * columns), input / 4 + token * width);

  const rowBytes = columns * unit;
  let [row, filled] = [0, 0];
  for await (const run of runs)
    for (let at = 0; at < run.length;) {
      const length = Math.min(rowBytes - filled, run.length - at);
      bytes.set(run.subarray(at, (at += length)), panel + (row % PANEL_ROWS) * width * unit + filled);
      filled = (filled + length) % rowBytes;
      if (filled > 0 || (++row % PANEL_ROWS > 0 && row < rows)) continue;
      const first = roundUp(row, PANEL_ROWS) - PANEL_ROWS;
      const type = KERNEL_FLOATS.indexOf(dtype);
      kernel.multiply(panel, type, row - first, width, input, tokens, out + 4 * first, 4 * outWidth);
      await pause();
    }
  if (row !== rows) throw new RangeError(`${row} rows were given for ${rows}`);

  const result = new Float32Array(tokens * rows);
  for (let token = 0, at = out / 4; token < tokens; token++, at += outWidth)
    result.set(floats.subarray(at, at + rows), token * rows);
  return result;
}
