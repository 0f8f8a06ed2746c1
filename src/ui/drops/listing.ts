import type { Listing } from '../../client/dropped-files';
import type { SessionClient } from '../../client/session-client';
import type { DroppedFile } from '../../client/types';

/** The listings of which only some files were opened, by those files. */
export const partialListings = new WeakMap<DroppedFile[], Listing>();

/** The likely files, if they make a whole checkpoint, and otherwise all. */
export async function filesToOpen(listing: Listing, client: SessionClient): Promise<DroppedFile[]> {
  if (listing.unlisted === 0) return listing.likely;
  if (await client.remote.needsMoreFiles(listing.likely)) return listing.all();
  partialListings.set(listing.likely, listing);
  return listing.likely;
}
