import { inOrder, Notes } from '../../convert/notes';
import { optimizerBytes, planTensors, type Source, type TensorPlan } from '../../convert/plan';
import type { TensorConversion } from '../../convert/request';
import type { Job } from '../../core/io/job';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import { parsePairs } from '../../core/text/typed';
import type { Output } from '../../formats/writer';
import { roundedWeights, roundingNotes } from '../lora/rounding';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { replacerOf, withFiles } from '../open/origin';
import { Scheduler } from '../scheduler/scheduler';
import { streamRecipe } from '../scheduler/stream-recipe';
import { loadingNotes } from './loading-notes';
import { settingNotes } from './merging';
import { keptMetadata } from './metadata';
import type { ConvertRequest } from './options';
import { checkpointOf, othersOf, type ConversionSource, type Offer } from './outputs';
import type { Plan } from './plan';
import { quantizationNotes } from './quantization';
import { planSideFiles } from './side-files';
import { weightsFor } from './steps';

/** The plan of an output that holds tensors. */
export async function planWeights(
  source: ConversionSource,
  request: ConvertRequest,
  conversion: TensorConversion,
  { output, format }: Offer,
  job: Job,
): Promise<Plan> {
  if (format.id === 'gguf') {
    const { found, entries } = checkpointOf(source);
    if (source.adapter && found.format.id === format.id)
      fail(
        'unsupported',
        'An adapter is not merged into a GGUF. Convert the folder of the model that it was trained on.',
      );
    // No other program's packed weights mean anything to llama.cpp.
    const dequantize = request.dequantize || entries.some(({ partOf }) => partOf);
    return tensorPlan(source, { ...request, to: format.id, dequantize }, conversion, output, job);
  }
  const plan = await tensorPlan(source, request, conversion, output, job);
  if (output.withSideFiles && plan.files.length > 0) return asFolder(plan, source, request, conversion);
  return { ...plan, notes: inOrder([...plan.notes, ...settingNotes(plan.settings ?? {})]) };
}

async function tensorPlan(
  source: ConversionSource,
  request: ConvertRequest,
  conversion: TensorConversion,
  output: Output,
  job: Job,
): Promise<Plan> {
  const [checkpoint, { adapter }, others] = [checkpointOf(source), source, othersOf(source)];
  const scheduler = new Scheduler([checkpoint, ...others], job);
  const [{ sources }, stepNotes] = [scheduler, new Notes()];
  const { entries, weights, changes, settings } = await weightsFor(
    source,
    request,
    conversion,
    sources,
    stepNotes,
    job,
  );

  let plan: TensorPlan & Pick<Plan, 'origins'>;
  if (request.to === 'gguf') {
    const { planGguf } = await import('./gguf');
    const model = { checkpoint, adapter, weights, settings, scheduler, dequantize: request.dequantize };
    plan = await planGguf(model, { ...conversion, changes }, job);
  } else {
    // A record file's metadata is our own description of it.
    const metadata = checkpoint.contents.records ? {} : checkpoint.metadata;
    const hasHeader = output.options.some(({ name }) => name === 'keepMetadata');
    const tensors: Source = {
      weights,
      metadata: hasHeader ? keptMetadata(checkpoint, metadata, request, stepNotes) : metadata,
      build: (recipe) => sources.build(recipe),
      stream: (recipe) => streamRecipe(scheduler, recipe),
      openSpill: checkpoint.origin.openSpill,
    };
    plan = await planTensors(tensors, { ...conversion, changes }, replacerOf(checkpoint.origin), job);
  }

  const notes = [
    ...damageNotes(checkpoint),
    ...quantizationNotes(checkpoint, entries, request, changes.uncast),
    ...stepNotes.with([]),
  ];
  const recipes = plan.written.map(({ recipe }) => recipe);
  const rounded = adapter && roundedWeights(plan.written, sources);
  if (rounded) notes.push(...(await withFiles([checkpoint.origin, adapter.origin], () => roundingNotes(rounded, job))));
  return {
    ...plan,
    rounded,
    notes: [...notes, ...plan.notes],
    entries: sources.entriesIn(recipes, checkpoint),
    scheduler,
    origins: [...others.map(({ origin }) => origin), ...(plan.origins ?? [])],
    settings,
    otherEntries: others.map((other) => [other, other === adapter ? other.entries : sources.entriesIn(recipes, other)]),
    optimizerBytes: optimizerBytes(entries.map(({ tensor }) => tensor)),
  };
}

function damageNotes({ problems }: OpenCheckpoint): Note[] {
  return problems
    .filter(({ severity, tensor }) => severity === 'error' && tensor === undefined)
    .slice(0, 5)
    .map(({ message }) => ({
      kind: 'loss',
      message: `The source is not whole, so the output may lack data. ${message}`,
    }));
}

async function asFolder(
  plan: Plan,
  source: ConversionSource,
  request: ConvertRequest,
  { stem, changes: { cast } }: TensorConversion,
): Promise<Plan> {
  const { written = [], settings = {}, origins: others = [] } = plan;
  const checkpoint = checkpointOf(source);
  // A mean is rounded straight to the type that a cast asks for.
  const isRetyped = written.some((one) => typeName(one.source) !== one.output.dtype || one.recipe.kind === 'average');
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
