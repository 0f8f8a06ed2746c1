import type { ReactNode } from 'react';
import { counted } from '../../core/text/humanize';
import { openListed, viewToRestore } from '../session/opening';
import { useSession } from '../session/session';
import { partialListings } from './listing';

/** Shown if a large folder was opened without its numbered text files. */
export function UnlistedNote(): ReactNode {
  const listing = useSession(({ source }) => source && partialListings.get(source.files));
  if (!listing) return null;
  const listAll = (): void => {
    const { source, overview } = useSession.getState();
    void openListed(() => listing.all(), viewToRestore(source, overview));
  };
  return (
    <p className="note neutral row banner">
      To open this large folder quickly, {counted(listing.unlisted, 'numbered text file')} were skipped.
      <button className="link" onClick={listAll}>
        Include them
      </button>
    </p>
  );
}
