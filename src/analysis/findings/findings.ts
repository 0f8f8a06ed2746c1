// The rules are set out in docs/health.md. A healthy model must not look sick, so each has its exemptions.
// Healthy models have untrained tokens, dead inputs and outlier channels, which is why those are only notes.
import { shapeText, volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { counted, grouped } from '../../core/text/humanize';
import { roleOf } from '../../models/roles';
import type { Interval } from '../statistics/distribution';
import type { Stats, Summary } from '../statistics/summary';
import {
  isMatrix,
  normalConstant,
  normalDuplicate,
  normalEmptiness,
  normalInfinity,
  normalZeros,
  notLearned,
  type TensorInfo,
} from './exemptions';

/** Gravest first. */
export const FINDING_KINDS = [
  'nan',
  'inf',
  'impossible-value',
  'zero-run',
  'empty',
  'wrapped-names',
  'missing-tensor',
  'config-mismatch',
  'untied-head',
  'tokenizer-mismatch',
  'dead-adapter',
  'outlier',
  'float16-overflow',
  'all-zero',
  'unlike-siblings',
  'constant',
  'zero-rows',
  'outlier-channel',
  'duplicate',
  'unexpected-tensor',
  'stop-token',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** From here up, float16 rounds to infinity. */
const FLOAT16_OVERFLOW = 65520;
/** So many times further out than the rest is no longer what training does to a channel. */
const FAULTY_OUTLIER = 1000;
const MIN_DUPLICATE_VALUES = 16;

/** Picks out the cells that a finding is about. */
export type CellTest = 'nan' | 'inf' | { outside: Interval };

/** Something suspect about data that is stored correctly. */
export interface Finding {
  kind: FindingKind;
  /** A fault means that the model is very likely broken. A note is worth a look. */
  severity: 'fault' | 'note';
  /** Empty where it is about no one tensor. */
  tensor: string;
  message: string;
  /** The flags of `convert` that mend it. */
  fix?: string;
  /** `channelsOf` stands for the first cell of each of the `indices` of the tensor's finding of that kind. */
  cells?: CellTest | { channelsOf: FindingKind };
  /** The rows or columns that it is about. */
  axis?: number;
  indices?: number[];
  /** The rule passed over the tensor, as this is normal for such a one. It is told apart from the findings. */
  normalFor?: string;
}

/** What a rule has to say. `what` follows the tensor's name in a sentence. */
export type Observation = Omit<Finding, 'tensor' | 'message'> & { what: string };

const short = (value: number | string | null): string => String(Number(Number(value).toPrecision(6)));

export function toFinding(tensor: string, { what, ...rest }: Observation): Finding {
  const sentence = rest.normalFor ? `${what}, which is normal for ${rest.normalFor}` : what;
  return { ...rest, tensor, message: `Tensor "${tensor}" ${sentence}.` };
}

export function hasRules({ dtype }: TensorInfo): boolean {
  return kindOf(dtype) === 'float' || kindOf(dtype) === 'complex';
}

/** With those that were passed over. `complete` says that the summary covers every value. */
export function findingsOf(tensor: TensorInfo, summary: Summary, complete: boolean): Finding[] {
  if (!hasRules(tensor)) return [];
  const { stats } = summary;
  if (isOrdinary(summary)) return [];
  const observations = [...absentValues(tensor, stats)];
  if (stats.count > 1 && stats.min !== null) {
    const uniform = complete && stats.min === stats.max && observations.length === 0;
    observations.push(...largeValues(tensor, summary), ...(uniform ? oneValue(tensor, stats) : []));
  }
  return observations.map((observation) => toFinding(tensor.name, observation));
}

/** True of nearly all tensors, and quicker to tell than by going through the rules. */
function isOrdinary({ stats: { nan, posInf, negInf, min, max }, spread }: Summary): boolean {
  const isInRange = Math.max(-Number(min), Number(max)) < FLOAT16_OVERFLOW;
  return nan + posInf + negInf === 0 && min !== max && isInRange && !spread?.outliers;
}

function* absentValues(tensor: TensorInfo, stats: Stats): Generator<Observation> {
  const among = (count: number, what: string): string =>
    count === stats.count && count > 1
      ? `is all ${what}`
      : `has ${grouped(count)} ${what} among ${counted(stats.count, 'value')}`;
  const infinite = stats.posInf + stats.negInf;
  if (stats.nan > 0) yield { kind: 'nan', severity: 'fault', what: among(stats.nan, 'NaN'), cells: 'nan' };
  if (infinite > 0) {
    const normalFor = normalInfinity(tensor, stats);
    yield { kind: 'inf', severity: 'fault', what: among(infinite, 'Inf'), cells: 'inf', normalFor };
  }
  if (tensor.shape.includes(0)) yield emptiness(tensor);
}

/** The one rule about values that needs none to be read. */
export function emptyFindings(tensor: TensorInfo): Finding[] {
  return tensor.shape.includes(0) ? [toFinding(tensor.name, emptiness(tensor))] : [];
}

function emptiness(tensor: TensorInfo): Observation {
  const normalFor = normalEmptiness(tensor);
  const advice = '. DeepSpeed ZeRO-3 leaves this for a weight that was not gathered: gather the weights and save again';
  const what = `has shape ${shapeText(tensor.shape)}, and so no values${normalFor ? '' : advice}`;
  return { kind: 'empty', severity: 'fault', what, normalFor };
}

function* largeValues(tensor: TensorInfo, { stats, spread }: Summary): Generator<Observation> {
  const [min, max] = [Number(stats.min), Number(stats.max)];
  const extreme = -min > max ? min : max;
  if (spread?.outliers) {
    const { count, reach, fence } = spread.outliers;
    const median = (fence[0] + fence[1]) / 2;
    yield {
      kind: 'outlier',
      severity: Math.max(max - median, median - min) >= FAULTY_OUTLIER * reach ? 'fault' : 'note',
      what: `has ${counted(count, 'value')} far outside the rest: it reaches ${short(extreme)}, and the rest lies within about ${Number(reach.toPrecision(2))} of the median`,
      cells: { outside: fence },
      normalFor: notLearned(tensor, stats),
    };
  }
  if (Math.abs(extreme) >= FLOAT16_OVERFLOW) {
    const edge = FLOAT16_OVERFLOW * (1 - Number.EPSILON);
    const normalFor = notLearned(tensor, stats);
    const outcome = normalFor ? '' : '. In half precision it would have Inf';
    yield {
      kind: 'float16-overflow',
      severity: roleOf(tensor) === 'weight' ? 'fault' : 'note',
      what: `reaches ${short(extreme)}, past float16's greatest value, 65504${outcome}`,
      cells: { outside: [-edge, edge] },
      normalFor,
    };
  }
}

function* oneValue(tensor: TensorInfo, stats: Stats): Generator<Observation> {
  if (stats.min === 0) {
    const isWeight = roleOf(tensor) === 'weight';
    if (!isWeight && !isMatrix(tensor.shape)) return;
    yield {
      kind: 'all-zero',
      severity: isWeight && isMatrix(tensor.shape) ? 'fault' : 'note',
      what: `is all zeros, in ${counted(stats.count, 'value')}`,
      normalFor: normalZeros(tensor, stats),
    };
  } else if (isMatrix(tensor.shape)) {
    const what = `has the same value, ${short(stats.min)}, in all ${grouped(stats.count)} places`;
    yield { kind: 'constant', severity: 'note', what, normalFor: normalConstant(tensor, stats) };
  }
}

/** Equal for tensors of one shape that may hold the same values. Sums differ in their last bits with the order of reading. */
export function likenessKey({ shape }: TensorInfo, { nan, posInf, negInf, zeros, min, max }: Stats): string {
  return [shape.join('x'), nan, posInf, negInf, zeros, Number(min), Number(max)].join();
}

export function haveAlikeMoments(a: Stats, b: Stats): boolean {
  const slack = 1e-9 * (Math.abs(a.mean ?? 0) + (a.std ?? 0));
  return Math.abs((a.mean ?? 0) - (b.mean ?? 0)) <= slack && Math.abs((a.std ?? 0) - (b.std ?? 0)) <= slack;
}

/** Whether it would be worth telling that another tensor has the same values. */
export function duplicateMatters(tensor: Tensor, { min, max }: Stats): boolean {
  const varied = min !== max && volume(tensor.shape) >= MIN_DUPLICATE_VALUES;
  return varied && kindOf(tensor.dtype) === 'float' && tensor.tiedTo === undefined;
}

export function duplicateFinding(tensor: TensorInfo, original: TensorInfo, stats: Stats): Finding {
  const normalFor = normalDuplicate(tensor, original, stats);
  const what = `has the same values as "${original.name}"${normalFor ? '' : ', and stores them again'}`;
  return toFinding(tensor.name, { kind: 'duplicate', severity: 'note', what, normalFor });
}

export function passes(test: CellTest): (value: number) => boolean {
  if (test === 'nan') return Number.isNaN;
  if (test === 'inf') return (value) => Math.abs(value) === Infinity;
  return (value) => Number.isFinite(value) && (value < test.outside[0] || value > test.outside[1]);
}
