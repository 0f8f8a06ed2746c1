import { Fragment, useEffect, type ReactNode } from 'react';
import type { CheckpointOverview, TensorDetail } from '../../client/types';
import { shapeText, volume } from '../../core/model/box';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { KINDS } from '../health/kinds';
import { refreshIfIdle } from '../session/scanning';
import { showNamedTensor } from '../session/show-named';
import { useSession } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { showTensor, useView } from '../session/view';
import { CopyButton, CopyName } from '../widgets/CopyButton';
import { visible } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';
import { HistogramSection } from './HistogramSection';
import './inspector.css';
import { SliceSection } from './SliceSection';
import { StatsGrid } from './StatsGrid';
import { ValueSection } from './ValueSection';

export function Inspector({ id, checkpoint }: { id: number; checkpoint: CheckpointOverview }): ReactNode {
  const ready = useSession(({ phase }) => phase === 'ready');
  const summary = useAnswer('summary', [id]);
  useEffect(() => {
    if (summary.data) refreshIfIdle();
  }, [summary.data]);
  // Reading the values may have found damage, so the tensor is asked for again afterwards.
  const detail = useAnswer('tensor', [id], { keep: true, version: [summary.busy, ready] });
  const tensor = detail.data;
  const python = useAnswer('python', [id]).data;
  const isFull = useView(({ fullPage }) => fullPage !== undefined);
  if (!tensor) {
    // The table does not show through between two steps.
    return (
      <div className={isFull && detail.busy ? 'values full-page' : undefined}>
        <Wait on={detail} doing="Reading" />
      </div>
    );
  }

  const count = volume(tensor.shape);
  const stats = summary.data?.stats;
  const faults = [...new Set(tensor.extents.flatMap((extent) => (extent.kind === 'slice' && extent.fault) || []))];
  const facts = [`${tensor.type} ${shapeText(tensor.shape)}`, counted(count, 'value'), byteSize(tensor.bytes)];
  const slices = !tensor.parts && (
    <SliceSection id={id} tensor={tensor} files={checkpoint.files.map(({ path }) => path)} />
  );
  // Where a tensor is stored in one piece, its values come before its slice.
  const isSliced = tensor.extents.length > 1;
  return (
    <article className="scroll inspector" aria-label="Inspector">
      <header>
        <Names tensor={tensor} />
        <div className="row wrap">
          <p className="muted">{facts.join(' · ')}</p>
          {python && (
            <CopyButton className="link push" text={python} title={python}>
              Copy as Python
            </CopyButton>
          )}
        </div>
        {tensor.tiedTo !== undefined && <Tie to={tensor.tiedTo} />}
        {tensor.parts && <Links words="Dequantized from" to={tensor.parts} />}
        {tensor.partOf && <Links words="A packed part of" to={[tensor.partOf]} />}
        {faults.slice(0, 3).map((fault) => (
          <p key={fault} className="note error">
            {visible(fault)}
          </p>
        ))}
        {tensor.findings.map(({ kind, message, cells }) => (
          <p key={kind} className={`note ${KINDS[kind].tone}`}>
            {visible(message.replace(`Tensor "${tensor.name}"`, 'It'))}{' '}
            {cells && (
              <button className="link" onClick={() => useView.setState({ cellSearch: { tensor: id, kind } })}>
                Find
              </button>
            )}
          </p>
        ))}
        {stats && stats.count < count && (
          <p className="note">
            These figures cover only the {grouped(stats.count)} of {counted(count, 'value')} that can be read.
          </p>
        )}
        <Wait on={summary} doing="Scanning this tensor" bytes={tensor.bytes} />
        {summary.data && count > 0 && <StatsGrid summary={summary.data} dtype={tensor.dtype} />}
      </header>
      {summary.data?.spread && count > 1 && (
        <HistogramSection id={id} dtype={tensor.dtype} stats={summary.data.stats} spread={summary.data.spread} />
      )}
      {isSliced && slices}
      {count > 0 && tensor.dtype !== 'opaque' && <ValueSection id={id} tensor={tensor} spread={summary.data?.spread} />}
      {!isSliced && slices}
    </article>
  );
}

function Names({ tensor: { name, displayName = name } }: { tensor: TensorDetail }): ReactNode {
  return (
    <>
      <div className="inspector-title">
        <h2>{visible(displayName)}</h2>
        <CopyName name={displayName} />
      </div>
      {displayName !== name && (
        <div className="inspector-title muted">
          <p>Stored as {visible(name)}</p>
          <CopyName name={name} label="Copy the stored name" />
        </div>
      )}
    </>
  );
}

function Links({ words, to }: { words: string; to: { id: number; name: string }[] }): ReactNode {
  return (
    <p className="tie muted">
      {words}{' '}
      {to.map(({ id, name }, index) => (
        <Fragment key={id}>
          {index > 0 && ', '}
          <button className="link" title={visible(name)} onClick={() => showTensor(id)}>
            {visible(to.length > 1 ? name.slice(name.lastIndexOf('.') + 1) : name)}
          </button>
        </Fragment>
      ))}
    </p>
  );
}

function Tie({ to }: { to: string }): ReactNode {
  return (
    <p className="tie muted">
      <span className="badge neutral">tied</span> Shares its bytes with{' '}
      <button className="link" onClick={() => showNamedTensor(to)}>
        {visible(to)}
      </button>
    </p>
  );
}
