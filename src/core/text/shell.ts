import { encodeText } from '../io/bytes';
import { INVISIBLE } from './visible';

/** A command line that a POSIX shell takes as exactly these words. */
export function shellLine(words: string[]): string {
  return words.map(shellWord).join(' ');
}

function shellWord(word: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  // Pasted as they are, control characters would act on the terminal, and direction marks would disguise the line.
  return `'${word.replaceAll("'", "'\\''").replace(INVISIBLE, (character) => `'$'${byteEscapes(character)}''`)}'`;
}

function byteEscapes(text: string): string {
  return Array.from(encodeText(text), (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
}
