import { useId, type ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { compareWithUrls } from '../remote/address';
import { urlsIn } from '../remote/UrlForm';
import { compareWith } from '../session/comparing';
import { pick } from '../shell/FileInputs';
import { visible } from '../../core/text/visible';

/** Offers a second checkpoint: other files, or another of those that were dropped. */
export function CompareButton({
  overview: { choices, run, checkpoint },
  shown,
}: {
  overview: Overview;
  shown: number;
}): ReactNode {
  const id = useId();
  const hidden = new Set([shown, ...(run?.folded ?? [])]);
  for (const { choice } of run?.parts ?? []) if (choice !== shown) hidden.delete(choice);
  const item = (label: string, action: () => void): ReactNode => (
    <button key={label} popoverTarget={id} popoverTargetAction="hide" onClick={action}>
      <span className="clip">{label}</span>
    </button>
  );
  return (
    <>
      <button popoverTarget={id}>Compare…</button>
      <div id={id} popover="auto" className="menu" role="group" aria-label="Compare with">
        {item('With other files…', () => pick('compare-files'))}
        {item('With another folder…', () => pick('compare-folder'))}
        <input
          type="text"
          inputMode="url"
          spellCheck={false}
          data-testid="compare-url"
          aria-label="URL to compare with"
          placeholder="With a URL, or hf://owner/repo"
          onKeyDown={(event) => {
            const { value } = event.currentTarget;
            if (event.key !== 'Enter' || value.trim() === '') return;
            // The focus goes back to the button, which the same key would press.
            event.preventDefault();
            document.getElementById(id)?.hidePopover();
            void compareWithUrls(urlsIn(value));
          }}
        />
        {checkpoint?.copies.map((roots) =>
          item(
            visible(`${roots[0] || 'The model'} with ${roots[1]}`),
            () => void compareWith({ choice: shown, roots }),
          ),
        )}
        {choices.map(
          ({ title }, choice) =>
            !hidden.has(choice) && item(`With ${visible(title)}`, () => void compareWith({ choice })),
        )}
      </div>
    </>
  );
}
