import { wholeBox } from '../../core/model/box';
import type { Tensor } from '../../core/model/tensor';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import { applyOperation, type Operation } from '../../models/recipes/recipe';
import { Entry } from './entry';
import type { Scans } from './scans';

/** A stored tensor, or a part of one, under another name. It has the id and the scan of the whole stored one. */
export class DerivedEntry extends Entry {
  readonly operations: Operation[];
  readonly #stored: Entry;
  readonly #derived: Tensor;

  constructor(stored: Entry, name: string, operations: Operation[], scans: Scans) {
    const { dtype, shape, slices, openSpill } = operations.reduce(
      (tensor, one) => applyOperation(one, [tensor]),
      stored.tensor,
    );
    const derived = { name, dtype, shape, slices, openSpill: openSpill ?? stored.tensor.openSpill };
    super(stored.id, derived, stored.coverage, scans);
    this.operations = operations;
    this.#stored = stored;
    this.#derived = derived;
  }

  override get stored(): Entry {
    return this.#stored;
  }

  /** Damage to any of the stored tensor counts for all its parts. */
  override get tensor(): Tensor {
    const { file = '', fault } = this.#stored.tensor.slices.find((slice) => slice.fault) ?? {};
    if (!fault) return this.#derived;
    return { ...this.#derived, slices: [unreadableSlice(wholeBox(this.#derived.shape), file, 0, fault)] };
  }
}
