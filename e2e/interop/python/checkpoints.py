"""Reads checkpoints and records with TensorFlow, and describes them as expected.json does."""

import hashlib

import describe
import numpy as np
import tensorflow as tf
from serve import serve


def described(pattern, read):
    def entry(name, dtype):
        array = np.asarray(read(name, dtype), dtype=object if dtype == tf.string else None)
        # NumPy has a quantized type as a structure of one integer.
        return describe.tensor(name, array[array.dtype.names[0]] if array.dtype.names else array, dtype.name)

    return [entry(*item) for item in tf.train.load_checkpoint(pattern).get_variable_to_dtype_map().items()]


def restore(pattern):
    return described(pattern, lambda name, dt: tf.raw_ops.Restore(file_pattern=pattern, tensor_name=name, dt=dt).numpy())


def load_checkpoint(pattern):
    reader = tf.train.load_checkpoint(pattern)
    return described(pattern, lambda name, _: reader.get_tensor(name))


def restore_bundle(prefix, slices):
    """`slices` has the boxes of sliced tensors. RestoreV2 cannot join some types, so it reads each box by itself."""
    shapes = tf.train.load_checkpoint(prefix).get_variable_to_shape_map()

    def read(name, dtype):
        def part(spec):
            return tf.raw_ops.RestoreV2(prefix=prefix, tensor_names=[name], shape_and_slices=[spec], dtypes=[dtype])[0]

        if name not in slices:
            return part("").numpy()
        whole = np.zeros(shapes[name], dtype.as_numpy_dtype)
        for box in slices[name]:
            extents = list(zip(box["start"], box["size"]))
            axes = ("-" if size == length else f"{start},{size}" for (start, size), length in zip(extents, whole.shape))
            spec = " ".join([*map(str, whole.shape), ":".join(axes)])
            whole[tuple(slice(start, start + size) for start, size in extents)] = part(spec).numpy()
        return whole

    return described(prefix, read)


def load_pictures(path):
    """As an input pipeline does: every Example must have these features, in these types, and an image that decodes."""
    kinds = {"image/encoded": tf.string, "image/format": tf.string, "image/class/label": tf.int64}
    kinds |= {"image/height": tf.int64, "image/width": tf.int64}
    features = {name: tf.io.FixedLenFeature([], kind) for name, kind in kinds.items()}
    features["image/filename"] = tf.io.FixedLenFeature([], tf.string, "")

    def picture(record):
        example = {name: value.numpy() for name, value in tf.io.parse_single_example(record, features).items()}
        assert tf.io.decode_image(example["image/encoded"]).shape[:2] == (example["image/height"], example["image/width"])
        return {"label": int(example["image/class/label"]), "format": example["image/format"].decode().upper(),
                "sha256": hashlib.sha256(example["image/encoded"]).hexdigest(), "name": example["image/filename"].decode()}

    return [picture(record) for record in tf.data.TFRecordDataset(path)]


def hash_records(path):
    return describe.sha256_of_items([record.numpy() for record in tf.data.TFRecordDataset(path)])


serve(restore, load_checkpoint, restore_bundle, load_pictures, hash_records)
