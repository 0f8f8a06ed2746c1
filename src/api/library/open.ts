import { Job } from '../../core/io/job';
import { ProblemError } from '../../core/model/problem';
import type { DroppedFile, FileRef } from '../../platform/file-ref';
import type { HubAccess } from '../../core/remote/hub-address';
import type { Platform } from '../../platform/platform';
import { openLike, type Like } from '../layouts/like';
import { locate, locateAndOpen } from '../open/locate';
import { open } from '../open/open';
import { selectCheckpoints } from '../open/select';
import { listTensors } from '../scan/scan';
import { publicCheckpoint } from './checkpoint';
import type { Opened, OpenOptions } from './types';

export async function refsOf(
  platform: Platform,
  sources: (string | File)[],
  job: Job,
  hub?: HubAccess,
): Promise<FileRef[]> {
  const addresses = sources.filter((source) => typeof source === 'string');
  const files = sources.filter((source) => typeof source !== 'string');
  const dropped = files.map((file): DroppedFile => ({
    path: file.webkitRelativePath || file.name,
    namedFolder: file.webkitRelativePath ? '' : undefined,
    file,
  }));
  return [...(await locate(platform, addresses, job, hub)), ...dropped];
}

/** Throws the reason if no checkpoint opens. */
export function openSources(platform: Platform, sources: (string | File)[], options: OpenOptions): Promise<Opened> {
  return Job.run(options, async (job) => {
    const catalog =
      sources.length > 0 && sources.every((source) => typeof source === 'string')
        ? await locateAndOpen(platform, sources, job, options.hub)
        : await open(platform, await refsOf(platform, sources, job, options.hub), job);
    catalog.chooseFeatures(options.features ?? {});
    const checkpoints = await selectCheckpoints(catalog, { name: options.checkpoint, all: true }, job);
    if (checkpoints.length === 0) throw new ProblemError(catalog.problems[0], catalog.problems.slice(1));
    for (const opened of checkpoints) await listTensors(opened, job);
    return {
      checkpoints: checkpoints.map((opened) => publicCheckpoint(opened, catalog)),
      problems: catalog.problems,
    };
  });
}

/** The folder that the option `like` names. */
export async function likeOf(platform: Platform, like: string | File[], job: Job): Promise<Like> {
  return openLike(platform, await refsOf(platform, [like].flat(), job));
}
