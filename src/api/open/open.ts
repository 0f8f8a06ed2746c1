import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { Catalog } from './catalog';
import { discover } from './discover';
import { originOf, withFiles } from './origin';

/** Finds the checkpoints among some files, from their first and last bytes. */
export async function open<Ref extends FileRef>(platform: Platform<Ref>, refs: Ref[], job: Job): Promise<Catalog> {
  const origin = originOf(platform, refs);
  return new Catalog(origin, await withFiles([origin], () => discover(origin.fileSet, job)));
}
