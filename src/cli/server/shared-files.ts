import { locate } from '../../api/open/locate';
import { Job } from '../../core/io/job';
import type { DiskFile } from '../../platform/node/file';
import type { DiskPolicy } from '../../platform/node/locate';
import { nodePlatform } from '../../platform/node/platform';

/** The given files with their companions, and all that is in the given folders. Nothing else is ever served. */
export async function sharedFiles(paths: string[], warn: DiskPolicy['warn']): Promise<DiskFile[]> {
  const refs = await locate(nodePlatform({ confined: true, warn }), paths, new Job());
  return refs.filter((ref) => 'place' in ref);
}
