import { fillFrom, type ByteSource } from '../../../core/io/byte-source';
import { mapConcurrently } from '../../../core/io/concurrently';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { brokenFile, type Candidate } from '../../format';
import { Dataset } from '../dataset';
import { problemsOfSet, shardSets, type ShardSet } from '../shard-sets';
import { recordBytesOf, type RecordBytes } from './contents';
import { HEADER_BYTES, lengthAt } from './framing';
import { TfRecordFile } from './record-file';
import { guessSchema, visitFirst } from './schema';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const broken = new Map<ByteSource, Candidate>();
  const holding = await mapConcurrently(matches, (source) =>
    recordBytesOf(source)
      .then(holdsRecords)
      .catch((thrown: unknown) => void broken.set(source, brokenFile(source, thrown))),
  );
  const own = new Set(matches.filter((_, at) => holding[at]));
  // TensorBoard's logs have the same framing, and lie in nearly every folder of a training run.
  const isLog = (path: string): boolean => baseName(path).includes('tfevents');
  const logs = [...own].filter(({ path }) => isLog(path)).map((log) => ({ name: log.path, shards: [log], absent: [] }));
  const sets = shardSets(
    [...own].filter(({ path }) => !isLog(path)),
    files,
  );
  const found = [...sets, ...logs].map((set): Candidate => ({
    name: set.name,
    roots: set.shards.filter((shard) => own.has(shard)),
    parts: set.shards.filter((shard) => !own.has(shard)),
    secondary: true,
    incidental: isLog(set.name),
    open: () => open(set),
  }));
  return [...found, ...broken.values()];
}

async function holdsRecords(contents: RecordBytes): Promise<boolean> {
  const { source, compression } = contents;
  const head = new Uint8Array(HEADER_BYTES);
  await fillFrom(source.stream(0, Math.min(HEADER_BYTES, source.size)), head);
  if (lengthAt(head, 0) !== undefined) return true;
  // A tar of such files also has records a little way in.
  return compression === 'none' && (await visitFirst(contents, 1, () => {})) > 0;
}

/** There is no index, so opening only looks at the first records. The rest comes with the walk. */
async function open(set: ShardSet): Promise<Checkpoint> {
  const shards = await mapConcurrently(set.shards, recordBytesOf);
  const schema = await guessSchema(shards);
  const files = shards.map(({ file: { path, size }, compression }) => {
    const role = compression === 'none' ? 'records' : `records in ${compression}`;
    return { path, size, role, rest: 'records' as const };
  });
  const records = new Dataset(
    set.name,
    shards.map((contents) => new TfRecordFile(contents, schema)),
  );
  return { files, records, tensors: [], metadata: {}, ...problemsOfSet(set) };
}
