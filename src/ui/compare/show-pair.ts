import type { PairSort } from '../../client/types';
import { useSession } from '../session/session';
import { ask } from '../session/use-answer';
import { paneState, scrollPositions, setPaneState, showTensor, useView } from '../session/view';

export const FIRST_SORT: PairSort = { column: 'relativeL2', descending: true };

/** Opens the pair that a tensor is in. One that has none opens by itself. */
export async function showPairOf(tensor: number): Promise<void> {
  const serial = useSession.getState().overview?.comparison?.serial;
  const found = await ask('pairOfTensor', tensor, paneState('pair sort', FIRST_SORT));
  if (!found) return showTensor(tensor);
  for (const pane of scrollPositions.keys()) if (pane.startsWith('compare ')) scrollPositions.delete(pane);
  setPaneState(`pair ${serial}`, found.row);
  setPaneState('wanted pair', { index: found.index });
  useView.setState({ tab: 'compare' });
}
