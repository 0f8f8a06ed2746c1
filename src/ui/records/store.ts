import { create } from 'zustand';
import type { RecordQuery } from '../../client/types';
import type { Progress } from '../../core/io/job';
import { refreshViews } from '../session/scanning';
import { currentClient, showFailure, useSession } from '../session/session';

/** What the Records tab keeps while another tab is shown. */
interface RecordsView extends RecordQuery {
  /** Present while the dataset check runs. */
  checking?: { progress?: Progress; cancel: () => void };
}

const INITIAL: RecordsView = { filter: '', sort: { column: 'number', descending: false } };
/** A label as its bar puts it in the filter. */
const LABEL_CONDITION = /(?<=^|\s)label:(\S+)\s*/g;

export const useRecords = create<RecordsView>(() => INITIAL);

useSession.subscribe(({ epoch }, before) => {
  if (epoch === before.epoch) return;
  useRecords.getState().checking?.cancel();
  useRecords.setState(INITIAL, true);
});

export function labelsIn(filter: string): string[] {
  return [...filter.matchAll(LABEL_CONDITION)].flatMap(([, labels]) => labels.split('|'));
}

/** Shows this label alone, or all again. The other conditions stay. */
export function toggleLabel(label: string): void {
  const { filter } = useRecords.getState();
  const others = filter.replace(LABEL_CONDITION, '').trim();
  useRecords.setState({ filter: labelsIn(filter).join() === label ? others : `${others} label:${label}`.trim() });
}

export async function startCheck(): Promise<void> {
  const stopping = new AbortController();
  const cancel = (): void => stopping.abort();
  const show = (progress?: Progress): void => {
    if (!stopping.signal.aborted) useRecords.setState({ checking: { progress, cancel } });
  };
  show();
  try {
    await currentClient().call('checkDataset', [], { signal: stopping.signal, onProgress: show });
    await refreshViews();
  } catch (thrown) {
    showFailure(thrown);
  } finally {
    cancel();
    if (useRecords.getState().checking?.cancel === cancel) useRecords.setState({ checking: undefined });
  }
}
