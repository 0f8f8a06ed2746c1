import { mapConcurrently } from '../../core/io/concurrently';
import { Job } from '../../core/io/job';
import { staysInside } from '../../core/io/paths';
import type { FileRef } from '../../platform/file-ref';
import { FORMATS } from '../../formats/registry';
import type { HubAccess } from '../../core/remote/hub-address';
import type { Platform } from '../../platform/platform';
import { open } from './open';

/** A graph leads to an index, that to a data file, and that to the others. */
const MAX_ROUNDS = 6;
/** The largest published sets have some hundreds of shards. Any beyond this are reported as missing. */
const MAX_LOOK_UPS = 2000;

/** The files at these paths or URLs, with the shards, blobs and indexes that belong with them. */
export async function locate<Ref extends FileRef>(
  platform: Platform<Ref>,
  addresses: string[],
  job: Job,
  hub?: HubAccess,
): Promise<Ref[]> {
  const refs: Ref[] = [];
  const held = new Set<string>();
  for (const { files, lookUp } of await job.abandoning(platform.locate(addresses, job, hub))) {
    // A shell's `*` names every shard, and the first has already led to the rest.
    if (files.every(({ path }) => held.has(path))) continue;
    const found = lookUp ? await withCompanions(platform, files, lookUp, job) : files;
    for (const ref of found) if (!held.has(ref.path)) refs.push(ref);
    for (const { path } of found) held.add(path);
  }
  return refs;
}

/**
 * `given`, and the files that belong with them. The readers ask for those by name, so each round opens what there is,
 * and looks up what was asked for in vain.
 */
async function withCompanions<Ref extends FileRef>(
  platform: Platform<Ref>,
  given: Ref[],
  lookUp: (path: string) => Promise<Ref | undefined>,
  job: Job,
): Promise<Ref[]> {
  const refs = [...given];
  const tried = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const held = new Set(refs.map(({ path }) => path));
    const wanted = (await job.abandoning(soughtBy(platform, refs)))
      .filter((path) => !held.has(path) && !tried.has(path) && staysInside(path))
      .slice(0, MAX_LOOK_UPS - tried.size);
    for (const path of wanted) tried.add(path);
    job.expect(wanted.length);
    const answers = await mapConcurrently(wanted, (path) => job.step(1).then(() => lookUp(path)));
    const found = answers.filter((ref) => ref !== undefined);
    if (found.length === 0) break;
    refs.push(...found);
  }
  return refs;
}

async function soughtBy<Ref extends FileRef>(platform: Platform<Ref>, refs: Ref[]): Promise<string[]> {
  const provisional = refs.map((ref) => ({ ...ref, provisional: true }));
  const catalog = await open(platform, provisional, new Job());
  for (const index of catalog.discovery.found.keys()) await catalog.inspect(index);
  const leads = catalog.discovery.unrecognized.flatMap((probe) =>
    FORMATS.flatMap(({ leadsFrom }) => leadsFrom?.(probe) ?? []),
  );
  return [...new Set([...catalog.origin.fileSet.sought, ...leads])];
}
