import { folderOf } from '../../../core/io/paths';
import { quoted, type PythonLoader } from '../../python-loader';

export const python: PythonLoader = ({ name, shape, dtype, storedAs }, { roots }) =>
  storedAs
    ? undefined
    : `import torch
import torch.distributed.checkpoint as dcp

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
dcp.load({${quoted(name)}: tensor}, checkpoint_id=${quoted(folderOf(roots[0].path) || '.')})`;
