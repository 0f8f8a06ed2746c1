import { onlyFile, quoted, type PythonLoader } from '../python-loader';

export const python: PythonLoader = (tensor) =>
  onlyFile(tensor) &&
  `import gguf

stored = next(t for t in gguf.GGUFReader(${onlyFile(tensor)}).tensors if t.name == ${quoted(tensor.name)})
tensor = ${tensor.storedType || tensor.dtype === 'bfloat16' ? 'gguf.dequantize(stored.data, stored.tensor_type)' : 'stored.data'}`;
