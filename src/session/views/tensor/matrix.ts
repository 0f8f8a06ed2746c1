// What the inspector shows of a plane as a matrix: its rows, its columns and its singular values.
import { leadingChannels, AxisSums, MAX_CHANNELS, type AxisStatistic } from '../../../analysis/matrix/axis-sums';
import type { Entry } from '../../../api/open/entry';
import type { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Job } from '../../../core/io/job';
import { folderOf } from '../../../core/io/paths';
import { toProblem } from '../../../core/model/problem';
import { grouped } from '../../../core/text/humanize';
import {
  isNamedForTokens,
  mayHaveTokens,
  readVocabulary,
  tokenAxis,
  type Vocabulary,
} from '../../../models/vocabulary';
import { bandsRead, numbersOf } from '../../../api/values/numbers';
import type { PlaneBox } from '../../../api/values/spectrum';

const RANKED_CHANNELS = 8;
export interface RankedChannel {
  index: number;
  value: number;
  /** Null for a position of an axis of tokens that has none, such as padding. */
  token?: string | null;
}

export interface ChannelRanking {
  ranked: Record<AxisStatistic, { top: RankedChannel[]; bottom: RankedChannel[] }>;
  /** How many channels have a NaN, an Inf or a missing value, which their statistics leave out. */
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
  const withoutTokens = (why: string): { note: string }[] =>
    isNamedForTokens(name) ? lengths.map(() => ({ note: `No tokens are shown. ${why}` })) : [];
  try {
    const vocabulary = await vocabularyOf(checkpoint);
    if (!vocabulary) return [];
    const { source, tokens, size } = vocabulary;
    const axis = tokenAxis(name, lengths, vocabulary);
    if (axis < 0) return withoutTokens(`There are ${grouped(size)} in ${source}, which fits neither axis.`);
    return lengths.map((_, at) => (at === axis ? { note: `Tokens are from ${source}.`, tokens } : undefined));
  } catch (thrown) {
    return withoutTokens(toProblem(thrown, 'The vocabulary').message);
  }
}

/** For the rows and for the columns. An axis with too many channels gets a message instead. */
export async function channelRankings(
  checkpoint: OpenCheckpoint,
  { tensor }: Entry,
  { box, rowAxis, columnAxis }: PlaneBox,
  job: Job,
): Promise<(ChannelRanking | string)[]> {
  const lengths = [box.size[rowAxis], box.size[columnAxis]];
  const sums = [rowAxis, columnAxis].map((axis) =>
    box.size[axis] <= MAX_CHANNELS ? new AxisSums(box, axis) : undefined,
  );
  for await (const { band, values, sources } of bandsRead(numbersOf(tensor), box, job))
    for (const one of sums) one?.add(band, values, sources);
  const labels = await tokensAlong(checkpoint, tensor.name, lengths);
  return sums.map((one, at) => {
    if (!one) return `There are ${grouped(lengths[at])}, and up to ${grouped(MAX_CHANNELS)} can be ranked.`;
    const { norm, mean, peak, counts } = one.finish();
    const { note, tokens } = labels.at(at) ?? {};
    const ends = (values: Float64Array): ChannelRanking['ranked'][AxisStatistic] => {
      const [top, bottom] = ([1, -1] as const).map((sign) =>
        leadingChannels(values, RANKED_CHANNELS, sign).map((index) => ({
          index,
          value: values[index],
          token: tokens && (tokens.get(index) ?? null),
        })),
      );
      return { top, bottom };
    };
    const defective = counts.reduce((sum, count) => sum + Number(count < lengths[1 - at]), 0);
    return { ranked: { norm: ends(norm), mean: ends(mean), peak: ends(peak) }, defective, tokenNote: note };
  });
}
