import { quoted, type PythonLoader } from '../python-loader';

export const python: PythonLoader = ({ name, dtype, slices }) => {
  const file = slices.at(0)?.file;
  if (file === undefined) return undefined;
  const isZipped = /\.(keras|zip)$/i.test(file);
  const imports = [...(isZipped ? ['zipfile'] : []), 'h5py', ...(dtype === 'bfloat16' ? ['ml_dtypes'] : [])];
  const place = isZipped ? `zipfile.ZipFile(${quoted(file)}).open("model.weights.h5")` : quoted(file);
  return `${imports.map((module) => `import ${module}`).join('\n')}

with h5py.File(${place}, "r") as file:
    tensor = file[${quoted(name)}][...]${dtype === 'bfloat16' ? '.view(ml_dtypes.bfloat16)' : ''}`;
};
