import { quoted, type PythonLoader } from '../../python-loader';

/** `load_checkpoint` refuses a sliced tensor of some types. */
export const python: PythonLoader = ({ name, dtype }, checkpoint) => `import tensorflow as tf

tensor = tf.raw_ops.RestoreV2(
    prefix=${quoted(checkpoint.name)},
    tensor_names=[${quoted(name)}],
    shape_and_slices=[""],
    dtypes=[tf.as_dtype("${dtype}")],
)[0].numpy()`;
