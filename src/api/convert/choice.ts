// Which tensors go out, and in what order.
import type { Notes } from '../../convert/notes';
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
  // The page's table has the stored names, of which a training layout's weights are parts.
  const namesOf = (entry: Entry): string[] => [entry.tensor.name, entry.stored.tensor.name];
  const wanted = new Set(tensor);
  const named = tensor ? entries.filter((entry) => namesOf(entry).some((name) => wanted.has(name))) : entries;
  const found = new Set(tensor && named.flatMap(namesOf));
  for (const name of wanted) if (!found.has(name)) noSuchTensor(name);
  if (filterNeedsScan({ text, regex }) && named.some((entry) => !entry.scanned && isScannable(entry)))
    fail('bad-option', 'The filter asks about values that are not all scanned yet. Let the scan finish first.');
  const passing = await filterEntries(named, { text, regex, dtype }, checkpoint.origin.platform);
  const sort = sortOf(request);
  return sort ? sortItems(inNaturalOrder(passing), sort, tensorRowStats) : passing;
}

/** The names of the tensors that a cast passes over. `fills` are those that come from another model. */
export async function uncastNames(
  { origin }: OpenCheckpoint,
  entries: readonly Entry[],
  fills: Map<string, Entry>,
  { cast, castExcept = [] }: ConvertRequest,
  notes: Notes,
): Promise<Set<string>> {
  const uncast = new Set<string>();
  for (const text of castExcept.filter((one) => one.trim() !== '')) {
    if (!cast) fail('bad-option', 'The option "cast except" does nothing without a cast.');
    if (filterNeedsScan({ text, regex: false }))
      fail('bad-option', `A cast spares tensors by name, type or size, and "${text}" asks about values.`);
    const filter = { text, regex: false, dtype: '' };
    const passing = new Set(await filterEntries([...entries, ...fills.values()], filter, origin.platform));
    if (passing.size === 0) notes.add('warning', `No tensor matches "${text}", so it excludes nothing from the cast.`);
    for (const entry of entries) if (passing.has(entry)) uncast.add(entry.tensor.name);
    for (const [name, entry] of fills) if (passing.has(entry)) uncast.add(name);
  }
  return uncast;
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
