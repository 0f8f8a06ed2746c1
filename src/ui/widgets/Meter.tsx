import type { ReactNode } from 'react';
import type { Progress } from '../../core/io/job';

export function Meter({ label, progress }: { label: string; progress: Progress | undefined }): ReactNode {
  const share = progress && progress.total > 0 ? Math.min(1, progress.done / progress.total) : undefined;
  return (
    <>
      <progress className="meter" aria-label={label} value={share} />
      {share !== undefined && <span className="meter-share">{Math.floor(share * 100)}%</span>}
    </>
  );
}
