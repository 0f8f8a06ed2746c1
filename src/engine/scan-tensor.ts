import { summarize, type Pass, type Summary } from '../analysis/summary';
import { volume } from '../core/box';
import { sumOf } from '../core/collections';
import { isNumeric } from '../core/dtype';
import { countElements, numericBytes, type Elements } from '../core/elements';
import type { Job } from '../core/job';
import type { Slice, SliceData, Tensor } from '../core/model';
import { toProblem, type Problem } from '../core/problem';
import { inFileOrder, streamUnordered } from '../core/read-tensor';

/** What reading all of a tensor found. It is plain data, so that it can come from another thread. */
export interface TensorScan {
  /** Of the values that could be read. Absent for strings. */
  summary?: Summary;
  /** Slices that turned out to be unreadable, by position. */
  faults: [slice: number, fault: Problem][];
  /** For strings, whose size no shape tells: the stored bytes of each slice. */
  bytes?: number[];
  /** Stored checksums cover every value. */
  checked?: boolean;
  /** Some string ends with a NUL byte, which not every format can hold. */
  nulEnded?: boolean;
}

export function storedBytes({ slices }: Tensor): number {
  return sumOf(slices, ({ bytes }) => bytes);
}

/** Streams a slice in any order, and counts its stored bytes as the job's progress. */
export async function* streamSlice(tensor: Tensor, slice: Slice, data: SliceData, job: Job): AsyncGenerator<Elements> {
  const bytesAnElement = slice.bytes / (volume(slice.size) || 1);
  for await (const elements of streamUnordered(tensor, slice, data)) {
    yield elements;
    await job.step(countElements(tensor.dtype, elements) * bytesAnElement);
  }
}

export interface ScanOptions {
  /** Up to this many values are sorted, which makes their quantiles exact. */
  mostSorted?: number;
  /** Stands in the way of the first pass over the numbers. */
  watch?: (runs: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;
}

/** Reads every value, which checks the stored checksums too. */
export async function scanTensor(
  tensor: Tensor,
  job: Job,
  { mostSorted, watch = (runs) => runs }: ScanOptions = {},
): Promise<TensorScan> {
  const { dtype } = tensor;
  const faults = new Map<Slice, Problem>();
  let tainted = false;
  let checked = true;
  let nulEnded = false;

  async function* pass(again: boolean): AsyncGenerator<Elements> {
    if (again) job.expect(storedBytes(tensor));
    for (const slice of inFileOrder(tensor.slices)) {
      if (faults.has(slice)) continue;
      let began = false;
      try {
        const data = await slice.open();
        checked &&= data.checked === true;
        for await (const elements of streamSlice(tensor, slice, data, job)) {
          began = true;
          yield elements;
        }
      } catch (thrown) {
        faults.set(slice, toProblem(thrown, `Tensor "${tensor.name}"`));
        tainted ||= began;
      }
    }
  }
  async function* numbers(again: boolean): AsyncGenerator<Uint8Array> {
    for await (const elements of pass(again)) yield numericBytes(elements);
  }

  let summary: Summary | undefined;
  if (isNumeric(dtype)) {
    // A checksum fails only after its values were counted, so they are counted anew without them.
    for (let again = false; !summary || tainted; again = true) {
      tainted = false;
      const anyPass: Pass = (refining) => (again || refining ? numbers(true) : watch(numbers(false)));
      summary = await summarize(dtype, volume(tensor.shape), anyPass, mostSorted);
    }
  } else {
    for await (const strings of pass(false))
      nulEnded ||= Array.isArray(strings) && strings.some((item) => item.at(-1) === 0);
  }
  return {
    summary,
    checked,
    nulEnded,
    faults: [...faults].map(([slice, fault]) => [tensor.slices.indexOf(slice), fault]),
    bytes: dtype === 'string' ? await measureSlices(tensor) : undefined,
  };
}

async function measureSlices({ slices }: Tensor): Promise<number[]> {
  const bytes: number[] = [];
  for (const slice of slices) bytes.push((await slice.open().catch(() => undefined))?.length ?? slice.bytes);
  return bytes;
}
