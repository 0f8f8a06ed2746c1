import { useState, type ReactNode, type SubmitEvent } from 'react';
import type { Alignment } from '../../client/types';
import { align } from '../session/comparing';
import { Choice } from '../widgets/Choice';

/** How two naming schemes are brought together. */
export function AlignmentForm({ alignment: { by, rules } }: { alignment: Alignment }): ReactNode {
  const rule = rules?.at(0);
  const [pattern, setPattern] = useState(rule?.pattern ?? '');
  const [replacement, setReplacement] = useState(rule?.replacement ?? '');
  const apply = (event: SubmitEvent): void => {
    event.preventDefault();
    void align({ by, rules: pattern === '' ? [] : [{ pattern, replacement }] });
  };
  return (
    <form className="row push" aria-label="Matching" onSubmit={apply}>
      <span className="muted">Match by</span>
      <Choice
        label="Match by"
        options={['name', 'position']}
        value={by}
        onChange={(chosen) => void align({ by: chosen, rules })}
      />
      {by === 'name' && (
        <>
          <input
            className="mono"
            type="text"
            size={17}
            aria-label="Rename A: pattern"
            placeholder="rename A: regex"
            spellCheck={false}
            value={pattern}
            onChange={(event) => setPattern(event.target.value)}
          />
          →
          <input
            className="mono"
            type="text"
            size={12}
            aria-label="Rename A: replacement"
            placeholder="replacement"
            spellCheck={false}
            value={replacement}
            onChange={(event) => setReplacement(event.target.value)}
          />
          <button disabled={pattern === (rule?.pattern ?? '') && replacement === (rule?.replacement ?? '')}>
            Apply
          </button>
        </>
      )}
    </form>
  );
}
