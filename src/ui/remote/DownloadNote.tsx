import type { ReactNode } from 'react';
import { byteSize } from '../../core/text/humanize';
import { useSession } from '../session/session';

/** Nothing, if the files are local. */
export function DownloadNote(): ReactNode {
  const bytes = useSession((session) => session.overview?.remoteBytes ?? 0);
  return (
    bytes > 0 && <span className="muted">Converting downloads the tensors it needs, of {byteSize(bytes)} in all.</span>
  );
}
