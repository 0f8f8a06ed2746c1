import type { Listing } from '../../client/dropped-files';
import type { SessionClient } from '../../client/session-client';
import type { DroppedFile } from '../../client/types';

/** By the files that were opened of a listing, where those are not all. */
export const partialListings = new WeakMap<DroppedFile[], Listing>();

/** The likely files, if they make a whole checkpoint, and otherwise all. */
export async function filesToOpen(listing: Listing, client: SessionClient): Promise<DroppedFile[]> {
  if (listing.unlisted === 0) return listing.likely;
  const { opens, missing } = await client.call('survey', [listing.likely]);
  if (!opens || missing.length > 0) return listing.all();
  partialListings.set(listing.likely, listing);
  return listing.likely;
}
