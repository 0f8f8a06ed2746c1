// A plain pickle of NumPy arrays, as joblib, Paddle, Detectron and many JAX projects save. It is named and listed as torch.save's is.
import { trailingBytes } from '../../../codecs/unclaimed';
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { isArchive } from '../../../containers/probe';
import type { FileFinder } from '../../../core/io/file-set';
import { limit } from '../../../core/model/limits';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { fail } from '../../../core/model/problem';
import { secondaryFiles, type Candidate } from '../../format';
import { contentsOf, plainPartsOf } from '../contents';
import { tensorsOf } from '../save/listing';

/** The modules of NumPy's constructors and of joblib's. A vocabulary may have the bare word. */
const ARRAY_MODULE = /numpy\.(_?core\.(multiarray|numeric)|ma\.core)|joblib\.numpy_pickle/;
const MAX_MODULE_LENGTH = 32;
const STEP_BYTES = { first: 2 ** 12, max: 2 ** 22 };

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const own: ByteSource[] = [];
  for (const source of matches) if (await namesArrays(source)) own.push(source);
  return secondaryFiles(open)(own, files);
}

/** Any program's settings may be a pickle, so only one with arrays is taken. Searching is far quicker than interpreting. */
async function namesArrays(source: ByteSource): Promise<boolean> {
  const end = Math.min(source.size, limit('headerBytes'));
  for (let at = 0, step = STEP_BYTES.first; at < end; at += step, step = Math.min(4 * step, STEP_BYTES.max)) {
    const bytes = await readUpTo(source, at, step + MAX_MODULE_LENGTH);
    // Such a file is compressed, whatever its name, and a block that is stored shows what is in it.
    if (at === 0 && isArchive(bytes)) return false;
    const text = new TextDecoder('latin1').decode(bytes);
    if (text.includes('torch._utils')) return false;
    if (ARRAY_MODULE.test(text)) return true;
  }
  return false;
}

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const refuseTensors = (): never => {
    const message = `${path} is a plain pickle of PyTorch's tensors, which Tensorglass does not read. Load it in Python, and save it with torch.save.`;
    return fail('unsupported', message, { file: path });
  };
  const pickle = await unpickleFrom(source, `The pickle in ${path}`);
  if (pickle.globals.some((name) => name.startsWith('torch.storage.'))) refuseTensors();
  const contents = contentsOf(pickle.value, path);
  const { metadata, problems } = plainPartsOf(pickle, contents, path);
  return {
    files: [{ path, size, role: 'pickle', rest: 'header' }],
    tensors: tensorsOf(contents, { file: path, offset: 0 }, refuseTensors),
    metadata,
    problems: [...problems, ...(await trailingBytes(source, pickle.end))],
  };
}
