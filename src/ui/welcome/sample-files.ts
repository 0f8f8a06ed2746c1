import type { DroppedFile } from '../../client/types';
import { showLinkedRecord } from '../remote/address';
import { compareWith } from '../session/comparing';
import { openPlanned } from '../session/opening';
import { useSession } from '../session/session';
import { useView, type TabId } from '../session/view';

interface Sample {
  id: string;
  title: string;
  about: string;
  files: string[];
  /** The files of a second checkpoint. */
  compare?: string[];
  tab?: TabId;
}

async function fetchSampleFile(path: string): Promise<Response> {
  const response = await fetch(`samples/${path}`).catch(() => undefined);
  if (!response?.ok) throw new Error(`The sample file ${path} could not be fetched. Check your connection.`);
  return response;
}

export async function listSamples(): Promise<Sample[]> {
  return (await (await fetchSampleFile('index.json')).json()) as Sample[];
}

function filesOf(id: string, files: string[]): Promise<DroppedFile[]> {
  return Promise.all(
    files.map(async (path) => ({
      path,
      file: new File([await (await fetchSampleFile(`${id}/${path}`)).blob()], path),
    })),
  );
}

export function linkTo({ id }: Sample): string {
  return `?demo=${id}`;
}

/** The probe's other model is the comparison's B. */
async function showProbe(): Promise<void> {
  const { epoch } = useSession.getState();
  const { startProbe } = await import('../probe/probing');
  const now = useSession.getState();
  if (now.epoch !== epoch || !now.overview?.comparison) return;
  useView.setState({ tab: 'probe' });
  await startProbe();
}

/** The address names the sample for as long as it is open. */
export function openSample(sample: Sample, record = 0): void {
  const { id, files, compare, tab } = sample;
  void openPlanned(async () => ({
    files: await filesOf(id, files),
    async onShown() {
      useView.setState({ tab });
      showLinkedRecord(record);
      if (compare) await compareWith({ files: filesOf(id, compare) });
      if (tab === 'probe') await showProbe();
    },
  }));
  history.replaceState(history.state, '', `${linkTo(sample)}${record ? `&record=${record}` : ''}`);
}

export async function openLinkedSample(): Promise<void> {
  const id = new URLSearchParams(location.search).get('demo');
  if (id === null) return;
  const sample = (await listSamples()).find((listed) => listed.id === id);
  if (!sample) throw new Error(`There is no sample named "${id}". Choose one below.`);
  if (useSession.getState().phase === 'empty')
    openSample(sample, Number(new URLSearchParams(location.search).get('record')));
}
