import { quoted, type PythonLoader } from '../python-loader';

const loneTensor: PythonLoader = (_, { roots }) => `import onnx

tensor = onnx.numpy_helper.to_array(onnx.load_tensor(${quoted(roots[0].path)}))`;

const model: PythonLoader = ({ name, dtype }, { roots }) => `import numpy as np
import onnx

graph = onnx.load(${quoted(roots[0].path)}).graph
stored = {t.name: t for t in graph.initializer}
stored |= {n.output[0]: onnx.helper.get_attribute_value(n.attribute[0]) for n in graph.node if n.op_type == "Constant"}
value = stored[${quoted(name)}]
tensor = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.array(value, "${dtype === 'string' ? 'object' : dtype}")`;

export const python: PythonLoader = (tensor, checkpoint) =>
  (tensor.storedAs === 'lone' ? loneTensor : model)(tensor, checkpoint);
