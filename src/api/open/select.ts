import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { Catalog } from './catalog';
import type { Inspection } from './inspection';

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
): Promise<Inspection[]> {
  const { found } = catalog.discovery;
  if (found.length === 0) return [];
  if (name === undefined && !all) return [(await job.abandoning(catalog.inspectFirst())) ?? []].flat();
  const chosen = name === undefined ? catalog.order : [positionOfName(catalog, name)];
  const inspections: Inspection[] = [];
  for (const index of chosen) inspections.push(...[(await job.abandoning(catalog.inspect(index))) ?? []].flat());
  return inspections;
}

/** A folder's name stands for the checkpoint in it that the page would show. */
function positionOfName({ discovery: { found }, order }: Catalog, name: string): number {
  const folder = name.replace(/\/?$/, '/');
  const position = order.find((at) => found[at].name === name) ?? order.find((at) => found[at].name.startsWith(folder));
  const names = found.map((candidate) => candidate.name);
  return (
    position ??
    fail(
      'missing-file',
      `There is no checkpoint named "${name}". There ${names.length > 1 ? 'are' : 'is'} ${listed(names, 20)}.`,
    )
  );
}
