import { quoted, type PythonLoader } from '../python-loader';

/** Loading a pickled array would run the file's code. */
export const python: PythonLoader = ({ name, dtype, storedAs }, { roots }) => {
  if (storedAs === 'pickled') return undefined;
  const [imports, view] =
    dtype === 'bfloat16' ? ['import ml_dtypes\n', '\ntensor = tensor.view(ml_dtypes.bfloat16)'] : ['', ''];
  return `${imports}import numpy as np

saved = np.load(${quoted(roots[0].path)})
tensor = saved if isinstance(saved, np.ndarray) else saved[${quoted(name)}]${view}`;
};
