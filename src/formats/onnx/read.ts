// An ONNX model is one ModelProto, with no index: https://github.com/onnx/onnx/blob/main/onnx/onnx.proto
import { findListedShard, isProblem } from '../../codecs/shards/shard';
import { unclaimedInDataFiles } from '../../codecs/unclaimed';
import type { ByteSource } from '../../core/io/byte-source';
import { entryOf } from '../../core/collections';
import type { FileFinder } from '../../core/io/file-set';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { CheckpointFile } from '../../core/model/file-layout';
import type { MetadataValue } from '../../core/model/metadata';
import { cutShort } from '../../core/tensor/plain-slice';
import { toProblem, type Problem } from '../../core/model/problem';
import { brokenFile, type Candidate } from '../format';
import { quoted, type PythonLoader } from '../python-loader';
import { GraphWalk } from './graph';
import { ProtoFile } from '../../codecs/protobuf/proto-file';
import { findLoneTensor } from './lone-tensor';
import { isModel, MODEL } from './recognise';

const TEXT_FIELDS = new Map([
  [2, 'producer_name'],
  [3, 'producer_version'],
  [4, 'domain'],
  [6, 'doc_string'],
]);

/** Writers align large tensors for memory mapping, which on Windows goes by 64 KiB. */
const EXTERNAL_DATA = {
  alignment: 2 ** 16,
  cause:
    'onnx.save appends to a data file that exists, so they may be from earlier saves. Unless another model uses them, save the model to an empty folder to drop them.',
};

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const found: Candidate[] = [];
  const models: Checkpoint[] = [];
  for (const source of matches) {
    try {
      const file = new ProtoFile(source);
      const candidate = (await isModel(file)) ? await readModel(file, files, models) : await findLoneTensor(file);
      if (candidate) found.push(candidate);
    } catch (thrown) {
      found.push(brokenFile(source, thrown));
    }
  }
  return found;
}

/**
 * Only the tensors tell which other files belong to a model, so finding one is already the whole walk. It is added to
 * `models`, which may share data files.
 */
async function readModel(file: ProtoFile, files: FileFinder, models: Checkpoint[]): Promise<Candidate> {
  const { source } = file;
  const external = new Map<string, ByteSource | Problem>();
  const walk = new GraphWalk(file, (location) =>
    entryOf(external, location, () => findListedShard(files, source.path, location).file),
  );
  const metadata = new Map<string, MetadataValue>();
  const opsets = new Map<string, number>();
  let problem: Problem | undefined;
  try {
    for await (const field of file.fields()) {
      const { number } = field;
      const textKey = TEXT_FIELDS.get(number);
      if (file.isCut(field)) problem = cutShort(source);
      if (number === MODEL.graph) metadata.set('graph', await walk.graph(field));
      else if (number === MODEL.functions) await walk.localFunction(field);
      else if (number === MODEL.irVersion) metadata.set('ir_version', field.value);
      else if (number === MODEL.modelVersion && Number.isSafeInteger(field.value))
        metadata.set('model_version', field.value);
      else if (textKey && field.length > 0) metadata.set(textKey, await file.text(field));
      else if (number === MODEL.opsetImport) {
        const opset = await file.message(field);
        opsets.set(opset.text(1) || 'ai.onnx', opset.int(2));
      } else if (number === MODEL.metadataProps) {
        const pair = await file.message(field);
        const key = pair.text(1);
        metadata.set(metadata.has(key) ? `metadata_props.${key}` : key, pair.text(2));
      }
    }
  } catch (thrown) {
    problem ??= toProblem(thrown, source.path);
  }
  const parts = [...new Set(external.values())].flatMap((part) => (isProblem(part) ? [] : part));
  const dataFiles = parts.map(({ path, size }): CheckpointFile => ({
    path,
    size,
    role: 'external data',
    rest: 'unused',
  }));
  const checkpoint: Checkpoint = {
    files: [{ path: source.path, size: source.size, role: 'model', rest: 'header' }, ...dataFiles],
    tensors: walk.tensors(),
    metadata: {
      opset_import: Object.fromEntries(opsets),
      operators: Object.fromEntries(walk.operators),
      ...Object.fromEntries(metadata),
    },
    problems: problem ? [{ ...problem, message: `${problem.message} Any later tensors are not listed.` }] : [],
  };
  models.push(checkpoint);
  const open = async (): Promise<Checkpoint> => {
    const paths = new Set(parts.map(({ path }) => path));
    const sharing = models.filter((model) => model.files.some(({ path }) => paths.has(path)));
    if (sharing.some(({ problems }) => problems.length > 0)) return checkpoint;
    const tensors = sharing.flatMap((model) => model.tensors);
    const unclaimed = await unclaimedInDataFiles(parts, tensors, EXTERNAL_DATA);
    return { ...checkpoint, problems: [...checkpoint.problems, ...unclaimed] };
  };
  return { name: source.path, roots: [source], parts, open };
}

const loneTensorPython: PythonLoader = (_, { roots }) => `import onnx

tensor = onnx.numpy_helper.to_array(onnx.load_tensor(${quoted(roots[0].path)}))`;

const modelPython: PythonLoader = ({ name, dtype }, { roots }) => `import numpy as np
import onnx

graph = onnx.load(${quoted(roots[0].path)}).graph
stored = {t.name: t for t in graph.initializer}
stored |= {n.output[0]: onnx.helper.get_attribute_value(n.attribute[0]) for n in graph.node if n.op_type == "Constant"}
value = stored[${quoted(name)}]
tensor = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.array(value, "${dtype === 'string' ? 'object' : dtype}")`;

export const python: PythonLoader = (tensor, checkpoint) =>
  (tensor.storedAs === 'lone' ? loneTensorPython : modelPython)(tensor, checkpoint);
