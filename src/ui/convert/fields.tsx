import { useId, type InputHTMLAttributes, type ReactNode } from 'react';
import { Dropdown } from '../widgets/Dropdown';
import { textOf, type FormProps } from './form';

/** One line of the form: its title, and its controls. */
export function Line({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="form-line" role="group" aria-label={title}>
      <span className="muted">{title}</span>
      <div>{children}</div>
    </div>
  );
}

type TextProps = FormProps & { field: string; label: string } & Omit<InputHTMLAttributes<HTMLInputElement>, 'form'>;

export function Text({ form, change, field, label, ...input }: TextProps): ReactNode {
  return (
    <input
      type="text"
      aria-label={label}
      spellCheck={false}
      {...input}
      value={textOf(form, field)}
      onChange={(event) => change({ [field]: event.target.value })}
    />
  );
}

export function Suggesting({ suggestions, ...props }: TextProps & { suggestions: string[] }): ReactNode {
  const list = useId();
  return (
    <>
      <Text {...props} list={list} />
      <datalist id={list}>
        {suggestions.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}

export function Check({
  form,
  change,
  field,
  children,
}: FormProps & { field: string; children: ReactNode }): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={form[field] === true}
        onChange={(event) => change({ [field]: event.target.checked })}
      />
      <span>{children}</span>
    </label>
  );
}

type SelectProps = FormProps & {
  field: string;
  label: string;
  testId?: string;
  options: (false | string | [value: string, label: string])[];
};

export function Select({ form, change, field, label, testId, options }: SelectProps): ReactNode {
  return (
    <Dropdown
      aria-label={label}
      data-testid={testId}
      options={options.filter((option) => option !== false)}
      value={textOf(form, field)}
      onChange={(value) => change({ [field]: value })}
    />
  );
}
