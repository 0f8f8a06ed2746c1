// What a conversion does to quantized weights.
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { kindOf } from '../../core/model/dtype';
import { quotedList } from '../../core/text/humanize';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { ConvertRequest } from './options';

/** Throws rather than write packed parts as if they were weights. */
export function quantizationNotes(
  checkpoint: OpenCheckpoint,
  chosen: readonly Entry[],
  request: ConvertRequest,
  uncast = new Set<string>(),
): Note[] {
  const namesOf = (entries: readonly Entry[]): string[] => entries.map(({ tensor }) => tensor.name);
  const parts = chosen.filter(({ partOf }) => partOf);
  if (request.dequantize && parts.length > 0) {
    const names = quotedList(namesOf(parts), 3);
    const why = checkpoint.quantizationProblems.at(0)?.message ?? '';
    fail('unsupported', `${names} cannot be dequantized. ${why}`);
  }
  if (request.dequantize && !chosen.some(({ recipe, tensor }) => recipe ?? tensor.blocks))
    return [{ kind: 'warning', message: 'Nothing is dequantized: no quantized weight is among the tensors.' }];
  if (parts.length === 0) return [];
  const recast = parts.find(
    ({ tensor: { name, dtype } }) =>
      request.cast && kindOf(dtype) === 'float' && dtype !== request.cast && !uncast.has(name),
  );
  if (recast)
    fail(
      'bad-option',
      `A cast would spoil "${recast.tensor.name}", which is a part of a quantized weight. Add --dequantize, or tick Dequantize in the dialog.`,
    );
  const asStored = 'Quantized weights are written as stored, in packed parts. Dequantize them to write their values.';
  const bare = parts.filter(({ tensor }) => tensor.quantizer);
  const unscaled =
    'Only the integers of a quantized tensor are written, without its scale and zero point. Dequantize it to keep its values.';
  const notes: Required<Pick<Note, 'kind' | 'message' | 'tensors'>>[] = [
    { kind: 'info', message: asStored, tensors: namesOf(parts.filter(({ tensor }) => !tensor.quantizer)) },
    { kind: 'loss', message: unscaled, tensors: namesOf(bare) },
  ];
  return notes.filter(({ tensors }) => tensors.length > 0);
}
