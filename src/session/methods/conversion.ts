import { convert as runConversion } from '../../api/convert/convert';
import { planConversion, type ConversionSource } from '../../api/convert/planner';
import type { ConvertRequest } from '../../api/convert/request';
import type { Verdict } from '../../api/convert/verify';
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import type { SessionState } from '../state';
import { planView, shownNotes, type Converted, type PlanView } from '../views/conversion';

function sourceOf({ catalog, shown }: SessionState): ConversionSource {
  return { origin: catalog.origin, inspection: shown?.inspection };
}

export async function plan(state: SessionState, job: Job, request: ConvertRequest): Promise<PlanView> {
  return planView(await planConversion(sourceOf(state), request, job));
}

/** `target` is a place to save to, in the platform's own terms. */
export async function convert(
  state: SessionState,
  job: Job,
  request: ConvertRequest,
  target: unknown,
): Promise<Converted> {
  state.lastConversion = undefined;
  state.lastConversion = await runConversion(sourceOf(state), request, state.platform.destination(target), job);
  const { files, notes, verify } = state.lastConversion;
  return { files, notes: shownNotes(notes), canVerify: verify !== undefined };
}

/** Reads the last conversion's output back. */
export function verify({ lastConversion }: SessionState, job: Job): Promise<Verdict> {
  return lastConversion?.verify?.(job) ?? fail('unsupported', 'There is no output to read back.');
}
