// What the engine sends, for the views to draw. They import it from here, and never from the engine.
export type { Interval } from '../analysis/distribution';
export type { Histogram } from '../analysis/histogram';
export type { Spread, Stats, Summary } from '../analysis/summary';
export type { Segment } from '../engine/byte-map';
export type { Arguments, DroppedFile, Method, Result } from '../engine/dispatcher';
export type { MetadataRow } from '../engine/metadata-view';
export type { CheckpointOverview, Overview } from '../engine/overview';
export type { NamedBytes, RecordDetail } from '../engine/record-views';
export type { ColumnId } from '../engine/table/sorting';
export type { TableFilter, TableQuery, TableRow } from '../engine/table/tensor-table';
export type { Cell, Extent, TensorDetail } from '../engine/tensor-views';
export type { CellTest, FindingKind } from '../analysis/findings';
export type { HeatPicture } from '../analysis/heat';
export type { Alignment } from '../engine/comparison/pairing';
export type { ComparisonOverview, PairRow, PairSort } from '../engine/comparison/views';
export type { HeatSource } from '../engine/engine';
export type { Health, ProfileColumn } from '../engine/health';
