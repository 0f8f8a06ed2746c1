// An output that is asked for by its whole name, such as `model.safetensors`.
import type { OutputFile } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { ConvertRequest } from './options';

/** By extension, the targets that may have it. If there is only one, it need not be named. */
const TARGETS = new Map(
  Object.entries({
    safetensors: ['safetensors'],
    gguf: ['gguf'],
    pt: ['pytorch'],
    pth: ['pytorch'],
    bin: ['pytorch'],
    ckpt: ['tf-v1', 'pytorch'],
    npz: ['numpy'],
    npy: ['numpy'],
    json: ['lamp'],
    rec: ['recordio'],
    idx: ['recordio'],
    pbr: ['recordio'],
    tfrecord: ['tfrecord'],
    zip: ['zip'],
  }),
);

function partsOf(name: string): { stem: string; extension: string } {
  const [, stem = name, extension = ''] = /^(.+)\.(\w+)$/.exec(name) ?? [];
  return { stem, extension };
}

export function hasOutputExtension(name: string): boolean {
  return TARGETS.has(partsOf(name).extension);
}

/** The request that writes a file of this name. */
export function requestForFile(fileName: string, request: ConvertRequest): ConvertRequest {
  const { stem, extension } = partsOf(fileName);
  const targets = TARGETS.get(extension) ?? [];
  const to = request.to ?? (targets.length === 1 ? targets[0] : undefined);
  const asFolder = `For a folder of that name, write ${fileName}/.`;
  if (to === undefined) fail('bad-option', `${fileName} could be ${targets.join(' or ')}. Say which with --to.`);
  if (!targets.includes(to)) fail('bad-option', `${fileName} is not the name of a file of ${to}. ${asFolder}`);
  if (request.name !== undefined) fail('bad-option', `--name does nothing, as the file is ${fileName}. ${asFolder}`);
  return { ...request, to, name: stem, fileName, ...(extension === 'npy' && { npy: true }) };
}

/** Throws unless one of the files has that name. A PyTorch file takes any. */
export function withFileName(files: OutputFile[], { fileName, to }: ConvertRequest): OutputFile[] {
  if (fileName === undefined || files.length === 0 || files.some(({ name }) => name === fileName)) return files;
  if (to === 'pytorch' && files.length === 1) return [{ ...files[0], name: fileName }];
  const names = files.map(({ name }) => name);
  return fail('bad-option', `The output is not ${fileName}, but ${listed(names, 3)}. Write it to a folder.`);
}
