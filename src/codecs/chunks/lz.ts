// The blocks of LZ4 and of BloscLZ. The packages for LZ4 either check no bounds, or are larger than all our codecs.
import { undecodable, type Decoding } from './codec';

/** Shorter runs are quicker to copy byte by byte. */
const MIN_BULK = 32;

/** Literals from the input and repeats of the output, within the bounds of both. */
class Unpacker {
  #read = 0;
  #written = 0;
  readonly #input: Uint8Array;
  readonly #output: Uint8Array;
  readonly #decoding: Decoding;

  constructor(input: Uint8Array, output: Uint8Array, decoding: Decoding) {
    this.#input = input;
    this.#output = output;
    this.#decoding = decoding;
  }

  /** Once the input is used up, the output must be full. */
  get isDone(): boolean {
    if (this.#read < this.#input.length) return false;
    return this.#written === this.#output.length || this.#refuse();
  }

  byte(): number {
    return this.#read < this.#input.length ? this.#input[this.#read++] : this.#refuse();
  }

  /** A length at its field's maximum grows by the next bytes, up to the first below 255. */
  grown(length: number, max: number): number {
    for (let more = length === max ? 255 : 0; more === 255; length += more) more = this.byte();
    return length;
  }

  literals(length: number): void {
    const [input, output, from, to] = [this.#input, this.#output, this.#read, this.#written];
    if ((this.#read += length) > input.length || (this.#written += length) > output.length) this.#refuse();
    if (length >= MIN_BULK) output.set(input.subarray(from, from + length), to);
    else for (let at = 0; at < length; at++) output[to + at] = input[from + at];
  }

  repeat(distance: number, length: number): void {
    const [output, to] = [this.#output, this.#written];
    if (distance === 0 || distance > to || (this.#written += length) > output.length) this.#refuse();
    if (length >= MIN_BULK && distance >= length) output.copyWithin(to, to - distance, to - distance + length);
    else for (let at = to; at < to + length; at++) output[at] = output[at - distance];
  }

  #refuse(): never {
    return undecodable(this.#decoding, 'its compressed data cannot be inflated');
  }
}

/** It fills `output` exactly. */
export function lz4Block(input: Uint8Array, output: Uint8Array, decoding: Decoding): void {
  const block = new Unpacker(input, output, decoding);
  for (;;) {
    const token = block.byte();
    block.literals(block.grown(token >> 4, 15));
    if (block.isDone) return;
    const distance = block.byte() | (block.byte() << 8);
    block.repeat(distance, block.grown(token & 15, 15) + 4);
  }
}

const FAR = 0x1fff;

/** It fills `output` exactly. */
export function bloscLzBlock(input: Uint8Array, output: Uint8Array, decoding: Decoding): void {
  const block = new Unpacker(input, output, decoding);
  for (let token = block.byte() & 31; ; token = block.byte()) {
    if (token < 32) block.literals(token + 1);
    else {
      const length = block.grown(token >> 5, 7) + 2;
      const near = ((token & 31) << 8) | block.byte();
      block.repeat(1 + near + (near === FAR ? (block.byte() << 8) | block.byte() : 0), length);
    }
    if (block.isDone) return;
  }
}
