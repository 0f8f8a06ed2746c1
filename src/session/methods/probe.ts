import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import type { ProbeReport } from '../../core/model/probe-report';
import type { SessionState } from '../state';

/** Runs the model on screen, with the adapter, the config and the other model that were chosen for it. */
export async function probe(
  state: SessionState,
  job: Job,
  request: { text: string; tolerance?: number },
): Promise<ProbeReport> {
  const { adapted, others, checkpoint } = state;
  const checkpoints = [adapted?.base ?? checkpoint, ...(others.probe ? [others.probe] : [])];
  state.lastProbe = undefined;
  const { probe: run } = await import('../../api/probe/probe');
  const report = await run({ ...request, checkpoints, adapter: adapted?.adapter, like: others.like }, job);
  if (state.shown?.checkpoint === checkpoint) state.lastProbe = report;
  return report;
}

/** Makes the last conversion's output the other model. False if it cannot be read back, as a large download cannot. */
export async function probeOutput(state: SessionState, job: Job): Promise<boolean> {
  const output = await state.lastConversion?.openOutput?.(job);
  state.others.probe = output && (await state.firstIn(output));
  return output !== undefined;
}

/** What a probe would download at most. */
export function probeDownload({ adapted, others, checkpoint }: SessionState): number {
  const all = new Set([checkpoint, adapted?.base, adapted?.adapter, others.probe]);
  return sumOf(all, (one) => one?.remoteBytes ?? 0);
}

/** Takes a probe that ran in the page into this session's report. */
export function keepProbe(state: SessionState, _: Job, report: ProbeReport): void {
  state.lastProbe = report;
}
