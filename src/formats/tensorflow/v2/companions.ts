// Which files to add to a checkpoint that came without its index.
import { Message, walkFields, WIRE } from '../../../codecs/protobuf/read';
import { Window } from '../../../codecs/window';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import { indices } from '../../../core/collections';
import type { FileFinder } from '../../../core/io/file-set';
import { limit } from '../../../core/model/limits';
import { baseName } from '../../../core/io/paths';
import { isBadData, type Problem } from '../../../core/model/problem';
import { DATA_NAME, dataName, prefixOf, SAVED_MODEL_NAME } from './names';

const SAVER_FIELD = 3;
/** In a `SaverDef`. */
const SAVER = { sharded: 5, version: 7 };
const MAX_SAVER_BYTES = 2 ** 16;
/** A graph's top level has a field for each collection and signature. */
const MAX_FIELDS = 10_000;

function lacking(paths: string[], holder: ByteSource, explanation: string, files: FileFinder): Problem[] {
  return paths
    .filter((path) => !files.find(path))
    .map((path, index) => {
      const problem = files.whyAbsent(path, baseName(holder.path));
      return index === 0 ? { ...problem, message: `${holder.path} ${explanation} ${problem.message}` } : problem;
    });
}

export function lackedByData(data: ByteSource, files: FileFinder): Problem[] {
  const prefix = prefixOf(data.path);
  const count = Number(DATA_NAME.exec(data.path)?.[2]);
  const shards = indices(count <= limit('shards') ? count : 0).map((shard) => dataName(prefix, shard, count));
  const explanation = "holds a TensorFlow checkpoint's values, but their names and shapes are in its index.";
  return lacking([`${prefix}.index`, ...shards], data, explanation, files);
}

/** Empty if the file is not a graph after all: other programs write `.meta` files too. */
export async function lackedByGraph(graph: ByteSource, files: FileFinder): Promise<Problem[]> {
  const prefix = prefixOf(graph.path);
  const needs = (where: string, ...paths: string[]): Problem[] =>
    lacking(paths, graph, `is a TensorFlow graph. Its variables' values are in ${where}.`, files);
  const anyData = `${prefix}.data-?????-of-?????`;
  if (SAVED_MODEL_NAME.test(graph.path)) return needs('the variables folder beside it', `${prefix}.index`);
  try {
    const saver = await saverOf(graph);
    if (!saver) return [];
    const sharded = saver.int(SAVER.sharded) !== 0;
    if (saver.int(SAVER.version) < 2) {
      return sharded
        ? needs(`the V1 shards ${prefix}-?????-of-?????, of which there may be just one`, `${prefix}-00000-of-00001`)
        : needs('a V1 checkpoint file', prefix);
    }
    return sharded
      ? needs(`an index and the files ${anyData}, whose number the index gives`, `${prefix}.index`)
      : needs('an index and a data file', `${prefix}.index`, dataName(prefix, 0, 1));
  } catch (thrown) {
    if (isBadData(thrown)) return [];
    throw thrown;
  }
}

/** The part of a `MetaGraphDef` that says how the checkpoint was written. The graph itself is jumped over. */
async function saverOf(graph: ByteSource): Promise<Message | undefined> {
  let seen = 0;
  for await (const field of walkFields(new Window(graph, 512), { offset: 0, length: graph.size }, graph.path)) {
    if (field.wire !== WIRE.delimited || ++seen > MAX_FIELDS) break;
    if (field.number === SAVER_FIELD && field.length <= MAX_SAVER_BYTES) {
      return new Message(await readBytes(graph, field.offset, field.length), graph.path);
    }
  }
  return undefined;
}
