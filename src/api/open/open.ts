import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { searchArchives } from './archives';
import { Catalog } from './catalog';
import { DEPTHS, mayHideDescriptor } from './large-folders';
import { discover } from './discover';
import type { Discovery } from './discovery';
import { originOf, withFiles } from './origin';

/** Finds the checkpoints among some files, from their first and last bytes. `earlier` is an older listing of the same place. */
export async function open<Ref extends FileRef>(
  platform: Platform<Ref>,
  refs: Ref[],
  job: Job,
  earlier?: Catalog,
): Promise<Catalog> {
  const catalog = await openEarly(platform, refs, job, earlier);
  await searchOn(catalog, job);
  return catalog;
}

/** In a large folder it stops once there is something to show. `searchOn` finds the rest. */
export async function openEarly<Ref extends FileRef>(
  platform: Platform<Ref>,
  refs: Ref[],
  job: Job,
  earlier?: Catalog,
): Promise<Catalog> {
  const origin = originOf(platform, refs, earlier?.origin.scans);
  const search = async (): Promise<Discovery> => {
    let discovery = await discover(origin.fileSet, job, DEPTHS[0]);
    for (const depth of DEPTHS.slice(1)) {
      if (discovery.found.length > 0 || discovery.unread.size === 0) break;
      discovery = await discover(origin.fileSet, job, depth, discovery);
    }
    return discovery;
  };
  return new Catalog(origin, await withFiles([origin], () => searchArchives(origin, search, job)), earlier?.checked);
}

export async function searchOn(catalog: Catalog, job: Job): Promise<void> {
  const { origin, discovery } = catalog;
  if (!mayHideDescriptor(discovery.unread, discovery.unrecognized)) return;
  catalog.extend(await withFiles([origin], () => discover(origin.fileSet, job, 'descriptors', discovery)));
}
