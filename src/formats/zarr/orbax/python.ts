import { folderOf } from '../../../core/io/paths';
import { quoted, type PythonLoader } from '../../python-loader';

/** Orbax itself restores whole trees. TensorStore, which it is built on, reads one array. */
export const python: PythonLoader = ({ name }, { roots }) => {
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
