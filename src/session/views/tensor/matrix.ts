// What the inspector shows of a plane as a matrix: its rows, its columns and its singular values.
import { leadingLines, AxisSums, MAX_LINES, type AxisStatistic } from '../../../analysis/matrix/axis-sums';
import { MAX_PASSES, MAX_WIDTH, singularValues, type Spectrum } from '../../../analysis/matrix/singular-values';
import type { Entry } from '../../../api/open/entry';
import type { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import { indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Job } from '../../../core/io/job';
import { folderOf } from '../../../core/io/paths';
import { greatestMagnitude } from '../../../core/model/magnitude';
import { bandsOf, volume, type Box } from '../../../core/model/box';
import { kindOf } from '../../../core/model/dtype';
import { fail, toProblem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import type { Numbers } from '../../../core/tensor/elements';
import { permuted } from '../../../core/tensor/reorder';
import { grouped } from '../../../core/text/humanize';
import {
  isNamedForTokens,
  mayHaveTokens,
  readVocabulary,
  tokenAxis,
  type Vocabulary,
} from '../../../models/vocabulary';
import { BAND_CELLS, numbersOf } from './cell-search';

const RANKED_LINES = 8;
/** A matrix of up to this size is read once, and held for the later passes. */
const MAX_HELD_BYTES = 64 * 2 ** 20;

/** `box` is one position deep on every other axis. */
export interface PlaneBox {
  box: Box;
  rowAxis: number;
  columnAxis: number;
}

export interface RankedChannel {
  index: number;
  value: number;
  /** Null for a position of an axis of tokens that has none, such as padding. */
  token?: string | null;
}

export interface ChannelRanking {
  ranked: Record<AxisStatistic, { top: RankedChannel[]; bottom: RankedChannel[] }>;
  /** How many lines have a NaN, an Inf or a missing value, which their figures leave out. */
  defective: number;
  /** Where the tokens come from, or why there are none. */
  tokenNote?: string;
}

const vocabularies = new WeakMap<OpenCheckpoint, Vocabulary | undefined>();

async function vocabularyOf(checkpoint: OpenCheckpoint): Promise<Vocabulary | undefined> {
  const { folder, found, origin, metadata } = checkpoint;
  const beside = (name: string): ByteSource | undefined =>
    folder.files.get(name) ?? origin.fileSet.all.find(({ path }) => path === folderOf(found.name) + name);
  if (!vocabularies.has(checkpoint)) vocabularies.set(checkpoint, await readVocabulary(metadata, beside));
  return vocabularies.get(checkpoint);
}

/** For the rows, and for the columns. */
async function tokensAlong(
  checkpoint: OpenCheckpoint,
  name: string,
  lengths: number[],
): Promise<({ note: string; tokens?: Vocabulary['tokens'] } | undefined)[]> {
  if (!mayHaveTokens(name, lengths)) return [];
  const excused = (why: string): { note: string }[] =>
    isNamedForTokens(name) ? lengths.map(() => ({ note: `No tokens are shown. ${why}` })) : [];
  try {
    const vocabulary = await vocabularyOf(checkpoint);
    if (!vocabulary) return [];
    const { source, tokens, size } = vocabulary;
    const axis = tokenAxis(name, lengths, vocabulary);
    if (axis < 0) return excused(`There are ${grouped(size)} in ${source}, which fits neither axis.`);
    return lengths.map((_, at) => (at === axis ? { note: `Tokens are from ${source}.`, tokens } : undefined));
  } catch (thrown) {
    return excused(toProblem(thrown, 'The vocabulary').message);
  }
}

/** Of the rows, and of the columns. Either is a sentence instead if it has too many. */
export async function channelRankings(
  checkpoint: OpenCheckpoint,
  { tensor }: Entry,
  { box, rowAxis, columnAxis }: PlaneBox,
  job: Job,
): Promise<(ChannelRanking | string)[]> {
  const lengths = [box.size[rowAxis], box.size[columnAxis]];
  const sums = [rowAxis, columnAxis].map((axis) => (box.size[axis] <= MAX_LINES ? new AxisSums(box, axis) : undefined));
  job.expect(volume(box.size));
  for (const band of bandsOf(box, BAND_CELLS)) {
    const { values, sources } = await numbersOf(tensor)(band);
    for (const one of sums) one?.add(band, values, sources);
    await job.step(values.length);
  }
  const labels = await tokensAlong(checkpoint, tensor.name, lengths);
  return sums.map((one, at) => {
    if (!one) return `There are ${grouped(lengths[at])}, and up to ${grouped(MAX_LINES)} can be ranked.`;
    const { norm, mean, peak, counts } = one.finish();
    const { note, tokens } = labels.at(at) ?? {};
    const ends = (figures: Float64Array): ChannelRanking['ranked'][AxisStatistic] => {
      const [top, bottom] = ([1, -1] as const).map((sign) =>
        leadingLines(figures, RANKED_LINES, sign).map((index) => ({
          index,
          value: figures[index],
          token: tokens && (tokens.get(index) ?? null),
        })),
      );
      return { top, bottom };
    };
    const defective = counts.reduce((sum, count) => sum + Number(count < lengths[1 - at]), 0);
    return { ranked: { norm: ends(norm), mean: ends(mean), peak: ends(peak) }, defective, tokenNote: note };
  });
}

export function spectrumOf({ tensor, summary }: Entry, plane: PlaneBox, job: Job): Promise<Spectrum> {
  if (kindOf(tensor.dtype) === 'complex') fail('unsupported', 'Singular values are found only for real numbers.');
  const { matrix, box, height, width } = withShortRows(tensor, plane);
  const peak = (summary && greatestMagnitude(summary.stats)) ?? 0;
  const held: Numbers[] = [];
  async function* pass(): AsyncGenerator<Numbers> {
    for (const [at, band] of [...bandsOf(box, BAND_CELLS)].entries()) {
      const values = held.at(at) ?? (await finiteValues(matrix, band));
      if (height * width * values.BYTES_PER_ELEMENT <= MAX_HELD_BYTES) held[at] = values;
      yield values;
      await job.step(values.length);
    }
  }
  job.expect(MAX_PASSES * height * width);
  return singularValues({ width, height, unit: peak || 1, pass }, job);
}

/** A transpose has the same singular values. A large matrix is turned only if it must be, as it is then slow to read. */
function withShortRows(
  tensor: Tensor,
  { box, rowAxis, columnAxis }: PlaneBox,
): { matrix: Tensor; box: Box; height: number; width: number } {
  const [outer, inner] = [Math.min(rowAxis, columnAxis), Math.max(rowAxis, columnAxis)];
  const [height, width] = [box.size[outer], box.size[inner]];
  if (Math.min(height, width) > MAX_WIDTH)
    fail('limit', `Singular values are found where the shorter side is at most ${grouped(MAX_WIDTH)}.`);
  if (width <= height || (width <= MAX_WIDTH && height * width > BAND_CELLS))
    return { matrix: tensor, box, height, width };
  const order = indices(box.size.length).with(outer, inner).with(inner, outer);
  const turned = { start: order.map((axis) => box.start[axis]), size: order.map((axis) => box.size[axis]) };
  return { matrix: permuted(tensor, order), box: turned, height: width, width: height };
}

async function finiteValues(tensor: Tensor, band: Box): Promise<Numbers> {
  const { values, sources } = await numbersOf(tensor)(band);
  for (let i = 0; i < values.length; i++) {
    if (sources[i] !== 1) fail('gap', 'Some of its values are missing, so it has no singular values.');
    if (!Number.isFinite(values[i])) fail('unsupported', 'It has NaN or Inf, so it has no singular values.');
  }
  return values;
}
