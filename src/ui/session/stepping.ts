// From one step of a run to another, without losing the place.
import { flushSync } from 'react-dom';
import { counted } from '../../core/text/humanize';
import { showNotice } from './page';
import { rescan, supersedeScan } from './scanning';
import { dispatch, showFailure, useSession } from './session';
import { useView } from './view';

/** A control that waits for an answer from the session appears within this long, as a rule. */
const REFOCUS_MS = 1000;

let turning = Promise.resolve();

/** What finds the focused control again among the new step's. */
function focusSelector(): string | undefined {
  const focused = document.activeElement?.closest('main [aria-label], main [role=tab]');
  if (!focused) return undefined;
  const attribute = focused.role === 'tab' ? 'id' : 'aria-label';
  return `main ${focused.localName}[${attribute}="${CSS.escape(focused.getAttribute(attribute) ?? '')}"]`;
}

function refocus(selector: string, until = performance.now() + REFOCUS_MS): void {
  if (document.activeElement !== document.body || performance.now() > until) return;
  document.querySelector<HTMLElement>(selector)?.focus();
  requestAnimationFrame(() => refocus(selector, until));
}

/**
 * Shows another checkpoint of the drop, with the same tab, filter and selection, or with `tensor` selected. Turns wait for
 * one another, so `choice` may be a function that asks where the last one ended.
 */
export function turnTo(choice: number | (() => number | undefined), tensor?: string): Promise<void> {
  turning = turning.then(() => turn(typeof choice === 'number' ? choice : choice(), tensor));
  return turning;
}

export function stepTo(way: 'previous' | 'next'): Promise<void> {
  return turnTo(() => useSession.getState().overview?.run?.[way]);
}

async function turn(choice: number | undefined, tensor: string | undefined): Promise<void> {
  const { source, epoch } = useSession.getState();
  if (!source || choice === undefined) return;
  supersedeScan();
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'preparing' } });
  try {
    const wanted = tensor === undefined ? useView.getState().selection : [tensor];
    const { overview, tensors, absent } = await source.client.remote.turn(choice, wanted);
    if (useSession.getState().epoch !== epoch) return;
    const focused = focusSelector();
    flushSync(() => {
      useView.setState({ selection: tensors, wanted: undefined, hunt: undefined });
      if (tensors.length === 0) useView.setState({ fullPage: undefined });
      dispatch({ type: 'turned', epoch, overview });
    });
    if (focused) refocus(focused);
    const lacked = absent.length > 1 ? counted(absent.length, 'selected tensor') : `"${absent[0]}"`;
    if (absent.length > 0) showNotice(`${overview.checkpoint?.title} does not have ${lacked}.`);
    void rescan(async () => {});
  } catch (thrown) {
    if (useSession.getState().epoch !== epoch) return;
    void rescan(async () => {});
    showFailure(thrown);
  }
}
