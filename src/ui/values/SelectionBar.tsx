import { useState, type ReactNode } from 'react';
import { download } from '../../client/download';
import type { TensorDetail, TensorView } from '../../client/types';
import { shapeText, volume } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { selectedShape, type Selection } from '../../core/model/selection';
import { counted, grouped } from '../../core/text/humanize';
import { fileStem } from '../charts/picture';
import { StatsGrid } from '../inspector/StatsGrid';
import { failureOf } from '../session/outcome';
import { ask, useAnswer } from '../session/use-answer';
import { Icon } from '../widgets/Icon';
import { Wait } from '../widgets/Wait';

interface Outcome {
  of: Selection;
  text: string;
  failed?: boolean;
}

export interface Exports {
  /** Of the last export. */
  outcome?: Outcome;
  copy: (selection: Selection, form: 'tsv' | 'numpy') => void;
  save: (selection: Selection) => void;
}

export function useExports(view: TensorView, { name, dtype }: TensorDetail): Exports {
  const [outcome, setOutcome] = useState<Outcome>();
  const run = (of: Selection, work: () => Promise<string>): void => {
    setOutcome({ of, text: 'Reading…' });
    work().then(
      (text) => setOutcome({ of, text }),
      (thrown: unknown) => setOutcome({ of, text: failureOf(thrown) ?? 'Cancelled.', failed: true }),
    );
  };
  return {
    outcome,
    copy: (selection, form) =>
      run(selection, async () => {
        await navigator.clipboard.writeText(await ask('selectionAsText', view, selection, form));
        return `Copied ${counted(volume(selectedShape(selection)), 'value')}.`;
      }),
    save: (selection) =>
      run(selection, async () => {
        const file = await ask('selectionAsNpy', view, selection);
        download(`${fileStem(name)}.npy`, 'application/octet-stream', ...(file.chunks as BlobPart[]));
        return file.dtype === dtype ? 'Saved.' : `Saved as ${file.dtype}, since NumPy has no ${dtype}.`;
      }),
  };
}

interface Props {
  view: TensorView;
  tensor: TensorDetail;
  selection: Selection;
  exports: Exports;
  onClear: () => void;
}

export function SelectionBar({ view, tensor: { dtype, whole }, selection, exports, onClear }: Props): ReactNode {
  const shape = selectedShape(selection);
  const count = volume(shape);
  const answer = useAnswer('selectionStats', [view, selection], { enabled: isNumeric(dtype), version: whole });
  const stats = answer.data;
  const outcome = exports.outcome?.of === selection ? exports.outcome : undefined;
  return (
    <div className="row wrap selection-bar" role="group" aria-label="Selection">
      <dl className="stats">
        <div>
          <dt>{counted(count, 'value')}</dt>
          <dd>{shapeText(shape)}</dd>
        </div>
      </dl>
      {stats && stats.count > 0 && <StatsGrid summary={{ stats }} dtype={dtype} />}
      <Wait on={answer} doing="Counting" />
      {stats && stats.count < count && (
        <span className="warn">The figures leave out {grouped(count - stats.count)} missing.</span>
      )}
      <div className="row wrap push">
        <span className={outcome?.failed ? 'bad' : 'muted'} aria-live="polite">
          {outcome?.text}
        </span>
        <button onClick={() => exports.copy(selection, 'tsv')}>Copy as TSV</button>
        <button onClick={() => exports.copy(selection, 'numpy')}>Copy as NumPy</button>
        <button onClick={() => exports.save(selection)}>Save as .npy</button>
        <button className="quiet" aria-label="Clear the selection" title="Clear the selection" onClick={onClear}>
          <Icon name="close" />
        </button>
      </div>
    </div>
  );
}
