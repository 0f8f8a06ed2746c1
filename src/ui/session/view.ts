import { create } from 'zustand';
import type { SessionClient } from '../../client/session-client';
import type { FindingKind, HistoryQuery, RecordQuery, TableQuery } from '../../client/types';
import type { ProbeReport } from '../../core/model/probe-report';

export type TabId =
  'tensors' | 'model' | 'adapter' | 'history' | 'records' | 'files' | 'metadata' | 'health' | 'probe' | 'compare';

export interface HistoryState {
  /** The run that the other fields are about. */
  subject?: { client: SessionClient; track: string };
  status: 'waiting' | 'running' | 'stopped';
  failure?: string;
  /** Rises whenever there may be more to show. */
  version: number;
  query: HistoryQuery;
  picked?: { tensor: string; step: number };
}

/** What came of the last probe. */
export interface ProbeState {
  report?: ProbeReport;
  failure?: string;
  /** What to do next, where nothing failed. */
  hint?: string;
}

/** What the user has chosen to look at in the open checkpoint. */
interface View {
  /** Absent until one is picked: the first with content shows. */
  tab?: TabId;
  query: TableQuery;
  /** Tensors, of which the last is in the inspector. */
  selection: number[];
  /** A tensor that another view has asked the table to scroll to. */
  wanted?: { tensor: number };
  /** The name of the tensor whose values have the whole page. */
  fullPage?: string;
  /** The finding whose cells the inspector goes through. */
  cellSearch?: { tensor: number; kind: FindingKind };
  /** A row of a matrix that another view has asked the inspector to select. */
  row?: { tensor: number; axis: number; index: number };
  /** The record in the inspector. A new object scrolls to it. */
  record: { index: number };
  recordLayout: 'Table' | 'Gallery';
  recordQuery: RecordQuery;
  /** Those of a conversion or a probe. `serial` rises with each choice. `chosen` says that a base or an adapter is among them. */
  otherModels: { serial: number; chosen: boolean; failure?: { purpose: string; message: string } };
  /** The remote tensors and pairs that the user has agreed to download. */
  allowedDownloads: string[];
  history: HistoryState;
  probe: ProbeState;
  /** The values of `usePaneState`. */
  panes: Partial<Record<string, unknown>>;
}

export const INITIAL_HISTORY: HistoryState = {
  status: 'waiting',
  version: 0,
  query: { statistic: 'std', filter: '', unfolded: [] },
};

/** The fields that are reset with each epoch, even on a move to another step of the same run. */
export const PER_EPOCH: Pick<View, 'recordQuery' | 'otherModels' | 'probe' | 'allowedDownloads'> = {
  recordQuery: { filter: '', sort: { column: 'number', descending: false } },
  otherModels: { serial: 0, chosen: false },
  probe: {},
  allowedDownloads: [],
};

const INITIAL: View = {
  query: {
    filter: { text: '', regex: false, dtype: '' },
    sort: { column: 'name', descending: false },
    tree: false,
    expanded: [],
  },
  selection: [],
  record: { index: 0 },
  recordLayout: 'Table',
  history: INITIAL_HISTORY,
  panes: {},
  ...PER_EPOCH,
};

export const useView = create<View>(() => INITIAL);

/** By pane. They are outside the store, as they change at every scroll and nothing is drawn from them. */
export const scrollPositions = new Map<string, number>();

export function resetView(): void {
  scrollPositions.clear();
  useView.setState(
    ({ query, history }) => ({ ...INITIAL, history, query: { ...INITIAL.query, tree: query.tree } }),
    true,
  );
}

/** As `useState`, but the value survives while another tab is shown. The key must be unique. */
export function usePaneState<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const stored = useView(({ panes }) => panes[key]) as Value | undefined;
  return [stored ?? initial, (value) => setPaneState(key, value)];
}

export function paneState<Value>(key: string, initial: Value): Value {
  return (useView.getState().panes[key] as Value | undefined) ?? initial;
}

export function setPaneState(key: string, value: unknown): void {
  useView.setState(({ panes }) => ({ panes: { ...panes, [key]: value } }));
}

export function changeQuery(change: Partial<TableQuery>): void {
  useView.setState(({ query }) => ({ query: { ...query, ...change } }));
}

/** Selects a tensor, and scrolls the table to it. */
export function selectTensor(tensor: number): void {
  useView.setState({ selection: [tensor], wanted: { tensor } });
}

/** The same from any tab, whatever the filter. With `kind`, the inspector goes to the cells of that finding. */
export function showTensor(tensor: number, kind?: FindingKind): void {
  changeQuery({ filter: INITIAL.query.filter });
  useView.setState({ tab: 'tensors', selection: [tensor], wanted: { tensor }, cellSearch: kind && { tensor, kind } });
}
