// tf.train.Example and SequenceExample: https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/example/example.proto
// Many other messages would pass for these, so a field that they do not have makes a payload none of them.
import { Cursor } from '../../../codecs/cursor';
import { readFieldHead, WIRE } from '../../../codecs/protobuf/read';
import { bytesField, packedVarints } from '../../../codecs/protobuf/write';
import { encodeText } from '../../../core/io/bytes';
import { checkLimit } from '../../../core/model/limits';
import { ProblemError } from '../../../core/model/problem';
import { bytesOfView } from '../../../core/tensor/elements';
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

/** Goes through a message whose fields are all delimited, and numbered up to `highest`. */
function visitFields(message: Uint8Array, highest: number, visit: (number: number, value: Uint8Array) => void): void {
  const cursor = new Cursor(message, SUBJECT);
  for (let count = 1; cursor.remaining > 0; count++) {
    const { number, wire, length } = readFieldHead(cursor);
    if (number > highest || wire !== WIRE.delimited) cursor.corrupt(`it has a field ${number}`);
    checkLimit('fields', count, SUBJECT);
    visit(number, cursor.take(length));
  }
}

function visitEntries(map: Uint8Array, visit: (name: Uint8Array, value: Uint8Array) => void): void {
  visitFields(map, 1, (_, entry) => {
    const parts: (Uint8Array | undefined)[] = [undefined, undefined];
    visitFields(entry, 2, (number, value) => (parts[number - 1] = value));
    visit(parts[0] ?? entry.subarray(0, 0), parts[1] ?? entry.subarray(0, 0));
  });
}

function unlessMalformed<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch (thrown) {
    if (thrown instanceof ProblemError) return undefined;
    throw thrown;
  }
}

function nameOf(bytes: Uint8Array): string {
  const name = utf8Text(bytes);
  // What begins like a message of its own is the entry of some other message.
  return name === undefined || bytes[0] < 0x20 ? new Cursor(bytes, SUBJECT).corrupt('a name is none') : name;
}

export function parseExample(payload: Uint8Array): Example | undefined {
  return unlessMalformed(() => {
    const example: Example = { features: new Map() };
    visitFields(payload, 2, (number, map) => {
      if (number === 1) return visitEntries(map, (name, feature) => example.features.set(nameOf(name), feature));
      const lists = (example.lists ??= new Map());
      visitEntries(map, (name, list) => {
        const steps: Uint8Array[] = [];
        visitFields(list, 1, (_, feature) => steps.push(feature));
        lists.set(nameOf(name), steps);
      });
    });
    return example;
  });
}

/** One feature, for a pass over every record: no other name is decoded. */
export function findFeature(payload: Uint8Array, name: Uint8Array, maxValues: number): Feature | undefined {
  const found = unlessMalformed(() => {
    let last: Uint8Array | undefined;
    visitFields(payload, 2, (number, map) => {
      if (number !== 1) return;
      visitEntries(map, (own, feature) => {
        if (own.length === name.length && own.every((byte, at) => byte === name[at])) last = feature;
      });
    });
    return last;
  });
  return found && parseFeature(found, maxValues);
}

export function parseFeature(feature: Uint8Array, maxValues: number): Feature | undefined {
  return unlessMalformed(() => {
    let parsed: Feature = { kind: 'none', count: 0, values: [] };
    visitFields(feature, KINDS.length, (number, list) => {
      const kind = KINDS[number - 1];
      // As in any protobuf, a second list of one kind adds to the first, and one of another kind replaces it.
      if (parsed.kind !== kind) parsed = { kind, count: 0, values: [] };
      addValues(parsed, new Cursor(list, SUBJECT), maxValues);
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

/** A feature of one string, or of numbers. */
export function exampleBytes(
  features: [name: string, values: Uint8Array | Float32Array | BigInt64Array][],
): Uint8Array {
  const entries = features.map(([name, values]) => {
    const kind = values instanceof Uint8Array ? 'bytes' : values instanceof Float32Array ? 'float' : 'int64';
    const run = kind === 'int64' ? packedVarints('int64', bytesOfView(values)) : bytesOfView(values);
    const list = bytesField(KINDS.indexOf(kind) + 1, [bytesField(1, [run])]);
    return bytesField(1, [bytesField(1, [encodeText(name)]), bytesField(2, [list])]);
  });
  return bytesField(1, entries);
}
