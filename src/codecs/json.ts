import { checkLimit } from '../core/limits';
import type { Metadata, MetadataValue } from '../core/model';
import { fail } from '../core/problem';

/** Strings, to pass over them, and integers with more digits than a number is sure to hold. */
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** Like `JSON.parse`, but an integer past 2^53 becomes a decimal string and is not rounded. */
export function parseJson(text: string, subject: string): MetadataValue {
  const exact = /\d{16}/.test(text)
    ? text.replace(STRING_OR_LONG_INTEGER, (token) =>
        token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : `"${token}"`,
      )
    : text;
  let value: MetadataValue;
  try {
    value = JSON.parse(exact) as MetadataValue;
  } catch (thrown) {
    return fail('corrupt', `${subject} is damaged or cut short: it is not valid JSON (${(thrown as Error).message}).`);
  }
  checkNesting(value, 0, subject);
  return value;
}

function checkNesting(value: MetadataValue, depth: number, subject: string): void {
  if (value === null || typeof value !== 'object') return;
  checkLimit('nesting', depth, subject);
  for (const child of Object.values(value)) checkNesting(child, depth + 1, subject);
}

export function isJsonObject(value: MetadataValue | undefined): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
