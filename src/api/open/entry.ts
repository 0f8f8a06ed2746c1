import type { Coverage } from '../../analysis/coverage';
import type { Summary } from '../../analysis/statistics/summary';
import type { Tensor } from '../../core/model/tensor';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import { comparePlaces } from '../../core/tensor/read-tensor';
import type { Dequantization } from '../../models/quantization/dequantized';
import type { TensorScan } from '../scan/scan-tensor';
import type { Scans } from './scans';

/** A tensor of an open checkpoint. It holds only what the index says, and looks the rest up in the checkpoint's scans. */
export class Entry {
  /** Its position in the checkpoint's `all`. */
  readonly id: number;
  readonly coverage: Coverage;
  /** For a weight that is computed from stored tensors. Like `partOf`, it is set as the checkpoint opens. */
  recipe?: { scheme: string; parts: Entry[]; dequantization: Dequantization };
  /** For a part of a quantized weight, whose own values mean nothing: that weight, if it can be computed. */
  partOf?: Entry | 'undecoded';
  readonly #listed: Tensor;
  readonly #scans: Scans;

  constructor(id: number, listed: Tensor, coverage: Coverage, scans: Scans) {
    this.id = id;
    this.coverage = coverage;
    this.#listed = listed;
    this.#scans = scans;
  }

  /** The entry that a scan reads for it. */
  get stored(): Entry {
    return this;
  }

  get scan(): TensorScan | undefined {
    return this.#scans.tensors[this.id];
  }

  get scanned(): boolean {
    return this.scan !== undefined;
  }

  /** Slices that the scan found to be damaged are unreadable here. */
  get tensor(): Tensor {
    const { scan } = this;
    return scan && (scan.faults.length > 0 || scan.bytes) ? asScanned(this.#listed, scan) : this.#listed;
  }

  /** Of the readable values, which are not all if the tensor is not `isWhole`. */
  get summary(): Summary | undefined {
    return this.scan?.summary;
  }

  /** Stored checksums cover every value, and match. */
  get checked(): boolean {
    return (this.scan?.checked === true || this.#scans.verified.tensors.has(this.id)) && isWhole(this);
  }
}

const scanned = new WeakMap<TensorScan, { listed: Tensor; tensor: Tensor }>();

function asScanned(listed: Tensor, scan: TensorScan): Tensor {
  const known = scanned.get(scan);
  if (known?.listed === listed) return known.tensor;
  const faults = new Map(scan.faults);
  const slices = listed.slices.map((slice, index) => {
    const [bytes, fault] = [scan.bytes?.[index] ?? slice.bytes, faults.get(index)];
    if (fault) return { ...unreadableSlice(slice, slice.file, bytes, fault), offset: slice.offset };
    return bytes === slice.bytes ? slice : { ...slice, bytes };
  });
  const tensor = { ...listed, slices };
  scanned.set(scan, { listed, tensor });
  return tensor;
}

/** Whether every value can be read and trusted, as far as is known. */
export function isWhole({ tensor, coverage }: Entry): boolean {
  return coverage.gaps.length + coverage.overlaps.length === 0 && tensor.slices.every(({ fault }) => !fault);
}

/** Overlapping slices would count some positions twice. */
export function isScannable({ tensor, coverage }: Entry): boolean {
  return coverage.overlaps.length === 0 && tensor.dtype !== 'opaque' && !tensor.oversized;
}

const NOWHERE = { file: '', offset: 0 };

/** The order in which tensors are quickest to read. */
export function entriesInFileOrder(entries: readonly Entry[]): Entry[] {
  return entries
    .map((entry) => ({ entry, start: entry.tensor.slices.at(0) ?? NOWHERE }))
    .sort((a, b) => comparePlaces(a.start, b.start))
    .map(({ entry }) => entry);
}
