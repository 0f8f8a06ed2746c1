import type { RecordQuery } from '../../client/types';
import { runJob } from '../session/jobs';
import { refreshViews } from '../session/scanning';
import { currentClient, showFailure } from '../session/session';
import { useView } from '../session/view';

/** A label as its bar puts it in the filter. */
const LABEL_CONDITION = /(?<=^|\s)label:(\S+)\s*/g;

export function changeRecordQuery(change: Partial<RecordQuery>): void {
  useView.setState(({ recordQuery }) => ({ recordQuery: { ...recordQuery, ...change } }));
}

export function labelsIn(filter: string): string[] {
  return [...filter.matchAll(LABEL_CONDITION)].flatMap(([, labels]) => labels.split('|'));
}

/** Shows this label alone, or all again. The other conditions stay. */
export function toggleLabel(label: string): void {
  const { filter } = useView.getState().recordQuery;
  const others = filter.replace(LABEL_CONDITION, '').trim();
  changeRecordQuery({ filter: labelsIn(filter).join() === label ? others : `${others} label:${label}`.trim() });
}

export async function startCheck(): Promise<void> {
  const outcome = await runJob('dataset', async (options) => {
    await currentClient().with(options).checkDataset();
    await refreshViews();
  });
  if (outcome.status === 'failed') showFailure(outcome.error);
}
