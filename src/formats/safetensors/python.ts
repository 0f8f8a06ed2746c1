import { onlyFile, quoted, type PythonLoader } from '../python-loader';

export const python: PythonLoader = (tensor) =>
  onlyFile(tensor) &&
  `from safetensors import safe_open

with safe_open(${onlyFile(tensor)}, "pt") as file:
    tensor = file.get_tensor(${quoted(tensor.name)})`;
