// The WebAssembly SIMD kernels of src/kernels/assembly. Each has a plain twin, for wherever they cannot run.
import type { DType } from '../core/model/dtype';
import { TILE_VALUES } from '../core/tensor/computed';
import { bytesOfView } from '../core/tensor/elements';

/** The build defines it. */
declare const KERNELS_BASE64: string | undefined;

/** In the order in which the kernels number them. */
export const KERNEL_FLOATS = ['float32', 'bfloat16', 'float16'] as const;
export type KernelFloat = (typeof KERNEL_FLOATS)[number];

export function isKernelFloat(dtype: DType): dtype is KernelFloat {
  return (KERNEL_FLOATS as readonly DType[]).includes(dtype);
}

interface Functions {
  countBytes(this: void, bytes: number): void;
  countHalves(this: void, bytes: number): void;
  listUsed(): number;
  countIntoBins(bytes: number, bins: number): void;
  startStats(): void;
  accumulateIntegers(count: number, wide: boolean, signed: boolean): void;
  accumulateFloat32(bytes: number): void;
  sortFloat32(bytes: number): void;
  sumPairs(bytes: number): 0 | 1;
  narrow(count: number, half: boolean): void;
  bfloat16ToHalf(count: number): void;
  widen(count: number, half: boolean, second: boolean): void;
  sumRowsAndColumns(
    type: number,
    start: number,
    end: number,
    row: number,
    rows: number,
    column: number,
    width: number,
    keepColumns: boolean,
  ): void;
  scaleFields(count: number, shift: number, mask: number): void;
  scaleBytes(this: void, start: number, end: number, scale: number): void;
  decodeVarints(bytes: number, room: number, unit: number, isBool: boolean): void;
  crc32(previous: number, bytes: number): number;
  crc32c(previous: number, bytes: number): number;
}

export function compile(base64: string): WebAssembly.Module | undefined {
  try {
    return new WebAssembly.Module(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
  } catch {
    // This browser lacks SIMD, or has WebAssembly turned off.
    return undefined;
  }
}

const compiled = typeof KERNELS_BASE64 === 'undefined' ? undefined : compile(KERNELS_BASE64);

/** One instance, with a memory of its own. */
export class Kernels {
  readonly run: Functions;
  readonly input: Uint8Array;
  readonly secondInput: Uint8Array;
  readonly results: Float64Array;
  readonly counters: Uint32Array;
  readonly tile: { codes: Uint8Array; zeros: Float32Array; scales: Float32Array; values: Float32Array };
  readonly rowSums: Float32Array;
  readonly columnSums: Float32Array;

  private constructor({ exports }: WebAssembly.Instance) {
    const { buffer } = exports.memory as WebAssembly.Memory;
    const constant = (name: string): number => Number(exports[name]);
    this.run = exports as unknown as Functions;
    this.input = new Uint8Array(buffer, constant('INPUT'), constant('INPUT_BYTES'));
    this.secondInput = new Uint8Array(buffer, constant('SECOND_INPUT'), constant('INPUT_BYTES'));
    this.results = new Float64Array(buffer, constant('RESULTS'), 16);
    this.counters = new Uint32Array(buffer, constant('COUNTERS'), 2 ** 16);
    const [zeros, scales, values] = ['ZEROS', 'SCALES', 'VALUES'].map(
      (name) => new Float32Array(buffer, constant(`TILE_${name}`), TILE_VALUES),
    );
    this.tile = { codes: new Uint8Array(buffer, constant('TILE_CODES'), 4 * TILE_VALUES), zeros, scales, values };
    this.rowSums = new Float32Array(buffer, constant('ROW_SUMS'), 2 ** 20);
    this.columnSums = new Float32Array(buffer, constant('COLUMN_SUMS'), 2 ** 20);
  }

  static start(): Kernels | undefined {
    return compiled && new Kernels(new WebAssembly.Instance(compiled));
  }

  /** Puts as many elements as an input holds of float32, or fewer, into it as float32. */
  loadFloat32(dtype: KernelFloat, elements: Uint8Array, second = false): void {
    (second ? this.secondInput : this.input).set(elements);
    if (dtype !== 'float32') this.run.widen(elements.length / 2, dtype === 'float16', second);
  }

  /** Copies data into the input a piece at a time, and tells `visit` of each piece's length and offset in bytes. */
  feed(data: ArrayBufferView, visit: (bytes: number, offset: number) => void): void {
    const bytes = bytesOfView(data);
    for (let offset = 0; offset < bytes.length; offset += this.input.length) {
      const piece = bytes.subarray(offset, offset + this.input.length);
      this.input.set(piece);
      visit(piece.length, offset);
    }
  }
}

/** For work that leaves nothing in memory from one call to the next. */
export const sharedKernels = Kernels.start();
