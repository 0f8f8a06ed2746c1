import type { Coverage } from '../../analysis/coverage';
import { FINDING_KINDS, type Finding } from '../../analysis/findings/findings';
import type { Summary } from '../../analysis/statistics/summary';
import type { Job } from '../../core/io/job';
import type { Tensor } from '../../core/model/tensor';
import { comparePlaces } from '../../core/tensor/read-tensor';
import type { TensorScan } from '../scan/scan-tensor';

/** A tensor, and what has been learned about it. */
export interface Entry {
  /** Its position in the inspection's `all`. */
  id: number;
  /** Slices that the scan found to be damaged have become unreadable ones. */
  tensor: Tensor;
  coverage: Coverage;
  /** For a weight that is computed from stored tensors. */
  recipe?: { scheme: string; parts: Entry[] };
  /** For a part of a quantized weight, whose own values mean nothing: that weight, if it can be computed. */
  partOf?: Entry | 'undecoded';
  scanned: boolean;
  /** What reading it gave, if that met no fault, for saving. */
  soundScan?: TensorScan;
  /** The scan that is reading it now. */
  takenBy?: Job;
  /** Of the readable values, which are not all if the tensor is not `isWhole`. */
  summary?: Summary;
  checked?: boolean;
  nulEnded?: boolean;
  /** From its own values, gravest first, with those that were passed over. */
  findings?: Finding[];
  duplicate?: Finding;
  /** From its siblings and the model's config. */
  inContext?: Finding[];
}

/** What a scan needs of an entry. */
export type Subject = Pick<Entry, 'tensor' | 'partOf'>;

function observedIn({ findings = [], duplicate, inContext }: Entry): Finding[] {
  if (!duplicate && !inContext) return findings;
  return [...findings, ...(inContext ?? []), ...(duplicate ? [duplicate] : [])].sort(
    (a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind),
  );
}

export function findingsOfEntry(entry: Entry): Finding[] {
  return observedIn(entry).filter(({ normalFor }) => !normalFor);
}

/** What would be a finding in another tensor, but is normal for this one. */
export function passedOverIn(entry: Entry): Finding[] {
  return observedIn(entry).filter(({ normalFor }) => normalFor);
}

/** Whether every value can be read and trusted, as far as is known. */
export function isWhole({ tensor, coverage }: Entry): boolean {
  return coverage.gaps.length + coverage.overlaps.length === 0 && tensor.slices.every(({ fault }) => !fault);
}

/** Overlapping slices would count some positions twice. */
export function isScannable(entry: Entry): boolean {
  return entry.coverage.overlaps.length === 0 && entry.tensor.dtype !== 'opaque' && !entry.tensor.oversized;
}

const NOWHERE = { file: '', offset: 0 };

/** The order in which tensors are quickest to read. */
export function entriesInFileOrder(entries: readonly Entry[]): Entry[] {
  const place = ({ tensor }: Entry): typeof NOWHERE => tensor.slices.at(0) ?? NOWHERE;
  return entries.toSorted((a, b) => comparePlaces(place(a), place(b)));
}
