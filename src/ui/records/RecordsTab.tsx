import { useState, type ReactNode, type SubmitEvent } from 'react';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { wholeNumberIn } from '../../core/text/typed';
import type { RecordSummary } from '../../core/model/records';
import { showFailure } from '../session/session';
import { ask, useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Split } from '../widgets/Split';
import { Wait } from '../widgets/Wait';
import { CheckButton, DatasetCheck } from './DatasetCheck';
import { FeatureChoices } from './FeatureChoices';
import { Gallery } from './Gallery';
import { RecordCharts } from './RecordCharts';
import { RecordInspector } from './RecordInspector';
import { changeRecordQuery } from './actions';
import './records.css';
import { RecordTable } from './RecordTable';
import { useRecordList } from './use-record-list';

export function RecordsTab({ summary }: { summary: RecordSummary }): ReactNode {
  const layout = useView((view) => view.recordLayout);
  const selected = useView((view) => view.record);
  const select = (index: number): void => useView.setState({ record: { index } });
  const List = layout === 'Table' ? RecordTable : Gallery;
  const facts = [
    summary.payload,
    summary.shards > 1 && counted(summary.shards, 'shard'),
    `${byteSize(summary.bytes)} of payload`,
    summary.multipart > 0 && `${grouped(summary.multipart)} in several parts`,
  ];
  const { list, order, isDeferred } = useRecordList(summary);
  const dataset = useAnswer('dataset', [], { live: true }).data;
  const hasDefects = Object.values(dataset?.flaws ?? {}).some(({ count }) => count > 0);
  const isFiltered = Boolean(list?.query?.filter);
  const listing = (
    <>
      <div className="toolbar row wrap">
        <FilterBox summary={summary} />
        <GoTo summary={summary} onFound={select} />
        <span className="push" />
        {!dataset && <CheckButton disabled={!summary.complete} />}
        {summary.hasImages && (
          <Choice
            label="Layout"
            options={['Table', 'Gallery']}
            value={layout}
            onChange={(recordLayout) => useView.setState({ recordLayout })}
          />
        )}
      </div>
      <FeatureChoices summary={summary} />
      <DatasetCheck dataset={dataset} />
      <div className="record-status">
        {isDeferred && <p className="muted">Filtering and sorting wait until the scan has been through all records.</p>}
        <Wait on={order} doing="Filtering and sorting" />
      </div>
      {list && <List summary={summary} hasDefects={hasDefects} list={list} />}
      <p className="record-facts row muted" aria-busy={order.busy}>
        <span role="status">
          {list && isFiltered && `${grouped(list.count)} of ${counted(summary.count, 'record')}`}
        </span>
        <span className="clip push">
          {facts.filter(Boolean).join(' · ')}
          {!summary.complete && ` in the first ${counted(summary.walked, 'record')}`}
        </span>
      </p>
    </>
  );
  const detail = (
    <div className="scroll inspector">
      {isFiltered && list?.count === 0 ? (
        <header>
          <p className="muted">No record passes the filter.</p>
        </header>
      ) : (
        selected.index < summary.count && <RecordInspector record={selected.index} summary={summary} />
      )}
      <RecordCharts summary={summary} />
    </div>
  );
  return <Split list={listing} detail={detail} />;
}

const FILTER_HELP = `All conditions must hold. A minus negates one, and | separates alternatives.
label:3   label:3|4   label>=0.5
size>10kB   key:17   number<1000
name:cat   text:"two words"   file:00002
is:cut   is:damaged   is:no-image   -is:duplicate   same:17`;

function FilterBox({ summary: { labels, hasNames, hasTextLabels } }: { summary: RecordSummary }): ReactNode {
  const filter = useView((view) => view.recordQuery.filter);
  return (
    <input
      className="record-filter"
      type="search"
      aria-label="Filter records"
      aria-keyshortcuts="/"
      placeholder={`Filter: ${hasNames ? 'name' : 'text'}${labels ? `, label:${hasTextLabels ? 'cat' : 3}` : ''}, size>10kB  ( / )`}
      title={FILTER_HELP}
      spellCheck={false}
      value={filter}
      onChange={(event) => changeRecordQuery({ filter: event.target.value })}
    />
  );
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
        size={11}
        aria-label="Go to record"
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
