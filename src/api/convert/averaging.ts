// The mean of several checkpoints of one model.
import { noteCast } from '../../convert/cast-notes';
import type { Notes } from '../../convert/notes';
import type { Changes } from '../../convert/request';
import type { Step, Weight } from '../../convert/weight';
import { groupBy } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape, shapeText } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import { greatestMagnitude } from '../../core/model/magnitude';
import { fail } from '../../core/model/problem';
import { quotedList, counted, listed } from '../../core/text/humanize';
import { parseInteger } from '../../core/text/typed';
import { FLOAT_TYPES } from '../../models/recipes/cast';
import { isOptimizerState } from '../../models/roles';
import { readingsOf } from '../../models/steps';
import { compareMetadata } from '../compare/metadata';
import type { Catalog } from '../open/catalog';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { distinctTitles, titledOf } from '../open/titles';
import type { Sources } from '../scheduler/sources';
import { defectOf, weightOf } from './source-tensors';

/** The last `count` steps of the run that has this checkpoint, with the newest first. */
export async function lastSteps(
  catalog: Catalog,
  { found }: OpenCheckpoint,
  typed: string | number,
): Promise<OpenCheckpoint[]> {
  const count = parseInteger(String(typed), 2, 'The number of steps to average');
  const steps = catalog.trackFor(catalog.discovery.found.indexOf(found))?.steps.filter(({ isBase }) => !isBase);
  if (!steps) fail('bad-option', `${found.name} is no step of a run. Open the folder that holds the run's steps.`);
  if (count > steps.length) fail('bad-option', `The run has only ${counted(steps.length, 'step')} to average.`);
  const opened: OpenCheckpoint[] = [];
  for (const { choice, name } of steps.slice(-count).reverse())
    opened.push(
      await catalog.require(choice ?? fail('missing-file', `${name} is damaged or missing, so it cannot be averaged.`)),
    );
  return opened;
}

function placeOf({ found, origin }: OpenCheckpoint): string {
  const ref = origin.refOf(origin.fileSet.holderOf(found.roots[0].path));
  return `${(ref && origin.platform.addressOf(ref)) ?? `${ref?.folder ?? ''}/${found.roots[0].path} ${ref?.modified}`} ${found.name}`;
}

/** By the steps in their names, or else by when they were written. Among equals it is the first. */
function newestAmong(all: OpenCheckpoint[], titles: string[]): { at: number; why: string } {
  const steps = titles.map((title): number | undefined => readingsOf(title).at(0)?.step);
  const hasSteps = steps.every((step) => Number.isFinite(step)) && new Set(steps).size === all.length;
  const ages = hasSteps ? steps : all.map(({ found, origin }) => origin.refOf(found.roots[0].path)?.modified);
  const latest = Math.max(...ages.map((age) => age ?? 0));
  const at = ages.findIndex((age) => age === latest);
  return at < 0
    ? { at: 0, why: 'was named first' }
    : { at, why: hasSteps ? 'has the highest step' : 'was written last' };
}

/** `all` begins with the checkpoint whose weights the step is given. */
export function averageStep(all: OpenCheckpoint[], sources: Sources, { cast, uncast }: Changes): Step {
  const titles = distinctTitles(all.map(({ found, origin }) => titledOf(found, origin)));
  const twice = all.findIndex((one, at) => all.findIndex((other) => placeOf(other) === placeOf(one)) < at);
  if (twice >= 0) fail('bad-option', `${titles[twice]} is among the checkpoints to average twice.`);
  const quantized = all.findIndex(({ entries }) => entries.some(({ partOf }) => partOf));
  if (quantized >= 0)
    fail('unsupported', `${titles[quantized]} is quantized. Dequantize it first, and average the result.`);
  const byName = all.map(({ weights }) => new Map(weights.map((entry) => [entry.tensor.name, entry])));
  for (const at of all.keys()) if (at > 0) refuseUnlike([byName[0], byName[at]], [titles[0], titles[at]]);
  const newest = newestAmong(all, titles);

  return (weights, notes) => {
    notes.add('change', `The weights are the mean of ${counted(all.length, 'checkpoint')}: ${listed(titles)}.`);
    return weights.flatMap((weight): Weight | [] => {
      const { name } = weight;
      const entries = byName.flatMap((own) => own.get(name) ?? []);
      const { tensor } = entries[0];
      if (kindOf(tensor.dtype) === 'complex') fail('unsupported', `"${name}" is complex, and cannot be averaged.`);
      if (kindOf(tensor.dtype) !== 'float' || isOptimizerState(tensor)) {
        const entry = byName[newest.at].get(name);
        const message = `Integers and optimizer state are not averaged. They come from ${titles[newest.at]}, which ${newest.why}.`;
        notes.add('change', entry ? message : `Left out, as ${titles[newest.at]} has no such optimizer state.`, name);
        return entry ? weightOf(entry, sources) : [];
      }
      noteNonFinite(entries, titles, notes);
      const own = FLOAT_TYPES.find((type) => entries.every((entry) => entry.tensor.dtype === type));
      const widest = entries.some((entry) => entry.tensor.dtype === 'float64') ? 'float64' : 'float32';
      const to = (uncast?.has(name) ? undefined : cast) ?? own ?? widest;
      const magnitudeOf = ({ summary }: Entry): number => (summary && greatestMagnitude(summary.stats)) ?? 0;
      const [{ summary }] = entries.toSorted((a, b) => magnitudeOf(b) - magnitudeOf(a));
      if (to !== own && to !== widest) noteCast({ ...tensor, dtype: own ?? widest }, to, summary, notes);
      const inputs = entries.map((entry) => sources.recipeOf(entry));
      return { name, recipe: { kind: 'average', to, inputs }, defect: entries.map(defectOf).find(Boolean), summary };
    });
  };
}

/** Equal names and shapes do not make two checkpoints one model. The output gets the first one's side files. */
export async function noteUnlikeModels(all: OpenCheckpoint[], notes: Notes, job: Job): Promise<void> {
  const [first, titles] = [all[0], distinctTitles(all.map(({ found, origin }) => titledOf(found, origin)))];
  if (first.folder.adapterConfig)
    notes.add(
      'warning',
      "An adapter's two factors are each averaged, and their product is not the mean of the updates. For that, merge each adapter, and average the results.",
    );
  for (const [at, other] of all.entries()) {
    if (at === 0) continue;
    const { changes } = await withFiles([first.origin, other.origin], () => compareMetadata(first, other, job));
    for (const [source, own] of groupBy(changes, (change) => change.source)) {
      if (!['config', 'adapter config', 'tokenizer'].includes(source)) continue;
      const keys = listed(
        own.map(({ key }) => key),
        3,
      );
      notes.add(
        'warning',
        `${titles[at]} has another ${source} than ${titles[0]}, so the two may not be one model: ${keys}.`,
      );
    }
  }
}

function noteNonFinite(entries: Entry[], titles: string[], notes: Notes): void {
  const counts = entries.map(({ summary }) => {
    const { nan = 0, posInf = 0, negInf = 0 } = summary?.stats ?? {};
    return nan + posInf + negInf;
  });
  // A mask has the same infinities in every step.
  for (const [at, count] of counts.entries())
    if (count > Math.min(...counts))
      notes.add('loss', `${titles[at]} has NaN or Inf, which spreads into the mean.`, entries[at].tensor.name);
}

function refuseUnlike(sides: Map<string, Entry>[], titles: string[]): void {
  const refuse = (why: string): never =>
    fail('unsupported', `${titles[0]} and ${titles[1]} cannot be averaged: ${why}.`);
  for (const [at, own] of sides.entries()) {
    const alone = [...own].filter(([name, { tensor }]) => !sides[1 - at].has(name) && !isOptimizerState(tensor));
    if (alone.length > 0)
      refuse(
        `only ${titles[at]} has ${quotedList(
          alone.map(([name]) => name),
          3,
        )}`,
      );
  }
  for (const [name, { tensor: a }] of sides[0]) {
    const b = sides[1].get(name)?.tensor;
    if (!b || isOptimizerState(a)) continue;
    if (!sameShape(a.shape, b.shape))
      refuse(`"${name}" is ${shapeText(a.shape)} in one, and ${shapeText(b.shape)} in the other`);
    if (kindOf(a.dtype) !== kindOf(b.dtype)) refuse(`"${name}" is ${a.dtype} in one, and ${b.dtype} in the other`);
  }
}
