import { fail, isError, type Problem } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import type { ConvertRequest } from './options';
import { othersOf, packsImages, type ConversionSource } from './outputs';

/** The errors that are known so far in what the request reads. */
export function errorsOfSource(source: ConversionSource, request: ConvertRequest): Problem[] {
  const { checkpoint, unopened = [] } = source;
  if (!checkpoint || packsImages(source, request)) return [];
  // A broken image is carried over as it is, so nothing is lost by it.
  const { records } = checkpoint.contents;
  const ofImages = new Set(records && checkpoint.scans.dataset?.problems(records).map(({ message }) => message));
  const own = checkpoint.problems.filter(({ message }) => !ofImages.has(message));
  return [...unopened, ...own, ...othersOf(source).flatMap(({ problems }) => problems)].filter(isError);
}

export function refuseDamaged(source: ConversionSource, request: ConvertRequest): void {
  const errors = request.salvage ? [] : errorsOfSource(source, request);
  if (errors.length === 0) return;
  const [{ code, message, file }] = errors;
  const advice = 'To write what can still be read, add --salvage, or tick Salvage in the dialog.';
  fail(code, `Nothing was converted, as the source has ${counted(errors.length, 'error')}. ${message} ${advice}`, {
    file,
  });
}
