// Moves between a run's steps, and keeps the view and the keyboard's focus.
import { flushSync } from 'react-dom';
import { counted } from '../../core/text/humanize';
import { showNotice } from './page';
import { rescan, supersedeScan } from './scanning';
import { dispatch, showFailure, useSession } from './session';
import { useView } from './view';

/** How long to wait for the focused control to appear in the new step. */
const REFOCUS_MS = 1000;

let queue = Promise.resolve();

/** A selector that finds the focused control again after the switch. */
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
 * Shows another checkpoint of the drop, with the same tab, filter and selection, or with `tensor` selected. Switches are
 * queued, so `choice` may be a function, which is called once the previous one has ended.
 */
export function switchTo(choice: number | (() => number | undefined), tensor?: string): Promise<void> {
  queue = queue.then(() => switchNow(typeof choice === 'number' ? choice : choice(), tensor));
  return queue;
}

export function stepTo(way: 'previous' | 'next'): Promise<void> {
  return switchTo(() => useSession.getState().overview?.run?.[way]);
}

async function switchNow(choice: number | undefined, tensor: string | undefined): Promise<void> {
  const { source, epoch } = useSession.getState();
  if (!source || choice === undefined) return;
  supersedeScan();
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'preparing' } });
  try {
    const wanted = tensor === undefined ? useView.getState().selection : [tensor];
    const { overview, tensors, absent } = await source.client.remote.switchTo(choice, wanted);
    if (useSession.getState().epoch !== epoch) return;
    const focused = focusSelector();
    flushSync(() => {
      useView.setState({ selection: tensors, wanted: undefined, cellSearch: undefined });
      if (tensors.length === 0) useView.setState({ fullPage: undefined });
      dispatch({ type: 'switched', epoch, overview });
    });
    if (focused) refocus(focused);
    const what = absent.length > 1 ? counted(absent.length, 'selected tensor') : `"${absent[0]}"`;
    if (absent.length > 0) showNotice(`${overview.checkpoint?.title} does not have ${what}.`);
    void rescan(async () => {});
  } catch (thrown) {
    if (useSession.getState().epoch !== epoch) return;
    void rescan(async () => {});
    showFailure(thrown);
  }
}
