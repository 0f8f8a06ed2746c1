import { thinned } from '../../core/model/run-curves';
import type { History } from '../history/history';
import { eventMessage, runVerdict } from '../history/verdict';
import type { HistoryReport } from './schema';

const MAX_POINTS = 2000;

export function historyReport(history: History): HistoryReport {
  const { headline, advice, basis, firstBad, lastGood, best } = runVerdict(history);
  return {
    verdict: [headline, advice, basis].filter(Boolean).join(' '),
    unit: history.track.unit,
    complete: history.isDone,
    firstBadStep: firstBad ?? null,
    lastGoodStep: lastGood ?? null,
    best: best ?? null,
    curves: history.curves.map(({ points, ...curve }) => ({
      ...curve,
      points: thinned(points, MAX_POINTS).map(([step, value]) => [step, Number.isFinite(value) ? value : null]),
    })),
    steps: history.steps.map(({ step, name, tensors, problems }, at) => ({
      step,
      name,
      loss: null,
      ...history.valuesAt(at),
      tensors: (tensors?.entries() ?? []).map(([tensor, { stats, change }]) => ({
        name: tensor,
        stats,
        relativeL2: change?.relativeL2 ?? null,
      })),
      problems,
    })),
    events: history.events.map((event) => {
      const { kind, severity, tensor, step } = event;
      return { kind, severity, ...(tensor !== undefined && { tensor }), step, message: eventMessage(history, event) };
    }),
  };
}
