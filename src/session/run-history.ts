import { History } from '../api/history/history';
import { need, type SessionState } from './state';

/** Of the run that is on screen. */
export function historyOf(state: SessionState): History {
  const track = need(state.track, 'run');
  const known = state.histories.get(track.track);
  if (known?.track === track) return known;
  const history = new History(state.catalog, track);
  if (known) history.inherit(known);
  state.histories.set(track.track, history);
  return history;
}

/** For the report, which has a history only once the user has asked for it. */
export function startedHistory(state: SessionState): History | undefined {
  const history = state.track && state.histories.has(state.track.track) ? historyOf(state) : undefined;
  return history?.steps.some(({ tensors }) => tensors) ? history : undefined;
}
