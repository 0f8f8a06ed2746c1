import { checkLimit } from '../core/limits';
import type { Metadata, MetadataValue } from '../core/model';
import { fail } from '../core/problem';

/** Strings, to pass over them, and integers with more digits than a number is sure to hold. */
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** Like `JSON.parse`, but an integer past 2^53 becomes a decimal string and is not rounded. */
export function parseJson(text: string, subject: string): MetadataValue {
  checkExtent(text, subject);
  const exact = /\d{16}/.test(text)
    ? text.replace(STRING_OR_LONG_INTEGER, (token) =>
        token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : `"${token}"`,
      )
    : text;
  try {
    return JSON.parse(exact) as MetadataValue;
  } catch (thrown) {
    return fail('corrupt', `${subject} is damaged or cut short: it is not valid JSON (${(thrown as Error).message}).`);
  }
}

/** Done on the text, because parsing it first would take the memory that the limits are there to save. */
function checkExtent(text: string, subject: string): void {
  let [depth, values, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === ',') values++;
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{') {
      checkLimit('nesting', depth++, subject);
      values++;
    }
  }
  checkLimit('jsonValues', values, subject);
}

export function isJsonObject(value: MetadataValue | undefined): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
