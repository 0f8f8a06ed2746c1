import type { Difference } from '../../analysis/comparison/difference';
import { holesOf, type Hole } from '../../analysis/findings/holes';
import type { Accumulated } from '../../analysis/statistics/accumulator';
import { MagnitudeSums } from '../../analysis/statistics/magnitude-sums';
import { oddChannelsOf, type OddChannels } from '../../analysis/statistics/odd-channels';
import { summarize, summaryOf, type Pass, type Summary } from '../../analysis/statistics/summary';
import { canHaveZeroRuns, ZeroRunFinder } from '../../analysis/statistics/zero-runs';
import { volume } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { countElements, numericBytes, type Elements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';
import { storedBytes, type Slice, type Tensor } from '../../core/model/tensor';
import { toProblem, type Problem } from '../../core/model/problem';
import { inFileOrder, streamedAxes, streamUnordered } from '../../core/tensor/read-tensor';

/** What reading all of a tensor found. It is plain data, so that it can come from another thread. */
export interface TensorScan {
  /** Of the values that could be read. Absent for strings. */
  summary?: Summary;
  /** Rows and columns that stand out. Absent if none does. */
  oddLines?: OddChannels;
  /** Runs of zeros that nothing explains. Absent where the stats rule them out. */
  holes?: Hole[];
  /** Slices that turned out to be unreadable, by position. */
  faults: readonly [slice: number, fault: Problem][];
  /** For strings, whose size no shape tells: the stored bytes of each slice. */
  bytes?: number[];
  /** Stored checksums cover every value. */
  checked?: boolean;
  /** Some string ends with a NUL byte, which not every format can hold. */
  nulEnded?: boolean;
  /** From its partner in another checkpoint, where the two were read in one pass. */
  difference?: Difference;
  /** Of its values, if that was asked for and they were streamed in row-major order. */
  sha256?: string;
}

export interface ScanSubject {
  tensor: Tensor;
  /** It is a packed part of a quantized weight, so its rows and columns mean nothing. */
  packed: boolean;
}

/** How many of a slice's stored bytes a run of its elements stands for. Progress is counted in stored bytes. */
export function storedBytesOf({ dtype }: Tensor, slice: Slice, elements: Elements): number {
  return countElements(dtype, elements) * (slice.bytes / (volume(slice.size) || 1));
}

export interface ScanOptions {
  /** Up to this many values are sorted, which makes their quantiles exact. */
  maxSorted?: number;
  /** Its rows and columns mean nothing, as in the packed part of a weight. */
  packed?: boolean;
  /** Sees the runs of the first pass, and must yield each on. */
  watch?: (runs: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;
}

/** Observers of the first pass that need to know which slice is being read. */
interface Observers {
  channels?: MagnitudeSums;
  zeros?: ZeroRunFinder;
}

/** Passes over a tensor, which leave out the slices that were found to be unreadable. */
class Passes {
  readonly faults = new Map<Slice, Problem>();
  /** A slice failed after some of its values were given. */
  tainted = false;
  checked = true;
  readonly #tensor: Tensor;
  readonly #job: Job;

  constructor(tensor: Tensor, job: Job) {
    this.#tensor = tensor;
    this.#job = job;
  }

  async *stream<Run>(
    again: boolean,
    toRun: (elements: Elements) => Run,
    { channels, zeros }: Observers = {},
  ): AsyncGenerator<Run> {
    const tensor = this.#tensor;
    if (again) this.#job.expect(storedBytes(tensor));
    const positions = zeros && new Map(tensor.slices.map((slice, index) => [slice, index]));
    for (const slice of inFileOrder(tensor.slices)) {
      if (this.faults.has(slice)) continue;
      let began = false;
      try {
        const data = await slice.open();
        this.checked &&= data.checked === true;
        channels?.startSlice(slice, streamedAxes(slice, data));
        zeros?.startSlice(positions?.get(slice) ?? 0, streamedAxes(slice, data));
        for await (const elements of streamUnordered(tensor, slice, data)) {
          began = true;
          zeros?.add(numericBytes(elements));
          yield toRun(elements);
          await this.#job.step(storedBytesOf(tensor, slice, elements));
        }
      } catch (thrown) {
        this.faults.set(slice, toProblem(thrown, `Tensor "${tensor.name}"`));
        this.tainted ||= began;
      }
    }
  }
}

/** Reads every value, which checks the stored checksums too. */
export async function scanTensor(
  tensor: Tensor,
  job: Job,
  { maxSorted, packed, watch = (runs) => runs }: ScanOptions = {},
): Promise<TensorScan> {
  const { dtype, shape } = tensor;
  const passes = new Passes(tensor, job);
  let summary: Summary | undefined;
  let channels: MagnitudeSums | undefined;
  let zeros: ZeroRunFinder | undefined;
  let nulEnded = false;
  if (isNumeric(dtype)) {
    // A checksum fails only after its values were counted, so they are counted anew without them.
    for (let again = false; !summary || passes.tainted; again = true) {
      passes.tainted = false;
      channels = !packed && MagnitudeSums.suits(dtype, shape) ? new MagnitudeSums(dtype, shape) : undefined;
      zeros = !packed && canHaveZeroRuns(tensor) ? new ZeroRunFinder(tensor) : undefined;
      const pass: Pass = (refining) => {
        const runs = passes.stream(again || refining, numericBytes, refining ? {} : { channels, zeros });
        return again || refining ? runs : watch(runs);
      };
      summary = await summarize(dtype, volume(shape), pass, { maxSorted, channels });
    }
  } else {
    for await (const found of passes.stream(false, hasNulEnded)) nulEnded ||= found;
  }
  return {
    summary,
    oddLines: channels && oddChannelsOf(channels.sums, shape, dtype),
    holes: summary && zeros && holesOf(tensor, summary.stats, zeros.finish()),
    checked: passes.checked,
    nulEnded,
    faults: Array.from(passes.faults, ([slice, fault]) => [tensor.slices.indexOf(slice), fault]),
    bytes: dtype === 'string' ? await measureSlices(tensor) : undefined,
  };
}

/** Finishes a scan from merged sections. Undefined if it needed a second pass, and that failed. */
export async function concludedScan(tensor: Tensor, all: Accumulated, job: Job): Promise<TensorScan | undefined> {
  const passes = new Passes(tensor, job);
  const summary = await summaryOf(tensor.dtype, all, () => passes.stream(true, numericBytes));
  return passes.faults.size === 0 ? { summary, nulEnded: false, faults: [] } : undefined;
}

function hasNulEnded(strings: Elements): boolean {
  return Array.isArray(strings) && strings.some((item) => item.at(-1) === 0);
}

async function measureSlices({ slices }: Tensor): Promise<number[]> {
  const bytes: number[] = [];
  for (const slice of slices) bytes.push((await slice.open().catch(() => undefined))?.length ?? slice.bytes);
  return bytes;
}
