// A filter of records as it is typed: conditions with spaces between them, all of which must hold.
import { RECORD_DEFECTS, type RecordDefect } from '../../core/model/records';
import { checkTerm, filterTerms, folded, type FilterTerm, type Operator } from '../../core/text/filter-terms';
import { listed } from '../../core/text/humanize';
import { refuse, wholeNumberIn } from '../../core/text/typed';

/** It holds if it does for any of its values. */
export type Condition = { negated: boolean } & (
  | { field: 'label' | 'size' | 'number' | 'same'; operator: Operator; values: number[] }
  | { field: 'key'; operator: Operator; values: string[] }
  | { field: 'name' | 'text' | 'file' | 'text label'; values: string[] }
  | { field: 'is'; values: RecordDefect[] }
);

const FIELDS = ['label', 'size', 'key', 'number', 'name', 'text', 'file', 'is', 'same'] as const;
/** The table's headings are understood too. */
const ALIASES = new Map([
  ['labels', 'label'],
  ['length', 'size'],
  ['shard', 'file'],
]);
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const SPECIAL_LABELS = new Map([
  ['nan', NaN],
  ['inf', Infinity],
  ['-inf', -Infinity],
]);

/** A word without a field is looked for in `wordsIn`. */
export function parseConditions(typed: string, wordsIn: 'name' | 'text', hasTextLabels = false): Condition[] {
  return filterTerms(typed).map((term) => conditionOf(term, term.field ?? wordsIn, hasTextLabels));
}

function conditionOf(term: FilterTerm, name: string, hasTextLabels: boolean): Condition {
  const { sign, operator, values, negated } = term;
  const field =
    FIELDS.find((known) => known === (ALIASES.get(name) ?? name)) ??
    refuse(`Records have no "${name}". Filter by ${listed([...FIELDS], Infinity)}, or put the text in quotes.`);
  checkTerm(term, ['label', 'size', 'number', 'key'].includes(field));
  if (field === 'label' && hasTextLabels && operator === '=')
    return { field: 'text label', negated, values: values.map(folded) };
  if (field === 'label' && hasTextLabels) refuse(`The labels are texts, and cannot be compared with ${sign}.`);
  if (field === 'label') return { field, operator, negated, values: values.map(labelIn) };
  if (field === 'size') return { field, operator, negated, values: values.map(sizeIn) };
  if (field === 'number') return { field, operator, negated, values: values.map(numberIn) };
  if (field === 'key')
    return { field, operator, negated, values: operator === '=' ? values : values.map(numberIn).map(String) };
  if (field === 'same') return { field, operator, negated, values: values.map(numberIn) };
  return field === 'is'
    ? { field, negated, values: values.map(defectIn) }
    : { field, negated, values: values.map(folded) };
}

function labelIn(typed: string): number {
  const text = typed.toLowerCase();
  if (DECIMAL.test(text)) return Number(text);
  return SPECIAL_LABELS.get(text) ?? refuse(`"${typed}" is no label. Write one as 3 or 0.5, and several as 3|4.`);
}

function sizeIn(typed: string): number {
  const [, amount, prefix = '', binary] = /^(.*?)\s*(?:([kmg])(i)?)?b?$/i.exec(typed) ?? [];
  const number =
    (DECIMAL.test(amount) ? Number(amount) : wholeNumberIn(amount)) ??
    refuse(`"${typed}" is no size. Write one as 500, 1.5kB or 2MiB.`);
  // Rounded, or 1.1kB would be a little over 1,100 bytes.
  return Number((number * (binary ? 1024 : 1000) ** (prefix ? 1 + 'kmg'.indexOf(prefix.toLowerCase()) : 0)).toFixed(3));
}

function numberIn(typed: string): number {
  return wholeNumberIn(typed) ?? refuse(`"${typed}" is no whole number. Write several as 3|4.`);
}

function defectIn(typed: string): RecordDefect {
  return (
    RECORD_DEFECTS.find((defect) => defect === typed.toLowerCase()) ??
    refuse(`"${typed}" is none of ${listed([...RECORD_DEFECTS], Infinity)}.`)
  );
}
