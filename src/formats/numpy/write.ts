import { INVISIBLE } from '../../core/text/visible';
import { whyNotZipName, zipFile } from '../../containers/zip/write';
import type { DType } from '../../core/model/dtype';
import { numericBytes } from '../../core/tensor/elements';
import type { Note, OutputFile, OutputPlan } from '../../core/model/output';
import { counted } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';
import { DESCRS } from '../../codecs/numpy/dtypes';
import type { Offered, OutputTensor, Parsed, WriteRequest } from '../writer';
import { buildNpyHeader } from './header';
import type { OPTIONS } from './options';
import { measureWidth, paddedStrings } from './write-strings';

export function holds(dtype: DType): boolean {
  return dtype === 'string' || DESCRS.has(dtype);
}

/** A member's name must not lead out of the folder that the archive is unpacked in. ONNX's often begin with a slash. */
export function holdableName(name: string): string {
  return name
    .replace(/^([/\\]|[a-z]:(?=[/\\]|\.\.))+/i, '')
    .replace(/(?<=^|[/\\])\.\.(?=[/\\])/g, '__')
    .replace(INVISIBLE, '_');
}

export function refuses({ name, nulEnded }: Offered): string | undefined {
  if (nulEnded) return 'NumPy would drop the NUL byte that a string ends with';
  const why = whyNotZipName(`${name}.npy`);
  return why && `an .npz member cannot have that name, as ${why}`;
}

export function plan({ stem, tensors, metadata, options }: WriteRequest<Parsed<typeof OPTIONS>>): OutputPlan {
  const notes: Note[] = [];
  const note = (kind: Note['kind'], message: string, about: OutputTensor[]): void => {
    if (about.length > 0) notes.push({ kind, message, tensors: about.map(({ name }) => name) });
  };
  if (Object.keys(metadata).length > 0)
    notes.push({ kind: 'loss', message: 'NumPy files have no place for metadata.' });
  const strings = tensors.filter(({ dtype }) => dtype === 'string');
  note(
    'info',
    'Strings are written as bytes, each padded to the longest in its tensor, so the size is a guess.',
    strings,
  );

  if (options.npy) {
    if (tensors.length !== 1) {
      fail(
        'unsupported',
        `A .npy file holds one array, not ${counted(tensors.length, 'tensor')}. Choose one, or write an .npz.`,
      );
    }
    note('info', 'A .npy file does not store the name of its array.', tensors);
    return { files: [npyFile(stem, tensors[0])], notes };
  }
  const members = tensors.map((tensor) => npyFile(tensor.name, tensor));
  const memberNames = new Set(members.map(({ name }) => name));
  const hidden = tensors.filter(({ name }) => memberNames.has(name));
  note(
    'info',
    'NumPy takes a name that is another name plus ".npy" for that other one. Add a second ".npy" to load it.',
    hidden,
  );
  return { files: [zipFile(`${stem}.npz`, members)], notes };
}

export function npyFile(stem: string, tensor: Omit<OutputTensor, 'cut'>): OutputFile {
  const descr = DESCRS.get(tensor.dtype);
  const header = buildNpyHeader(descr ?? '|S1', tensor.shape);
  const file = { name: `${stem}.npy`, size: header.length + tensor.bytes };
  if (!descr) return { ...file, estimated: true, bytes: () => stringArray(tensor) };
  return {
    ...file,
    async *bytes() {
      yield header;
      for await (const run of tensor.read()) yield numericBytes(run);
    },
  };
}

async function* stringArray(tensor: Omit<OutputTensor, 'cut'>): AsyncGenerator<Uint8Array> {
  const width = await measureWidth(tensor.name, tensor.read());
  yield buildNpyHeader(`|S${width}`, tensor.shape);
  yield* paddedStrings(tensor.read(), width);
}
