import type { ReactNode } from 'react';
import { renamesOf, type FormProps } from './form';

const PLACEHOLDERS = { pattern: 'regular expression', replacement: 'text, with $1' };

/** The rules in order, with an empty one at the end to type the next into. */
export function RenameFields({ form, change }: FormProps): ReactNode {
  const typed = renamesOf(form);
  const last = typed.findLastIndex(({ pattern, replacement }) => pattern !== '' || replacement !== '');
  const rules = [...typed.slice(0, last + 1), { pattern: '', replacement: '' }];
  const field = (index: number, key: keyof typeof PLACEHOLDERS): ReactNode => (
    <input
      type="text"
      className="mono"
      spellCheck={false}
      aria-label={index === 0 ? `Rename: ${key}` : `Rule ${index + 1}: ${key}`}
      placeholder={PLACEHOLDERS[key]}
      value={rules[index][key]}
      onChange={({ target }) => {
        const changed = rules.with(index, { ...rules[index], [key]: target.value });
        change({
          renamePatterns: changed.map(({ pattern }) => pattern),
          renameReplacements: changed.map(({ replacement }) => replacement),
        });
      }}
    />
  );
  return [...rules.keys()].map((index) => (
    <span key={index} className="row">
      {field(index, 'pattern')}→{field(index, 'replacement')}
    </span>
  ));
}
