import { quoted, type PythonLoader } from '../../python-loader';

/** `load_checkpoint` refuses a V1 tensor that is sliced. */
export const python: PythonLoader = ({ name, dtype }, { roots }) => `import tensorflow as tf

tensor = tf.raw_ops.Restore(
    file_pattern=${quoted(roots[0].path.replace(/[*?[\\]/g, '\\$&').replace(/-\d{5}(?=-of-\d{5}$)/, '-?????'))},
    tensor_name=${quoted(name)},
    dt=tf.${dtype},
).numpy()`;
