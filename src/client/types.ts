// What the engine sends, for the views to draw. They import it from here, and never from the engine.
export type { Interval } from '../analysis/distribution';
export type { Histogram } from '../analysis/histogram';
export type { Spread, Stats, Summary } from '../analysis/summary';
export type { ByteMap, Segment } from '../engine/byte-map';
export type { Arguments, DroppedFile, Method, Result } from '../engine/dispatcher';
export type { MetadataRow } from '../engine/metadata-view';
export type { CheckpointOverview, Overview } from '../engine/overview';
export type { NamedBytes, RecordDetail } from '../engine/record-views';
export type { ColumnId, Sort } from '../engine/table/sorting';
export type { TableFilter, TableQuery, TableRow } from '../engine/table/tensor-table';
export type { Cell, Extent, TensorDetail } from '../engine/tensor-views';
