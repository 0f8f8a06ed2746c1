// A plain pickle of NumPy arrays, as Paddle, Detectron and many JAX projects save. It is named and listed as torch.save's is.
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { byteString } from '../../../core/io/bytes';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { fail, warning } from '../../../core/model/problem';
import { byteSize } from '../../../core/text/humanize';
import { secondaryFiles } from '../../format';
import { contentsOf } from '../contents';
import { globalsReport } from '../globals';
import { metadataOf, tensorsOf } from '../save/listing';
import { unlistedProblems } from '../unlisted';

const HEAD_BYTES = 4096;

export const find = secondaryFiles(open);

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const refuse = (what: string, advice: string): never =>
    fail(
      'unsupported',
      `${path} ${what}, which Tensorglass does not read. Load it in Python, and save it with ${advice}.`,
      { file: path },
    );
  const refuseTensors = (): never => refuse("is a plain pickle of PyTorch's tensors", 'torch.save');
  if (byteString(await readUpTo(source, 0, HEAD_BYTES)).includes('joblib.numpy_pickle'))
    refuse("is in joblib's own layout", 'pickle.dump');
  const pickle = await unpickleFrom(source, `The pickle in ${path}`);
  if (pickle.globals.some((name) => name.startsWith('torch.storage.'))) refuseTensors();
  const contents = contentsOf(pickle.value, path);
  const { metadata, problems } = globalsReport(pickle.globals, path);
  const rest = `${path} has ${byteSize(size - pickle.end)} after its first pickle, which are not read.`;
  return {
    files: [{ path, size, role: 'pickle', rest: 'header' }],
    tensors: tensorsOf(contents, { file: path, offset: 0 }, refuseTensors),
    metadata: { ...metadataOf(contents), ...metadata },
    problems: [
      ...unlistedProblems(pickle, contents, path),
      ...problems,
      ...(pickle.end < size ? [warning('unsupported', rest, { file: path })] : []),
    ],
  };
}
