import { isImagePath } from '../../codecs/image-type';
import { optimizerBytes, planTensors, toOutput, type TensorPlan } from '../../convert/plan';
import type { Job } from '../../core/io/job';
import type { Note, OutputPlan } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { RecordSet } from '../../core/model/records';
import type { OutputTensor } from '../../formats/writer';
import type { Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import { replacerOf, type FileOrigin } from '../open/origin';
import { filterEntries, inNaturalOrder, NO_FILTER } from '../table/filter';
import { tensorFigures } from '../table/row';
import { sortItems } from '../table/sorting';
import { parseRanges } from './record-ranges';
import type { ConvertRequest, TensorChoice } from './request';
import { recordsAsTensors, sourceTensor } from './source-tensors';

/** What there is to convert. A folder of images has no checkpoint. */
export interface ConversionSource {
  origin: FileOrigin;
  inspection?: Inspection;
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

export async function planConversion(source: ConversionSource, request: ConvertRequest, job: Job): Promise<Plan> {
  const stem = request.stem.trim();
  if (stem === '' || stem.startsWith('.') || /[/\\:*?"<>|\p{Cc}\p{Cf}]/u.test(stem)) {
    fail('unsupported', 'The name must not be empty, begin with a dot, or have any of / \\ : * ? " < > | in it.');
  }
  if (request.task === 'tensors') return tensorPlan(source, { ...request, stem }, job);
  const tools = await import('../../formats/recordio/write/tools');
  if (request.task === 'pack') {
    return {
      ...tools.planPack(
        source.origin.fileSet.all.filter(({ path }) => isImagePath(path)),
        stem,
      ),
      entries: [],
    };
  }
  const inspection = inspectionOf(source);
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

async function tensorPlan(
  source: ConversionSource,
  request: ConvertRequest & { task: 'tensors' },
  job: Job,
): Promise<Plan> {
  const inspection = inspectionOf(source);
  const entries = await chosenEntries(inspection, request.choice);
  const records = inspection.checkpoint.records && walkedRecords(inspection);
  const asBytes = records && inspection.entries.length === 0;
  const tensors = asBytes ? recordsAsTensors(records) : entries.map(sourceTensor);
  // A record file's metadata is our own description of it.
  const plan = await planTensors(
    { tensors, metadata: records ? {} : inspection.metadata },
    request,
    replacerOf(inspection.origin),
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
  { entries, origin }: Inspection,
  { among, sorted, query }: TensorChoice,
): Promise<Entry[]> {
  const filter = among === 'filter' ? query.filter : NO_FILTER;
  const matching =
    among === 'filter' || sorted ? await filterEntries(inNaturalOrder(entries), filter, origin.platform) : entries;
  const listed = sorted ? sortItems(matching, query.sort, tensorFigures) : matching.toSorted((a, b) => a.id - b.id);
  const ids = Array.isArray(among) ? new Set(among) : undefined;
  return listed.filter(({ id }) => ids?.has(id) ?? true);
}

function inspectionOf({ inspection }: ConversionSource): Inspection {
  return inspection ?? fail('unsupported', 'No checkpoint is open.');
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
