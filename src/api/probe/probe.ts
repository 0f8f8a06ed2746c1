// Runs a model over a short text, or two models over the same tokens.
import { divergenceOf, FLOAT16_MAX, withVerdict } from '../../analysis/probe/verdict';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { DEFAULT_TEXT, DEFAULT_TOLERANCE } from '../../core/model/probe-defaults';
import type { ProbedModel, ProbeReport } from '../../core/model/probe-report';
import { fail, ProblemError } from '../../core/model/problem';
import { counted, grouped } from '../../core/text/humanize';
import { huggingFaceModel } from '../layouts/hugging-face-model';
import type { Like } from '../layouts/like';
import { modelOf } from '../open/model';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import { distinctTitles, titledOf } from '../open/titles';
import { Scheduler } from '../scheduler/scheduler';
import { measure, type Measures, type Pass } from './measure';
import { isGguf, readyModel, type ReadyModel } from './model';
import { MAX_CHARACTERS, MAX_TOKENS, tokenize, type Tokens } from './tokens';

export interface ProbeRequest {
  /** One, or A and B. */
  checkpoints: OpenCheckpoint[];
  /** It is merged into the first. */
  adapter?: OpenCheckpoint;
  /** For those that have no config or no tokenizer. */
  like?: Like;
  text?: string;
  tolerance?: number;
}

export function probe(request: ProbeRequest, job: Job): Promise<ProbeReport> {
  const { checkpoints, adapter, like, text = DEFAULT_TEXT, tolerance = DEFAULT_TOLERANCE } = request;
  const origins = [...checkpoints, adapter, like].flatMap((one) => one?.origin ?? []);
  return withUnchangedFiles(origins, async () => {
    if (!(tolerance >= 0)) fail('bad-option', 'The tolerance is a number from 0 up, such as 0.01.');
    if (text.length > MAX_CHARACTERS)
      fail('limit', `The text is too long. The probe takes ${grouped(MAX_TOKENS)} tokens.`);
    const names = distinctTitles(checkpoints.map(({ found, origin }) => titledOf(found, origin)));
    const notes: string[] = [];
    const seen = await asModels(checkpoints, like, names, notes);
    const scheduler = new Scheduler(adapter ? [...checkpoints, adapter] : checkpoints, job);
    const models: ReadyModel[] = [];
    for (const [at, one] of seen.entries())
      models.push(await namingModel(names[at], () => readyModel(one, at === 0 ? adapter : undefined, scheduler)));
    const tokens = await namingModel(names[0], () => tokenize(seen, text, notes));
    for (const [at, model] of models.entries()) {
      await namingModel(names[at], () => confirmRunnable(model, tokens));
      notes.push(...model.notes.map((note) => (models.length > 1 ? `${'AB'[at]}: ${note}` : note)));
    }

    const measures = await scheduler.withWorkers(() => measure(models, tokens.ids, job));
    notes.push(...scheduler.failures.map(({ message }) => message));
    if (adapter) names[0] += ` with ${adapter.found.name}`;
    const probed = measures.passes.map((pass, at) => statsOf(pass, names[at], tokens));
    const pair = probed.length > 1 && {
      ...pairStats(measures, probed, tolerance, notes),
      sameTokens: tokens.areSame,
    };
    if (pair && pair.divergesIn) notes.push(...roundingNotes(checkpoints, adapter));
    return withVerdict({ notes, text, ids: tokens.ids, tokens: tokens.ids.map(tokens.read), models: probed, ...pair });
  });
}

/** What makes two models differ without a mistake. */
function roundingNotes(checkpoints: OpenCheckpoint[], adapter: OpenCheckpoint | undefined): string[] {
  const [a, b] = checkpoints.map((one) => modelOf(one)?.precision);
  const cause =
    a && b && a !== b
      ? `A is ${a} and B is ${b}`
      : adapter && 'The adapter was added in float32, and a saved merge is mostly rounded';
  return cause
    ? [
        `${cause}. Rounding adds a little to the difference in every layer, and a mistake shows as a jump. A wider tolerance lets rounding pass.`,
      ]
    : [];
}

/** Says which model a refusal is about. */
async function namingModel<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof ProblemError)) throw thrown;
    throw new ProblemError({ ...thrown.problem, message: `${name} cannot be probed. ${thrown.message}` });
  }
}

/** Under Transformers' names and with a config. Bare weights, such as a conversion's, take the config of the other model. */
async function asModels(
  checkpoints: OpenCheckpoint[],
  like: Like | undefined,
  names: string[],
  notes: string[],
): Promise<OpenCheckpoint[]> {
  const seen: OpenCheckpoint[] = [];
  for (const [at, one] of checkpoints.entries())
    seen.push(isGguf(one) ? one : (await namingModel(names[at], () => huggingFaceModel(one, like))).model);
  for (const [at, one] of seen.entries()) {
    const { folder, origin } = seen[seen.length - 1 - at];
    if (isGguf(one) || one.folder.config || one.folder.adapterConfig || !folder.config) continue;
    seen[at] = (await huggingFaceModel(one, { folder, config: folder.config, origin })).model;
    notes.push(`${'AB'[at]} has no config, so it was run with ${'BA'[at]}'s.`);
  }
  return seen;
}

/** Refuses now what the pass would only meet after minutes of reading. */
async function confirmRunnable(model: ReadyModel, { ids, read }: Tokens): Promise<void> {
  const { weights, computation } = model;
  const [rows] = weights.shapeOf('token_embd.weight');
  const rowless = ids.find((id) => !(id >= 0 && id < rows));
  if (rowless !== undefined)
    fail(
      'index-mismatch',
      `The token ${JSON.stringify(read(rowless))} has the id ${rowless}, and the embedding has ${counted(rows, 'row')}.`,
    );
  const [positions] = weights.has('position_embd.weight') ? weights.shapeOf('position_embd.weight') : [Infinity];
  if (ids.length > positions)
    fail(
      'limit',
      `The text has ${counted(ids.length, 'token')}, and the model has positions for ${grouped(positions)}.`,
    );
  for (const layer of indices(model.layers)) {
    const block = computation.attention(layer);
    if (block.kind !== 'delta' && block.rotary) await model.rotary(block.rotary, ids.length);
  }
}

function statsOf(
  { model, vocabulary, layerRms, layerMax, predictions }: Pass,
  name: string,
  { read }: Tokens,
): ProbedModel {
  const tokenLosses = predictions.losses;
  const loss = sumOf(tokenLosses, (one) => one) / tokenLosses.length;
  const firstWith = (test: (max: number) => boolean): number | null =>
    layerMax.some(test) ? layerMax.findIndex(test) : null;
  return {
    name,
    architecture: model.title,
    loss,
    perplexity: Math.exp(loss),
    guessingLoss: Math.log(vocabulary),
    tokenLosses,
    likeliest: predictions.likeliest.map((best) =>
      best.map(({ id, probability }) => ({ id, token: read(id), probability })),
    ),
    layerRms,
    layerMax,
    layerNames: model.stored.map(({ prefix }) => prefix),
    firstNonFinite: firstWith((max) => !Number.isFinite(max)),
    firstOverflow: firstWith((max) => max > FLOAT16_MAX && max < Infinity),
  };
}

function pairStats(
  { passes, embedding, layers, predictions }: Measures,
  [a, b]: ProbedModel[],
  tolerance: number,
  notes: string[],
): Partial<ProbeReport> {
  const sizes = passes.map(({ vocabulary }) => vocabulary);
  if (sizes[0] !== sizes[1])
    notes.push(
      `A has ${grouped(sizes[0])} tokens and B ${grouped(sizes[1])}. The logits are compared for those that both have.`,
    );
  const logits = predictions.logits.relativeL2;
  const sameShape = passes.every(({ model }) => model.layers === layers.length);
  const agreeing = a.likeliest.filter(([top], at) => top && top.id === b.likeliest[at].at(0)?.id);
  return {
    layers,
    ...divergenceOf({ embedding, layers, logits, sameShape }, tolerance),
    tolerance,
    embeddingRelativeL2: embedding,
    logitsRelativeL2: logits,
    klDivergence: predictions.klDivergence,
    topAgreement: agreeing.length / a.likeliest.length,
  };
}
