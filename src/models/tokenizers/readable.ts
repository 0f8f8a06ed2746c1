// A vocabulary's spelling of a token, as people read it.
import { indices } from '../../core/collections';

export const SPACE_MARK = '\u2581';

const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
/** A byte-level vocabulary spells these, in this order, with the characters from U+0100 on. */
const UNPRINTABLE = indices(256).filter((byte) => !isPrintable(byte));
const STRICT = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function byteToken(byte: number): string {
  return `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
}

export function readableToken(token: string, isByteLevel: boolean): string {
  if (!isByteLevel)
    return /^<0x[0-7][\dA-F]>$/.test(token)
      ? String.fromCharCode(Number(token.slice(1, -1)))
      : token.replaceAll(SPACE_MARK, ' ');
  const bytes = Array.from(token, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? code : (UNPRINTABLE.at(code - 256) ?? NaN);
  });
  if (bytes.some(Number.isNaN)) return token;
  let text = '';
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at];
    const length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    const character = lead < 0x80 ? String.fromCharCode(lead) : characterOf(bytes.slice(at, at + length));
    text += character ?? byteToken(lead);
    at += lead < 0x80 || character === undefined ? 1 : length;
  }
  return text;
}

function characterOf(bytes: number[]): string | undefined {
  try {
    return STRICT.decode(Uint8Array.from(bytes));
  } catch {
    return undefined;
  }
}
