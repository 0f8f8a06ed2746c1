import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { DroppedFile } from '../../client/types';
import { compareWith } from '../session/comparing';
import { openFiles } from '../session/session';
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

function filesOf(id: string, files: string[]): Promise<DroppedFile[]> {
  return Promise.all(
    files.map(async (path) => ({
      path,
      file: new File([await (await fetchSampleFile(`${id}/${path}`)).blob()], path),
    })),
  );
}

async function openSample({ id, files, compare, tab }: Sample): Promise<void> {
  await openFiles(filesOf(id, files), {
    onShown() {
      useView.setState({ tab });
      return compare && compareWith({ files: filesOf(id, compare) });
    },
  });
}

export function Samples(): ReactNode {
  const { data: samples } = useQuery({
    queryKey: ['samples'],
    queryFn: async () => (await (await fetchSampleFile('index.json')).json()) as Sample[],
  });
  if (!samples) return null;
  return (
    <section className="samples" aria-label="Samples">
      <h3 className="muted">Or try a sample</h3>
      <ul>
        {samples.map((sample) => (
          <li key={sample.id}>
            <button onClick={() => void openSample(sample)}>
              <b>{sample.title}</b>
              <span className="muted">{sample.about}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
