import { WIRE, type Field } from '../../codecs/protobuf/read';
import { isBadData } from '../../core/model/problem';
import { GRAPH, NODE } from './graph';
import type { ProtoFile } from '../../codecs/protobuf/proto-file';

export const MODEL = { irVersion: 1, modelVersion: 5, graph: 7, opsetImport: 8, metadataProps: 14, functions: 25 };

/** A model that has not shown what it is within this many fields of a message is not one. */
const MAX_FIELDS = 1000;
/** Above the highest field number in ModelProto, with room to grow. */
const MAX_FIELD_NUMBER = 40;

/**
 * Any bytes can begin like a protobuf, so this asks for more: outer fields of the right types, and a graph with either
 * a node that names an operator, or an operator set beside it.
 */
export async function isModel(file: ProtoFile): Promise<boolean> {
  const seen = new Set<number>();
  try {
    for await (const field of firstFields(file)) {
      const { number, wire } = field;
      const isNumber = number === MODEL.irVersion || number === MODEL.modelVersion;
      if (number > MAX_FIELD_NUMBER || wire !== (isNumber ? WIRE.varint : WIRE.delimited)) return false;
      if (number === MODEL.graph && (await hasOperator(file, field))) return true;
      if (file.isCut(field)) return false;
      if (number !== MODEL.opsetImport || (await file.message(field)).int(2) > 0) seen.add(number);
    }
  } catch (thrown) {
    if (isBadData(thrown)) return false;
    throw thrown;
  }
  return seen.has(MODEL.irVersion) && seen.has(MODEL.graph) && seen.has(MODEL.opsetImport);
}

async function* firstFields(file: ProtoFile, message?: Field): AsyncGenerator<Field> {
  let count = 0;
  for await (const field of file.fields(message)) {
    if (++count > MAX_FIELDS) return;
    yield field;
  }
}

async function hasOperator(file: ProtoFile, graph: Field): Promise<boolean> {
  for await (const node of firstFields(file, graph)) {
    if (node.number !== GRAPH.node) continue;
    let [hasOutput, isNamed] = [false, false];
    for await (const field of firstFields(file, node)) {
      hasOutput ||= field.number === NODE.output;
      if (field.number === NODE.opType) isNamed = field.length < 256 && /^[a-z_][\w.:]*$/i.test(await file.text(field));
      if (hasOutput && isNamed) return true;
    }
    return false;
  }
  return false;
}
