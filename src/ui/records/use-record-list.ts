import { useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import type { RecordQuery } from '../../client/types';
import type { RecordSummary } from '../../core/model/records';
import { refreshViews } from '../session/scanning';
import { showFailure, useSession } from '../session/session';
import { ask, useAnswer, type Waiting } from '../session/use-answer';
import { useView } from '../session/view';

/** A pause in typing that is long enough to start on the filter. */
const TYPING_MS = 150;

/** The records on screen. A position counts among them, and is a record's number only in the plain list. */
export interface RecordList {
  /** Absent for all records in file order. */
  query?: RecordQuery;
  count: number;
  /** The selected record's position, if it is in the list. A new object scrolls to it. */
  selected?: { index: number };
  onSelect: (position: number) => void;
}

interface Listing {
  /** Absent if the query failed or was cancelled. */
  list?: RecordList;
  order: Waiting;
  /** There is a query, and it has to wait for the scan. */
  isDeferred: boolean;
}

function useSettledFilter(): string {
  const typed = useView((view) => view.recordQuery.filter.trim());
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}

export function useRecordList(summary: RecordSummary): Listing {
  const [filter, sort] = [useSettledFilter(), useView((view) => view.recordQuery.sort)];
  const isPlain = filter === '' && sort.column === 'number' && !sort.descending;
  const enabled = !isPlain && summary.complete;
  const phase = useSession((session) => session.phase);
  const order = useAnswer('recordOrder', [{ filter, sort }], { enabled, keep: enabled, version: phase });
  const answered = enabled ? order.data : undefined;
  const queryText = JSON.stringify(answered?.query ?? null);
  const query = useMemo(() => (JSON.parse(queryText) as RecordQuery | null) ?? undefined, [queryText]);

  const record = useView((view) => view.record);
  const [placed, setPlaced] = useState<{ index: number }>();
  /** The record that the list itself selected, whose position is known. */
  const picked = useRef<typeof record>(undefined);
  const onSelect = (position: number): void => {
    if (!query) return useView.setState({ record: { index: position } });
    setPlaced({ index: position });
    ask('recordAt', query, position).then((index) => {
      if (index !== undefined) useView.setState({ record: (picked.current = { index }) });
    }, showFailure);
  };

  // A new query starts at its first record. On a return to the tab, the old query keeps its position.
  const begun = useRef(JSON.stringify({ filter, sort }));
  const selectFirst = useEffectEvent(() => onSelect(0));
  useEffect(() => {
    if (!query) {
      if (!enabled) begun.current = '';
    } else if (begun.current !== queryText) {
      begun.current = queryText;
      selectFirst();
    } else if (record !== picked.current) {
      ask('recordPosition', query, record.index).then(
        (index) => useView.getState().record === record && setPlaced(index < 0 ? undefined : { index }),
        showFailure,
      );
    }
  }, [query, queryText, record, enabled]);

  // Some conditions run the dataset check, whose findings other views show.
  const isChecked = answered?.isChecked;
  useEffect(() => {
    if (isChecked) refreshViews().catch(showFailure);
  }, [isChecked]);

  const list = { query, count: answered?.count ?? summary.count, selected: query ? placed : record, onSelect };
  return { list: order.error || order.cancelled ? undefined : list, order, isDeferred: !isPlain && !enabled };
}
