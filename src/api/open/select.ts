import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { Catalog } from './catalog';
import type { OpenCheckpoint } from './open-checkpoint';

/** Which of a catalog's checkpoints are wanted. With neither, the one that the page would show. */
export interface CheckpointChoice {
  name?: string;
  all?: boolean;
}

/** Opens them, best first. Those that cannot be opened are among the catalog's problems. */
export async function selectCheckpoints(
  catalog: Catalog,
  { name, all }: CheckpointChoice,
  job: Job,
): Promise<OpenCheckpoint[]> {
  const { found } = catalog.discovery;
  if (found.length === 0) return [];
  if (name === undefined && !all) return [(await job.abandoning(catalog.openFirst())) ?? []].flat();
  const chosen = name === undefined ? catalog.order : positionsOfName(catalog, name).slice(0, 1);
  const checkpoints: OpenCheckpoint[] = [];
  for (const index of chosen) checkpoints.push(...[(await job.abandoning(catalog.inspect(index))) ?? []].flat());
  return checkpoints;
}

/** A folder's name stands for the checkpoints in it, with the one that the page would show first. */
export function positionsOfName({ discovery: { found }, order }: Catalog, name: string): number[] {
  const folder = name.replace(/\/?$/, '/');
  const exact =
    order.find((at) => found[at].name === name) ??
    order.find((at) => found[at].name.includes('*') && found[at].roots.some(({ path }) => path === name));
  const positions = exact === undefined ? order.filter((at) => found[at].name.startsWith(folder)) : [exact];
  if (positions.length > 0) return positions;
  const names = found.map((candidate) => candidate.name);
  const message = `There is no checkpoint named "${name}". There ${names.length > 1 ? 'are' : 'is'} ${listed(names, 20)}.`;
  return fail('missing-file', message);
}
