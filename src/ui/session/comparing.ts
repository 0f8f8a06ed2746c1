import type { Alignment, DroppedFile } from '../../client/types';
import { rescan } from './scanning';
import { useView } from './view';

type Second = { choice: number } | { files: DroppedFile[] | Promise<DroppedFile[]> };

/** Holds the open checkpoint against other files, or against another of those that were dropped with it. */
export function compareWith(second: Second): Promise<void> {
  return rescan(async (client) => {
    await client.call('compareWith', ['files' in second ? await second.files : second.choice]);
    useView.setState({ tab: 'compare' });
  });
}

export function align(alignment: Alignment): Promise<void> {
  return rescan((client) => client.call('align', [alignment]));
}

export function stopComparing(): Promise<void> {
  return rescan((client) => client.call('stopComparing', []));
}
