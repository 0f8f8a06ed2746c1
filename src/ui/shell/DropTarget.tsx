import { useLayoutEffect, useState, type ReactNode } from 'react';
import { droppedFiles } from '../../client/dropped-files';
import type { Zone } from '../../client/types';
import { receiveDrop } from '../drops/receiving';
import { useSession } from '../session/session';

/** While a checkpoint is open, the right quarter of the window takes a second one. */
function zoneOf({ clientX }: DragEvent): Zone {
  const { checkpoint, savedReport } = useSession.getState().overview ?? {};
  return (checkpoint ?? savedReport) && clientX > 0.75 * innerWidth ? 'compare' : 'open';
}

/** Makes the whole window take drops, at any time. */
export function DropTarget(): ReactNode {
  const [over, setOver] = useState<Zone>();
  const lacking = useSession((session) =>
    Boolean(session.overview?.survey.missing.length || session.overview?.comparison?.missing.length),
  );
  const canCompare = useSession(
    (session) => (session.overview?.checkpoint ?? session.overview?.savedReport) !== undefined,
  );
  // Before the page is painted, or a drop in its first moment would make the browser open the file itself.
  useLayoutEffect(() => {
    const listening = new AbortController();
    const on = (
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      handle: (transfer: DataTransfer, event: DragEvent) => void,
    ): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          handle(event.dataTransfer, event);
        },
        { signal: listening.signal },
      );
    // A browser refuses the drop if the last event was an entry that nothing accepted.
    for (const type of ['dragenter', 'dragover'] as const) on(type, (_, event) => setOver(zoneOf(event)));
    on('dragleave', (_, event) => event.relatedTarget === null && setOver(undefined));
    on('drop', (transfer, event) => {
      setOver(undefined);
      void receiveDrop(zoneOf(event), droppedFiles(transfer));
    });
    return () => listening.abort();
  }, []);
  return (
    over && (
      <div className="drop-target">
        <div data-over={over === 'open'}>
          {lacking ? 'Drop the missing files anywhere, or another checkpoint here' : 'Drop to open'}
        </div>
        {canCompare && <div data-over={over === 'compare'}>Drop to compare</div>}
      </div>
    )
  );
}
