// An array of Python objects is a pickle after the header. `np.save` of a dict of weights makes one.
import { arrayLister, type PickleLocation } from '../../codecs/pickle/array-tensor';
import { NUMPY_ALONE, sortContents } from '../../codecs/pickle/contents';
import { unpickleFrom } from '../../codecs/pickle/read-pickle';
import { unlistedProblems } from '../../codecs/pickle/unlisted';
import type { ByteSource } from '../../core/io/byte-source';
import type { MetadataValue } from '../../core/model/metadata';
import { warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';

export interface Objects {
  /** The arrays among them, named by their paths after `prefix`. */
  tensors: Tensor[];
  plain: MetadataValue | undefined;
  globals: string[];
  problems: Problem[];
  /** The offset after the pickle. */
  end: number;
}

export async function readObjects(
  source: ByteSource,
  start: number,
  place: PickleLocation,
  { subject, prefix, name }: { subject: string; prefix: string; name: string },
): Promise<Objects> {
  const { file } = place;
  const pickle = await unpickleFrom(source, `The pickle in ${subject}`, start);
  const contents = sortContents(pickle.value, subject, NUMPY_ALONE, prefix);
  const listArray = arrayLister(place);
  const problems = unlistedProblems(pickle, contents, file);
  if (pickle.globals.some((global) => global.startsWith('torch.storage.'))) {
    const message = `${subject} has pickled PyTorch tensors, which are not listed. Load it in Python, and save them with torch.save.`;
    problems.push(warning('unsupported', message, { file }));
  }
  return {
    tensors: contents.tensors.map((one) => ({ ...listArray(one.name || name, one.saved.array), storedAs: 'pickled' })),
    plain: contents.plain,
    globals: pickle.globals,
    problems,
    end: pickle.end,
  };
}
