import type { ReactNode } from 'react';
import type { DatasetView } from '../../client/types';
import { RECORD_DEFECTS, type RecordDefect } from '../../core/model/records';
import { counted } from '../../core/text/humanize';
import { cancelJob, useJob } from '../session/jobs';
import { useView } from '../session/view';
import { Meter } from '../widgets/Meter';
import { changeRecordQuery, startCheck } from './actions';

const NOUNS: Record<RecordDefect, [one: string, many?: string]> = {
  cut: ['cut image'],
  damaged: ['damaged image'],
  'no-image': ['that is no image', 'that are no images'],
  duplicate: ['duplicate'],
};

export function CheckButton({ disabled }: { disabled: boolean }): ReactNode {
  const isRunning = useJob('dataset') !== undefined;
  return (
    <button
      disabled={disabled || isRunning}
      title="Read every record, for images that are cut or are none, and for exact duplicates"
      onClick={() => void startCheck()}
    >
      Check dataset
    </button>
  );
}

/** The check's progress, and then what it found. Each finding is a filter. */
export function DatasetCheck({ dataset }: { dataset: DatasetView | undefined }): ReactNode {
  const checking = useJob('dataset');
  const filter = useView((view) => view.recordQuery.filter);
  if (!dataset) {
    return (
      checking && (
        <p className="toolbar row muted">
          Checking the dataset
          <Meter label="Checking the dataset" progress={checking.progress} />
          <button className="link" onClick={() => cancelJob('dataset')}>
            Cancel
          </button>
        </p>
      )
    );
  }
  const found = RECORD_DEFECTS.filter((defect) => dataset.flaws[defect].count > 0);
  return (
    <section className="toolbar row wrap" aria-label="Dataset check" aria-live="polite">
      {found.length === 0 && (
        <span className={dataset.unchecked === 0 ? 'good' : 'warn'}>
          {dataset.ofImages ? 'No broken image and no duplicate found.' : 'No duplicate found.'}
        </span>
      )}
      {found.map((defect) => (
        <button
          key={defect}
          className={filter === `is:${defect}` ? undefined : defect === 'duplicate' ? 'warn' : 'bad'}
          aria-pressed={filter === `is:${defect}`}
          onClick={() => changeRecordQuery({ filter: filter === `is:${defect}` ? '' : `is:${defect}` })}
        >
          {counted(dataset.flaws[defect].count, ...NOUNS[defect])}
        </button>
      ))}
      <span className="muted">
        {dataset.relabelled > 0 &&
          `${counted(dataset.relabelled, 'duplicate has', 'duplicates have')} another label than the original. `}
        {dataset.coverage}
      </span>
    </section>
  );
}
