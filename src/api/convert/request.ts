import type { TensorConversion } from '../../convert/request';
import type { TableFilter } from '../table/filter';
import type { Sort } from '../table/sorting';

/** Which tensors go out, and in what order. */
export interface TensorChoice {
  /** Those that pass the table's filter, those with these ids, or else all. */
  among?: 'filter' | number[];
  /** In the table's order, and not the source's. */
  sorted: boolean;
  query: { filter: TableFilter; sort: Sort };
}

/** `records` lists record numbers as a user types them: "0-99, 250". Empty for all. */
export type ConvertRequest =
  | ({ task: 'tensors'; choice: TensorChoice } & TensorConversion)
  | { task: 'copy' | 'extract'; stem: string; records: string }
  | { task: 'index'; stem: string }
  | { task: 'pack'; stem: string }
  | { task: 'sagemaker'; stem: string; matrix: string; labels: string };
