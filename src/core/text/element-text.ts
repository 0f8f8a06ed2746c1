import { bytesOf, isSignedInt, kindOf, type DType } from '../model/dtype';
import { countElements, toNumbers, viewAs, type Elements } from '../tensor/elements';
import { counted } from './humanize';

const SHOWN_STRING_BYTES = 4096;
const STRICT_UTF8 = { fatal: true, ignoreBOM: true };

/** The shortest decimal that reads back as the same number at that precision. */
export function floatText(value: number, precision: 'float32' | 'float64'): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? 'Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  let shortest = value;
  for (let digits = 1; precision === 'float32' && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) break;
  }
  const size = Math.abs(shortest);
  return size < 1e-4 || size >= (precision === 'float32' ? 2 ** 24 : 2 ** 53)
    ? shortest.toExponential()
    : String(shortest);
}

/** A whole number is a class, so all its digits are written. */
export function labelText(label: number | bigint | string, precision?: 'float32' | 'float64'): string {
  if (typeof label !== 'number' || (Number.isSafeInteger(label) && label !== 0)) return String(label);
  if (Number.isInteger(label) && label !== 0 && Math.abs(label) < 2 ** 64) return String(BigInt(label));
  return floatText(label, precision ?? (Math.fround(label) === label ? 'float32' : 'float64'));
}

/** The bytes as text, or undefined if they are not UTF-8. With `cut`, they may end inside a character. */
export function utf8Text(bytes: Uint8Array, cut = false): string | undefined {
  try {
    return new TextDecoder('utf-8', STRICT_UTF8).decode(bytes, { stream: cut });
  } catch {
    return undefined;
  }
}

/** Quoted text where it is UTF-8, and otherwise Python's `b"…"`. */
export function stringText(bytes: Uint8Array): string {
  const shown = bytes.subarray(0, SHOWN_STRING_BYTES);
  const cut = shown.length < bytes.length;
  const text = utf8Text(shown, cut);
  const quoted = text === undefined ? bytesLiteral(shown) : JSON.stringify(text);
  return cut ? `${quoted}… (${counted(bytes.length, 'byte')})` : quoted;
}

export function bytesLiteral(bytes: Uint8Array): string {
  return `b"${Array.from(bytes, escapedByte).join('')}"`;
}

function escapedByte(byte: number): string {
  if (byte < 0x20 || byte > 0x7e) return `\\x${byte.toString(16).padStart(2, '0')}`;
  return String.fromCharCode(byte).replace(/["\\]/, '\\$&');
}

/** Each element written exactly. */
export function elementTexts(dtype: DType, elements: Elements): string[] {
  if (Array.isArray(elements)) return elements.map(stringText);
  switch (kindOf(dtype)) {
    case 'bool':
      return Array.from(elements, (byte) => String(byte !== 0));
    case 'int':
      if (bytesOf(dtype) < 8) return Array.from(toNumbers(dtype, elements), String);
      return isSignedInt(dtype)
        ? Array.from(viewAs(BigInt64Array, elements), String)
        : Array.from(viewAs(BigUint64Array, elements), String);
    case 'complex': {
      const parts = elementTexts(dtype === 'complex64' ? 'float32' : 'float64', elements);
      return Array.from({ length: countElements(dtype, elements) }, (_, i) => {
        const imaginary = parts[2 * i + 1];
        return `${parts[2 * i]}${imaginary.startsWith('-') ? '' : '+'}${imaginary}j`;
      });
    }
    default:
      return Array.from(toNumbers(dtype, elements), (value) =>
        floatText(value, dtype === 'float64' ? 'float64' : 'float32'),
      );
  }
}
