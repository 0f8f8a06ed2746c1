import { useEffect, useEffectEvent, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { clamp } from '../../core/clamp';
import { dimensions } from '../../core/model/box';
import { visible } from '../../core/text/visible';
import { compareWith } from '../session/comparing';
import { choose, closeFiles } from '../session/opening';
import { switchTo } from '../session/stepping';
import { useAnswer } from '../session/use-answer';
import { showTensor, useView, type TabId } from '../session/view';
import { focusTensorTable } from '../tensors/focus-table';
import { useListener } from '../widgets/use-listener';
import { pick } from './FileInputs';

const MAX_OF_A_KIND = 30;

interface Item {
  label: string;
  kind: string;
  run: () => unknown;
}

interface Props {
  overview: Overview;
  tabs: { id: TabId; title: string }[];
}

/** Ctrl-K: any tensor, step, tab or action, by a part of its name. */
export function Palette(props: Props): ReactNode {
  const [open, setOpen] = useState(false);
  useListener(window, 'keydown', (event) => {
    if (event.key.toLowerCase() !== 'k' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!document.querySelector('dialog[open]')) setOpen(true);
  });
  return open && <Dialog {...props} onClose={() => setOpen(false)} />;
}

/** The header's own buttons do the work, and show its progress. */
const press = (selector: string) => (): void => document.querySelector<HTMLElement>(`.header ${selector}`)?.click();

const ACTIONS: [label: string, run: () => unknown][] = [
  ['Convert…', press('[data-testid=convert]')],
  ['Save the report', press('[data-testid=export-report]')],
  ['Open files…', () => pick('open-files')],
  ['Open a folder…', () => pick('open-folder')],
  ['Compare with other files…', () => pick('compare-files')],
  ['Compare with another folder…', () => pick('compare-folder')],
  ['Keyboard shortcuts', press('[aria-keyshortcuts="?"]')],
  ['Close the files', closeFiles],
];

/** Focuses the table, so that the arrow keys move on from this tensor. */
function goToTensor(tensor: number): void {
  showTensor(tensor);
  requestAnimationFrame(focusTensorTable);
}

function itemsOf({ overview: { choices, checkpoint, run }, tabs }: Props): Item[][] {
  const others = choices.flatMap(({ title }, choice) =>
    choice === checkpoint?.choice ? [] : { title, choice, isStep: run?.own.includes(choice) },
  );
  return [
    tabs.map(({ id, title }) => ({ label: title, kind: 'tab', run: () => useView.setState({ tab: id }) })),
    ACTIONS.map(([label, action]) => ({ label, kind: 'action', run: action })),
    others
      .toSorted((a, b) => Number(b.isStep) - Number(a.isStep))
      .map(({ title, choice, isStep }) => ({
        label: title,
        kind: (isStep && run?.unit) || 'checkpoint',
        run: () => (isStep ? switchTo : choose)(choice),
      })),
    others.map(({ title, choice }) => ({
      label: `Compare with ${title}`,
      kind: 'action',
      run: () => compareWith({ choice }),
    })),
  ];
}

function Dialog({ onClose, ...props }: Props & { onClose: () => void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const [text, setText] = useState('');
  const [wanted, setWanted] = useState(0);
  const [entered, setEntered] = useState(false);
  const answer = useAnswer('searchTensors', [text, MAX_OF_A_KIND], { keep: true });
  const words = text.toLowerCase().split(/\s+/);
  const [tabs, actions, steps, comparisons] = itemsOf(props).map((all) =>
    all
      .filter(({ label, kind }) => words.every((word) => `${label} ${kind}`.toLowerCase().includes(word)))
      .slice(0, MAX_OF_A_KIND),
  );
  const tensors = (answer.data ?? []).map(({ id: tensor, label, shape }) => ({
    label,
    kind: dimensions(shape),
    run: () => goToTensor(tensor),
  }));
  const items = [...tabs, ...actions, ...steps, ...tensors, ...comparisons];
  const at = clamp(wanted, 0, items.length - 1);
  const take = (item: Item | undefined): void => {
    if (!item) return;
    dialog.current?.close();
    item.run();
  };
  // Enter waits for the results of what was just typed.
  const isDue = entered && !answer.busy;
  const takeActive = useEffectEvent(() => take(items.at(at)));
  useEffect(() => {
    if (isDue) takeActive();
  }, [isDue]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') setEntered(true);
    else if (event.key === 'ArrowDown' || event.key === 'ArrowUp')
      setWanted((at + (event.key === 'ArrowUp' ? items.length - 1 : 1)) % (items.length || 1));
    else return;
    event.preventDefault();
  };
  return (
    <dialog ref={dialog} className="palette" aria-label="Go to" closedby="any" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Tensor, step, tab or action"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={items.length > 0 ? `${id}-${at}` : undefined}
        placeholder="Go to a tensor, step, tab or action"
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          setWanted(0);
          setEntered(false);
        }}
        onKeyDown={onKeyDown}
      />
      <ul id={id} role="listbox" aria-label="Results">
        {items.map((item, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            ref={(node) => {
              if (index === at) node?.scrollIntoView({ block: 'nearest' });
            }}
            className="row"
            role="option"
            aria-selected={index === at}
            onClick={() => take(item)}
          >
            <span className="clip">{visible(item.label)}</span>
            <span className="muted push">{item.kind}</span>
          </li>
        ))}
      </ul>
      {items.length === 0 && (
        <p className="muted">{answer.error ? visible(answer.error.message) : 'Nothing matches.'}</p>
      )}
    </dialog>
  );
}
