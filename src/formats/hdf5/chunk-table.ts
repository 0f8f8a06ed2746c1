import { gridShape, type StoredChunk } from '../../codecs/chunks/grid';
import { positionOf, rowMajorStrides, type Shape } from '../../core/model/box';
import type { Problem } from '../../core/model/problem';
import type { Chunk } from './layout';

/** The chunks of a dataset that were written, without an object for each. */
export class ChunkTable {
  readonly #grid: Shape;
  readonly #strides: Shape;
  /** From a chunk's row-major number to where its three fields begin. */
  readonly #slots = new Map<number, number>();
  readonly #fields: number[] = [];

  constructor(shape: Shape, chunkShape: Shape) {
    this.#grid = gridShape(shape, chunkShape);
    this.#strides = rowMajorStrides(this.#grid);
  }

  /** A dataset that was made smaller may have left chunks behind. */
  covers(place: Shape): boolean {
    return place.every((at, axis) => at < this.#grid[axis]);
  }

  set(place: Shape, { offset, bytes, skipped }: Chunk): void {
    this.#slots.set(this.#numberOf(place), this.#fields.length);
    this.#fields.push(offset, bytes, skipped);
  }

  get(place: Shape): Chunk | undefined {
    const slot = this.#slots.get(this.#numberOf(place));
    return slot === undefined ? undefined : this.#chunkAt(slot);
  }

  /** `axes` are further ones, which no chunk divides. */
  *list(file: string, axes: Shape, faultOf: (chunk: Chunk) => Problem | undefined): Generator<StoredChunk> {
    const grid = [...this.#grid, ...axes.map(() => 1)];
    for (const [number, slot] of this.#slots) {
      const chunk = this.#chunkAt(slot);
      yield { index: positionOf(number, grid), file, offset: chunk.offset, bytes: chunk.bytes, fault: faultOf(chunk) };
    }
  }

  #numberOf(place: Shape): number {
    return this.#strides.reduce((number, stride, axis) => number + stride * place[axis], 0);
  }

  #chunkAt(slot: number): Chunk {
    return { offset: this.#fields[slot], bytes: this.#fields[slot + 1], skipped: this.#fields[slot + 2] };
  }
}
