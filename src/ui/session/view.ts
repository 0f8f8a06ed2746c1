import { create } from 'zustand';
import type { FindingKind, TableQuery } from '../../client/types';
import { clearCache } from './kept';

export type TabId =
  'tensors' | 'model' | 'adapter' | 'history' | 'records' | 'files' | 'metadata' | 'health' | 'compare';

/** What the user has chosen to look at in the open checkpoint. */
interface View {
  /** Absent until one is picked: the first with content shows. */
  tab?: TabId;
  query: TableQuery;
  /** Tensors, of which the last is in the inspector. */
  selection: number[];
  /** A tensor that another view has asked the table to scroll to. */
  wanted?: { tensor: number };
  /** The finding whose cells the inspector goes through. */
  hunt?: { tensor: number; kind: FindingKind };
  /** The record in the inspector. A new object scrolls to it. */
  record: { index: number };
  recordLayout: 'Table' | 'Gallery';
}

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
};

export const useView = create<View>(() => INITIAL);

export function resetView(): void {
  clearCache();
  useView.setState({ ...INITIAL, query: { ...INITIAL.query, tree: useView.getState().query.tree } }, true);
}

export function changeQuery(change: Partial<TableQuery>): void {
  useView.setState(({ query }) => ({ query: { ...query, ...change } }));
}

export function showTensor(tensor: number, kind?: FindingKind): void {
  changeQuery({ filter: INITIAL.query.filter });
  useView.setState({ tab: 'tensors', selection: [tensor], wanted: { tensor }, hunt: kind && { tensor, kind } });
}
