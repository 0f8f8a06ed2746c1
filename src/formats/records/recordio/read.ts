import { encodingProblem } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { withoutExtension } from '../../../core/io/paths';
import type { Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { guessPayload } from './payloads/guess-payload';
import { RecordFile, type Companions } from './record-file';

export { python } from './python';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  return matches.map((source) => {
    const doubts: Problem[] = [];
    const companion = (extension: string): ByteSource | undefined => {
      const paths = new Set([source.path, withoutExtension(source.path)].map((stem) => `${stem}.${extension}`));
      const found = [...paths].flatMap((path) => files.find(path) ?? []).at(0);
      const reasons = found ? [] : [...paths].map((path) => files.whyAbsent(path, source.path));
      const doubt = reasons.findLast(({ code }) => code === 'ambiguous-file' || code === 'unreachable');
      if (doubt) doubts.push({ ...doubt, severity: 'warning' });
      return found;
    };
    const companions = { idx: companion('idx'), lst: companion('lst') };
    const parts = Object.values(companions).filter((part) => part !== undefined && part !== source) as ByteSource[];
    return { name: source.path, roots: [source], parts, open: () => open(source, companions, doubts) };
  });
}

/** RecordIO has no index of its own, so opening only looks at the first records. The rest comes with the walk. */
async function open(source: ByteSource, companions: Companions, doubts: Problem[]): Promise<Checkpoint> {
  const problems = [...doubts];
  const ifText = async (file: ByteSource | undefined): Promise<ByteSource | undefined> => {
    const problem = file && (await encodingProblem(file));
    if (problem) problems.push({ ...problem, severity: 'warning' });
    return problem ? undefined : file;
  };
  const [idx, lst] = [await ifText(companions.idx), await ifText(companions.lst)];
  const files: CheckpointFile[] = [{ path: source.path, size: source.size, role: 'records', rest: 'records' }];
  if (idx) files.push({ path: idx.path, size: idx.size, role: 'keys and offsets', rest: 'header' });
  if (lst) files.push({ path: lst.path, size: lst.size, role: 'labels and file names', rest: 'header' });
  const records = new RecordFile(source, { idx, lst }, await guessPayload(source));
  return { files, records, tensors: [], metadata: {}, problems };
}
