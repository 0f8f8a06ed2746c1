import type { ReactNode } from 'react';
import type { Result } from '../../client/types';
import { byteSize } from '../../core/text/humanize';
import { useSession } from '../session/session';

/** Nothing, if the files are local. */
export function DownloadNote({ download }: Pick<Result<'plan'>, 'download'>): ReactNode {
  const remoteBytes = useSession((session) => session.overview?.remoteBytes ?? 0);
  if (remoteBytes === 0) return null;
  if (!download) return <span className="muted">Converting downloads up to {byteSize(remoteBytes)}.</span>;
  return (
    <span className="muted">
      Converting downloads about {byteSize(download.bytes)}
      {download.forScan > 0 && ', as it checks the unscanned values before it writes them'}.
    </span>
  );
}
