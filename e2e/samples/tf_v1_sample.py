"""Makes public/samples/tf-v1: a topic classifier, trained with Adam on generated token sequences.

Needs what corpus/make/tensorflow_cases.py needs.
"""

import os

from sample_folder import empty_folder, publish

import numpy as np
from tensorflow_cases import cut, grid, save_slices, tf, v1, whole

VOCABULARY, WIDTH, LENGTH, TOPICS, STEPS, SHARDS = 600, 20, 24, 6, 300, 3
UNUSED_TOKENS = 40
TILES = {
    "embedding/tokens": grid([0, 200, 400, VOCABULARY], None),
    "classifier/hidden/kernel": grid([0, 20, 48], [0, 40, 72, 96]),
}


def batches(rng, size=64):
    """Tokens follow Zipf's law, tilted by the topic. The last ones never occur, so their Adam slots stay zero."""
    used = VOCABULARY - UNUSED_TOKENS
    odds = rng.lognormal(0, 0.8, (TOPICS, used)) / np.arange(5, used + 5)
    odds /= odds.sum(axis=1, keepdims=True)
    while True:
        topics = rng.integers(TOPICS, size=size)
        yield np.array([rng.choice(used, LENGTH, p=odds[topic]) for topic in topics]), topics


def dense(name, inputs, units):
    with v1.variable_scope(name):
        kernel = v1.get_variable("kernel", [inputs.shape[-1], units])
        return tf.matmul(inputs, kernel) + v1.get_variable("bias", [units], initializer=v1.zeros_initializer())


def layer_norm(inputs):
    with v1.variable_scope("layer_norm"):
        gamma = v1.get_variable("gamma", inputs.shape[-1:], initializer=v1.ones_initializer())
        beta = v1.get_variable("beta", inputs.shape[-1:], initializer=v1.zeros_initializer())
        return tf.nn.batch_normalization(inputs, *tf.nn.moments(inputs, [-1], keepdims=True), beta, gamma, 1e-6)


def network(tokens):
    table = v1.get_variable("embedding/tokens", [VOCABULARY, WIDTH], initializer=v1.random_normal_initializer(0, 0.05))
    hidden = tf.reduce_mean(tf.gather(table, tokens), axis=1)
    for number in range(2):
        with v1.variable_scope(f"encoder/layer_{number}"):
            hidden = tf.nn.relu(layer_norm(dense("dense", hidden, 48)))
    with v1.variable_scope("classifier"):
        return dense("logits", tf.nn.relu(dense("hidden", hidden, 96)), TOPICS)


def train(rng):
    """Returns every variable's value by name."""
    with tf.Graph().as_default(), v1.Session() as session:
        v1.set_random_seed(1)
        tokens, topics = v1.placeholder(tf.int32, [None, LENGTH]), v1.placeholder(tf.int32, [None])
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(topics, network(tokens)))
        step = v1.train.AdamOptimizer(0.003).minimize(loss, v1.train.get_or_create_global_step())
        session.run(v1.global_variables_initializer())
        losses = [session.run([loss, step], {tokens: x, topics: y})[0] for _, (x, y) in zip(range(STEPS), batches(rng))]
        print(f"loss {losses[0]:.3f} to {losses[-1]:.3f}")
        return session.run({variable.op.name: variable for variable in v1.global_variables()})


def deal(values):
    """Spreads the tensors over the shards. Adam's slots are cut and placed like their variable."""
    shards, homes = [[] for _ in range(SHARDS)], {}
    for name, value in values.items():
        variable = name.split("/Adam")[0]
        home = homes.setdefault(variable, len(homes))
        pieces = cut(name, value, TILES[variable]) if variable in TILES else whole({name: value})
        for number, piece in enumerate(pieces):
            # Each row of tiles starts one shard further on, so that neighbours lie in different files.
            shards[(home + number + number // SHARDS) % SHARDS].append(piece)
    return shards


if __name__ == "__main__":
    values = train(np.random.default_rng(0))
    os.chdir(empty_folder("tf-v1"))
    for number, pieces in enumerate(deal(values)):
        save_slices(f"model.ckpt-{STEPS}-{number:05}-of-{SHARDS:05}", pieces)
    for name, value in values.items():
        restored = tf.raw_ops.Restore(file_pattern="model.ckpt-*", tensor_name=name, dt=tf.as_dtype(value.dtype))
        assert np.array_equal(restored, value), name
    publish("tf-v1", "TensorFlow V1", "A classifier and its Adam state, sliced over 3 shards")
