export const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells out control and invisible characters, so that text from a file cannot hide or reorder what is around it. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** Like `visible`, but keeps line breaks and tabs. */
export function visibleLines(text: string): string {
  return text.replace(/[^\r\n\t]+/g, visible);
}

/** In quotes, if it is empty or has white space at an end that could not otherwise be seen. */
export function spacesShown(text: string): string {
  const isText = text.trim().includes('\n');
  return !isText && /^$|^\s|\s$/.test(text) ? JSON.stringify(text) : text;
}

/** A token on one line, in quotes where it has white space that could not otherwise be seen. */
export function tokenText(text: string): string {
  return visible(/^$|^\s|\s$|[\r\n\t]/.test(text) ? JSON.stringify(text) : text);
}
