// What the formats share to spell the lines of Python that load a tensor with their own library.
import type { Tensor } from '../core/model/tensor';
import { INVISIBLE } from '../core/text/visible';
import type { Candidate, Format, Reader } from './format';

export type PythonLoader = NonNullable<Reader['python']>;

/** JSON's escapes are Python's too, so a name stays text. */
export function quoted(text: string): string {
  const escaped = (character: string): string => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  return JSON.stringify(text).replace(INVISIBLE, escaped);
}

export function onlyFile({ slices }: Tensor): string | undefined {
  return slices.length === 1 ? quoted(slices[0].file) : undefined;
}

/** The lines leave it in `tensor`. Undefined where no call of the library gives it, as for one joined from several ranks. */
export async function pythonFor(format: Format, tensor: Tensor, checkpoint: Candidate): Promise<string | undefined> {
  if (checkpoint.joins || checkpoint.components || tensor.dtype === 'opaque' || tensor.storedAs === 'salvaged')
    return undefined;
  const lines = await (await format.reader()).python?.(tensor, checkpoint);
  return lines && `${lines}\n`;
}
