import type { Entry } from '../../api/open/entry';
import { NO_FILTER } from '../../api/table/filter';
import { shownName } from '../../api/table/row';
import type { Job } from '../../core/io/job';
import type { Shape } from '../../core/model/box';
import type { SessionState } from '../state';
import type { TablePage, TableQuery } from '../views/table/tensor-table';

export function tablePage(
  { table }: SessionState,
  _: Job,
  query: TableQuery,
  start: number,
  end: number,
): Promise<TablePage> {
  return table.page(query, start, end);
}

export function tableRowOf({ table }: SessionState, _: Job, query: TableQuery, tensor: number): Promise<number> {
  return table.rowOf(query, tensor);
}

export function tableCsv({ table }: SessionState, _: Job, query: TableQuery): Promise<string> {
  return table.csv(query);
}

export function findTensor({ checkpoint }: SessionState, _: Job, name: string): number | undefined {
  const isNamed = ({ tensor }: Entry): boolean => tensor.name === name;
  return (checkpoint.weights.find(isNamed) ?? checkpoint.entries.find(isNamed))?.id;
}

export function tensorNames(state: SessionState, _: Job, tensors: number[]): string[] {
  return tensors.map((id) => state.entry(id).tensor.name);
}

/** The first tensors that match a filter. An exact match comes first. */
export async function searchTensors(
  { table }: SessionState,
  _: Job,
  text: string,
  count: number,
): Promise<{ id: number; label: string; shape: Shape }[]> {
  const found = await table.matching({ ...NO_FILTER, text });
  const exact = found.filter((entry) => shownName(entry) === text.trim());
  return [...new Set([...exact, ...found.slice(0, count)])].map((entry) => ({
    id: entry.id,
    label: shownName(entry),
    shape: entry.tensor.shape,
  }));
}
