const ENCODER = new TextEncoder();
const DECODER = new TextDecoder('utf-8', { ignoreBOM: true });
const MAX_ARGUMENTS = 8192;

export function encodeText(text: string): Uint8Array {
  return ENCODER.encode(text);
}

export function decodeText(bytes: Uint8Array): string {
  return DECODER.decode(bytes);
}

/** Whether `bytes` has `magic` at `offset`. Each character of a string stands for one byte. */
export function hasMagic(bytes: Uint8Array, magic: string, offset = 0): boolean {
  for (let i = 0; i < magic.length; i++) if (bytes[offset + i] !== magic.charCodeAt(i)) return false;
  return true;
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) if (a[i] !== b[i]) return a[i] - b[i];
  return a.length - b.length;
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let filled = 0;
  for (const part of parts) {
    joined.set(part, filled);
    filled += part.length;
  }
  return joined;
}

export function uint32At(bytes: Uint8Array, at: number): number {
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** A character for each byte. `TextDecoder` has only Windows-1252 under this name. */
export function latin1Text(bytes: Uint8Array): string {
  // Spreading a typed array is several times slower.
  if (bytes.length <= MAX_ARGUMENTS) return Reflect.apply(String.fromCharCode, undefined, bytes) as string;
  const parts: string[] = [];
  for (let at = 0; at < bytes.length; at += MAX_ARGUMENTS)
    parts.push(latin1Text(bytes.subarray(at, at + MAX_ARGUMENTS)));
  return parts.join('');
}

export function latin1Bytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
