import type { Entry } from '../../../api/open/entry';
import { shownName } from '../../../api/table/row';
import { groupBy } from '../../../core/collections';

/** A tensor, or the group of tensors whose names begin with `path`. */
export interface TreeNode {
  /** A tensor's shown name, or a prefix that ends with its separator. */
  path: string;
  /** What `path` adds to the parent's. */
  label: string;
  entries: Entry[];
  /** Absent for a tensor. */
  children?: TreeNode[];
}

/** Past this depth the rest of a name is shown as one piece. */
const MAX_DEPTH = 32;

/** The part of a name up to the next separator: a slash or, where none follows, a dot. */
function nextPrefix(name: string, from: number): string | undefined {
  const slash = name.indexOf('/', from);
  const end = slash >= 0 ? slash : name.indexOf('.', from + 1);
  return end >= 0 && end < name.length - 1 ? name.slice(0, end + 1) : undefined;
}

export function leafOf(entry: Entry, from = 0): TreeNode {
  return { path: shownName(entry), label: shownName(entry).slice(from), entries: [entry] };
}

/** Groups entries by the parts of their names, keeping their order. A group with one child is folded into it. */
export function buildTree(entries: readonly Entry[], from = 0, depth = 0): TreeNode[] {
  const buckets = groupBy(entries, (entry) => (depth < MAX_DEPTH && nextPrefix(shownName(entry), from)) || entry);
  return [...buckets].map(([key, members]) => {
    if (typeof key !== 'string' || members.length === 1) return leafOf(members[0], from);
    const children = buildTree(members, key.length, depth + 1);
    const node = children.length === 1 ? children[0] : { path: key, entries: members, children };
    return { ...node, label: node.path.slice(from, -1) };
  });
}
