import { isImagePath } from '../../codecs/image-type';
import { optimizerBytes, planTensors, toOutput, type TensorPlan } from '../../convert/plan';
import type { Replace } from '../../convert/request';
import type { Job } from '../../core/io/job';
import type { Note, OutputPlan } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { RecordSet } from '../../core/model/records';
import type { OutputTensor } from '../../formats/writer';
import type { Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import type { Catalog } from '../open/catalog';
import { tensorFigures } from '../table/row';
import { sortItems } from '../table/sorting';
import { NO_FILTER, type TensorTable } from '../../session/views/tensor-table';
import { parseRanges } from './record-ranges';
import type { ConvertRequest, TensorChoice } from './request';
import { recordsAsTensors, sourceTensor } from './source-tensors';

/** What there is to convert. A folder of images has no checkpoint. */
export interface Material {
  catalog: Catalog;
  shown?: { inspection: Inspection; table: TensorTable };
  replace: Replace;
}

export interface Plan extends OutputPlan {
  /** The tensors that are read, which must have been scanned first. */
  entries: Entry[];
  written?: TensorPlan['written'];
  /** What leaving out the optimizer's state would save. */
  optimizerBytes?: number;
  /** The records that are copied. */
  copied?: { records: RecordSet; ranges: [number, number][] };
}

export async function planOf(material: Material, request: ConvertRequest, job: Job): Promise<Plan> {
  const stem = request.stem.trim();
  if (stem === '' || stem.startsWith('.') || /[/\\:*?"<>|\p{Cc}\p{Cf}]/u.test(stem)) {
    fail('unsupported', 'The name must not be empty, begin with a dot, or have any of / \\ : * ? " < > | in it.');
  }
  if (request.task === 'tensors') return tensorPlan(material, { ...request, stem }, job);
  const tools = await import('../../formats/recordio/write/tools');
  if (request.task === 'pack') {
    return {
      ...tools.planPack(
        material.catalog.fileSet.all.filter(({ path }) => isImagePath(path)),
        stem,
      ),
      entries: [],
    };
  }
  const { inspection } = shownOf(material);
  switch (request.task) {
    case 'sagemaker': {
      const entries = [request.matrix, ...(request.labels ? [request.labels] : [])].map((name) =>
        entryNamed(inspection, name),
      );
      const [matrix, labels] = entries.map((entry) => wholeOutput(entry, job));
      return { ...tools.planSageMaker(matrix, labels, stem), entries };
    }
    case 'index':
      return { ...tools.planIndex(walkedRecords(inspection), stem), entries: [] };
    default: {
      const records = walkedRecords(inspection);
      const ranges = parseRanges(request.records, records.summary().count);
      if (request.task === 'extract') return { ...tools.planExtract(records, ranges, stem), entries: [] };
      return { ...tools.planCopy(records, ranges, stem), entries: [], copied: { records, ranges } };
    }
  }
}

async function tensorPlan(material: Material, request: ConvertRequest & { task: 'tensors' }, job: Job): Promise<Plan> {
  const { inspection, table } = shownOf(material);
  const entries = await chosenEntries(inspection, table, request.choice);
  const records = inspection.checkpoint.records && walkedRecords(inspection);
  const asBytes = records && inspection.entries.length === 0;
  const tensors = asBytes ? recordsAsTensors(records) : entries.map(sourceTensor);
  // A record file's metadata is our own description of it.
  const plan = await planTensors(
    { tensors, metadata: records ? {} : inspection.metadata },
    request,
    material.replace,
    job,
  );

  const notes: Note[] = inspection.problems
    .filter(({ severity, tensor }) => severity === 'error' && tensor === undefined)
    .slice(0, 5)
    .map(({ message }) => ({
      kind: 'loss',
      message: `The source is not whole, so the output may lack data. ${message}`,
    }));
  if (asBytes)
    notes.push({
      kind: 'change',
      message: 'Each record becomes a uint8 vector named records/<number>. Keys and file names are not carried over.',
    });
  else if (records)
    notes.push({
      kind: 'info',
      message: 'Only the tensors are written. Whatever else the records hold is not carried over.',
    });
  const sources = new Set(plan.written.map(({ source }) => source));
  return {
    ...plan,
    notes: [...notes, ...plan.notes],
    entries: entries.filter(({ tensor }) => sources.has(tensor)),
    optimizerBytes: optimizerBytes(entries.map(({ tensor }) => tensor)),
  };
}

async function chosenEntries(
  { entries }: Inspection,
  table: TensorTable,
  { among, sorted, query }: TensorChoice,
): Promise<Entry[]> {
  const filter = among === 'filter' ? query.filter : NO_FILTER;
  const matching = among === 'filter' || sorted ? await table.matching(filter) : entries;
  const listed = sorted ? sortItems(matching, query.sort, tensorFigures) : matching.toSorted((a, b) => a.id - b.id);
  const ids = Array.isArray(among) ? new Set(among) : undefined;
  return listed.filter(({ id }) => ids?.has(id) ?? true);
}

function shownOf({ shown }: Material): NonNullable<Material['shown']> {
  return shown ?? fail('unsupported', 'No checkpoint is open.');
}

function walkedRecords(inspection: Inspection): RecordSet {
  const { records } = inspection.checkpoint;
  if (!records) fail('unsupported', `${inspection.found.name} has no records.`);
  if (inspection.recordsPending)
    fail('unsupported', 'The records can be converted once the scan has been through them all.');
  return records;
}

function entryNamed({ entries }: Inspection, name: string): Entry {
  const entry = entries.find(({ tensor }) => tensor.name === name);
  return (
    entry ??
    fail('unsupported', name === '' ? 'Name the tensor that is the matrix.' : `There is no tensor named "${name}".`)
  );
}

function wholeOutput(entry: Entry, job: Job): OutputTensor {
  const { tensor, flaw } = sourceTensor(entry);
  if (flaw) fail('gap', `Tensor "${tensor.name}" cannot be written, because ${flaw}.`);
  return toOutput(tensor, [], job);
}
