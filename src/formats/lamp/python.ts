import { quoted, type PythonLoader } from '../python-loader';

export const python: PythonLoader = async ({ dtype, shape, slices: [slice] }) => {
  if (slice.fault) return undefined;
  const [type, imports] = dtype === 'bfloat16' ? ['ml_dtypes.bfloat16', 'import ml_dtypes\n'] : [quoted(dtype), ''];
  return `# lamp is a Scala library. Its tensors are plain arrays, which NumPy reads.
${imports}import numpy as np

shape = [${shape.join(', ')}]
tensor = np.fromfile(${quoted(slice.file)}, ${type}, int(np.prod(shape)), offset=${(await slice.open()).offset}).reshape(shape)`;
};
