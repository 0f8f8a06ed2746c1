import type { ReactNode } from 'react';
import { download } from '../../client/download';
import type { TensorDetail, TensorView } from '../../client/types';
import { shapeText, volume } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { selectedShape, type Selection } from '../../core/model/selection';
import { counted, grouped } from '../../core/text/humanize';
import { fileStem } from '../charts/picture';
import { StatsGrid } from '../inspector/StatsGrid';
import { ask, useAnswer } from '../session/use-answer';
import { Icon } from '../widgets/Icon';
import { Wait } from '../widgets/Wait';
import { ExportStatus, type Exporter } from './exporting';

interface Props {
  view: TensorView;
  tensor: TensorDetail;
  selection: Selection;
  exporter: Exporter;
  onClear: () => void;
}

export function SelectionBar({ view, tensor: { name, dtype, whole }, selection, exporter, onClear }: Props): ReactNode {
  const shape = selectedShape(selection);
  const count = volume(shape);
  const answer = useAnswer('selectionStats', [view, selection], { enabled: isNumeric(dtype), version: whole });
  const stats = answer.data;
  const copy = (form: 'tsv' | 'numpy'): void => exporter.copy(selection, ask('selectionAsText', view, selection, form));
  const save = async (): Promise<string> => {
    const file = await ask('selectionAsNpy', view, selection);
    download(`${fileStem(name)}.npy`, 'application/octet-stream', ...(file.chunks as BlobPart[]));
    return file.dtype === dtype ? 'Saved.' : `Saved as ${file.dtype}, since NumPy has no ${dtype}.`;
  };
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
        <ExportStatus status={exporter.status?.of === selection ? exporter.status : undefined} />
        <button onClick={() => copy('tsv')}>Copy as TSV</button>
        <button onClick={() => copy('numpy')}>Copy as NumPy</button>
        <button onClick={() => exporter.run(selection, save)}>Save as .npy</button>
        <button className="quiet" aria-label="Clear the selection" title="Clear the selection" onClick={onClear}>
          <Icon name="close" />
        </button>
      </div>
    </div>
  );
}
