// The syntax that the filters of tensors and of records share: `cat -thumb label:3|4 size>=1.5kB`.
import { refuse } from './typed';

export type Operator = '=' | '<' | '<=' | '>' | '>=';

export const COMPARISONS: Record<Operator, (a: number, b: number) => boolean> = {
  '=': (a, b) => a === b || (Number.isNaN(a) && Number.isNaN(b)),
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

export interface FilterTerm {
  /** As it was typed, without its minus. */
  text: string;
  /** By a minus or by `!=`. */
  negated: boolean;
  /** In lower case. Absent for a plain word. */
  field?: string;
  /** As it was typed, and empty for a plain word. */
  sign: string;
  operator: Operator;
  /** The term holds if it does for any of them. */
  values: string[];
}

/** A minus, and a field with its sign. */
const HEAD = /^(-(?=\S))?(?:([a-z]+)\s*(?::\s*)?(<=|>=|!=|==?|<|>|:)\s*)?/i;
const WORD = /^(?:"([^"]*)"?|[^\s|]*)/;
/** A field's value may have spaces: `(48, 96)`, `f32, f16`, `48 x 96` and `1.5 kB`. */
const VALUE = /^(?:"([^"]*)"?|(?:\([^)]*\)|\[[^\]]*\]|,\s+|\s+[x×]\s+|(?<=\d)\s+(?:[kmg]i?b\b|%)|[^\s|])*)/i;
const OR = /^\s*\|+\s*/;

/** Text as it is compared: whatever its case, and however its accents are stored. */
export function folded(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** All of the terms must hold. */
export function filterTerms(typed: string): FilterTerm[] {
  const terms: FilterTerm[] = [];
  let rest = typed.replace(/[“”]/g, '"').replaceAll('−', '-').trim();
  const take = (pattern: RegExp): (string | undefined)[] => {
    const match = pattern.exec(rest);
    rest = rest.slice(match?.[0].length ?? 0);
    return match ?? [];
  };
  for (; rest !== ''; rest = rest.trimStart()) {
    const from = rest;
    const [, minus = '', field, sign = ''] = take(HEAD);
    const values: string[] = [];
    do {
      const [bare, quoted = bare] = take(field ? VALUE : WORD);
      if (quoted) values.push(quoted);
    } while (take(OR).length > 0);
    if (!field && values.length === 0) continue;
    terms.push({
      text: from.slice(minus.length, from.length - rest.length).trim(),
      negated: (minus === '-') !== (sign === '!='),
      field: field?.toLowerCase(),
      sign,
      operator: /[<>]/.test(sign) ? (sign as Operator) : '=',
      values,
    });
  }
  return terms;
}

/** Refuses a field without a value, and an order where there is none. */
export function checkTerm({ text, field, sign, operator, values }: FilterTerm, isOrdered: boolean): void {
  if (values.length === 0) refuse(`Write a value after "${text}".`);
  if (operator !== '=' && !isOrdered)
    refuse(`"${field}" cannot be compared with ${sign}. Write ${field}:${values[0]}.`);
}
