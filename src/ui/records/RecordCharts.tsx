import { useState, type ReactNode } from 'react';
import { labelText } from '../../core/text/element-text';
import { counted, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import type { LabelCounts, RecordSummary } from '../../core/model/records';
import { HistogramChart } from '../charts/HistogramChart';
import { useHistogramView } from '../charts/use-histogram-view';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { Section } from '../widgets/Section';
import { percent } from '../widgets/text';
import { labelsIn, toggleLabel } from './actions';

const FIRST_LABELS = 12;

/** Sizes and labels over the whole file. */
export function RecordCharts({ summary: { walked, complete, labels } }: { summary: RecordSummary }): ReactNode {
  const { zoom, setZoom, log, controls } = useHistogramView();
  // Counting ten million sizes at every tick would slow the scan, so it is redone only when their number has doubled.
  const stage = complete ? -1 : Math.floor(Math.log2(walked + 1));
  const sizes = useAnswer('recordSizes', [zoom], { keep: true, version: stage }).data;
  const soFar = complete ? '' : ' so far';
  return (
    <>
      {sizes && (
        <Section title={`Record sizes${soFar}`} controls={controls}>
          <HistogramChart histogram={sizes} log={log} xLabel="payload, in bytes" noun="record" onZoom={setZoom} />
        </Section>
      )}
      {labels && <Labels title={`Labels${soFar}`} labels={labels} total={walked} />}
    </>
  );
}

function Labels({
  title,
  labels: { top, distinct },
  total,
}: {
  title: string;
  labels: LabelCounts;
  total: number;
}): ReactNode {
  const [all, setAll] = useState(false);
  const chosen = labelsIn(useView((view) => view.recordQuery.filter));
  const about =
    distinct === undefined
      ? 'too many different values to count'
      : `${counted(distinct, 'different value')}, by each record's first label`;
  return (
    <Section title={title} controls={<span className="muted">{about}</span>}>
      <ul className="label-counts">
        {(all ? top : top.slice(0, FIRST_LABELS)).map(([value, count]) => {
          const label = labelText(value);
          return (
            <li key={label}>
              <button
                aria-label={`Label ${label}: ${counted(count, 'record')}`}
                aria-pressed={chosen.includes(label)}
                title="Show only the records with this label"
                onClick={() => toggleLabel(label)}
              >
                <span className="clip">{visible(label)}</span>
                <span className="label-bar" style={{ width: `${(100 * count) / top[0][1]}%` }} />
                <span>{grouped(count)}</span>
                <span className="muted">{percent(count, total)}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {!all && top.length > FIRST_LABELS && (
        <button className="link" onClick={() => setAll(true)}>
          {top.length === distinct ? 'Show all' : `Show the ${grouped(top.length)} most frequent`}
        </button>
      )}
    </Section>
  );
}
