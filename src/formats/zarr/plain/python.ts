import { DESCRS } from '../../../codecs/numpy/dtypes';
import { folderOf } from '../../../core/io/paths';
import { quoted, type PythonLoader } from '../../python-loader';

/** The library lacks the types that TensorStore adds. */
export const python: PythonLoader = ({ name, dtype }, { roots }) => {
  if (!DESCRS.has(dtype)) return undefined;
  const headers = roots.map(({ path }) => folderOf(path));
  const own = headers.filter((folder) => `/${folder}`.endsWith(`/${name}/`)).sort((a, b) => a.length - b.length);
  return `import zarr

tensor = zarr.open_array(${quoted(own.at(0) ?? '.')}, mode="r")[...]`;
};
