import type { Entry } from '../../api/open/entry';
import type { Job } from '../../core/io/job';
import type { SessionState } from '../state';
import type { TablePage, TableQuery } from '../views/tensor-table';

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

export function findTensor({ inspection }: SessionState, _: Job, name: string): number | undefined {
  const isNamed = ({ tensor }: Entry): boolean => tensor.name === name;
  return (inspection.weights.find(isNamed) ?? inspection.entries.find(isNamed))?.id;
}
