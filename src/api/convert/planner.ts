import { inOrder, Notes } from '../../convert/notes';
import { toOutput } from '../../convert/output-tensor';
import { optimizerBytes, planTensors, type TensorPlan } from '../../convert/plan';
import { portStep } from '../../convert/port';
import type { TensorConversion } from '../../convert/request';
import { nameWithin } from '../../convert/root';
import type { Step } from '../../convert/weight';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import type { Metadata } from '../../core/model/metadata';
import type { Note, OutputPlan } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { Ranges, RecordSet } from '../../core/model/records';
import { typeName } from '../../core/model/tensor';
import { parsePairs, parseRanges } from '../../core/text/typed';
import type { Output, OutputTensor, Tool } from '../../formats/writer';
import { isOptimizerState } from '../../models/roles';
import { roundedWeights, roundingNotes, type RoundedWeight } from '../lora/rounding';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { replacerOf, withFiles, type FileOrigin } from '../open/origin';
import { rangesWhere } from '../records/query';
import { walkedRecords } from '../records/walked';
import type { WeightChange } from '../report/schema';
import { Scheduler } from '../scheduler/scheduler';
import { streamRecipe } from '../scheduler/stream-recipe';
import { averageStep, noteUnlikeModels } from './averaging';
import { chosenEntries, entryNamed, rootOf, sparedNames } from './choice';
import { withChecksums } from './checksums';
import { withFileName } from './file-name';
import { fillStep } from './filling';
import { loadingNotes } from './loading-notes';
import { keptMetadata } from './metadata';
import { asModels } from './model-source';
import { fixesOf } from './repair';
import { dequantizingSteps } from './dequantizing';
import { adapterStep, settingNotes } from './merging';
import { CHOICE_OPTIONS, isGiven, optionsOf, type ConvertRequest } from './options';
import { checkedName, chooseOffer, defaultName, othersOf, type ConversionSource, type Offer } from './outputs';
import { changesOf, checkApplicable, parseOptions } from './parse-options';
import { quantizationNotes } from './quantization';
import { planSideFiles } from './side-files';
import { defectOf, weightOf } from './source-tensors';

export interface Plan extends OutputPlan {
  /** The tensors that are read, which must have been scanned first. */
  entries: Entry[];
  /** Those that are read from the other checkpoints. */
  otherEntries?: [OpenCheckpoint, Entry[]][];
  /** The source as it is written, which for a training layout has other names. */
  model?: OpenCheckpoint;
  written?: TensorPlan['written'];
  /** Computes the tensors. Within its `withWorkers` it uses every core. */
  scheduler?: Scheduler;
  /** What leaving out the optimizer's state would save. */
  optimizerBytes?: number;
  /** What is read besides the checkpoint's own files. */
  origins?: FileOrigin[];
  /** What the merged model's config must say. */
  settings?: Metadata;
  /** How much an adapter changes each weight. Only `scannedPlan` gives it. */
  merged?: WeightChange[];
  /** The updated weights that are written in a narrow type. */
  rounded?: RoundedWeight[];
  /** How many records are taken. */
  records?: number;
  /** The records that are copied. */
  copied?: { records: RecordSet; ranges: Ranges } & Pick<ReturnType<Tool['plan']>, 'compared'>;
}

/** Works out the files and the losses of a request, and reads only what a filter of records needs. `job` also does the reading that comes later. */
export async function planConversion(source: ConversionSource, request: ConvertRequest, job: Job): Promise<Plan> {
  const offer = chooseOffer(source, request);
  checkApplicable(request, offer);
  const [models, notes] = await asModels(source, offer);
  const likeOrigins = source.like ? [source.like.origin] : [];
  const plan = await withFiles(likeOrigins, () => planOutput(models, offer, request, job));
  const files = withFileName(plan.files, request);
  return {
    ...plan,
    files: request.checksums && files.length > 0 ? withChecksums(files) : files,
    notes: notes.length > 0 ? inOrder([...notes, ...plan.notes]) : plan.notes,
    origins: [...(plan.origins ?? []), ...likeOrigins],
    model: models.checkpoint,
  };
}

async function planOutput(source: ConversionSource, offer: Offer, request: ConvertRequest, job: Job): Promise<Plan> {
  const { output, format } = offer;
  if (source.adapter && output.from !== 'tensors')
    fail('bad-option', `An adapter cannot be merged into ${offer.title}.`);
  if (source.fillFrom && output.from !== 'tensors') fail('bad-option', `No tensor can be filled into ${offer.title}.`);
  if (source.average?.length && output.from !== 'tensors')
    fail('bad-option', `No mean can be written as ${offer.title}.`);
  if (source.average?.length && source.adapter)
    fail('bad-option', 'Average the checkpoints first, and then merge the adapter into the result.');
  const stem = checkedName(request.name ?? defaultName(source, offer));
  const entries: Entry[] = [];
  let ranges: Ranges | undefined;
  const options = parseOptions(optionsOf(output), request, {
    tensor(name) {
      const entry = entryNamed(checkpointOf(source), name);
      entries.push(entry);
      return wholeOutput(entry, source.origin, job);
    },
    records: (typed) => (ranges = parseRanges(typed, walkedRecords(checkpointOf(source), 'converted').summary().count)),
  });

  switch (output.from) {
    case 'tensors': {
      const conversion = {
        writer: await output.load(),
        format: format.name,
        stem,
        changes: { ...changesOf(request), root: rootOf(checkpointOf(source), request) },
        options,
      };
      if (format.id === 'gguf') {
        if (source.adapter && checkpointOf(source).found.format.id === format.id)
          fail(
            'unsupported',
            'An adapter is not merged into a GGUF. Convert the folder of the model that it was trained on.',
          );
        // No other program's packed weights mean anything to llama.cpp.
        const dequantize = request.dequantize || checkpointOf(source).entries.some(({ partOf }) => partOf);
        return tensorPlan(source, { ...request, to: format.id, dequantize }, conversion, output, job);
      }
      const plan = await tensorPlan(source, request, conversion, output, job);
      if (output.withSideFiles && plan.files.length > 0) return asFolder(plan, source, request, conversion);
      return { ...plan, notes: inOrder([...plan.notes, ...settingNotes(plan.settings ?? {})]) };
    }
    case 'named tensors':
      return { ...(await output.load()).plan({ stem, options }), entries };
    case 'images':
      return {
        ...(await output.load()).plan({ files: source.origin.fileSet.all, stem, options }),
        entries,
      };
    case 'records': {
      const records = walkedRecords(checkpointOf(source), 'converted');
      const filter = request.where?.trim();
      ranges ??= [[0, records.summary().count]];
      if (filter) ranges = await rangesWhere(checkpointOf(source), filter, ranges, job);
      const count = sumOf(ranges, ([start, end]) => end - start);
      if (filter && count === 0) fail('bad-option', `No record is chosen: none passes the filter ${filter}.`);
      const { copies, compared, ...plan } = (await output.load()).plan({
        records,
        stem,
        options: { ...options, records: ranges },
      });
      return { ...plan, entries, records: count, copied: copies && { records, ranges: copies, compared } };
    }
  }
}

async function tensorPlan(
  source: ConversionSource,
  request: ConvertRequest,
  conversion: TensorConversion,
  output: Output,
  job: Job,
): Promise<Plan> {
  const [checkpoint, { adapter, fillFrom, average = [] }] = [checkpointOf(source), source];
  const records = checkpoint.contents.records && walkedRecords(checkpoint, 'converted');
  const asBytes = records && checkpoint.entries.length === 0;
  if (asBytes && CHOICE_OPTIONS.some(({ name }) => isGiven(request[name])))
    fail('bad-option', `${records.file} has no tensors to choose or sort. Each of its records is written, as bytes.`);
  const entries = await chosenEntries(checkpoint, request);
  const isWritten = ({ tensor }: Entry): boolean =>
    nameWithin(tensor.name, conversion.changes.root) !== undefined &&
    !(request.dropOptimizer && isOptimizerState(tensor));
  conversion.writer.checkCount?.(asBytes ? records.summary().count : entries.filter(isWritten).length);
  const others = othersOf(source);
  const scheduler = new Scheduler([checkpoint, ...others], job);
  const { sources } = scheduler;
  const merging =
    adapter && (await adapterStep({ base: checkpoint, adapter }, sources, request, conversion.changes.root));
  const stepNotes = new Notes();
  const { fills, unwrapped, settings } = await fixesOf(
    checkpoint,
    fillFrom,
    request,
    conversion.changes.root,
    stepNotes,
  );
  const spared = await sparedNames(checkpoint, entries, fills, request, stepNotes);

  // Merges, repairs and changes of layout go here. They run in order, before the renames, permutes and casts.
  const steps: Step[] = merging ? [merging.step] : [];
  if (average.length > 0) {
    if (asBytes) fail('bad-option', `${records.file} has no tensors to average.`);
    steps.push(averageStep([checkpoint, ...average], sources, { ...conversion.changes, spared }));
    await noteUnlikeModels([checkpoint, ...average], stepNotes, job);
  }
  if (request.dequantize) steps.push(...dequantizingSteps(checkpoint, sources, request.to === 'huggingface'));
  if (fillFrom) steps.push(fillStep(fills, fillFrom, sources));
  if (request.portToPytorch) {
    const stored = entries.map(({ tensor }) => tensor);
    steps.push(portStep(stored, (recipe) => sources.build(recipe)));
  }
  const arrays = asBytes ? await (await import('./record-arrays')).recordArrays(checkpoint, sources, job) : undefined;
  let weights = arrays?.weights ?? entries.map((entry) => weightOf(entry, sources));
  for (const step of steps) weights = await step(weights, stepNotes);

  // A record file's metadata is our own description of it.
  const metadata = records ? {} : checkpoint.metadata;
  const hasHeader = output.options.some(({ name }) => name === 'keepMetadata');
  const changed = { ...conversion, changes: { ...conversion.changes, unwrapped, spared } };
  const newSettings = { ...settings, ...merging?.settings };
  const plan: TensorPlan & Pick<Plan, 'origins'> =
    request.to === 'gguf'
      ? await (
          await import('./gguf')
        ).planGguf(
          { checkpoint, adapter, weights, settings: newSettings, scheduler, dequantize: request.dequantize },
          changed,
          job,
        )
      : await planTensors(
          {
            weights,
            metadata: hasHeader ? keptMetadata(checkpoint, metadata, request, stepNotes) : metadata,
            build: (recipe) => sources.build(recipe),
            stream: (recipe) => streamRecipe(scheduler, recipe),
            openSpill: checkpoint.origin.openSpill,
          },
          changed,
          replacerOf(checkpoint.origin),
          job,
        );

  const notes: Note[] = checkpoint.problems
    .filter(({ severity, tensor }) => severity === 'error' && tensor === undefined)
    .slice(0, 5)
    .map(({ message }) => ({
      kind: 'loss',
      message: `The source is not whole, so the output may lack data. ${message}`,
    }));
  if (arrays) notes.push(...arrays.notes);
  else if (records)
    notes.push({
      kind: 'info',
      message: 'Only the tensors are written. Whatever else the records hold is not carried over.',
    });
  if (weights.length === 0 && checkpoint.entries.length > 0)
    notes.push({ kind: 'warning', message: 'No tensor is chosen: none passes the filter.' });
  notes.push(...quantizationNotes(checkpoint, entries, request, spared), ...stepNotes.with([]));
  const recipes = plan.written.map(({ recipe }) => recipe);
  const rounded = merging && roundedWeights(plan.written, sources);
  if (rounded) notes.push(...(await withFiles([checkpoint.origin, adapter.origin], () => roundingNotes(rounded, job))));
  return {
    ...plan,
    rounded,
    notes: [...notes, ...plan.notes],
    entries: sources.entriesIn(recipes, checkpoint),
    scheduler,
    origins: [...others.map(({ origin }) => origin), ...(plan.origins ?? [])],
    settings: newSettings,
    otherEntries: others.map((other) => [other, other === adapter ? other.entries : sources.entriesIn(recipes, other)]),
    optimizerBytes: optimizerBytes(entries.map(({ tensor }) => tensor)),
  };
}

async function asFolder(
  plan: Plan,
  source: ConversionSource,
  request: ConvertRequest,
  { stem, changes: { cast } }: TensorConversion,
): Promise<Plan> {
  const { written = [], settings = {}, origins: others = [] } = plan;
  const checkpoint = checkpointOf(source);
  const isRetyped = written.some((one) => typeName(one.source) !== one.output.dtype);
  const dequantized = plan.entries.some(({ recipe }) => recipe);
  const sideFiles = await planSideFiles(checkpoint, source.adapter, stem, {
    retyped: isRetyped ? written.map(({ output }) => output) : undefined,
    cast,
    dequantized,
    settings,
  });
  const loader = parsePairs([...(request.setMetadata ?? [])], 'Metadata').get('format');
  const loading = await loadingNotes(checkpoint, written, sideFiles, { dequantized, loader });
  return {
    ...plan,
    files: [...sideFiles.files, ...plan.files],
    notes: inOrder([...plan.notes, ...sideFiles.notes, ...loading]),
    origins: [...others, ...sideFiles.origins],
  };
}

function checkpointOf({ checkpoint }: ConversionSource): OpenCheckpoint {
  return checkpoint ?? fail('unsupported', 'No checkpoint is open.');
}

function wholeOutput(entry: Entry, { openSpill }: FileOrigin, job: Job): OutputTensor {
  const [{ tensor }, defect] = [entry, defectOf(entry)];
  if (defect) fail('gap', `Tensor "${tensor.name}" cannot be written, because ${defect}.`);
  return toOutput(tensor, job, openSpill);
}
