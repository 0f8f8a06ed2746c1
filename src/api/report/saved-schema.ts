// What must hold of a saved report before it is shown or compared. Fields that earlier releases lack get defaults.
import * as v from 'valibot';

const list = <Item extends v.GenericSchema>(item: Item): v.OptionalSchema<v.ArraySchema<Item, undefined>, never[]> =>
  v.optional(v.array(item), []);
const [text, count, flag] = [v.string(), v.number(), v.boolean()];
/** JSON has no NaN or infinity, and a 64-bit integer is written as text too. */
const real = v.pipe(v.union([count, text]), v.transform(Number));
const figure = v.optional(v.nullable(real), null);
const shape = v.array(count);

const Problem = v.looseObject({ severity: v.picklist(['error', 'warning']), message: text });
const Stats = v.looseObject({
  min: v.nullable(v.union([count, text])),
  max: v.nullable(v.union([count, text])),
  std: figure,
});
const Values = { name: text, shape, sha256: v.optional(text), stats: v.optional(Stats) };

const Model = v.looseObject({
  architecture: v.optional(text),
  parameters: v.optional(count),
  layers: v.optional(count),
  precision: v.optional(text),
  adapter: v.optional(v.looseObject({ method: text, ranks: shape, alphas: shape })),
});

const Checkpoint = v.looseObject({
  name: text,
  format: text,
  scanned: flag,
  files: list(v.looseObject({ size: count })),
  model: v.optional(Model),
  tensors: list(v.looseObject({ ...Values, dtype: text })),
  weights: v.optional(v.array(v.looseObject({ ...Values, parts: v.array(text) }))),
  records: v.optional(v.looseObject({ count, sha256: v.optional(text) })),
  metadata: v.optional(v.looseObject({}), {}),
  problems: list(Problem),
  findings: list(v.looseObject({ kind: text, message: text, tensor: v.optional(text), fix: v.optional(text) })),
});

const Group = v.looseObject({ name: text, tensors: count, changed: count, relativeL2: figure });
const Move = v.looseObject({ from: text, to: text });

const Comparison = v.looseObject({
  verdict: text,
  titles: v.optional(v.array(text)),
  summary: v.optional(v.looseObject({ kinds: list(Group), layers: list(Group), unchanged: list(text) })),
  metadata: v.optional(
    v.looseObject({
      sources: list(v.looseObject({ name: text, differences: count })),
      changes: list(v.looseObject({ source: text, key: text })),
    }),
  ),
  onlyInA: list(text),
  onlyInB: list(text),
  renamed: list(Move),
  reordered: list(Move),
  rules: list(v.unknown()),
  otherLayout: list(v.looseObject({ name: text, layout: text })),
  otherShape: list(v.looseObject({ name: text, a: shape, b: shape })),
  otherDtype: list(v.looseObject({ name: text, a: text, b: text })),
  notCompared: list(v.looseObject({ name: text, reason: text })),
  tensors: list(
    v.looseObject({
      name: text,
      likeness: text,
      relativeL2: figure,
      maxAbsDiff: figure,
      nonFiniteChanges: v.optional(count, 0),
    }),
  ),
});

const History = v.looseObject({
  verdict: text,
  unit: text,
  firstBadStep: figure,
  best: v.nullish(v.looseObject({ step: count })),
  curves: list(v.looseObject({ metric: text, source: v.optional(text), points: v.array(v.tuple([count, figure])) })),
  steps: list(
    v.looseObject({
      step: count,
      name: text,
      loss: figure,
      tensors: list(v.looseObject({ name: text, stats: v.optional(Stats), relativeL2: figure })),
      problems: list(Problem),
    }),
  ),
  events: list(v.looseObject({ kind: text, step: count, message: text, tensor: v.nullish(text) })),
});

const reals = v.array(real);
const Probe = v.looseObject({
  tone: v.picklist(['good', 'warn', 'bad']),
  verdict: text,
  notes: list(text),
  ids: shape,
  tokens: v.pipe(v.array(text), v.minLength(1)),
  models: v.pipe(
    v.array(
      v.looseObject({
        name: text,
        loss: real,
        perplexity: real,
        guessingLoss: real,
        tokenLosses: reals,
        layerRms: reals,
        layerMax: reals,
        likeliest: v.array(v.array(v.looseObject({ token: text, probability: real }))),
      }),
    ),
    v.minLength(1),
  ),
  layers: v.optional(v.array(v.looseObject({ afterAttention: real, relativeL2: real }))),
  klDivergence: v.optional(real),
  topAgreement: v.optional(real),
});

export const SavedReportSchema = v.looseObject({
  reportVersion: v.literal(1),
  ok: v.optional(flag),
  verdict: v.optional(text),
  checkpoints: v.array(Checkpoint),
  problems: list(Problem),
  comparison: v.optional(Comparison),
  history: v.optional(History),
  probe: v.optional(Probe),
});
