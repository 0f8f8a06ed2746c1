// Which tensors go out, and in what order.
import { parseRoot } from '../../convert/root';
import { fail } from '../../core/model/problem';
import { isScannable, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { filterEntries, filterNeedsScan, inNaturalOrder } from '../table/filter';
import { tensorRowStats } from '../table/row';
import { sortItems, type ColumnId, type Sort } from '../table/sorting';
import type { ConvertRequest } from './options';

/** Undefined for the source's order. */
function sortOf({ sort, descending = false }: ConvertRequest): Sort | undefined {
  return sort || descending ? { column: (sort || 'name') as ColumnId, descending } : undefined;
}

export async function chosenEntries(checkpoint: OpenCheckpoint, request: ConvertRequest): Promise<readonly Entry[]> {
  const entries = request.dequantize ? checkpoint.weights : checkpoint.entries;
  const { tensor, filter: text = '', regex = false, dtype = '' } = request;
  const unfound = new Set(tensor);
  const named = tensor ? entries.filter((entry) => unfound.delete(entry.tensor.name)) : entries;
  for (const name of unfound) noSuchTensor(name);
  if (filterNeedsScan({ text, regex }) && named.some((entry) => !entry.scanned && isScannable(entry)))
    fail('bad-option', 'The filter asks about values that are not all scanned yet. Let the scan finish first.');
  const passing = await filterEntries(named, { text, regex, dtype }, checkpoint.origin.platform);
  const sort = sortOf(request);
  return sort ? sortItems(inNaturalOrder(passing), sort, tensorRowStats) : passing;
}

export function rootOf({ entries }: OpenCheckpoint, { root = '' }: ConvertRequest): string | undefined {
  return parseRoot(
    root,
    entries.map(({ tensor }) => tensor.name),
  );
}

export function entryNamed({ entries }: OpenCheckpoint, name: string): Entry {
  return entries.find(({ tensor }) => tensor.name === name) ?? noSuchTensor(name);
}

function noSuchTensor(name: string): never {
  return fail('bad-option', `There is no tensor named "${name}".`);
}
