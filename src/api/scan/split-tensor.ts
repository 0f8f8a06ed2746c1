// A tensor that is too large to leave to one thread. Threads scan its sections, and the results are merged in order.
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
import type { SourceFiles } from './batch';
import { concludedScan, scanTensor, storedBytesOf, type ScanSubject, type TensorScan } from './scan-tensor';

/** A section by its number, or the stored checksum of a slice that spans sections and cannot be summed in parts. */
export type Piece = { section: number } | { checksumOf: number };

/** Empty for a checksum that matches. */
export interface PieceScan {
  section?: Omit<Accumulated, 'distribution'> & {
    groups: Pick<Distribution, 'lows' | 'highs' | 'through'>;
    axisSums?: MagnitudeSums['sums'];
    zeroRuns?: StoredRun[];
    checked: boolean;
    /** The CRCs of its part of each slice that spans sections, by the slice's index. */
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

function channelsFor({ tensor: { dtype, shape }, packed }: ScanSubject): MagnitudeSums | undefined {
  return !packed && MagnitudeSums.suits(dtype, shape) ? new MagnitudeSums(dtype, shape) : undefined;
}

function seeksZeroRuns({ tensor, packed }: ScanSubject): boolean {
  return !packed && canHaveZeroRuns(tensor);
}

/** It has failed if its values could not be read, or if the file changed meanwhile. */
export async function scanPiece(subject: ScanSubject, piece: Piece, files: SourceFiles, job: Job): Promise<PieceScan> {
  const { tensor } = subject;
  try {
    const section = 'section' in piece ? await scanSection(subject, piece.section, job) : undefined;
    if ('checksumOf' in piece) {
      const slice = tensor.slices[piece.checksumOf];
      for await (const run of (await slice.open()).read(0, volume(slice.size)))
        await job.step(storedBytesOf(tensor, slice, run));
    }
    await files.confirmUnchanged();
    return { section };
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
    return { failed: true };
  }
}

async function scanSection(subject: ScanSubject, section: number, job: Job): Promise<PieceScan['section']> {
  const { tensor } = subject;
  const channels = channelsFor(subject);
  const accumulator = new SectionAccumulator(tensor.dtype, volume(tensor.shape), { channels });
  const zeros = seeksZeroRuns(subject) ? new ZeroRunFinder(tensor) : undefined;
  let checked = true;
  const sums: [number, PartialCrc][] = [];
  for (const { slice, first, count } of placed(tensor)) {
    const from = Math.max(0, section * SECTION_VALUES - first);
    const to = Math.min(count, (section + 1) * SECTION_VALUES - first);
    if (from >= to) continue;
    const data = await slice.open();
    checked &&= data.checked === true;
    channels?.startSlice(slice, streamedAxes(slice, data), from);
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
  return {
    ...rest,
    groups: { lows, highs, through },
    axisSums: channels?.sums,
    zeroRuns: zeros?.finish(),
    checked,
    sums,
  };
}

/** A stored checksum, and what the sections have summed towards it. */
interface SharedChecksum {
  confirms: NonNullable<SliceData['confirms']>;
  sums: PartialCrc[];
}

export class SplitTensor {
  readonly #subject: ScanSubject;
  readonly pieces: Piece[];
  readonly #sections: Accumulated[] = [];
  readonly #channels: MagnitudeSums | undefined;
  readonly #checksums: Map<number, SharedChecksum>;
  readonly #zeroRuns: StoredRun[] = [];
  #waiting: number;
  #checked = true;
  #failed = false;

  private constructor(subject: ScanSubject, pieces: Piece[], checksums: Map<number, SharedChecksum>) {
    this.#subject = subject;
    this.pieces = pieces;
    this.#checksums = checksums;
    this.#waiting = pieces.length;
    this.#channels = channelsFor(subject);
  }

  /** Undefined if a section cannot be read by itself, as with compressed values and varints. */
  static async of(subject: ScanSubject, job: Job): Promise<SplitTensor | undefined> {
    const { tensor } = subject;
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
    const pieces = [
      ...checkedApart.map((slice) => ({ checksumOf: tensor.slices.indexOf(slice) })),
      ...indices(sections).map((section) => ({ section })),
    ];
    return new SplitTensor(subject, pieces, checksums);
  }

  /** True once all pieces are in. */
  add(piece: Piece, { section, failed = false }: PieceScan): boolean {
    this.#failed ||= failed;
    if (section && 'section' in piece) {
      const { groups, stats, extremes } = section;
      const distribution = new Distribution(groups.lows, groups.highs, groups.through);
      this.#sections[piece.section] = { stats, extremes, distribution };
      this.#channels?.merge(section.axisSums ?? []);
      this.#zeroRuns.push(...(section.zeroRuns ?? []));
      this.#checked &&= section.checked;
      for (const [slice, sum] of section.sums) this.#checksums.get(slice)?.sums.push(sum);
    }
    return --this.#waiting === 0;
  }

  /** If any piece failed, the whole tensor is scanned again, which finds the slices that are still readable. */
  async conclude(job: Job): Promise<TensorScan> {
    const { tensor, packed } = this.#subject;
    const isIntact = !this.#failed && [...this.#checksums.values()].every(({ confirms, sums }) => confirms(sums));
    const scan = isIntact && (await concludedScan(tensor, this.#sections.reduce(mergeSections), job));
    if (scan && scan.summary) {
      return {
        ...scan,
        checked: this.#checked,
        oddLines: this.#channels && oddChannelsOf(this.#channels.sums, tensor.shape, tensor.dtype),
        holes: seeksZeroRuns(this.#subject) ? holesOf(tensor, scan.summary.stats, this.#zeroRuns) : undefined,
      };
    }
    job.expect(storedBytes(tensor));
    return scanTensor(tensor, job, { packed });
  }
}
