import { useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useSession } from '../session/session';
import { stepTo } from '../session/stepping';
import { useView } from '../session/view';
import { useListener } from '../widgets/use-listener';

const SHORTCUTS: Record<string, [keys: string[], effect: string][]> = {
  Anywhere: [
    [['/'], "Go to this tab's search"],
    [['Ctrl K'], 'Go to any tensor, step, tab or action'],
    [['[', ']'], 'Go to the previous or next step of a run'],
    [['?'], 'Show this list'],
    [['Esc'], 'Close a dialog or menu'],
    [['Tab'], 'Go to the next control'],
    [['←', '→'], 'Change the view, on the tabs'],
  ],
  Tables: [
    [['↑', '↓'], 'Select a row'],
    [['PgUp', 'PgDn', 'Home', 'End'], 'Go further'],
    [['Shift ↑', 'Shift ↓'], 'Select several tensors'],
    [['←', '→'], 'Close or open a group'],
    [['Ctrl C'], 'Copy the selected names'],
  ],
  'Charts and byte maps': [
    [['←', '→'], 'Read the next figure'],
    [['PgUp', 'PgDn', 'Home', 'End'], 'Go further'],
    [['Shift ←', 'Shift →'], "Select a histogram's bars"],
    [['Enter'], 'Zoom in, or inspect the tensor'],
    [['0'], 'Reset the zoom'],
  ],
  'Values, heat map, tiles and gallery': [
    [['←', '↑', '↓', '→'], 'Move'],
    [['F'], 'Give the values the whole page'],
    [['Shift ←', 'Ctrl A', 'Ctrl C'], 'Select values, and copy them'],
    [['Shift ←', 'Shift ↓'], 'Move within a tile'],
    [['+', '-'], 'Zoom the heat map'],
    [['0'], 'Show the whole heat map'],
  ],
};

/** The filter of the view on screen, or else that of the main view. */
function focusFilter(): void {
  const find = (): HTMLInputElement | null => document.querySelector('input[aria-keyshortcuts="/"]');
  const checkpoint = useSession.getState().overview?.checkpoint;
  if (!checkpoint) return;
  if (!find())
    flushSync(() =>
      useView.setState({ tab: checkpoint.tensors > 0 ? 'tensors' : checkpoint.records ? 'records' : 'metadata' }),
    );
  find()?.focus();
  find()?.select();
}

/** The keys that work anywhere, and the list of all keys. */
export function Shortcuts(): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useListener(window, 'keydown', (event) => {
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
    if (typing || event.metaKey || document.querySelector('dialog[open]')) return;
    if (event.key === '/') focusFilter();
    else if (event.key === '?') dialog.current?.showModal();
    else if (event.key === '[' || event.key === ']') void stepTo(event.key === ']' ? 'next' : 'previous');
    else return;
    event.preventDefault();
  });
  return (
    <>
      <button
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        aria-keyshortcuts="?"
        onClick={() => dialog.current?.showModal()}
      >
        ?
      </button>
      <dialog ref={dialog} className="shortcuts" aria-labelledby="shortcuts-title" closedby="any">
        <div className="row">
          <h2 id="shortcuts-title">Keyboard shortcuts</h2>
          <button className="push" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
        {Object.entries(SHORTCUTS).map(([place, shortcuts]) => (
          <section key={place}>
            <h3 className="muted">{place}</h3>
            <dl>
              {shortcuts.map(([keys, effect]) => (
                <div key={effect} className="row">
                  <dt>{effect}</dt>
                  <dd className="push">
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </dialog>
    </>
  );
}
