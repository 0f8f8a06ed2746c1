import { checkLimit } from '../../core/model/limits';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';

/** Strings, to pass over them, and integers with more digits than a number is sure to hold. */
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d[\d.eE+-]*/g;

const [QUOTE, BACKSLASH, COMMA, COLON, ZERO, NINE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\,:09[]{}',
  (character) => character.charCodeAt(0),
);

interface Outline {
  /** Of the outermost object. */
  members: number;
  hasLongInteger: boolean;
}

/** Like `JSON.parse`, but an integer past 2^53 becomes a decimal string and is not rounded. */
export function parseJson(text: string, subject: string): MetadataValue {
  return parseOutlined(text, outlineOf(text, subject), subject);
}

/** Python writes NaN and the infinities bare. They become the strings that the report has for them. */
export function parsePythonJson(text: string, subject: string): MetadataValue {
  const quoted = /NaN|Infinity/.test(text)
    ? text.replace(STRING_OR_NON_FINITE, (token) => (token[0] === '"' ? token : `"${token}"`))
    : text;
  return parseJson(quoted, subject);
}

/** An object, and its keys in the order of the text. A key that comes twice is refused. */
export function parseJsonObject(
  text: string,
  subject: string,
  checkCount: (members: number) => void,
): { object: Metadata; keys: string[] } {
  const outline = outlineOf(text, subject);
  checkCount(outline.members);
  const parsed = parseOutlined(text, outline, subject);
  if (!isJsonObject(parsed)) return fail('corrupt', `${subject} is damaged: it is not a JSON object.`);
  const keys = Object.keys(parsed);
  // `JSON.parse` moves keys that look like numbers to the front, and hides a key that comes twice.
  const faithful = keys.length === outline.members && !/^\d+$/.test(keys.at(0) ?? '');
  return { object: parsed, keys: faithful ? keys : outerKeys(text, subject) };
}

function parseOutlined(text: string, { hasLongInteger }: Outline, subject: string): MetadataValue {
  const exact = hasLongInteger
    ? text.replace(STRING_OR_LONG_INTEGER, (token) =>
        token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : `"${token}"`,
      )
    : text;
  try {
    return JSON.parse(exact) as MetadataValue;
  } catch (thrown) {
    const line = lineOfComment(text);
    if (line) fail('corrupt', `${subject} has a comment at line ${line}, and JSON allows none. Remove it.`);
    return fail('corrupt', `${subject} is damaged or cut short: it is not valid JSON (${(thrown as Error).message}).`);
  }
}

function lineOfComment(text: string): number | undefined {
  for (let at = 0, line = 1; at < text.length; at++) {
    if (text[at] === '"') at = endOfString(text, at + 1);
    else if (text[at] === '\n') line++;
    else if (/\s/.test(text[at - 1] ?? ' ') && /^(#|\/[/*])/.test(text.slice(at, at + 2))) return line;
  }
  return undefined;
}

/** Checks the limits on the text, because parsing it first would take the memory that they are there to save. */
function outlineOf(text: string, subject: string): Outline {
  let depth = 0;
  let deepest = 0;
  let values = 0;
  let members = 0;
  let digits = 0;
  let hasLongInteger = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    digits = code >= ZERO && code <= NINE ? digits + 1 : 0;
    if (digits > 0) hasLongInteger ||= digits === 16;
    else if (code === QUOTE) at = endOfString(text, at + 1);
    else if (code === COMMA) values++;
    else if (code === COLON) members += depth === 1 ? 1 : 0;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      deepest = Math.max(deepest, ++depth);
      values++;
    }
  }
  checkLimit('nesting', deepest, subject);
  checkLimit('jsonValues', values, subject);
  return { members, hasLongInteger };
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

function outerKeys(text: string, subject: string): string[] {
  const keys = new Set<string>();
  let depth = 0;
  for (const [token, quoted, colon] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")\s*(:)?|[{}]/g)) {
    if (!quoted) depth += token === '{' ? 1 : -1;
    else if (colon && depth === 1) {
      const key = JSON.parse(quoted) as string;
      if (keys.has(key)) fail('duplicate-name', `${subject} is damaged: it lists "${key}" twice.`);
      keys.add(key);
    }
  }
  return [...keys];
}

export function isJsonObject(value: MetadataValue | undefined): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Empty where the value is absent or of another kind. */
export const objectOf = (value: MetadataValue | undefined): Metadata => (isJsonObject(value) ? value : {});

/** Empty where the value is absent or of another kind. */
export const listOf = (value: MetadataValue | undefined): MetadataValue[] => (Array.isArray(value) ? value : []);

/**
 * Lets `edit` change a JSON object, and gives it as text again. Numbers are replaced by placeholders meanwhile,
 * to keep their spelling: to Python, 1.0 is not 1, and Infinity is not "Infinity".
 */
export function editJson(text: string, subject: string, edit: (object: Metadata) => void): string {
  if (!isJsonObject(parsePythonJson(text, subject))) fail('corrupt', `${subject} is damaged: it is not a JSON object.`);
  const mark = crypto.getRandomValues(new Uint32Array(4)).join('');
  const masked = text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `["${mark}${token}"]`));
  const object = JSON.parse(masked) as Metadata;
  edit(object);
  return `${JSON.stringify(object, null, 2).replace(new RegExp(`\\[\\s*"${mark}([^"]*)"\\s*\\]`, 'g'), '$1')}\n`;
}
