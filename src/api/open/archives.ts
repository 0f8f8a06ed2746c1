import { isArchive } from '../../containers/probe';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { checkLimit } from '../../core/model/limits';
import { toProblem, type Problem } from '../../core/model/problem';
import type { Probe } from '../../formats/format';
import { finishedName } from './diagnosis';
import type { Discovery } from './discovery';
import { refsHolding, type FileOrigin } from './origin';

/**
 * Where the files hold no checkpoint, their archives are replaced by what is in them, and the search is made again.
 * Beside a checkpoint they are left alone: a backup would take minutes to inflate.
 */
export async function searchArchives(
  origin: FileOrigin,
  search: () => Promise<Discovery>,
  job: Job,
): Promise<Discovery> {
  const { fileSet, platform } = origin;
  const problems: Problem[] = [];
  const tried = new Set<string>();
  const givenBytes = sumOf(fileSet.all, ({ size }) => size);
  let inflated = 0;
  // A remote archive would be downloaded unasked, and one that is opened for its companions has none.
  const isWanted = (probe: Probe): boolean =>
    isPlainArchive(probe) &&
    !tried.has(probe.path) &&
    refsHolding(origin, [probe.path]).every((ref) => !ref.provisional && !platform.isRemote(ref));

  for (let depth = 1; ; depth++) {
    const discovery = await search();
    const strays = new Set(discovery.found.length > 0 ? [] : discovery.unrecognized.filter(isWanted));
    const archives = [...discovery.probes].flatMap(([source, probe]) => (strays.has(probe) ? [source] : []));
    if (archives.length === 0) return { ...discovery, problems: [...problems, ...discovery.problems] };
    const { unpack } = await import('../../containers/unpack');
    const taken = new Set(fileSet.all.map(({ path }) => path));
    const unpacked = [];
    for (const archive of archives) {
      tried.add(archive.path);
      try {
        checkLimit('archiveNesting', depth, archive.path);
        const onInflated = (bytes: number): void =>
          checkLimit('archiveRatio', (inflated += bytes) / givenBytes, archive.path);
        const contents = await unpack(archive, { job, onInflated, isTaken: (path) => taken.has(path) });
        if (!contents) continue;
        unpacked.push({ archive, files: contents.files });
        for (const problem of contents.problems) problems.push(problem);
      } catch (thrown) {
        problems.push(toProblem(thrown, archive.path));
      }
    }
    fileSet.replaceArchives(unpacked);
  }
}

function isPlainArchive(probe: Probe): boolean {
  return isArchive(probe.head) && finishedName(probe.path) === undefined;
}
