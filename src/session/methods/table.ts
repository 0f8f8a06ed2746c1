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
  return inspection.entries.find(({ tensor }) => tensor.name === name)?.id;
}
