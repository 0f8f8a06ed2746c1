import { onlyFile, quoted, type PythonLoader } from '../../python-loader';

export const python: PythonLoader = (tensor) =>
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
