// Copying and saving selected values, and the line that says how it went.
import { useState, type ReactNode } from 'react';
import { volume } from '../../core/model/box';
import { selectedShape, type Selection } from '../../core/model/selection';
import { counted } from '../../core/text/humanize';
import { outcomeOf } from '../session/outcome';

interface Status {
  of: Selection;
  text: string;
  failed?: boolean;
}

export interface Exporter {
  /** Of the last export. */
  status?: Status;
  /** `work` returns the words for its success. */
  run: (of: Selection, work: () => Promise<string>) => void;
  copy: (of: Selection, text: Promise<string>) => void;
}

export function useExporter(): Exporter {
  const [status, setStatus] = useState<Status>();
  const run: Exporter['run'] = (of, work) => {
    setStatus({ of, text: 'Reading…' });
    void outcomeOf(work).then(({ value, failure = 'Cancelled.' }) =>
      setStatus({ of, text: value ?? failure, failed: value === undefined }),
    );
  };
  const copy: Exporter['copy'] = (of, text) =>
    run(of, async () => {
      await navigator.clipboard.writeText(await text);
      return `Copied ${counted(volume(selectedShape(of)), 'value')}.`;
    });
  return { status, run, copy };
}

export function ExportStatus({ status }: { status: Status | undefined }): ReactNode {
  return (
    <span className={status?.failed ? 'bad' : 'muted'} aria-live="polite">
      {status?.text}
    </span>
  );
}
