import type { RecordQuery } from '../../client/types';
import type { FeatureChoice } from '../../core/model/records';
import { runJob } from '../session/jobs';
import { choose } from '../session/opening';
import { refreshViews } from '../session/scanning';
import { currentClient, showFailure, useSession } from '../session/session';
import { useView } from '../session/view';

/** A label as its bar puts it in the filter. */
const LABEL_CONDITION = /(?<=^|\s)label:(?:"([^"]*)"|(\S+))\s*/g;

export function changeRecordQuery(change: Partial<RecordQuery>): void {
  useView.setState(({ recordQuery }) => ({ recordQuery: { ...recordQuery, ...change } }));
}

export function labelsIn(filter: string): string[] {
  return [...filter.matchAll(LABEL_CONDITION)].flatMap(([, quoted = '', labels = '']) => quoted || labels.split('|'));
}

/** Shows this label alone, or all again. The other conditions stay. */
export function toggleLabel(label: string): void {
  const { filter } = useView.getState().recordQuery;
  const others = filter.replace(LABEL_CONDITION, '').trim();
  const typed = /[\s|<>=:!]/.test(label) ? `"${label}"` : label;
  changeRecordQuery({ filter: labelsIn(filter).join() === label ? others : `${others} label:${typed}`.trim() });
}

/** The labels are counted anew, so the file opens again. The view stays, but for conditions on the old labels. */
export async function chooseFeatures(change: FeatureChoice): Promise<void> {
  const choice = useSession.getState().overview?.checkpoint?.choice ?? 0;
  const { tab, record, recordLayout, recordQuery } = useView.getState();
  const filter = change.label === undefined ? recordQuery.filter : recordQuery.filter.replace(LABEL_CONDITION, '');
  await currentClient().remote.chooseFeatures(change);
  await choose(choice, async () =>
    useView.setState({ tab, record, recordLayout, recordQuery: { ...recordQuery, filter } }),
  );
}

export async function startCheck(): Promise<void> {
  const outcome = await runJob('dataset', async (options) => {
    await currentClient().with(options).checkDataset();
    await refreshViews();
  });
  if (outcome.status === 'failed') showFailure(outcome.error);
}
