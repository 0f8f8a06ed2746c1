"""Saves a small CNN as a V1 checkpoint, and gives what TensorFlow computes with it."""

import numpy as np
import tensorflow as tf
from serve import serve

SHAPES = {
    "conv_0/kernel": (3, 3, 3, 4), "conv_0/bias": (4,),
    "norm/gamma": (4,), "norm/beta": (4,), "norm/moving_mean": (4,), "norm/moving_variance": (4,),
    "depth/depthwise_kernel": (3, 2, 4, 2),
    "separable/depthwise_kernel": (2, 2, 8, 1), "separable/pointwise_kernel": (1, 1, 8, 5), "separable/bias": (5,),
    "hidden/kernel": (2 * 4 * 5, 10), "hidden/bias": (10,),
    "logits/kernel": (10, 3), "logits/bias": (3,),
}


def save_cnn(path):
    random = np.random.default_rng(0)
    w = {name: random.normal(size=shape).astype("float32") for name, shape in SHAPES.items()}
    w["norm/moving_variance"] **= 2
    tf.raw_ops.Save(filename=path, tensor_names=list(w), data=list(w.values()))

    pictures = random.normal(size=(2, 7, 8, 3)).astype("float32")
    x = tf.nn.conv2d(pictures, w["conv_0/kernel"], 1, "VALID") + w["conv_0/bias"]
    norm = (w[f"norm/{part}"] for part in ("moving_mean", "moving_variance", "beta", "gamma"))
    x = tf.nn.relu(tf.nn.batch_normalization(x, *norm, 1e-5))
    x = tf.nn.depthwise_conv2d(x, w["depth/depthwise_kernel"], [1] * 4, "VALID")
    x = tf.nn.separable_conv2d(x, w["separable/depthwise_kernel"], w["separable/pointwise_kernel"], [1] * 4, "VALID")
    x = tf.nn.relu(tf.reshape(x + w["separable/bias"], (2, -1)) @ w["hidden/kernel"] + w["hidden/bias"])
    return pictures.tolist(), (x @ w["logits/kernel"] + w["logits/bias"]).numpy().tolist()


serve(save_cnn)
