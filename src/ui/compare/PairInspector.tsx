import { useState, type ReactNode } from 'react';
import type { PairRow } from '../../client/types';
import { shapeText, volume, type Shape } from '../../core/model/box';
import { counted, figure } from '../../core/text/humanize';
import { HistogramChart } from '../charts/HistogramChart';
import { LegendItem } from '../charts/Legend';
import { useHistogramView } from '../charts/use-histogram-view';
import { HeatMap } from '../heat/HeatMap';
import { ExtremeButtons } from '../inspector/ExtremeButtons';
import { firstPlane, PlanePicker } from '../inspector/PlanePicker';
import { ask, useAnswer } from '../session/use-answer';
import { ExportStatus, useExporter } from '../values/exporting';
import { Section } from '../widgets/Section';
import { visible } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';
import { cosineText } from './columns';

const LIKENESS = { identical: 'Bit-identical.', equal: 'The same values, but not bit for bit.' };

export function PairInspector({ row, serial }: { row: PairRow; serial: number }): ReactNode {
  const { pair, name, was, dtypes, shape, likeness, obstacle, maxAbsDiff, relativeL2, cosine, nonFinitePairs } = row;
  const [plane, setPlane] = useState(() => firstPlane(shape));
  const [focus, setFocus] = useState<Shape>();
  const exporter = useExporter();
  const goTo = (index: Shape): void => {
    setPlane({ ...plane, at: index });
    setFocus([...index]);
  };
  const stats = {
    'max |B − A|': typeof maxAbsDiff === 'number' ? figure(maxAbsDiff, 5) : '–',
    'relative L2': typeof relativeL2 === 'number' ? figure(relativeL2, 5) : '–',
    cosine: typeof cosine === 'number' ? cosineText(cosine) : '–',
  };
  return (
    <article className="scroll inspector" aria-label="Inspector">
      <header>
        <div className="inspector-title">
          <h2>{visible(name)}</h2>
        </div>
        <p className="muted">
          {[...new Set(dtypes)].join(' → ')} {shapeText(shape)}
          {was !== undefined && ` · in A it is ${visible(was)}`}
        </p>
        {obstacle && <p className="note">Not compared: {visible(obstacle)}</p>}
        {likeness === 'different' && (
          <dl className="stats" aria-label="Difference">
            {Object.entries(stats).map(([title, text]) => (
              <div key={title}>
                <dt>{title}</dt>
                <dd>{text}</dd>
              </div>
            ))}
          </dl>
        )}
        {likeness && likeness !== 'different' && <p className="good">{LIKENESS[likeness]}</p>}
        {likeness === 'different' && Boolean(nonFinitePairs) && (
          <p className="note">These stats leave out {counted(nonFinitePairs ?? 0, 'position')} with NaN or Inf.</p>
        )}
      </header>
      {(likeness ?? obstacle) && <Histograms pair={pair} serial={serial} />}
      {likeness === 'different' && typeof maxAbsDiff === 'number' && volume(shape) > 1 && (
        <Section title={dtypes[0].startsWith('complex') ? 'Difference, |B| − |A|' : 'Difference, B − A'}>
          <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
          <ExtremeButtons source={{ pair, serial }} labels={{ largest: 'the greatest difference' }} onFound={goTo} />
          <HeatMap
            key={`${plane.rowAxis} ${plane.columnAxis}`}
            source={{ pair, serial }}
            shape={shape}
            plane={plane}
            centre={0}
            focus={focus}
            onCopy={(inView) => exporter.copy(inView, ask('differenceAsText', pair, inView))}
          />
          <ExportStatus status={exporter.status} />
        </Section>
      )}
    </article>
  );
}

function Histograms({ pair, serial }: { pair: number; serial: number }): ReactNode {
  const { zoom, setZoom, log, controls } = useHistogramView();
  const answer = useAnswer('pairHistograms', [pair, zoom], { keep: true, version: serial });
  if (!answer.data && !answer.busy && !answer.cancelled && !answer.error && !answer.allow) return null;
  return (
    <Section title="Histograms" controls={controls}>
      <div className="histogram-slot">
        {answer.data && (
          <HistogramChart
            histogram={answer.data.b}
            before={answer.data.a}
            log={log}
            xLabel="value"
            noun="value"
            onZoom={setZoom}
          />
        )}
        <Wait on={answer} doing="Counting" />
      </div>
      <p className="row legend">
        <LegendItem className="before">A</LegendItem>
        <LegendItem colour="var(--bar)">B</LegendItem>
        {answer.data && outside(answer.data)}
      </p>
    </Section>
  );
}

function outside({ a, b }: Record<'a' | 'b', { below: number; above: number }>): string {
  const [inA, inB] = [a, b].map(({ below, above }) => below + above);
  return inA + inB > 0 ? `Outside this range: ${counted(inA, 'value')} of A, ${counted(inB, 'value')} of B` : '';
}
