// The lines of Python that load a tensor, each with its format's own library.
import { DESCRS } from '../codecs/numpy/dtypes';
import { folderOf } from '../core/io/paths';
import type { Tensor } from '../core/model/tensor';
import type { Candidate } from './format';

/** Undefined for a tensor that the lines would not give. */
type Loader = (tensor: Tensor, checkpoint: Candidate) => Promise<string | undefined> | string | undefined;

/** JSON's escapes are Python's too, so a name stays text. */
function quoted(text: string): string {
  return JSON.stringify(text);
}

function onlyFile({ slices }: Tensor): string | undefined {
  return slices.length === 1 ? quoted(slices[0].file) : undefined;
}

const safetensors: Loader = (tensor) =>
  onlyFile(tensor) &&
  `from safetensors import safe_open

with safe_open(${onlyFile(tensor)}, "pt") as file:
    tensor = file.get_tensor(${quoted(tensor.name)})`;

const pytorch: Loader = (tensor) =>
  onlyFile(tensor) &&
  `import torch

def leaves(node, path=()):
    if isinstance(node, (dict, list, tuple)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*path, str(key)))
    else:
        yield ".".join(path), node

saved = torch.load(${onlyFile(tensor)}, map_location="cpu", weights_only=True)
tensor = saved if torch.is_tensor(saved) else dict(leaves(saved))[${quoted(tensor.name)}]${tensor.storedAs === 'sparse' ? '\ntensor = tensor.to_dense()' : ''}`;

const pytorchDcp: Loader = ({ name, shape, dtype }, { roots }) => `import torch
import torch.distributed.checkpoint as dcp

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
dcp.load({${quoted(name)}: tensor}, checkpoint_id=${quoted(folderOf(roots[0].path) || '.')})`;

/** Loading a pickled array would run the file's code. */
const numpy: Loader = ({ name, dtype, storedAs }, { roots }) => {
  if (storedAs === 'pickled') return undefined;
  const [imports, view] =
    dtype === 'bfloat16' ? ['import ml_dtypes\n', '\ntensor = tensor.view(ml_dtypes.bfloat16)'] : ['', ''];
  return `${imports}import numpy as np

saved = np.load(${quoted(roots[0].path)})
tensor = saved if isinstance(saved, np.ndarray) else saved[${quoted(name)}]${view}`;
};

const gguf: Loader = (tensor) =>
  onlyFile(tensor) &&
  `import gguf

stored = next(t for t in gguf.GGUFReader(${onlyFile(tensor)}).tensors if t.name == ${quoted(tensor.name)})
tensor = ${tensor.storedType || tensor.dtype === 'bfloat16' ? 'gguf.dequantize(stored.data, stored.tensor_type)' : 'stored.data'}`;

const onnxTensor: Loader = (_, { roots }) => `import onnx

tensor = onnx.numpy_helper.to_array(onnx.load_tensor(${quoted(roots[0].path)}))`;

const onnxModel: Loader = ({ name, dtype }, { roots }) => `import numpy as np
import onnx

graph = onnx.load(${quoted(roots[0].path)}).graph
stored = {t.name: t for t in graph.initializer}
stored |= {n.output[0]: onnx.helper.get_attribute_value(n.attribute[0]) for n in graph.node if n.op_type == "Constant"}
value = stored[${quoted(name)}]
tensor = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.array(value, "${dtype === 'string' ? 'object' : dtype}")`;

/** `load_checkpoint` refuses a V1 tensor that is sliced. */
const tfV1: Loader = ({ name, dtype }, { roots }) => `import tensorflow as tf

tensor = tf.raw_ops.Restore(
    file_pattern=${quoted(roots[0].path.replace(/[*?[\\]/g, '\\$&').replace(/-\d{5}(?=-of-\d{5}$)/, '-?????'))},
    tensor_name=${quoted(name)},
    dt=tf.${dtype},
).numpy()`;

/** `load_checkpoint` refuses a sliced tensor of some types. */
const tfV2: Loader = ({ name, dtype }, checkpoint) => `import tensorflow as tf

tensor = tf.raw_ops.RestoreV2(
    prefix=${quoted(checkpoint.name)},
    tensor_names=[${quoted(name)}],
    shape_and_slices=[""],
    dtypes=[tf.as_dtype("${dtype}")],
)[0].numpy()`;

const mxnetParams: Loader = ({ name }, { roots }) => `import mxnet as mx

saved = mx.nd.load(${quoted(roots[0].path)})
tensor = (saved if isinstance(saved, dict) else {str(i): a for i, a in enumerate(saved)})[${quoted(name)}].asnumpy()`;

const lamp: Loader = async ({ dtype, shape, slices: [slice] }) => {
  if (slice.fault) return undefined;
  const [type, imports] = dtype === 'bfloat16' ? ['ml_dtypes.bfloat16', 'import ml_dtypes\n'] : [quoted(dtype), ''];
  return `# lamp is a Scala library. Its tensors are plain arrays, which NumPy reads.
${imports}import numpy as np

shape = [${shape.join(', ')}]
tensor = np.fromfile(${quoted(slice.file)}, ${type}, int(np.prod(shape)), offset=${(await slice.open()).offset}).reshape(shape)`;
};

/** For records that are each a safetensors file, and not for SageMaker's, whose values lie all through the file. */
const recordio: Loader = async ({ name, shape, dtype, slices }, { roots }) => {
  if (slices.some(({ fault, offset }) => fault || offset === 0) || / \(record \d+\)$/.test(name)) return undefined;
  const starts = slices.map(({ start }) => `[${start.join(', ')}]`);
  return `import mxnet as mx
import safetensors.torch
import torch

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
records = mx.recordio.MXRecordIO(${quoted(roots[0].path)}, "r")
parts = (safetensors.torch.load(record).get(${quoted(name)}) for record in iter(records.read, None))
for start in [${starts.join(', ')}]:
    part = next(part for part in parts if part is not None)
    tensor[tuple(slice(at, at + size) for at, size in zip(start, part.shape))] = part`;
};

/** The library lacks the types that TensorStore adds. */
const zarr: Loader = ({ name, dtype }, { roots }) => {
  if (!DESCRS.has(dtype)) return undefined;
  const headers = roots.map(({ path }) => folderOf(path));
  const own = headers.filter((folder) => `/${folder}`.endsWith(`/${name}/`)).sort((a, b) => a.length - b.length);
  return `import zarr

tensor = zarr.open_array(${quoted(own.at(0) ?? '.')}, mode="r")[...]`;
};

/** Orbax itself restores whole trees. TensorStore, which it is built on, reads one array. */
const orbax: Loader = ({ name }, { roots }) => {
  const paths = roots.map(({ path }) => path).sort((a, b) => a.length - b.length);
  const step = folderOf(paths.find((path) => path.endsWith('_CHECKPOINT_METADATA')) ?? paths[0]);
  const item = paths.map(folderOf).findLast((folder) => folder !== step && (step + name).startsWith(folder)) ?? step;
  const key = `${(step + name).slice(item.length)}/`;
  const store = paths.includes(`${item}manifest.ocdbt`)
    ? `{"driver": "ocdbt", "base": {"driver": "file", "path": os.path.join(item, "")}, "path": ${quoted(key)}}`
    : `{"driver": "file", "path": os.path.join(item, ${quoted(key)})}`;
  return `import os
import tensorstore as ts

item = os.path.abspath(${quoted(item || '.')})
store = ${store}
tensor = ts.open({"driver": "auto", "kvstore": store}, read=True).result().read().result()`;
};

const hdf5: Loader = ({ name, dtype, slices }) => {
  const file = slices.at(0)?.file;
  if (file === undefined) return undefined;
  const isZipped = /\.(keras|zip)$/i.test(file);
  const imports = [...(isZipped ? ['zipfile'] : []), 'h5py', ...(dtype === 'bfloat16' ? ['ml_dtypes'] : [])];
  const place = isZipped ? `zipfile.ZipFile(${quoted(file)}).open("model.weights.h5")` : quoted(file);
  return `${imports.map((module) => `import ${module}`).join('\n')}

with h5py.File(${place}, "r") as file:
    tensor = file[${quoted(name)}][...]${dtype === 'bfloat16' ? '.view(ml_dtypes.bfloat16)' : ''}`;
};

const LOADERS: Partial<Record<string, Loader>> = {
  safetensors,
  pytorch,
  'pytorch-dcp': pytorchDcp,
  hdf5,
  numpy,
  gguf,
  onnx: (tensor, checkpoint) => (tensor.storedAs === 'lone' ? onnxTensor : onnxModel)(tensor, checkpoint),
  'tf-v1': tfV1,
  'tf-v2': tfV2,
  'mxnet-params': mxnetParams,
  lamp,
  recordio,
  orbax,
  zarr,
};

/** They leave it in `tensor`. Undefined where no call of the library gives it, as for one joined from several ranks. */
export async function pythonFor(format: string, tensor: Tensor, checkpoint: Candidate): Promise<string | undefined> {
  if (checkpoint.joins || checkpoint.components || tensor.dtype === 'opaque' || tensor.storedAs === 'salvaged')
    return undefined;
  const lines = await LOADERS[format]?.(tensor, checkpoint);
  return lines && `${lines}\n`;
}
