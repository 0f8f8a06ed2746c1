import type { Part } from '../../api/check/part';
import { assess, countsInWords, verdictText, type Verdict } from '../../api/check/verdict';
import { sumOf } from '../../core/collections';
import { grouped } from '../../core/text/humanize';
import { bytesOf, knownEvents } from '../checking';
import type { SessionState } from '../state';

export interface VerdictView extends Verdict {
  text: string;
  /** For the header. */
  brief: string;
  /** The size of the checkpoints that are checked only on request. Absent if there are none. */
  uncheckedBytes?: number;
}

/** The first of the parts is on screen. */
export function verdictView(state: SessionState, parts: Part[]): VerdictView {
  const verdict = assess(parts, { events: knownEvents(state) });
  const own = assess(parts.slice(0, state.comparison ? 2 : 1));
  const waiting = new Set(parts.flatMap(({ name, progress }) => (progress === 'waiting' ? name : [])));
  const checkpoints = parts.filter(({ kind }) => kind === 'checkpoint');
  const checked = checkpoints.filter(({ name }) => !waiting.has(name));
  const serious = countsInWords({ errors: verdict.errors, faults: verdict.faults });
  const where = serious && own.tone !== 'bad' ? ' elsewhere' : '';
  const found = serious || countsInWords({ warnings: verdict.warnings });
  const share =
    checked.length < checkpoints.length ? ` ${grouped(checked.length)} of ${grouped(checkpoints.length)}` : '';
  return {
    ...verdict,
    text: verdictText(verdict),
    brief: `Scanned${share}${found && `, with ${found}${where}`}`,
    uncheckedBytes:
      waiting.size > 0
        ? sumOf(state.catalog.discovery.found, (one) => (waiting.has(one.name) ? bytesOf(one) : 0))
        : undefined,
  };
}
