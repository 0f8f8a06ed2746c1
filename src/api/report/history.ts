import type { History } from '../history/history';
import { eventMessage, runVerdict } from '../history/verdict';
import type { HistoryReport } from './schema';

export function historyReport(history: History): HistoryReport {
  const { headline, basis } = runVerdict(history);
  return {
    verdict: `${headline} ${basis}`,
    unit: history.track.unit,
    complete: history.isDone,
    steps: history.steps.map(({ step, name, loss, tensors, problems }) => ({
      step,
      name,
      loss: loss?.value ?? null,
      tensors: (tensors?.entries() ?? []).map(([tensor, { stats, change }]) => ({
        name: tensor,
        stats,
        relativeL2: change?.relativeL2 ?? null,
      })),
      problems,
    })),
    events: history.events.map((event) => {
      const { kind, tensor, step } = event;
      return { kind, tensor, step, message: eventMessage(history, event) };
    }),
  };
}
