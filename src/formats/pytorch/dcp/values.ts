// What is no tensor, such as the epoch or a learning rate, is a small torch.save zip in a data file.
import type { PyDict } from '../../../codecs/pickle/values';
import { isProblem } from '../../../codecs/shards/shard';
import { readArchive, readPickle } from '../archive';
import { otherCrcs } from '../../../containers/zip/checksums';
import { readZip } from '../../../containers/zip/read';
import type { ByteRange, ByteSource } from '../../../core/io/byte-source';
import type { DeferredChecksum } from '../../../core/model/deferred-checksum';
import { limit } from '../../../core/model/limits';
import { byteSize, listed } from '../../../core/text/humanize';
import { toProblem, warning, type Problem } from '../../../core/model/problem';
import type { DataFiles } from './data-files';
import { isRuntimeState } from './megatron';
import type { ValueItem } from './metadata';

/** Each takes reads of its own while the checkpoint opens, so only so many are read. */
const MAX_VALUES = 1000;
const MAX_VALUE_BYTES = 2 ** 20;
const MAX_BYTES = 16 * 2 ** 20;

export interface Values {
  byName: PyDict;
  globals: Set<string>;
  problems: Problem[];
  /** Of those that are not read. */
  checksums: DeferredChecksum[];
}

export async function readValues(items: ValueItem[], data: DataFiles): Promise<Values> {
  const byName: PyDict = new Map();
  const globals = new Set<string>();
  const problems = new Map<string, Problem>();
  const unread: string[] = [];
  const checksums: DeferredChecksum[] = [];
  let [count, bytes, steps] = [0, 0, 0];
  for (const item of items) {
    const { name, place } = item;
    byName.set(name, '(cannot be read)');
    const source = data.holding(place);
    if (isProblem(source)) {
      problems.set(source.message, source);
    } else if (isRuntimeState(item)) {
      byName.delete(name);
      checksums.push(crcsOfZip(source, place));
    } else if (
      place.length > MAX_VALUE_BYTES ||
      count >= MAX_VALUES ||
      bytes > MAX_BYTES ||
      steps > limit('pickleSteps')
    ) {
      byName.set(name, `(${byteSize(place.length)}, not read)`);
      unread.push(`"${name}"`);
      checksums.push(crcsOfZip(source, place));
    } else {
      count++;
      try {
        const pickle = await readPickle(await readArchive(source, place), 'data.pkl', MAX_VALUE_BYTES);
        byName.set(name, pickle.value);
        for (const global of pickle.globals) globals.add(global);
        bytes += pickle.end;
        steps += pickle.steps;
      } catch (thrown) {
        const problem = toProblem(thrown, source.path);
        problems.set(problem.message, problem);
        // There is no telling how much work it took to fail.
        steps += limit('pickleSteps') / 4;
      }
    }
  }
  const message = `Of the values that are no tensors, these are too large or too many, and are not read: ${listed(unread)}.`;
  if (unread.length > 0) problems.set(message, warning('limit', message));
  return { byName, globals, problems: [...problems.values()], checksums };
}

function crcsOfZip(source: ByteSource, range: ByteRange): DeferredChecksum {
  return {
    key: `zip at ${range.offset} in "${source.path}"`,
    bytes: range.length,
    async verify(job) {
      for (const crcs of otherCrcs(source.path, (await readZip(source, range)).members)) await crcs.verify(job);
    },
  };
}
