// One tensor that is too large for one thread's share of a scan. Threads take its sections, and the last to end concludes.
import { holesOf } from '../../analysis/findings/holes';
import type { Accumulated } from '../../analysis/statistics/accumulator';
import { Distribution } from '../../analysis/statistics/distribution';
import { MagnitudeSums } from '../../analysis/statistics/magnitude-sums';
import { oddChannelsOf } from '../../analysis/statistics/odd-channels';
import { mergeSections, SECTION_VALUES, SectionAccumulator } from '../../analysis/statistics/sections';
import { canHaveZeroRuns, ZeroRunFinder, type StoredRun } from '../../analysis/statistics/zero-runs';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { bytesOf, isNumeric } from '../../core/model/dtype';
import { isAbort } from '../../core/model/problem';
import { storedBytes, type PartialCrc, type Slice, type SliceData, type Tensor } from '../../core/model/tensor';
import { numericBytes } from '../../core/tensor/elements';
import { inFileOrder, isDense, streamedAxes, streamUnordered } from '../../core/tensor/read-tensor';
import type { Entry, Subject } from '../open/entry';
import { concludedScan, scanTensor, storedBytesOf, type TensorScan } from './scan-tensor';

/** A section by its number, or the stored checksum of a slice that several sections share and cannot sum in parts. */
export type Share = { section: number } | { checksumOf: number };

/** Plain data. Of a checksum that holds, there is nothing to tell. */
export interface ShareScan {
  section?: Omit<Accumulated, 'distribution'> & {
    groups: Pick<Distribution, 'lows' | 'highs' | 'through'>;
    axisSums?: MagnitudeSums['sums'];
    zeroRuns?: StoredRun[];
    checked: boolean;
    /** Of the slices that it shares with other sections, by their positions. */
    sums: [slice: number, sum: PartialCrc][];
  };
  failed?: boolean;
}

/** Each slice, with the place of its first value among all the tensor's as they are streamed. */
function placed({ slices }: Tensor): { slice: Slice; first: number; count: number }[] {
  let end = 0;
  return inFileOrder(slices).map((slice) => {
    const count = volume(slice.size);
    return { slice, first: (end += count) - count, count };
  });
}

function linesFor({ tensor: { dtype, shape }, partOf }: Subject): MagnitudeSums | undefined {
  return partOf === undefined && MagnitudeSums.suits(dtype, shape) ? new MagnitudeSums(dtype, shape) : undefined;
}

function seeksZeroRuns({ tensor, partOf }: Subject): boolean {
  return partOf === undefined && canHaveZeroRuns(tensor);
}

export async function scanShareOf(entry: Subject, share: Share, job: Job): Promise<ShareScan> {
  const { tensor } = entry;
  try {
    if ('section' in share) return { section: await scanSection(entry, share.section, job) };
    const slice = tensor.slices[share.checksumOf];
    for await (const run of (await slice.open()).read(0, volume(slice.size)))
      await job.step(storedBytesOf(tensor, slice, run));
    return {};
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
    return { failed: true };
  }
}

async function scanSection(entry: Subject, section: number, job: Job): Promise<ShareScan['section']> {
  const { tensor } = entry;
  const lines = linesFor(entry);
  const accumulator = new SectionAccumulator(tensor.dtype, volume(tensor.shape), { lines });
  const zeros = seeksZeroRuns(entry) ? new ZeroRunFinder(tensor) : undefined;
  let checked = true;
  const sums: [number, PartialCrc][] = [];
  for (const { slice, first, count } of placed(tensor)) {
    const from = Math.max(0, section * SECTION_VALUES - first);
    const to = Math.min(count, (section + 1) * SECTION_VALUES - first);
    if (from >= to) continue;
    const data = await slice.open();
    checked &&= data.checked === true;
    lines?.startSlice(slice, streamedAxes(slice, data), from);
    zeros?.startSlice(tensor.slices.indexOf(slice), streamedAxes(slice, data), from);
    const own: PartialCrc[] = [];
    for await (const run of to - from === count ? streamUnordered(tensor, slice, data) : data.read(from, to, own)) {
      accumulator.add(numericBytes(run));
      zeros?.add(numericBytes(run));
      await job.step(storedBytesOf(tensor, slice, run));
    }
    for (const sum of own) sums.push([tensor.slices.indexOf(slice), sum]);
  }
  const { distribution, ...rest } = accumulator.finish();
  const { lows, highs, through } = distribution;
  return { ...rest, groups: { lows, highs, through }, axisSums: lines?.sums, zeroRuns: zeros?.finish(), checked, sums };
}

/** A stored checksum, and what the sections have summed towards it. */
interface SharedChecksum {
  confirms: NonNullable<SliceData['confirms']>;
  sums: PartialCrc[];
}

export class SharedTensor {
  readonly entry: Entry;
  readonly shares: Share[];
  readonly #sections: Accumulated[] = [];
  readonly #lines: MagnitudeSums | undefined;
  readonly #checksums: Map<number, SharedChecksum>;
  readonly #zeroRuns: StoredRun[] = [];
  #waiting: number;
  #checked = true;
  #failed = false;

  private constructor(entry: Entry, shares: Share[], checksums: Map<number, SharedChecksum>) {
    this.entry = entry;
    this.shares = shares;
    this.#checksums = checksums;
    this.#waiting = shares.length;
    this.#lines = linesFor(entry);
  }

  /** Undefined unless each section can be read without what comes before it, as compressed values and varints cannot. */
  static async of(entry: Entry, job: Job): Promise<SharedTensor | undefined> {
    const { tensor } = entry;
    const slices = placed(tensor);
    const sections = Math.ceil(sumOf(slices, ({ count }) => count) / SECTION_VALUES);
    if (sections < 2 || !isNumeric(tensor.dtype) || tensor.slices.some(({ fault }) => fault)) return undefined;
    const checksums = new Map<number, SharedChecksum>();
    const checkedApart: Slice[] = [];
    for (const { slice, first, count } of slices) {
      if ((first % SECTION_VALUES) + count <= SECTION_VALUES) continue;
      const data = await slice.open().catch(() => undefined);
      const isPlain = data?.length === count * bytesOf(tensor.dtype) && !data.interleaved;
      if (!isPlain || !isDense(slice.size, data.strides)) return undefined;
      if (data.confirms) checksums.set(tensor.slices.indexOf(slice), { confirms: data.confirms, sums: [] });
      else if (data.checked) checkedApart.push(slice);
    }
    job.expect(sumOf(checkedApart, ({ bytes }) => bytes));
    const shares = [
      ...checkedApart.map((slice) => ({ checksumOf: tensor.slices.indexOf(slice) })),
      ...indices(sections).map((section) => ({ section })),
    ];
    return new SharedTensor(entry, shares, checksums);
  }

  /** True once all shares are in. */
  add(share: Share, { section, failed = false }: ShareScan): boolean {
    this.#failed ||= failed;
    if (section && 'section' in share) {
      const { groups, figures, extremes } = section;
      const distribution = new Distribution(groups.lows, groups.highs, groups.through);
      this.#sections[share.section] = { figures, extremes, distribution };
      this.#lines?.merge(section.axisSums ?? []);
      this.#zeroRuns.push(...(section.zeroRuns ?? []));
      this.#checked &&= section.checked;
      for (const [slice, sum] of section.sums) this.#checksums.get(slice)?.sums.push(sum);
    }
    return --this.#waiting === 0;
  }

  /** Where any share met trouble, the tensor is scanned again in one piece, which finds what can be saved. */
  async conclude(job: Job): Promise<TensorScan> {
    const { tensor, partOf } = this.entry;
    const isIntact = !this.#failed && [...this.#checksums.values()].every(({ confirms, sums }) => confirms(sums));
    const sound = isIntact && (await concludedScan(tensor, this.#sections.reduce(mergeSections), job));
    if (sound && sound.summary) {
      return {
        ...sound,
        checked: this.#checked,
        oddLines: this.#lines && oddChannelsOf(this.#lines.sums, tensor.shape),
        holes: seeksZeroRuns(this.entry) ? holesOf(tensor, sound.summary.stats, this.#zeroRuns) : undefined,
      };
    }
    job.expect(storedBytes(tensor));
    return scanTensor(tensor, job, { packed: partOf !== undefined });
  }
}
