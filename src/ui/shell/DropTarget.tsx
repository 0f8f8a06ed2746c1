import { useEffect, useState, type ReactNode } from 'react';
import { droppedFiles } from '../../client/dropped-files';
import { openFiles, useSession } from '../session/session';

/** Makes the whole window take drops, at any time. */
export function DropTarget(): ReactNode {
  const [over, setOver] = useState(false);
  const lacking = useSession((session) => Boolean(session.overview?.missing.length));
  useEffect(() => {
    const listening = new AbortController();
    const on = (
      type: 'dragover' | 'dragleave' | 'drop',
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
    on('dragover', () => setOver(true));
    on('dragleave', (_, event) => setOver(event.relatedTarget !== null));
    on('drop', (transfer) => {
      setOver(false);
      void openFiles(droppedFiles(transfer));
    });
    return () => listening.abort();
  }, []);
  return (
    over && (
      <div className="drop-target">{lacking ? 'Drop the missing files, or another checkpoint' : 'Drop to open'}</div>
    )
  );
}
