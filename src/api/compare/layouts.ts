// The orders in which a conversion puts a tensor's values, on purpose or by mistake.
import type { Job } from '../../core/io/job';
import { sameShape } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import { reordersRows, rotaryOrder } from '../../models/names/gguf';
import { isTensorFlowKernel, KERNEL_AXES, kernelAxes } from '../../models/names/tensorflow';
import type { AutoRule } from './alignment';
import { pairBytes } from './compare-entries';
import { measurePair, OTHER_SHAPE, reordered, type ValueOrder, type Pair } from './pair';

/** As quantization may leave it, and far from the 1.4 of two unrelated tensors. */
const MAX_MATCHING_L2 = 0.25;
/** Moving values changes neither their mean nor their spread, by more than this share of the std. */
const MOMENT_SLACK = 0.1;

function inverse(order: number[]): number[] {
  return order.map((_, index) => order.indexOf(index));
}

function transposition(order: number[]): ValueOrder {
  return {
    words: order.length === 2 ? 'transposed' : `with its axes in the order ${order.join(', ')}`,
    operation: { kind: 'permute', order },
  };
}

function rowOrders(
  { a, b }: Pair,
  ofA: Metadata,
  ofB: Metadata,
): { forward: ValueOrder; backward: ValueOrder; usual: ValueOrder | undefined } | undefined {
  const [intoB, outOfA] = [
    rotaryOrder(b.tensor.name, b.tensor.shape[0], ofB),
    rotaryOrder(a.tensor.name, a.tensor.shape[0], ofA),
  ];
  const order = intoB ?? outOfA;
  if (!order || !sameShape(a.tensor.shape, b.tensor.shape) || !isNumeric(a.tensor.dtype)) return undefined;
  const forward: ValueOrder = {
    words: "with its rows in llama.cpp's order",
    operation: { kind: 'reorder-rows', order },
  };
  const backward: ValueOrder = {
    words: "with llama.cpp's row order undone",
    operation: { kind: 'reorder-rows', order: inverse(order) },
  };
  const [inB, inA] = [Boolean(intoB) && reordersRows(ofB), Boolean(outOfA) && reordersRows(ofA)];
  return { forward, backward, usual: inA === inB ? undefined : inB ? forward : backward };
}

/** What a right conversion from A to B does to this pair's values. */
export function expectedLayout(
  pair: Pair,
  ofA: Metadata,
  ofB: Metadata,
): (ValueOrder & { rule: AutoRule }) | undefined {
  const rows = rowOrders(pair, ofA, ofB)?.usual;
  if (rows) return { ...rows, rule: 'gguf-rows' };
  const [a, b] = [pair.a.tensor, pair.b.tensor];
  if (isTensorFlowKernel(a.name) === isTensorFlowKernel(b.name)) return undefined;
  const [kernel, other] = isTensorFlowKernel(a.name) ? [a, b] : [b, a];
  const axes = kernelAxes(kernel.name, a.shape.length);
  if (!axes || !other.name.endsWith('weight')) return undefined;
  const layout = transposition(kernel === a ? axes : inverse(axes));
  return sameShape(reordered(a, layout).shape, b.shape) ? { ...layout, rule: 'kernels' } : undefined;
}

function candidates(pair: Pair, ofA: Metadata, ofB: Metadata): ValueOrder[] {
  const { tensor } = pair.a;
  const rows = rowOrders(pair, ofA, ofB);
  const axes = KERNEL_AXES.filter(({ length }) => length === tensor.shape.length).flatMap((order) =>
    order.length > 3 ? [order, inverse(order)] : [order],
  );
  return [
    { words: 'as it is stored' },
    ...(rows ? [rows.forward, rows.backward] : []),
    ...axes.map(transposition),
  ].filter(
    (layout) =>
      layout.words !== (pair.layout?.words ?? 'as it is stored') &&
      sameShape(reordered(tensor, layout).shape, pair.b.tensor.shape),
  );
}

function mayBeReordered({ a, b, forms, difference, movedFrom, obstacle }: Pair): boolean {
  const [before, after] = [a.summary?.stats, b.summary?.stats];
  if (movedFrom || forms || !before?.std || !after?.std || before.count !== after.count) return false;
  const slack = MOMENT_SLACK * before.std;
  const alike =
    Math.abs(before.std - after.std) <= slack && Math.abs(Number(before.mean) - Number(after.mean)) <= slack;
  return alike && (obstacle === OTHER_SHAPE || (difference?.relativeL2 ?? 0) > 2 * MAX_MATCHING_L2);
}

/** Marks the pairs that are far apart, and would match with A's values in another order. It is the classic conversion bug. */
export async function findOtherLayouts(pairs: Pair[], ofA: Metadata, ofB: Metadata, job: Job): Promise<void> {
  for (const pair of pairs.filter(mayBeReordered)) {
    for (const layout of candidates(pair, ofA, ofB)) {
      const trial: Pair = { a: pair.a, b: pair.b, layout };
      job.expect(pairBytes(pair.a, pair.b));
      await measurePair(trial, job);
      const { relativeL2 } = trial.difference ?? {};
      const { mean, std } = pair.a.summary?.stats ?? {};
      // Values that all lie near their mean are close in any order.
      if (relativeL2 == null || relativeL2 * Math.hypot(Number(mean), Number(std)) > MAX_MATCHING_L2 * Number(std))
        continue;
      pair.wouldMatch = layout.words;
      break;
    }
  }
}
