"""Makes made/tf-v1-diverging-run: gradient descent whose learning rate is raised too far, saved every 10 steps.

Nothing is planted. Every figure of the history is computed by NumPy from what TensorFlow reads back.
"""

import json
from pathlib import Path

from tensorflow_cases import begin, finish, normal, np, tf, v1

STEPS = range(10, 121, 10)
RAISED_AT, RATES = 60, (0.05, 2.0)


def train(rng):
    inputs = normal(rng, 256, 8)
    targets = np.tanh(inputs @ normal(rng, 8, 4))
    with tf.Graph().as_default():
        step = v1.train.get_or_create_global_step()
        # A fixed projection, which the optimizer is not given.
        features = tf.tanh(inputs @ v1.get_variable("projection/weights", initializer=0.4 * normal(rng, 8, 16), trainable=False))
        hidden = tf.tanh(features @ v1.get_variable("hidden/weights", initializer=0.3 * normal(rng, 16, 32)))
        readout = v1.get_variable("readout/weights", [32, 4], partitioner=v1.fixed_size_partitioner(2),
                                  initializer=lambda shape, **_: tf.constant(0.1 * normal(rng, *shape)))
        outputs = hidden @ tf.convert_to_tensor(readout) + v1.get_variable("readout/biases", [4], initializer=v1.zeros_initializer())
        loss = tf.reduce_mean(tf.square(outputs - targets)) * 2
        rate = v1.train.piecewise_constant(step, [RAISED_AT], list(RATES))
        update = v1.train.GradientDescentOptimizer(rate).minimize(loss, step)
        saver = v1.train.Saver(write_version=1, save_relative_paths=True, max_to_keep=None)
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            for number in range(1, STEPS[-1] + 1):
                session.run(update)
                if number in STEPS:
                    saver.save(session, "./model.ckpt", global_step=number, write_meta_graph=False)


def figures(values, before):
    finite = values[np.isfinite(values)]
    both = np.isfinite(values) & np.isfinite(before) if before is not None else np.zeros(values.shape, bool)
    norm = np.linalg.norm(before[both]) if both.any() else 0
    return {"std": float(finite.std()) if finite.size else None, "nan": int(np.isnan(values).sum()),
            "relativeL2": float(np.linalg.norm(values[both] - before[both]) / norm) if norm else None}


def history():
    steps, before = [], {}
    for step in STEPS:
        reader = tf.train.load_checkpoint(f"model.ckpt-{step}")
        now = {name: np.asarray(tf.raw_ops.Restore(file_pattern=f"model.ckpt-{step}", tensor_name=name, dt=dtype), np.float64)
               for name, dtype in sorted(reader.get_variable_to_dtype_map().items())}
        steps.append({"step": step, "tensors": {name: figures(values, before.get(name)) for name, values in now.items()}})
        before = now
    return steps


if __name__ == "__main__":
    train(begin("tf-v1-diverging-run"))
    finish(f"model.ckpt-{STEPS[-1]}", "tf.compat.v1.train.Saver(write_version=V1)",
           f"Twelve steps of a run whose learning rate is raised too far after step {RAISED_AT}. "
           "The tensors are those of the last.", open=["."])
    expected = Path("expected.json")
    expected.write_text(json.dumps({**json.loads(expected.read_text()), "steps": history()}, indent=1) + "\n")
