import { Notes } from '../../convert/notes';
import { portStep } from '../../convert/port';
import type { Changes, TensorConversion } from '../../convert/request';
import { nameWithin } from '../../convert/root';
import type { Step, Weight } from '../../convert/weight';
import type { Job } from '../../core/io/job';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { isOptimizerState } from '../../models/roles';
import type { Entry } from '../open/entry';
import { walkedRecords } from '../records/walked';
import type { Sources } from '../scheduler/sources';
import { averageStep, noteUnlikeModels } from './averaging';
import { chosenEntries, uncastNames } from './choice';
import { dequantizingSteps } from './dequantizing';
import { fillStep } from './filling';
import { adapterStep } from './merging';
import { CHOICE_OPTIONS, isGiven, type ConvertRequest } from './options';
import { checkpointOf, type ConversionSource } from './outputs';
import { fixesOf } from './repair';
import { weightOf } from './source-tensors';

/** The weights that go out, after any merge, mean, repair or port. Renames, permutes and casts come later. */
export async function weightsFor(
  source: ConversionSource,
  request: ConvertRequest,
  conversion: TensorConversion,
  sources: Sources,
  notes: Notes,
  job: Job,
): Promise<{ entries: readonly Entry[]; weights: Weight[]; changes: Changes; settings: Metadata }> {
  const [checkpoint, { adapter, fillFrom, average = [] }] = [checkpointOf(source), source];
  const { root } = conversion.changes;
  const records = checkpoint.contents.records && walkedRecords(checkpoint, 'converted');
  const asBytes = records && checkpoint.entries.length === 0;
  if (asBytes && CHOICE_OPTIONS.some(({ name }) => isGiven(request[name])))
    fail('bad-option', `${records.file} has no tensors to choose or sort. Each of its records is written, as bytes.`);
  if (asBytes && average.length > 0) fail('bad-option', `${records.file} has no tensors to average.`);
  const entries = await chosenEntries(checkpoint, request);
  const isWritten = ({ tensor }: Entry): boolean =>
    nameWithin(tensor.name, root) !== undefined && !(request.dropOptimizer && isOptimizerState(tensor));
  checkLimit('convertedTensors', entries.filter(isWritten).length, checkpoint.found.name);
  const merging = adapter && (await adapterStep({ base: checkpoint, adapter }, sources, request, root));
  const { fills, unwrapped, settings } = await fixesOf(checkpoint, fillFrom, request, root, notes);
  const uncast = await uncastNames(checkpoint, entries, fills, request, notes);
  const changes = { ...conversion.changes, unwrapped, uncast };

  const steps: Step[] = merging ? [merging.step] : [];
  if (average.length > 0) {
    steps.push(averageStep([checkpoint, ...average], sources, changes));
    await noteUnlikeModels([checkpoint, ...average], notes, job);
  }
  if (request.dequantize) steps.push(...dequantizingSteps(checkpoint, sources, request.to === 'huggingface'));
  if (fillFrom) steps.push(fillStep(fills, fillFrom, sources));
  if (request.portToPytorch) {
    const stored = entries.map(({ tensor }) => tensor);
    steps.push(portStep(stored, (recipe) => sources.build(recipe)));
  }
  const arrays = asBytes ? await (await import('./record-arrays')).recordArrays(checkpoint, sources, job) : undefined;
  for (const { kind, message } of arrays?.notes ?? []) notes.add(kind, message);
  if (records && !asBytes)
    notes.add('info', 'Only the tensors are written. Whatever else the records hold is not carried over.');
  let weights = arrays?.weights ?? entries.map((entry) => weightOf(entry, sources));
  for (const step of steps) weights = await step(weights, notes);
  if (weights.length === 0 && checkpoint.entries.length > 0)
    notes.add('warning', 'No tensor is chosen: none passes the filter.');
  return { entries, weights, changes, settings: { ...settings, ...merging?.settings } };
}
