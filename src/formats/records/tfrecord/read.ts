import { fillFrom, type ByteSource } from '../../../core/io/byte-source';
import { mapConcurrently } from '../../../core/io/concurrently';
import { baseName } from '../../../core/io/paths';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { brokenFile, singleFile, type Candidate } from '../../format';
import { contentsOf, type Contents } from './contents';
import { HEADER_BYTES, lengthAt } from './framing';
import { TfRecordFile } from './record-file';
import { guessSchema, visitFirst } from './schema';

export async function find(matches: ByteSource[]): Promise<Candidate[]> {
  const found = await mapConcurrently(matches, async (source): Promise<Candidate[]> => {
    try {
      if (!(await holdsRecords(await contentsOf(source)))) return [];
    } catch (thrown) {
      return [brokenFile(source, thrown)];
    }
    // TensorBoard's logs have the same framing, and lie in nearly every folder of a training run.
    return [{ ...singleFile(source, open), secondary: true, incidental: baseName(source.path).includes('tfevents') }];
  });
  return found.flat();
}

async function holdsRecords(contents: Contents): Promise<boolean> {
  const { source, compression } = contents;
  const head = new Uint8Array(HEADER_BYTES);
  await fillFrom(source.stream(0, Math.min(HEADER_BYTES, source.size)), head);
  if (lengthAt(head, 0) !== undefined) return true;
  // A tar of such files also has records a little way in.
  return compression === 'none' && (await visitFirst(contents, 1, () => {})) > 0;
}

/** There is no index, so opening only looks at the first records. The rest comes with the walk. */
async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const contents = await contentsOf(source);
  const role = contents.compression === 'none' ? 'records' : `records in ${contents.compression}`;
  const records = new TfRecordFile(contents, await guessSchema(contents));
  return { files: [{ path, size, role, rest: 'records' }], records, tensors: [], metadata: {}, problems: [] };
}
