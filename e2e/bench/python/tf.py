"""Inputs in TensorFlow's formats, and TensorFlow reading them."""

from common import SIDE, made_once, seconds, serve, weights

import numpy as np
from tensorflow_cases import cut, grid, save_slices, save_v2, tf, whole


def v1(pieces):
    return lambda folder: save_slices(str(folder / "model.ckpt"), pieces())


def sliced(tensors, rows=None, columns=None):
    def edges(length, parts):
        return parts and [length * part // parts for part in range(parts + 1)]
    return [piece for name, array in tensors
            for piece in cut(name, array, grid(edges(array.shape[0], rows), edges(array.shape[1], columns)))]


def integers():
    rng = np.random.default_rng(0)
    return {f"ids.{number}": rng.integers(50_000, size=(SIDE, SIDE), dtype=np.int32) for number in range(16)}


RECIPES = {
    "tf-v1": v1(lambda: whole(dict(weights()))),
    "tf-v2": lambda folder: save_v2(str(folder / "model.ckpt"), whole(dict(weights()))),
    "tf-v1-3-gb": v1(lambda: sliced(weights(45, (2 * SIDE, 2 * SIDE)), rows=4)),
    "tf-v1-columns": v1(lambda: sliced(weights(16, (2 * SIDE, 2 * SIDE)), columns=8)),
    "tf-v1-varints": v1(lambda: whole(integers())),
    "tf-v1-columns-1000": v1(lambda: sliced(weights(1, (2500, 4000)), columns=1000)),
    "tf-v1-columns-10000": v1(lambda: sliced(weights(1, (2500, 40_000)), columns=10_000)),
    "slices-1000": v1(lambda: sliced(weights(1, (4000, 1024)), rows=1000)),
    "slices-10000": v1(lambda: sliced(weights(1, (40_000, 1024)), rows=10_000)),
}


def make(name, root):
    return made_once(RECIPES, name, root)


def read(prefix):
    def work():
        reader = tf.train.load_checkpoint(prefix)
        for name in reader.get_variable_to_shape_map():
            reader.get_tensor(name)
    return seconds(work)


if __name__ == "__main__":
    serve(make, read)
