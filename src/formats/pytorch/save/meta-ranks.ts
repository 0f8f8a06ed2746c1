// Meta's `consolidated.00.pth` and its siblings. https://github.com/meta-llama/llama-models/blob/main/models/llama3/model.py
import { firstThatOpens, isProblem, type Shard } from '../../../codecs/shards/shard';
import { groupBy, indices } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { withoutCopyMark } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { limit } from '../../../core/model/limits';
import type { Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import type { Candidate } from '../../format';
import { findRanks, joinedCandidates, openRanks } from './ranks';
import { joinPieces, type OpenFile, type Split } from './tensor-parallel';

const RANK_NAME = /^((?:.*\/)?consolidated\.)(\d\d)\.pth$/;

export async function findMetaRanks(sources: ByteSource[], files: FileFinder, open: OpenFile): Promise<Candidate[]> {
  const stemOf = ({ path }: ByteSource): string | undefined => RANK_NAME.exec(withoutCopyMark(path))?.[1];
  const found: Candidate[] = [];
  for (const [stem, members] of groupBy(sources, stemOf)) {
    if (stem === undefined) continue;
    // Nothing records the number of ranks, but the queries' rows must add up to the model's width.
    const queries = (await firstThatOpens(members, open))?.tensors.find(({ name }) => name.endsWith('.wq.weight'));
    const [rows, width] = queries?.shape ?? [];
    const count = width / rows;
    if (!Number.isInteger(count) || count < 2 || count > limit('shards')) continue;
    const name = `${stem}*.pth`;
    const paths = indices(count).map((rank) => `${stem}${String(rank).padStart(2, '0')}.pth`);
    const ranks = findRanks(name, paths, files);
    found.push(...joinedCandidates(name, ranks, () => join(name, ranks, width, open)));
  }
  return found;
}

function splitOf({ name, shape }: Tensor, width: number): Split {
  // Llama 2 cuts its embedding by columns, and Llama 3 by rows.
  if (name === 'tok_embeddings.weight') return shape[1] < width ? 1 : 0;
  if (/(^output|\.(wq|wk|wv|w1|w3))\.weight$/.test(name)) return 0;
  if (/\.(wo|w2)\.weight$/.test(name)) return 1;
  return /norm\.weight$|\.freqs$/.test(name) ? 'copied' : 'unknown';
}

async function join(set: string, ranks: Shard[], width: number, open: OpenFile): Promise<Checkpoint> {
  const { opened, stored, listing } = await openRanks(ranks, open);
  const pieces = stored.map((piece) => ({ ...piece, part: piece.rank }));
  const absent = (rank: number): Problem | undefined => [opened[rank]].find(isProblem);
  const tensors = Array.from(
    groupBy(pieces, ({ tensor }) => tensor.name),
    ([name, own]) => joinPieces(name, own, splitOf(own[0].tensor, width), { parts: ranks.length, set, absent }),
  );
  return { ...listing, tensors };
}
