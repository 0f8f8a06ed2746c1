import { filterEntries, filterNeedsScan, inNaturalOrder, type TableFilter } from '../../../api/table/filter';
import { csvLine } from '../../../codecs/text/csv';
import { sumOf } from '../../../core/collections';
import { shapeText } from '../../../core/model/box';
import { isScannable, type Entry } from '../../../api/open/entry';
import type { FindingKind } from '../../../analysis/findings/findings';
import { gravestFinding } from '../../../api/scan/findings';
import type { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import { groupRowStats, shownName, tensorRowStats, type RowStats } from '../../../api/table/row';
import { dependsOnScan, sortItems, type Sort } from '../../../api/table/sorting';
import { buildTree, leafOf, type TreeNode } from './tree';

/** A tree of more tensors than this starts with its inner groups closed. */
const MAX_UNFOLDED = 200;

export interface TableQuery {
  filter: TableFilter;
  sort: Sort;
  tree: boolean;
  /** Lists the stored tensors, and not the weights that some of them make up. */
  stored?: boolean;
  /** Groups that the user opened or closed, by path. */
  expanded: [path: string, open: boolean][];
}

export interface TableRow extends RowStats {
  /** The most serious. */
  finding?: FindingKind;
  path: string;
  label: string;
  depth: number;
  /** Set for a tensor, with its name as stored. */
  id?: number;
  name?: string;
  tiedTo?: string;
  /** Set for a group. */
  group?: { tensors: number; open: boolean };
}

export interface TablePage {
  start: number;
  rows: TableRow[];
  total: number;
  /** Tensors that pass the filter. */
  matching: number;
  /** Tensors that must be scanned before the filter can be applied to them. */
  undecided: number;
}

interface VisibleNode {
  node: TreeNode;
  depth: number;
  open: boolean;
}

/** Remembers the latest value of something costly, for as long as its key stays the same. */
class Latest<Value> {
  #cached: { key: string; value: Value } | undefined;

  get(key: unknown, compute: () => Value): Value {
    const text = JSON.stringify(key);
    if (this.#cached?.key !== text) this.#cached = { key: text, value: compute() };
    return this.#cached.value;
  }
}

function statsOf({ entries, children }: TreeNode): RowStats {
  return children ? groupRowStats(entries) : tensorRowStats(entries[0]);
}

function identityOf({ id, tensor: { name, tiedTo } }: Entry): Pick<TableRow, 'id' | 'name' | 'tiedTo'> {
  return { id, name, tiedTo };
}

/** Filters, sorts and folds the tensors here in the worker, so that the page only ever holds the rows on screen. */
export class TensorTable {
  readonly #checkpoint: OpenCheckpoint;
  readonly #named = new Latest<Entry[]>();
  readonly #filtered = new Latest<Promise<Entry[]>>();
  readonly #nodes = new Latest<TreeNode[]>();
  readonly #lines = new Latest<VisibleNode[]>();

  constructor(checkpoint: OpenCheckpoint) {
    this.#checkpoint = checkpoint;
  }

  async page(query: TableQuery, start: number, end: number): Promise<TablePage> {
    const entries = await this.matching(query.filter, query.stored);
    const lines = this.#visibleNodes(query, entries);
    const rows = lines.slice(start, end).map(({ node, depth, open }) => ({
      ...statsOf(node),
      finding: gravestFinding(this.#checkpoint, node.entries),
      path: node.path,
      label: node.label,
      depth,
      ...(node.children ? { group: { tensors: node.entries.length, open } } : identityOf(node.entries[0])),
    }));
    const all = query.stored ? this.#checkpoint.entries : this.#checkpoint.weights;
    const undecided = filterNeedsScan(query.filter)
      ? sumOf(all, (entry) => Number(!entry.scanned && isScannable(entry)))
      : 0;
    return { start, rows, total: lines.length, matching: entries.length, undecided };
  }

  /** The row that shows a tensor, or -1 if it is filtered out or folded away. */
  async rowOf(query: TableQuery, id: number): Promise<number> {
    const lines = this.#visibleNodes(query, await this.matching(query.filter, query.stored));
    return lines.findIndex(({ node }) => !node.children && node.entries[0].id === id);
  }

  /** The tensors that pass a filter, in natural order. */
  matching(filter: TableFilter, stored = false): Promise<Entry[]> {
    const { origin } = this.#checkpoint;
    const entries = stored ? this.#checkpoint.entries : this.#checkpoint.weights;
    return this.#filtered.get([entries.length, filter, stored, this.#revisionFor(filter)], () => {
      const named = this.#named.get([entries.length, stored], () => inNaturalOrder(entries));
      return filterEntries(named, filter, origin.platform);
    });
  }

  async csv({ filter, sort, stored }: TableQuery): Promise<string> {
    const head = 'name,dtype,shape,values,bytes,slices,min,max,mean,std,zeros,nan,inf,values_in_stats,shown_name'.split(
      ',',
    );
    const lines = sortItems(await this.matching(filter, stored), sort, tensorRowStats).map((entry) => {
      const { dtype, values, bytes, slices, stats } = tensorRowStats(entry);
      const statistics = [stats?.min, stats?.max, stats?.mean, stats?.std, stats?.zeros, stats?.nan];
      const counts = [stats && stats.posInf + stats.negInf, stats?.count];
      return csvLine([
        entry.tensor.name,
        dtype,
        shapeText(entry.tensor.shape),
        values,
        bytes,
        slices,
        ...statistics,
        ...counts,
        shownName(entry),
      ]);
    });
    return csvLine(head) + lines.join('');
  }

  #revisionFor(filter: TableFilter): number {
    return filterNeedsScan(filter) ? this.#checkpoint.scans.revision : 0;
  }

  #visibleNodes(query: TableQuery, entries: Entry[]): VisibleNode[] {
    const { filter, sort, tree, stored } = query;
    const revision = dependsOnScan(sort) ? this.#checkpoint.scans.revision : this.#revisionFor(filter);
    return this.#lines.get([entries.length, revision, query], () => {
      const roots = this.#nodes.get([entries.length, filter, tree, stored, this.#revisionFor(filter)], () =>
        tree ? buildTree(entries) : entries.map((entry) => leafOf(entry)),
      );
      const expanded = new Map(query.expanded);
      const lines: VisibleNode[] = [];
      const add = (nodes: TreeNode[], depth: number): void => {
        for (const node of sortItems(nodes, sort, statsOf)) {
          const open =
            expanded.get(node.path) ?? (entries.length <= MAX_UNFOLDED || (depth === 0 && nodes.length <= 8));
          lines.push({ node, depth, open });
          if (open && node.children) add(node.children, depth + 1);
        }
      };
      add(roots, 0);
      return lines;
    });
  }
}
