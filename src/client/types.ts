// What the session sends, for the views to draw. They import it from here, and never from the session.
import type { DropDecision as EngineDecision, Drops as EngineDrops } from '../api/drops/decide';
import type { DroppedFile } from '../platform/file-ref';
import type { ArgumentsOf, ResultOf } from '../platform/rpc/service';
import type { Session } from '../session/session';

export type { Interval } from '../analysis/statistics/distribution';
export type { Histogram } from '../analysis/statistics/histogram';
export type { Spread, Stats, Summary } from '../analysis/statistics/summary';
export type { Segment } from '../session/views/byte-map';
export type { DroppedFile } from '../platform/file-ref';
export type { MetadataRow } from '../session/views/metadata';
export type { CheckpointOverview, Overview } from '../session/views/overview';
export type { Zone } from '../api/drops/placing';
export type { CheckedRow, DatasetView, NamedBytes, RecordDetail } from '../session/views/records';
export type { Token, TokenSearch } from '../api/tokens/types';
export type { RecordQuery } from '../api/records/query';
export type { TableQuery, TableRow } from '../session/views/table/tensor-table';
export type { TableFilter } from '../api/table/filter';
export type { Cell, Extent, TensorDetail, TensorView } from '../session/views/tensor/tensor';
export type { FindingKind } from '../analysis/findings/findings';
export type { HeatPicture } from '../analysis/statistics/heat';
export type { Alignment } from '../api/compare/alignment';
export type { PairSort } from '../api/compare/ranking';
export type { ComparisonOverview, PairRow } from '../session/views/comparison';
export type { HeatSource } from '../session/methods/tensor';
export type { Health, ProfileColumn } from '../session/views/health';

export type Drops = EngineDrops<DroppedFile>;
export type DropDecision = EngineDecision<DroppedFile>;
export type Method = keyof Session;
export type Arguments<Name extends Method> = ArgumentsOf<Session[Name]>;
export type Result<Name extends Method> = ResultOf<Session[Name]>;
export type { MapCell, MapRow, MapScale } from '../session/views/cell-map';
export type { ModelRow, ModelSection, ModelStatistic, ModelView } from '../session/views/model';
export type { AdapterRow, AdapterView } from '../session/views/adapter';
export type { WeightChange } from '../api/report/schema';
export type { AxisStatistic, Margin } from '../analysis/matrix/axis-sums';
export type { Spectrum } from '../analysis/matrix/singular-values';
export type { Extreme } from '../session/views/tensor/cell-search';
export type { PlaneBox } from '../api/values/spectrum';
export type { RankedChannel } from '../session/views/tensor/matrix';
export type { TensorAtStep } from '../analysis/history/series';
export type {
  EventGroup,
  HistoryQuery,
  HistoryRow,
  HistoryStatistic,
  HistoryView,
  StepView,
} from '../session/views/history';
