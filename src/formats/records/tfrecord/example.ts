// tf.train.Example and SequenceExample: https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/example/example.proto
// Many other messages would pass for these, so a field that they do not have makes a payload none of them.
import { Cursor } from '../../../codecs/cursor';
import { unlessMalformed } from '../../../codecs/damage';
import { readFieldHead, WIRE } from '../../../codecs/protobuf/read';
import { checkLimit } from '../../../core/model/limits';
import { utf8Text } from '../../../core/text/element-text';

const SUBJECT = 'An Example';
/** By field number of a Feature, from 1. */
const KINDS = ['bytes', 'float', 'int64'] as const;

/** `values` are the first of `count`. */
export type Feature = { count: number } & (
  | { kind: 'bytes'; values: Uint8Array[] }
  | { kind: 'float'; values: number[] }
  | { kind: 'int64'; values: bigint[] }
  | { kind: 'none'; values: never[] }
);

/** The features are not yet parsed. Each is a part of the payload. */
export interface Example {
  features: Map<string, Uint8Array>;
  /** A SequenceExample's: a feature for each step. */
  lists?: Map<string, Uint8Array[]>;
}

/** Where a name and its value lie in a payload. */
interface Entry {
  nameStart: number;
  nameEnd: number;
  start: number;
  end: number;
}

/**
 * Goes through a message whose fields are all delimited, and numbered up to `highest`. It begins at the cursor, and so
 * does each field's value: slicing them all out would take most of a walk's time.
 */
function visitFields(cursor: Cursor, end: number, highest: number, visit: (number: number, end: number) => void): void {
  for (let count = 1; cursor.position < end; count++) {
    const tag = cursor.u8();
    if ((tag & 7) !== WIRE.delimited || tag < 8 || tag >> 3 > highest) cursor.corrupt('it has another field');
    const next = cursor.size() + cursor.position;
    if (next > end) cursor.corrupt('a field runs past the end of its message');
    checkLimit('fields', count, SUBJECT);
    visit(tag >> 3, next);
    cursor.position = next;
  }
}

/** Goes through the entries of both maps, the features' (1) and the feature lists' (2). `entry` is reused. */
function visitEntries(payload: Uint8Array, visit: (map: number, entry: Entry) => void): void {
  const cursor = new Cursor(payload, SUBJECT);
  const entry: Entry = { nameStart: 0, nameEnd: 0, start: 0, end: 0 };
  const notePart = (number: number, end: number): void => {
    if (number === 1) [entry.nameStart, entry.nameEnd] = [cursor.position, end];
    else [entry.start, entry.end] = [cursor.position, end];
  };
  visitFields(cursor, payload.length, 2, (map, mapEnd) =>
    visitFields(cursor, mapEnd, 1, (_, entryEnd) => {
      entry.nameEnd = entry.nameStart = entry.end = entry.start = 0;
      visitFields(cursor, entryEnd, 2, notePart);
      visit(map, entry);
    }),
  );
}

function nameOf(bytes: Uint8Array): string {
  const name = utf8Text(bytes);
  // What begins like a message of its own is the entry of some other message.
  return name === undefined || bytes[0] < 0x20 ? new Cursor(bytes, SUBJECT).corrupt('a name is none') : name;
}

export function parseExample(payload: Uint8Array): Example | undefined {
  return unlessMalformed(() => {
    const example: Example = { features: new Map() };
    visitEntries(payload, (map, { nameStart, nameEnd, start, end }) => {
      const name = nameOf(payload.subarray(nameStart, nameEnd));
      if (map === 1) return void example.features.set(name, payload.subarray(start, end));
      const [list, steps] = [new Cursor(payload, SUBJECT, start), [] as Uint8Array[]];
      visitFields(list, end, 1, (_, stepEnd) => steps.push(payload.subarray(list.position, stepEnd)));
      (example.lists ??= new Map()).set(name, steps);
    });
    return example;
  });
}

/** The features of these names, for a pass over every record: no other name is decoded. */
export function findFeatures(payload: Uint8Array, names: (Uint8Array | undefined)[]): (Uint8Array | undefined)[] {
  if (!names.some(Boolean)) return [];
  const found = unlessMalformed(() => {
    const features = names.map((): Uint8Array | undefined => undefined);
    visitEntries(payload, (map, { nameStart, nameEnd, start, end }) => {
      for (let at = 0; map === 1 && at < names.length; at++)
        if (liesAt(names[at], payload, nameStart, nameEnd)) features[at] = payload.subarray(start, end);
    });
    return features;
  });
  return found ?? [];
}

function liesAt(name: Uint8Array | undefined, payload: Uint8Array, start: number, end: number): boolean {
  if (name?.length !== end - start) return false;
  for (let at = 0; at < name.length; at++) if (name[at] !== payload[start + at]) return false;
  return true;
}

export function parseFeature(feature: Uint8Array, maxValues: number): Feature | undefined {
  return unlessMalformed(() => {
    let parsed: Feature = { kind: 'none', count: 0, values: [] };
    const cursor = new Cursor(feature, SUBJECT);
    visitFields(cursor, feature.length, KINDS.length, (number, end) => {
      const kind = KINDS[number - 1];
      // As in any protobuf, a second list of one kind adds to the first, and one of another kind replaces it.
      if (parsed.kind !== kind) parsed = { kind, count: 0, values: [] };
      addValues(parsed, new Cursor(feature.subarray(cursor.position, end), SUBJECT), maxValues);
    });
    return parsed;
  });
}

/** Numbers may be packed, or one to a field. */
function addValues(feature: Feature, list: Cursor, maxValues: number): void {
  const single = feature.kind === 'float' ? WIRE.fixed32 : feature.kind === 'int64' ? WIRE.varint : WIRE.delimited;
  while (list.remaining > 0) {
    const { number, wire, offset, length } = readFieldHead(list);
    if (number !== 1 || (wire !== single && wire !== WIRE.delimited)) list.corrupt('a list has another field');
    list.position = offset;
    const run = new Cursor(list.take(length), SUBJECT);
    if (feature.kind === 'bytes' && feature.count++ < maxValues) feature.values.push(run.bytes);
    for (; feature.kind === 'float' && run.remaining > 0; feature.count++) {
      const value = run.f32();
      if (feature.count < maxValues) feature.values.push(value);
    }
    for (; feature.kind === 'int64' && run.remaining > 0; feature.count++) {
      const start = run.position;
      const value = run.varint();
      if (feature.count >= maxValues) continue;
      feature.values.push(
        Number.isSafeInteger(value) ? BigInt(value) : wideVarint(run.bytes.subarray(start, run.position)),
      );
    }
  }
}

function wideVarint(bytes: Uint8Array): bigint {
  return BigInt.asIntN(
    64,
    bytes.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n),
  );
}
