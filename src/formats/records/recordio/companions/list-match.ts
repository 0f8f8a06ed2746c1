// Checks an `.lst` against the records. One that was made again after packing would give them other images' names.
import { warning, type Problem } from '../../../../core/model/problem';
import type { LabelCounts } from '../../../../core/model/records';
import { counted, grouped } from '../../../../core/text/humanize';
import type { PayloadKind } from '../payloads/payload-kind';
import { countLabel, labelCounter, labelCounts, type LabelCounter } from '../../label-counter';
import type { PayloadVisitor } from '../walk/walk';
import type { LabelTable } from './label-table';
import type { NameList } from './name-list';

/** In place of an id: the record has none. */
const NO_ID = -1;
/** A record with a header and no content, like InsightFace's ranges, is noted as this minus its id. It needs no line. */
const NO_CONTENT = -2;

export interface ListMatch {
  /** What a record is looked up by. Absent if the list is not to be used. */
  by?: 'id' | 'key';
  /** The list has labels that the records lack. */
  addsLabels: boolean;
  /** Of the list's first labels, for records that have none. */
  labels?: LabelCounts;
  /** All of their counts. */
  counter?: LabelCounter;
  problems: Problem[];
}

/** Passes each payload on to `inner`, and notes in `table` the id and labels that it gives itself. */
export function notingHeaders({ header }: PayloadKind, inner: PayloadVisitor, table: LabelTable): PayloadVisitor {
  return {
    headBytes: Math.max(inner.headBytes, header?.maxBytes ?? 0),
    visit(bytes, at, length) {
      inner.visit(bytes, at, length);
      const own = header?.read(bytes, at, length);
      table.push(!own ? NO_ID : own.hasContent ? own.id : NO_CONTENT - own.id, own?.labels ?? [], own?.labelCount);
    },
  };
}

/** The id that `notingHeaders` found in a record. */
export function ownId({ ids }: LabelTable, record: number): number | undefined {
  const id = ids.at(record);
  return id === NO_ID ? undefined : id < 0 ? NO_CONTENT - id : id;
}

/** Some packers give every record the id 0, and leave it to the key to tell them apart. */
function haveOwnIds({ ids }: LabelTable): boolean {
  let first: number | undefined;
  for (let record = 0; record < ids.length; record++) {
    if (ids.at(record) >= 0 && ids.at(record) !== (first ??= ids.at(record))) return true;
  }
  return first !== undefined && ids.length === 1;
}

/** `keyOf` is absent where there is no `.idx`. */
export function matchList(
  list: NameList,
  records: LabelTable,
  file: string,
  keyOf: ((record: number) => string | undefined) | undefined,
): ListMatch {
  const warn = (message: string): Problem[] => [warning('index-mismatch', message, { file: list.file })];
  const unused = (message: string): ListMatch => ({ addsLabels: false, problems: warn(message) });
  const by = keyOf && (list.kind === 'insightface' || !haveOwnIds(records)) ? 'key' : 'id';
  if (by === 'id' && records.ids.length > 0 && !haveOwnIds(records))
    return unused(
      `${list.file} is not used: the records of ${file} have no ids of their own. Add the .idx, whose keys it goes by.`,
    );

  const counter = labelCounter();
  let [absent, differing, richer, firstBad] = [0, 0, 0, -1];
  let hasLabels = false;
  for (let record = 0; record < records.ids.length; record++) {
    hasLabels ||= records.counts.at(record) > 0;
    const id = by === 'key' ? keyOf?.(record) : records.ids.at(record);
    if (id === undefined || id === NO_ID || records.ids.at(record) <= NO_CONTENT) continue;
    const entry = list.find(Number(id));
    if (entry === undefined) absent++;
    else if (!agree(records, record, list, entry)) differing++;
    else if (list.table.counts.at(entry) > records.counts.at(record)) {
      richer++;
      if (records.counts.at(record) === 0) countLabel(counter, list.table.firstLabel(entry));
    }
    if (firstBad < 0 && absent + differing > 0) firstBad = record;
  }

  // A line that could not be read has its own warning, and explains one absent record.
  if (differing > 0 || absent > list.badLines) {
    const faults = [
      ...(absent > 0 ? [`has no line for ${counted(absent, 'record')}`] : []),
      ...(differing > 0 ? [`gives ${counted(differing, 'record')} other labels`] : []),
    ];
    return unused(
      `${list.file} is not the list that ${file} was packed from: it ${faults.join(' and ')}, first record ${grouped(firstBad)}. Its names and labels are not used. Add the original list to have them.`,
    );
  }
  const rounding = hasLabels ? roundingProblems(list, file) : [];
  if (richer === 0) return { by, addsLabels: false, problems: rounding };
  const labels = labelCounts(counter);
  return {
    by,
    addsLabels: true,
    labels: labels.distinct === 0 ? undefined : labels,
    counter,
    problems: warn(
      `${list.file} has labels that ${file} lacks, for ${counted(richer, 'record')}. They are shown and extracted, but a program that reads only ${file} does not get them.`,
    ).concat(rounding),
  };
}

/** A record holds its labels as float32, which has no odd numbers above 2^24. */
function roundingProblems({ file: list, rounded }: NameList, file: string): Problem[] {
  if (!rounded) return [];
  const message = `${list} agrees with ${file} only after rounding to float32, on ${counted(rounded.lines, 'line')}: the label ${rounded.first} is stored as ${Math.fround(rounded.first)}. Different classes may now share a label. Number them below 16,777,216 and pack again.`;
  return [warning('index-mismatch', message, { file: list })];
}

/** Without --pack-label, im2rec stores only a line's first label. InsightFace stores the label and then the flag. */
function agree(records: LabelTable, record: number, { table, kind }: NameList, entry: number): boolean {
  const count = records.counts.at(record);
  if (count === 0 || table.counts.at(entry) === 0) return true;
  return count === 1 || kind === 'insightface'
    ? records.sameFirst(record, table, entry)
    : records.sameLabels(record, table, entry);
}
