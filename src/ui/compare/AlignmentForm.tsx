import { useState, type ReactNode, type SubmitEvent } from 'react';
import type { Alignment, ComparisonOverview } from '../../client/types';
import { counted, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { align } from '../session/comparing';
import { useAnswer } from '../session/use-answer';
import { Choice } from '../widgets/Choice';
import { FocusableButton } from '../widgets/FocusableButton';

type Rule = NonNullable<Alignment['rules']>[number];

const NO_RULE: Rule = { pattern: '', replacement: '' };

/** How two naming schemes are brought together. */
export function AlignmentForm({
  alignment,
  autoRules,
}: Pick<ComparisonOverview, 'alignment' | 'autoRules'>): ReactNode {
  const { by, rules: applied = [], without = [], tensorsOnly = false } = alignment;
  const [filter, setFilter] = useState(alignment.filter ?? '');
  const [typed, setTyped] = useState(applied.length > 0 ? applied : [NO_RULE]);
  const rules = typed.filter(({ pattern }) => pattern !== '');
  const edited = JSON.stringify(rules) !== JSON.stringify(applied);
  const apply = (event: SubmitEvent): void => {
    event.preventDefault();
    void align({ ...alignment, rules, filter: filter.trim() });
  };
  const field = (index: number, key: keyof Rule, placeholder: string): ReactNode => (
    <input
      className="mono"
      type="text"
      size={key === 'pattern' ? 17 : 12}
      aria-label={index === 0 ? `Rename A: ${key}` : `Rule ${index + 1}: ${key}`}
      placeholder={placeholder}
      spellCheck={false}
      value={typed[index][key]}
      onChange={(event) => setTyped(typed.with(index, { ...typed[index], [key]: event.target.value }))}
    />
  );
  return (
    <form className="alignment" aria-label="Matching" onSubmit={apply}>
      <div className="row wrap">
        <span className="muted">Match by</span>
        <Choice
          label="Match by"
          options={['name', 'position']}
          value={by}
          onChange={(chosen) => void align({ ...alignment, by: chosen })}
        />
        {by === 'name' && (
          <>
            {typed.map((_, index) => (
              <span key={index} className="row">
                {index > 0 && <span className="muted">then</span>}
                {field(index, 'pattern', 'rename A: regex')}→{field(index, 'replacement', 'replacement')}
              </span>
            ))}
            <FocusableButton
              type="button"
              disabled={rules.length < typed.length}
              onClick={() => setTyped([...typed, NO_RULE])}
            >
              Add a rule
            </FocusableButton>
          </>
        )}
        <input
          type="text"
          size={16}
          aria-label="Compare only these tensors"
          placeholder="only: attn -bias"
          spellCheck={false}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <FocusableButton disabled={!edited && filter.trim() === (alignment.filter ?? '')}>Apply</FocusableButton>
        <label className="row" title="Leave out the config, the tokenizer and other metadata">
          <input
            type="checkbox"
            checked={tensorsOnly}
            onChange={({ target }) => void align({ ...alignment, tensorsOnly: target.checked })}
          />
          Tensors only
        </label>
      </div>
      {by === 'name' && autoRules.length > 0 && (
        <div className="row wrap auto-rules" role="group" aria-label="Automatic rules">
          {autoRules
            .toSorted((a, b) => a.rule.localeCompare(b.rule))
            .map(({ rule, words, pairs }) => (
              <label key={rule} className="row">
                <input
                  type="checkbox"
                  checked={!without.includes(rule)}
                  onChange={({ target }) =>
                    void align({
                      ...alignment,
                      without: target.checked ? without.filter((other) => other !== rule) : [...without, rule],
                    })
                  }
                />
                {words}
                {pairs !== undefined && <span className="count">{grouped(pairs)}</span>}
              </label>
            ))}
        </div>
      )}
      {by === 'name' && edited && <Preview alignment={{ ...alignment, rules }} />}
    </form>
  );
}

function Preview({ alignment }: { alignment: Alignment }): ReactNode {
  const { data, error } = useAnswer('previewAlignment', [alignment], { keep: true });
  return (
    <div className="alignment-preview" role="status" aria-label="Preview">
      {error && <p className="bad">{visible(error.message)}</p>}
      {!error && data && (
        <>
          <p className="muted">
            This would change {counted(data.changed, 'name')}, and give {counted(data.pairs, 'pair')},{' '}
            {grouped(data.onlyInA)} only in A and {grouped(data.onlyInB)} only in B.
          </p>
          {data.examples.map(({ from, to, paired }) => (
            <p key={from} className="mono clip">
              <span className="muted">{visible(from)}</span> → {visible(to)}{' '}
              {!paired && <span className="badge">not in B</span>}
            </p>
          ))}
        </>
      )}
    </div>
  );
}
