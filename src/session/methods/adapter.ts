import { weightChanges } from '../../api/lora/merge';
import type { WeightChange } from '../../api/report/schema';
import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import { need, type SessionState } from '../state';
import { adapterViewOf, type AdapterView } from '../views/adapter';

/** The base of the adapter on screen, or an adapter for the model on screen. Null forgets it. */
export async function choosePartner(state: SessionState, job: Job, second: FileRef[] | number | null): Promise<void> {
  const own = state.checkpoint;
  const other = second === null ? undefined : await state.openSecond(second, job);
  state.adapted = other && (own.folder.adapterConfig ? { base: other, adapter: own } : { base: own, adapter: other });
}

export function adapterView({ checkpoint, adapted }: SessionState): Promise<AdapterView | undefined> {
  return adapterViewOf(adapted?.adapter ?? checkpoint, adapted?.base);
}

export function adapterChanges({ adapted }: SessionState, job: Job): Promise<WeightChange[]> {
  const { base, adapter } = need(adapted, 'base');
  return weightChanges(base, adapter, undefined, job);
}
