import { convert as runConversion } from '../../api/convert/convert';
import { errorsOfSource } from '../../api/convert/damage';
import type { ConvertRequest } from '../../api/convert/options';
import type { ConversionSource } from '../../api/convert/outputs';
import { planConversion } from '../../api/convert/planner';
import type { Verdict } from '../../api/convert/verify';
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import type { FileRef } from '../../platform/file-ref';
import type { SessionState } from '../state';
import { checkpointMenu, type CheckpointMenu } from '../views/adapter';
import { convertCommand } from '../views/convert/convert-command';
import { menuOf, type ConvertMenu } from '../views/convert/convert-menu';
import { planView, shownNotes, type Converted, type PlanView } from '../views/convert/conversion';

/** The page knows the tensors that are selected by their ids. `fill` takes missing tensors from the chosen model. */
export type PageRequest = ConvertRequest & { selection?: number[]; fill?: boolean };

function sourceOf({ catalog, shown, adapted, fillSource }: SessionState, { fill }: PageRequest = {}): ConversionSource {
  const fillFrom = fill
    ? (fillSource ?? fail('bad-option', 'Choose the model to fill from, such as the base that was trained.'))
    : undefined;
  if (adapted) return { origin: adapted.base.origin, checkpoint: adapted.base, adapter: adapted.adapter, fillFrom };
  return { origin: catalog.origin, checkpoint: shown?.checkpoint, fillFrom };
}

function byName(state: SessionState, { selection, ...request }: PageRequest): ConvertRequest {
  delete request.fill;
  if (!selection) return request;
  // A weight stands for its parts, and a part for its weight, according to which of them are written.
  const entries = selection
    .map((id) => state.entry(id))
    .flatMap((entry) =>
      request.dequantize ? (typeof entry.partOf === 'object' ? entry.partOf : entry) : (entry.recipe?.parts ?? entry),
    );
  return { ...request, tensor: [...new Set(entries.map(({ tensor }) => tensor.name))] };
}

export function convertMenu(state: SessionState): ConvertMenu {
  return menuOf(sourceOf(state));
}

/** Null forgets it. */
export async function chooseFillSource(
  state: SessionState,
  job: Job,
  second: FileRef[] | number | null,
): Promise<void> {
  state.fillSource = second === null ? undefined : await state.openSecond(second, job);
}

export function fillMenu({ catalog, checkpoint, fillSource }: SessionState): CheckpointMenu {
  return checkpointMenu(catalog, checkpoint, 'base', fillSource);
}

export async function plan(state: SessionState, job: Job, request: PageRequest): Promise<PlanView> {
  const [source, named] = [sourceOf(state, request), byName(state, request)];
  const planned = await planConversion(source, named, job);
  return planView(planned, source.origin, errorsOfSource(source, named), convertCommand(source, named));
}

/** `target` is a place to save to, in the platform's own terms. */
export async function convert(
  state: SessionState,
  job: Job,
  request: PageRequest,
  target: unknown,
): Promise<Converted> {
  state.lastConversion = undefined;
  state.lastConversion = await runConversion(
    sourceOf(state, request),
    byName(state, request),
    state.platform.destination(target),
    job,
  );
  const { files, notes, verify } = state.lastConversion;
  return { files, notes: shownNotes(notes), canVerify: verify !== undefined };
}

/** Reads the last conversion's output back. */
export function verify({ lastConversion }: SessionState, job: Job): Promise<Verdict> {
  return lastConversion?.verify?.(job) ?? fail('unsupported', 'There is no output to read back.');
}
