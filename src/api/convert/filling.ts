// Takes the tensors that a model lacks from another.
import type { Listed } from '../../analysis/loading/model';
import type { Notes } from '../../convert/notes';
import type { Step, Weight } from '../../convert/weight';
import { entryOf, groupBy } from '../../core/collections';
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { fail } from '../../core/model/problem';
import { quotedList } from '../../core/text/humanize';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Sources } from '../scheduler/sources';
import { judgedSource, type JudgedModel } from './listing';
import { defectOf, weightOf } from './source-tensors';

/** Fewer tensors of one shape prove no rule. */
const MIN_SIBLINGS = 3;

/** The entry of `base` for each name that is missing. Throws unless every one that is needed is there, and fits. */
export async function fillsFrom(
  base: OpenCheckpoint,
  source: JudgedModel,
  dequantizes: boolean,
  notes: Notes,
): Promise<Map<string, Entry>> {
  const { architecture, tensors } = source.model;
  const usualName = (name: string): string => architecture?.storedName?.(name) ?? name;
  const offered = await entriesByName(base, usualName);
  // Both models' files are likely to have one name.
  const from = `${base.origin.fileSet.finder().folderName ?? ''}/${base.found.name}`.replace(/^\//, '');
  const missing = source.findings.filter(({ kind }) => kind === 'missing-tensor');
  const lacking = missing.filter(({ tensor, severity }) => severity === 'fault' && !offered.has(usualName(tensor)));
  if (lacking.length > 0) {
    const names = lacking.map(({ tensor }) => tensor);
    fail('unsupported', `Nothing can be filled from ${from}, as it also lacks ${quotedList(names, 3)}.`);
  }

  const own = tensors.map((one) => ({ ...one, name: usualName(source.unwrapped.get(one.name) ?? one.name) }));
  const siblings = groupBy(own, ({ name }) => patternOf(name));
  const described = architecture?.depth === 'full' ? architecture.tensors() : [];
  const shapes = new Map(described.map(({ name, shape }) => [name, shape]));
  const fills = new Map<string, Entry>();
  for (const { tensor: name, severity } of missing) {
    const entry = offered.get(usualName(name));
    if (!entry) continue;
    const like = siblings.get(patternOf(usualName(name))) ?? [];
    const wanted = shapes.get(usualName(name)) ?? (severity === 'fault' ? commonShape(like) : undefined);
    const isPacked = !dequantizes && like.some(({ quantized }) => quantized);
    const objection = objectionTo(entry, wanted, isPacked);
    if (objection) fail('unsupported', `"${name}" cannot be filled from ${from}: ${objection}.`);
    notes.add('change', `Missing, and taken from ${from}. Whatever training did to it is not there.`, name);
    fills.set(name, entry);
  }
  if (fills.size === 0) {
    const doubt = source.check?.done === false ? ` ${source.check.reason}` : '';
    notes.add('warning', `Nothing is filled from ${from}: no tensor was found to be missing.${doubt}`);
  }
  // Where no shape is known, the tensors that both have show whether the two are of one size.
  if ([...fills.keys()].some((name) => !shapes.get(usualName(name)))) refuseOtherSize(own, offered, from);
  return fills;
}

/** Each goes where its own model has it, as lamp loads by position. A merge may have supplied one already. */
export function fillStep(fills: Map<string, Entry>, base: OpenCheckpoint, sources: Sources): Step {
  return (weights) => {
    const present = new Set(weights.map(({ name }) => name));
    const absent = groupBy(
      [...fills].filter(([name]) => !present.has(name)),
      ([, entry]) => entry,
    );
    // By the name of the weight that they follow. Under other spellings there is none, and they go first.
    const following = new Map<string | undefined, Weight[]>();
    let last: string | undefined;
    for (const entry of base.weights) {
      if (present.has(entry.tensor.name)) last = entry.tensor.name;
      for (const [name] of absent.get(entry) ?? [])
        entryOf(following, last, () => []).push({ ...weightOf(entry, sources), name });
    }
    const after = (name?: string): Weight[] => following.get(name) ?? [];
    return [...after(), ...weights.flatMap((weight) => [weight, ...after(weight.name)])];
  };
}

/** Under the names that the source's architecture has. A tied tensor stands for the one that is not stored. */
async function entriesByName(base: OpenCheckpoint, usualName: (name: string) => string): Promise<Map<string, Entry>> {
  const { model, unwrapped } = await judgedSource(base, base.folder);
  const entries = new Map(
    base.weights.map((entry) => [usualName(unwrapped.get(entry.tensor.name) ?? entry.tensor.name), entry]),
  );
  const tied = model.architecture && model.architecture.depth !== 'none' ? model.architecture.tied : [];
  for (const pair of tied.map((names) => names.map(usualName))) {
    const stored = entries.get(pair[1]) ?? entries.get(pair[0]);
    for (const name of pair) if (stored && !entries.has(name)) entries.set(name, stored);
  }
  return entries;
}

function patternOf(name: string): string {
  return name.replace(/\d+/, '#');
}

function commonShape(like: Listed[]): Shape | undefined {
  const areAlike = like.every(({ shape, quantized }) => quantized !== 'part' && sameShape(shape, like[0].shape));
  return like.length >= MIN_SIBLINGS && areAlike ? like[0].shape : undefined;
}

function objectionTo(entry: Entry, wanted: Shape | undefined, isPacked: boolean): string | undefined {
  const { shape } = entry.tensor;
  const defect = defectOf(entry);
  if (defect) return defect;
  // A quantizer may have transposed or rescaled it, which only a conversion of that whole model undoes.
  if (entry.partOf ?? entry.recipe) return 'there it is quantized. Dequantize that model first';
  if (isPacked) return 'the tensors like it are quantized, and it would not be. Dequantize the model too';
  const needed = wanted?.map((size, at) => (Number.isNaN(size) ? shape[at] : size));
  return needed && !sameShape(needed, shape)
    ? `there it has shape ${shapeText(shape)}, but the model needs ${shapeText(needed)}`
    : undefined;
}

function refuseOtherSize(own: Listed[], offered: Map<string, Entry>, from: string): void {
  for (const { name, shape, quantized } of own) {
    const other = offered.get(name);
    if (!other || other.partOf || quantized === 'part' || sameShape(other.tensor.shape, shape)) continue;
    const shapes = `"${name}" has shape ${shapeText(other.tensor.shape)} there, and ${shapeText(shape)} here`;
    fail('unsupported', `Nothing can be filled from ${from}, as it is another model: ${shapes}.`);
  }
}
