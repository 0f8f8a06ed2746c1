import type { ProtoFile } from '../../../codecs/protobuf/proto-file';
import { WIRE, type Field } from '../../../codecs/protobuf/read';
import { isBadData } from '../../../core/model/problem';

export const GRAPH = { node: 1, library: 2, oldVersion: 3, versions: 4, debugInfo: 5 };
export const NODE = { name: 1, op: 2, attribute: 5 };

/** A file that has not shown what it is within this many fields of a message is no graph. */
const MAX_FIELDS = 1000;
const MAX_NAME_BYTES = 1000;

/** Any bytes can begin like a protobuf, so this asks for fields of the right types, and a node with a name and an op. */
export async function isGraph(file: ProtoFile): Promise<boolean> {
  try {
    let count = 0;
    for await (const field of file.fields()) {
      const { number, wire } = field;
      if (++count > MAX_FIELDS || number > GRAPH.debugInfo) return false;
      if (wire !== (number === GRAPH.oldVersion ? WIRE.varint : WIRE.delimited)) return false;
      if (number === GRAPH.node) return await isNode(file, field);
    }
  } catch (thrown) {
    if (!isBadData(thrown)) throw thrown;
  }
  return false;
}

async function isNode(file: ProtoFile, node: Field): Promise<boolean> {
  const reads = async (field: Field, pattern: RegExp): Promise<boolean> =>
    field.length <= MAX_NAME_BYTES && pattern.test(await file.text(field));
  let [count, hasName, hasOp] = [0, false, false];
  for await (const field of file.fields(node)) {
    if (++count > MAX_FIELDS || field.wire !== WIRE.delimited) return false;
    if (field.number === NODE.name) hasName = await reads(field, /^[ -~]+$/);
    if (field.number === NODE.op) hasOp = await reads(field, /^[A-Z_][\w>]+$/);
    if (hasName && hasOp) return true;
  }
  return false;
}
