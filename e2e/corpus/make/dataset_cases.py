"""Makes datasets/photos-and-masks, a set of three shards, and says what TensorFlow reads in it. Needs TensorFlow."""

import hashlib
import json
from pathlib import Path

import numpy as np
import tensorflow as tf

import describe
from tfrecord_cases import example

FOLDER = Path(__file__).resolve().parent.parent / "datasets" / "photos-and-masks"
SPECIES = [b"cat", b"sea lion", "hibou é".encode()]


def pixels(seed, channels):
    return np.random.default_rng(seed).integers(0, 256, (3, 4, channels), dtype=np.uint8)


def features(number):
    """All share one mask. That of 4 is cut, 7 repeats 1, and the mask of 5 has a flipped bit. 8 has no tags."""
    mask = tf.io.encode_png(pixels(99, 1)).numpy()
    mask = {4: mask[:-20], 5: mask[:45] + bytes([mask[45] ^ 1]) + mask[46:]}.get(number, mask)
    return {
        "photo": [tf.io.encode_png(pixels(1 if number == 7 else number, 3)).numpy()],
        "mask": [mask],
        "target": [30411204 + number % 2],
        "species": [SPECIES[number % 3]],
        "point": [number / 10, 0.5],
        **({} if number == 8 else {"tags": list(range(1 + number % 3))}),
    }


def decodes(image):
    try:
        return tf.io.decode_png(image) is not None
    except tf.errors.InvalidArgumentError:
        return False


FOLDER.mkdir(parents=True, exist_ok=True)
paths = [str(FOLDER / f"train-{shard:05}-of-00003") for shard in range(3)]
for shard, path in enumerate(paths):
    with tf.io.TFRecordWriter(path) as writer:
        for number in range(3 * shard, 3 * shard + 3):
            writer.write(example(features(number)))

payloads = [record.numpy() for record in tf.data.TFRecordDataset(paths)]
kinds = {"photo": tf.string, "mask": tf.string, "species": tf.string, "target": tf.int64}
spec = {name: tf.io.FixedLenFeature([], kind) for name, kind in kinds.items()}
read = tf.io.parse_example(payloads, {**spec, "point": tf.io.FixedLenFeature([2], tf.float32), "tags": tf.io.RaggedFeature(tf.int64)})
expected = {
    "oracle": f"tf.data.TFRecordDataset and tf.io.parse_example {tf.__version__}",
    "records": describe.records(payloads, 0),
    "undecodable": [number for number, mask in enumerate(read["mask"]) if not decodes(mask)],
    **{name: [hashlib.sha256(image).hexdigest() for image in read[name].numpy()] for name in ["photo", "mask"]},
    "species": [name.decode() for name in read["species"].numpy()],
    "target": read["target"].numpy().tolist(),
    "point": read["point"].numpy().tolist(),
    "tags": read["tags"].to_list(),
}
(FOLDER / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
