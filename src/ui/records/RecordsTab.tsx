import { useState, type ReactNode, type SubmitEvent } from 'react';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { wholeNumberIn } from '../../core/text/typed';
import type { RecordSummary } from '../../core/model/records';
import { showFailure } from '../session/session';
import { ask } from '../session/use-answer';
import { useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Split } from '../widgets/Split';
import { Gallery } from './Gallery';
import { RecordCharts } from './RecordCharts';
import { RecordInspector } from './RecordInspector';
import './records.css';
import { RecordTable } from './RecordTable';

export function RecordsTab({ summary }: { summary: RecordSummary }): ReactNode {
  const layout = useView((view) => view.recordLayout);
  const selected = useView((view) => view.record);
  const select = (index: number): void => useView.setState({ record: { index } });
  const List = layout === 'Table' ? RecordTable : Gallery;
  const facts = [
    summary.payload,
    `${byteSize(summary.bytes)} of payload`,
    summary.multipart > 0 && `${grouped(summary.multipart)} in several parts`,
  ];
  const list = (
    <>
      <div className="toolbar row">
        <GoTo summary={summary} onFound={select} />
        <span className="muted clip">
          {facts.filter(Boolean).join(' · ')}
          {!summary.complete && ` in the first ${counted(summary.walked, 'record')}`}
        </span>
        <span className="push" />
        {summary.hasImages && (
          <Choice
            label="Layout"
            options={['Table', 'Gallery']}
            value={layout}
            onChange={(recordLayout) => useView.setState({ recordLayout })}
          />
        )}
      </div>
      <List summary={summary} selected={selected} onSelect={select} />
    </>
  );
  const detail = (
    <div className="scroll inspector">
      {selected.index < summary.count && <RecordInspector record={selected.index} complete={summary.complete} />}
      <RecordCharts summary={summary} />
    </div>
  );
  return <Split list={list} detail={detail} />;
}

function GoTo({ summary, onFound }: { summary: RecordSummary; onFound: (record: number) => void }): ReactNode {
  const [by, setBy] = useState<'number' | 'key'>('number');
  const [typed, setTyped] = useState('');
  const [failedSearch, setFailedSearch] = useState<string>();
  const search = `${by} ${typed}`;
  const find = async (): Promise<void> => {
    const record = by === 'key' ? await ask('findRecord', typed.trim()) : wholeNumberIn(typed);
    const found = record !== undefined && record < summary.count;
    setFailedSearch(found ? undefined : search);
    if (found) onFound(record);
  };
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    find().catch(showFailure);
  };
  return (
    <form className="row" onSubmit={onSubmit}>
      <input
        type="text"
        size={14}
        aria-label="Go to record"
        aria-keyshortcuts="/"
        placeholder={`Go to ${by}`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      {summary.hasKeys && <Choice label="Go to by" options={['number', 'key']} value={by} onChange={setBy} />}
      {failedSearch === search && (
        <span className="bad clip" role="alert">
          No such {by}
          {!summary.complete && ' so far'}
        </span>
      )}
    </form>
  );
}
