import { useState, type ReactNode, type SubmitEvent } from 'react';
import { failureOf } from '../session/outcome';

const CHARACTER_PIXELS = 6.4;

interface Props {
  label: string;
  placeholder: string;
  /** What is in force. A change to it replaces what was typed. */
  value?: string;
  /** Throws to refuse. */
  onEnter: (text: string) => void;
}

/** A field that acts on Enter, and says why if it cannot. */
export function TypedField({ label, placeholder, value = '', onEnter }: Props): ReactNode {
  const [draft, setDraft] = useState<{ over: string; text: string; refusal?: string }>();
  if (draft && draft.over !== value) setDraft(undefined);
  const text = draft?.text ?? value;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    try {
      onEnter(text.trim());
      setDraft({ over: value, text });
    } catch (thrown) {
      setDraft({ over: value, text, refusal: failureOf(thrown) });
    }
  };
  return (
    <form className="typed-field" onSubmit={submit}>
      <input
        type="text"
        style={{ width: 18 + CHARACTER_PIXELS * placeholder.length }}
        spellCheck={false}
        aria-label={label}
        aria-invalid={draft?.refusal !== undefined}
        title={label}
        placeholder={placeholder}
        value={text}
        onKeyDown={({ key }) => key === 'Escape' && setDraft(undefined)}
        onChange={(event) => setDraft({ over: value, text: event.target.value })}
      />
      {draft?.refusal && (
        <span className="bad" role="alert">
          {draft.refusal}
        </span>
      )}
    </form>
  );
}
